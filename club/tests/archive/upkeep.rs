use std::fs;

use kempelen_archive::view::{ImportCounts, Search};
use kempelen_club::{Club, Error};
use kempelen_game::Action;
use kempelen_testing::{Screen, Site, on_both_databases};

use crate::{OPERATOR, count, counts, export, import, import_into, named, player, rounds, until, until_count};

on_both_databases!(
    corrections_and_deletions_reach_searches_and_counts,
    a_missing_damaged_or_stale_index_is_rebuilt,
    games_played_here_join_once_keep_corrections_and_leave,
    games_played_here_can_be_refilled,
    merged_spellings_are_found_together_until_they_are_separated,
);

async fn corrections_and_deletions_reach_searches_and_counts(site: &mut Site) {
    let club = &site.club;
    import(club, OPERATOR, &rounds("Lnid", 0..40)).await;
    import_into(club, OPERATOR, &named("Other", false), &rounds("Okoro", 0..2)).await.unwrap();
    let correct = async |tags: &[(&str, &str)], result: &str| {
        let tags = tags.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        club.archive().correct_game(OPERATOR, 7, tags, Some(result.to_owned())).await
    };
    correct(&[("White", "Lind\"]\n[X \""), ("Date", "7.3.2021"), ("Round", "")], "0-1").await.unwrap();
    for (tag, result) in [
        (("FEN", "x"), "*"),
        (("Two words", "x"), "*"),
        (("White", "x"), "won"),
        (("Date", "2021.02.30"), "*"),
        (("Date", "3/7/2021"), "*"),
        (("WhiteElo", "21O5"), "*"),
        (("blackelo", "21050"), "*"),
    ] {
        assert!(matches!(correct(&[tag], result).await, Err(Error::Invalid(_))));
    }
    // From a tab that was opened before that correction.
    club.archive().correct_game(OPERATOR, 7, vec![("Site".to_owned(), "Wien".to_owned())], None).await.unwrap();
    let found = club.archive().search(OPERATOR, &player("Lind")).await.unwrap().games.remove(0);
    assert_eq!((found.id, &*found.white, &*found.date, &*found.result), (7, "Lind\"] [X \"", "2021-03-07", "0-1"));

    club.archive().delete_game(OPERATOR, 8).await.unwrap();
    assert!(matches!(club.archive().game(OPERATOR, 8).await, Err(Error::NotFound(_))));
    assert!(matches!(club.archive().delete_game(OPERATOR, 8).await, Err(Error::NotFound(_))));
    assert!(club.archive().game_pgn(OPERATOR, 9).await.unwrap().contains("[Round \"8\"]"));
    let tally = club.archive().explore(OPERATOR, &Search::default()).await.unwrap().tally;
    assert_eq!((tally.games, tally.white, tally.black), (41, 40, 1));
    assert_eq!(club.archive().collections(OPERATOR).await.unwrap()[0].games, 39);
    assert_eq!(
        import(club, OPERATOR, &rounds("Lnid", 0..40)).await,
        ImportCounts { deleted_before: 1, ..counts(0, 39, 0) }
    );
    assert_eq!(count(club, OPERATOR, "Lnid").await, 38);

    club.archive().delete_collection(OPERATOR, found.collection).await.unwrap();
    assert_eq!(count(club, OPERATOR, "").await, 2);
    assert!(matches!(club.archive().game(OPERATOR, 9).await, Err(Error::NotFound(_))));
}

