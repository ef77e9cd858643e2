use kempelen_archive::view::Search;
use kempelen_club::{Error, Principal};
use kempelen_testing::{Site, on_both_databases};

use crate::{OPERATOR, admin, count, export, import, import_into, named, player, rounds};

on_both_databases!(
    a_new_admins_own_collection_stays_their_private_one,
    private_games_leave_no_trace_for_anyone_else,
    only_owners_and_admins_change_things
);

async fn private_games_leave_no_trace_for_anyone_else(site: &mut Site) {
    let (club, visitor, admin) = (&site.club, Principal::Site, Principal::from(&admin(site).await));
    let (vera, ben) = (Principal::from(&site.member("Vera").await), Principal::from(&site.member("Ben").await));
    import(club, &admin, &rounds("Lind, Open", 0..20)).await;
    import_into(club, &admin, &named("Team", true), &rounds("Lind, Team", 0..30)).await.unwrap();
    import(club, &vera, &rounds("Lind, Secret", 0..40)).await;

    for (actor, games, names) in [(&visitor, 20, 1), (&ben, 20, 1), (&admin, 50, 2), (OPERATOR, 50, 2), (&vera, 60, 2)]
    {
        let all = Search::default();
        assert_eq!(club.archive().search(actor, &all).await.unwrap().total, games);
        assert_eq!(club.archive().explore(actor, &all).await.unwrap().moves[0].tally.games, games);
        assert_eq!(club.archive().players(actor, &player("lind")).await.unwrap().len(), names);
        assert_eq!(export(club, actor, &all).await.matches("[Event ").count() as u64, games);
    }

    let secret = club.archive().search(&vera, &player("secret")).await.unwrap().games.remove(0);
    let hers = Search { collection: secret.collection.to_string(), ..Search::default() };
    for actor in [&visitor, &ben, &admin] {
        assert!(matches!(club.archive().game(actor, secret.id).await, Err(Error::NotFound(_))));
        assert!(matches!(club.archive().game_pgn(actor, secret.id).await, Err(Error::NotFound(_))));
        assert!(matches!(club.archive().search(actor, &hers).await, Err(Error::NotFound(_))));
    }
    assert!(matches!(club.archive().export(&ben, &hers).await, Err(Error::NotFound(_))));
    assert_eq!(export(club, &admin, &hers).await.matches("Secret").count(), 40);
    assert_eq!(club.archive().collections(&ben).await.unwrap().len(), 1);

    assert!(matches!(club.archive().share_collection(&admin, secret.collection, true).await, Err(Error::Forbidden(_))));
    for (public, seen) in [(true, 40), (false, 0)] {
        club.archive().share_collection(&vera, secret.collection, public).await.unwrap();
        assert_eq!(count(club, &visitor, "secret").await, seen);
    }
    let into_public = import_into(club, &admin, &named("imported GAMES", true), "1. d4 *").await;
    assert!(into_public.unwrap_err().to_string().contains("is public"));
}

async fn only_owners_and_admins_change_things(site: &mut Site) {
    let (club, visitor, ben) = (&site.club, Principal::Site, Principal::from(&site.member("Ben").await));
    import(club, OPERATOR, &rounds("Open", 0..2)).await;
    import_into(club, OPERATOR, &named("Team", true), &rounds("Team", 0..2)).await.unwrap();
    let game = async |name| club.archive().search(OPERATOR, &player(name)).await.unwrap().games.remove(0);
    let (open, team) = (game("Open").await, game("Team").await);

    for (actor, game, refusal) in
        [(&visitor, &open, "Log in"), (&ben, &open, "Only its owner"), (&ben, &team, "no such")]
    {
        let attempts = [
            club.archive().correct_game(actor, game.id, Vec::new(), None).await,
            club.archive().delete_game(actor, game.id).await,
            club.archive().rename_collection(actor, game.collection, "Mine").await,
            club.archive().share_collection(actor, game.collection, true).await,
            club.archive().lookalikes(actor, game.collection).await.map(drop),
            club.archive().merge_games(actor, game.collection, &[]).await,
            club.archive().keep_apart(actor, game.collection, (game.id, game.id)).await,
            club.archive().delete_collection(actor, game.collection).await,
        ];
        assert!(attempts.iter().all(|attempt| attempt.as_ref().unwrap_err().to_string().contains(refusal)));
    }
    let import_as = async |actor| import_into(club, actor, &named("Team", false), "1. d4 *").await;
    assert!(matches!(import_as(&visitor).await, Err(Error::NotLoggedIn)));
    assert!(matches!(import_as(&ben).await, Err(Error::Forbidden(_))));
    assert_eq!(count(club, OPERATOR, "").await, 4);

    for name in ["", "2024", "imported games", &"x".repeat(81)] {
        assert!(matches!(
            club.archive().rename_collection(OPERATOR, team.collection, name).await,
            Err(Error::Invalid(_))
        ));
    }
}

async fn a_new_admins_own_collection_stays_their_private_one(site: &mut Site) {
    let (archive, vera) = (site.club.archive(), site.member("Vera").await);
    import(&site.club, &(&vera).into(), &rounds("Secret", 0..1)).await;
    site.command(kempelen_game::club::AdminAction::SetAdmin { member: vera.id(), admin: true }).await.unwrap();
    let vera = Principal::from(&site.log_in("Vera").await);
    import_into(&site.club, &vera, &named("vera's games", false), &rounds("Secret", 1..2)).await.unwrap();
    let [own] = &archive.collections(&vera).await.unwrap()[..] else { panic!("a second collection was made") };
    assert_eq!((own.games, own.public), (2, false));

    archive.share_collection(&vera, own.id, true).await.unwrap();
    import_into(&site.club, OPERATOR, &named("Vera's games", false), &rounds("Open", 0..1)).await.unwrap();
    archive.share_collection(&vera, own.id, false).await.unwrap();
    archive.rename_collection(&vera, own.id, "Mine").await.unwrap();
    assert_eq!(count(&site.club, &Principal::Site, "Secret").await, 0);
}
