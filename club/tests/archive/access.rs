use kempelen_archive::view::Search;
use kempelen_club::Error;
use kempelen_club::archive::{Actor, ImportError};

use crate::harness::Site;
use crate::{OPERATOR, admin, count, export, import, import_into, named, player, rounds};

on_both_databases!(private_games_leave_no_trace_for_anyone_else, only_owners_and_admins_change_things);

async fn private_games_leave_no_trace_for_anyone_else(site: &mut Site) {
    let (club, visitor, admin) = (&site.club, Actor::PUBLIC, Actor::from(&admin(site).await));
    let (vera, ben) = (Actor::from(&site.member("Vera").await), Actor::from(&site.member("Ben").await));
    import(club, &admin, &rounds("Lind, Open", 0..20)).await;
    import_into(club, &admin, &named("Team", true), &rounds("Lind, Team", 0..30)).await.unwrap();
    import(club, &vera, &rounds("Lind, Secret", 0..40)).await;

    for (actor, games, names) in [(&visitor, 20, 1), (&ben, 20, 1), (&admin, 50, 2), (OPERATOR, 50, 2), (&vera, 60, 2)]
    {
        let all = Search::default();
        assert_eq!(club.search_archive(actor, &all).await.unwrap().total, games);
        assert_eq!(club.explore_archive(actor, &all).await.unwrap().moves[0].tally.games, games);
        assert_eq!(club.archive_players(actor, &player("lind")).await.unwrap().len(), names);
        assert_eq!(export(club, actor, &all).await.matches("[Event ").count() as u64, games);
    }

    let secret = club.search_archive(&vera, &player("secret")).await.unwrap().games.remove(0);
    let hers = Search { collection: secret.collection.to_string(), ..Search::default() };
    for actor in [&visitor, &ben, &admin] {
        assert!(matches!(club.archived_game(actor, secret.id).await, Err(Error::NotFound(_))));
        assert!(matches!(club.archived_game_pgn(actor, secret.id).await, Err(Error::NotFound(_))));
        assert!(matches!(club.search_archive(actor, &hers).await, Err(Error::NotFound(_))));
    }
    assert!(matches!(club.export_archive(&ben, &hers).await, Err(Error::NotFound(_))));
    assert_eq!(export(club, &admin, &hers).await.matches("Secret").count(), 40);
    assert_eq!(club.collections(&ben).await.unwrap().len(), 1);

    assert!(matches!(club.update_collection(&admin, secret.collection, "Hers", true).await, Err(Error::Forbidden(_))));
    for (public, seen) in [(true, 40), (false, 0)] {
        club.update_collection(&vera, secret.collection, "Mine", public).await.unwrap();
        assert_eq!(count(club, &visitor, "secret").await, seen);
    }
    let into_public = import_into(club, &admin, &named("imported GAMES", true), "1. d4 *").await;
    assert!(into_public.unwrap_err().to_string().contains("is public"));
}

async fn only_owners_and_admins_change_things(site: &mut Site) {
    let (club, visitor, ben) = (&site.club, Actor::PUBLIC, Actor::from(&site.member("Ben").await));
    import(club, OPERATOR, &rounds("Open", 0..2)).await;
    import_into(club, OPERATOR, &named("Team", true), &rounds("Team", 0..2)).await.unwrap();
    let game = async |name| club.search_archive(OPERATOR, &player(name)).await.unwrap().games.remove(0);
    let (open, team) = (game("Open").await, game("Team").await);

    for (actor, game, refusal) in
        [(&visitor, &open, "Log in"), (&ben, &open, "Only its owner"), (&ben, &team, "no such")]
    {
        let attempts = [
            club.correct_archived_game(actor, game.id, Vec::new(), "*".to_owned()).await,
            club.delete_archived_game(actor, game.id).await,
            club.update_collection(actor, game.collection, "Mine", true).await,
            club.delete_collection(actor, game.collection).await,
        ];
        assert!(attempts.iter().all(|attempt| attempt.as_ref().unwrap_err().to_string().contains(refusal)));
    }
    let import_as = async |actor| import_into(club, actor, &named("Team", false), "1. d4 *").await;
    assert!(matches!(import_as(&visitor).await, Err(ImportError::Club(Error::NotLoggedIn))));
    assert!(matches!(import_as(&ben).await, Err(ImportError::Club(Error::Forbidden(_)))));
    assert_eq!(count(club, OPERATOR, "").await, 4);

    for name in ["", "2024", "imported games", &"x".repeat(81)] {
        assert!(matches!(club.update_collection(OPERATOR, team.collection, name, false).await, Err(Error::Invalid(_))));
    }
}