async fn a_missing_damaged_or_stale_index_is_rebuilt(site: &mut Site) {
    let folder = site.storage.folder.join("archive-index");
    let files = || {
        let paths = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        paths.filter(|path| path.extension().is_some()).map(|path| (fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    import(&site.club, OPERATOR, &rounds("A", 0..30)).await;
    let stale = files();
    site.club.archive().delete_game(OPERATOR, 1).await.unwrap();
    site.club.close().await;
    let (good, path) = files().remove(0);
    assert_eq!((stale.len(), files().len()), (1, 1));

    let mut damaged = good.clone();
    damaged[good.len() / 2] ^= 1;
    for left_behind in [vec![], vec![(damaged, path.clone())], vec![(good[..99].to_vec(), path)], stale] {
        fs::remove_dir_all(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        left_behind.into_iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
        let command = Club::open(&site.storage).await.unwrap();
        assert_eq!((count(&command, OPERATOR, "A").await, files().len()), (29, 1));
        command.close().await;
    }
}

async fn games_played_here_join_once_keep_corrections_and_leave(site: &mut Site) {
    let vera = site.member("Vera").await;
    let mut ids = Vec::new();
    for _ in 0..2 {
        let screen = Screen::under_way(site, &vera, "600+0", false).await;
        screen.subscription.act(Action::Resign).await.unwrap();
        ids.push(screen.id());
    }
    until_count(&site.club, "Vera", 2).await;
    let pgn = export(
        &site.club,
        &kempelen_club::Principal::Site,
        &Search { collection: "Played here".to_owned(), ..Search::default() },
    )
    .await;
    assert!(ids.iter().all(|id| pgn.contains(&format!("[GameId \"{id}\"]"))));

    for game in site.club.archive().search(OPERATOR, &player("Vera")).await.unwrap().games {
        let correction = vec![("White".to_owned(), "Menchik, Vera".to_owned())];
        site.club.archive().correct_game(OPERATOR, game.id, correction, None).await.unwrap();
    }
    let announce_all = "INSERT INTO outbox (subscriber, subject) SELECT 'archive game', id FROM games";
    site.sql(&format!("{announce_all}; {announce_all}")).await;
    site.settle().await;
    assert_eq!(export(&site.club, OPERATOR, &Search::default()).await.matches("Menchik").count(), 2);
    assert_eq!(count(&site.club, OPERATOR, "").await, 2);

    site.sql(&format!("UPDATE games SET result = 'void', reason = 'aborted' WHERE id = '{}'; {announce_all}", ids[0]))
        .await;
    until(async || !export(&site.club, OPERATOR, &Search::default()).await.contains(ids[0].as_str())).await;
    until_count(&site.club, "", 1).await;
}

async fn games_played_here_can_be_refilled(site: &mut Site) {
    let vera = site.member("Vera").await;
    for _ in 0..3 {
        Screen::under_way(site, &vera, "600+0", false).await.subscription.act(Action::Resign).await.unwrap();
    }
    until_count(&site.club, "Vera", 3).await;
    let archive = site.club.archive();
    assert!(matches!(archive.refill_site_games(&(&vera).into()).await, Err(Error::Forbidden(_))));
    let game = archive.search(OPERATOR, &player("Vera")).await.unwrap().games.remove(0);
    archive.delete_game(OPERATOR, game.id).await.unwrap();
    assert_eq!(archive.refill_site_games(OPERATOR).await.unwrap(), 1);
    archive.delete_collection(OPERATOR, game.collection).await.unwrap();
    for copied in [3, 0] {
        assert_eq!(archive.refill_site_games(OPERATOR).await.unwrap(), copied);
        assert_eq!(count(&site.club, OPERATOR, "Vera").await, 3);
    }
}

async fn merged_spellings_are_found_together_until_they_are_separated(site: &mut Site) {
    let (club, archive, vera) = (&site.club, site.club.archive(), site.member("Vera").await);
    import(club, OPERATOR, &[rounds("Lind,V", 0..2), rounds("Okoro-Lind,V", 0..3), rounds("Vera", 0..4)].concat())
        .await;
    let merge = async |actor, name, spelling: &str| archive.merge_spellings(actor, name, &[spelling.to_owned()]).await;
    let member = (&vera).into();
    assert!(matches!(merge(&member, "Lind,V", "Vera").await, Err(Error::Forbidden(_))));
    merge(OPERATOR, "Lind,V", "Okoro-Lind,V").await.unwrap();
    merge(OPERATOR, "Lind, Vera", "Lind,V").await.unwrap();
    merge(OPERATOR, "Lind, Vera", "Vera").await.unwrap();
    assert_eq!(count(club, OPERATOR, "Okoro").await, 9);
    archive.separate_spelling(OPERATOR, "Okoro-Lind,V").await.unwrap();
    assert_eq!([count(club, OPERATOR, "Okoro").await, count(club, OPERATOR, "\"Lind, Vera\"").await], [3, 6]);
}
