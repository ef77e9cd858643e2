use std::ops::ControlFlow;

use kempelen_archive::view::{ImportCounts, Search};
use kempelen_club::archive::{Destination, Reading};
use kempelen_club::{Club, Error};
use kempelen_testing::{Site, on_both_databases, pgn_file};

use crate::{OPERATOR, count, counts, export, import};

on_both_databases!(
    a_duplicate_gives_its_annotations_and_tags_to_the_stored_game,
    annotations_that_outgrow_a_block_are_all_kept,
    a_deleted_game_comes_back_only_when_asked_for,
    lookalikes_are_offered_and_stay_merged_or_apart,
);

const MOVES: &str = "1. d4 Nf6 2. c4 e6 3. Nc3 Bb4 4. e3 O-O 5. Bd3 d5 6. Nf3 c5";

fn game(white: &str, tags: &str, after: &str) -> String {
    format!("[White \"{white}\"] [Black \"Okoro,B\"] {tags}\n\n{MOVES} {after} 1-0\n\n")
}

async fn everything(club: &Club) -> String {
    export(club, OPERATOR, &Search::default()).await.replace('\n', " ")
}

async fn a_duplicate_gives_its_annotations_and_tags_to_the_stored_game(site: &mut Site) {
    let (club, plain) = (&site.club, game("Lind,V", "", ""));
    let both = format!("{plain}{}", game("Lind,V", "[WhiteElo \"2105\"]", "{ solid }"));
    assert_eq!(import(club, OPERATOR, &both).await, ImportCounts { enriched: 1, ..counts(1, 1, 0) });
    assert_eq!(import(club, OPERATOR, &both).await, counts(0, 2, 0));
    assert_eq!(club.archive().search(OPERATOR, &Search::default()).await.unwrap().games[0].white_rating, Some(2105));

    let corrections = [("White", "Lind, Vera"), ("WhiteElo", "")].map(|(name, value)| (name.into(), value.into()));
    club.archive().correct_game(OPERATOR, 1, corrections.into(), None).await.unwrap();
    let later = format!("{both}{}", game("Lind,V", "", "(6... b6)"));
    assert_eq!(import(club, OPERATOR, &later).await, ImportCounts { enriched: 1, ..counts(0, 3, 0) });
    let pgn = everything(club).await;
    assert!(pgn.contains("Lind, Vera") && !pgn.contains("2105") && pgn.contains("c5 { solid } (6... b6)"), "{pgn}");
}

async fn annotations_that_outgrow_a_block_are_all_kept(site: &mut Site) {
    let all =
        |comment: &str| (0..40).map(|round| game("A", &format!("[Round \"{round}\"]"), comment)).collect::<String>();
    let long = format!("{{ {} }}", "x".repeat(600_000));
    import(&site.club, OPERATOR, &all("")).await;
    for enriched in [40, 0] {
        assert_eq!(import(&site.club, OPERATOR, &all(&long)).await, ImportCounts { enriched, ..counts(0, 40, 0) });
    }
    assert_eq!(site.club.archive().collections(OPERATOR).await.unwrap()[0].games, 40);
    assert_eq!(everything(&site.club).await.matches('x').count(), 40 * 600_000);
}

async fn a_deleted_game_comes_back_only_when_asked_for(site: &mut Site) {
    let (club, pgn) = (&site.club, game("Lind,V", "", ""));
    import(club, OPERATOR, &pgn).await;
    club.archive().correct_game(OPERATOR, 1, vec![("Round".into(), "3".into())], None).await.unwrap();
    club.archive().delete_game(OPERATOR, 1).await.unwrap();
    assert_eq!(import(club, OPERATOR, &pgn).await, ImportCounts { deleted_before: 1, ..counts(0, 0, 0) });

    let mut restoring = club.archive().begin_import(OPERATOR, &Destination::default()).await.unwrap();
    let reading = Reading { restores_deleted: true, ..Reading::default() };
    assert!(restoring.add(pgn_file(&pgn), reading, |_| ControlFlow::Continue(())).await.unwrap().is_continue());
    assert_eq!((restoring.counts(), import(club, OPERATOR, &pgn).await), (counts(1, 0, 0), counts(0, 1, 0)));
}

async fn lookalikes_are_offered_and_stay_merged_or_apart(site: &mut Site) {
    let (club, archive) = (&site.club, site.club.archive());
    let copies = [game("Lind,V", "", "{ a }"), game("Lind, Vera", "", "7. O-O { b }"), game("V. Lind", "", "")];
    let pgn = copies.concat() + "1. e4 *";
    import(club, OPERATOR, &pgn).await;
    let collection = archive.collections(OPERATOR).await.unwrap()[0].id;
    let offered = async || -> Vec<_> {
        let found = archive.lookalikes(OPERATOR, collection).await.unwrap();
        found.pairs.iter().map(|pair| (pair.original.id, pair.copy.id)).collect()
    };
    assert_eq!(offered().await, [(1, 2), (1, 3)]);
    assert!(matches!(archive.merge_games(OPERATOR, collection, &[(1, 2), (1, 4)]).await, Err(Error::Invalid(_))));
    assert_eq!(count(club, OPERATOR, "").await, 4);

    // The second time is from an old tab, and the third has the pair the other way round.
    for pair in [(1, 2), (1, 2), (2, 1)] {
        archive.merge_games(OPERATOR, collection, &[pair]).await.unwrap();
    }
    archive.keep_apart(OPERATOR, collection, (1, 3)).await.unwrap();
    assert_eq!((import(club, OPERATOR, &pgn).await, offered().await), (counts(0, 4, 0), vec![]));
    let merged = archive.game_pgn(OPERATOR, 1).await.unwrap().replace('\n', " ");
    assert!(merged.contains("Lind, Vera") && merged.contains("c5 { a } 7. O-O { b } 1-0"), "{merged}");
    archive.delete_collection(OPERATOR, collection).await.unwrap();
}
