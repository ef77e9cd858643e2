//! Puzzles and insights.

use kempelen_analysis::tactics::Motif;
use kempelen_club::{Error, Member, Principal};
use kempelen_game::club::AdminAction;
use kempelen_learning::puzzles::{Attempt, PuzzleView, Wish};
use kempelen_testing::{PASSWORD, Site, on_both_databases, pair, principal, skip_seconds, terms, until};

on_both_databases!(
    a_game_played_here_gives_puzzles_and_insights_until_it_is_voided,
    a_private_games_puzzles_stay_private,
    a_failed_puzzle_is_rated_once_and_comes_back_at_growing_intervals,
    the_csv_imports_however_it_was_saved,
);

pub const CSV: &str = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags
00001,r3k3/pp4pp/8/3N4/8/8/PP3PPP/4K3 b - - 0 20,h7h6 d5c7 e8d7 c7a8,1100,75,94,5852,fork short,,
00002,6k1/p4ppp/8/8/8/8/8/1R2K3 b - - 0 30,a7a6 b1b8,700,75,94,900,mate backRankMate,,
";
const DAY: u64 = 86_400;

async fn next(site: &Site, member: Option<&Member>, wish: &Wish) -> Option<PuzzleView> {
    site.club.training().trainer(&principal(member), wish).await.unwrap().puzzle
}

async fn a_game_played_here_gives_puzzles_and_insights_until_it_is_voided(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let mut screens = pair(site, [&vera, &judit], terms("600+0", true)).await;
    assert!(matches!(site.club.training().trainer(&(&vera).into(), &Wish::default()).await, Err(Error::Forbidden(_))));
    for (ply, uci) in (2..).zip(["f1c4", "b8c6", "d1h5", "g8f6", "h5f7"]) {
        screens[ply % 2].until(|game| game.moves.len() == ply).await;
        screens[ply % 2].play(uci).await.unwrap();
    }
    let (game, training) = (screens[0].id(), site.club.training());
    until(async || training.insights(&judit).await.unwrap().games == 1).await;
    let insights = training.insights(&judit).await.unwrap();
    let mistake = &insights.mistakes[0];
    assert_eq!(
        (mistake.label.as_str(), &mistake.games[..], mistake.results),
        ("Mate allowed", &[(game, 6)][..], [1, 0, 0])
    );
    assert_eq!(
        (insights.colours[0].label.as_str(), insights.openings[0].label.as_str()),
        ("As Black", "Bishop's Opening, as Black")
    );

    let mine = Wish { from: "mine".to_owned(), ..Wish::default() };
    let puzzle = next(site, Some(&judit), &mine).await.unwrap();
    assert_eq!((puzzle.steps[2].san.as_str(), puzzle.source), ("Qxf7#", Some((game.to_string(), 6))));
    assert_eq!(next(site, Some(&site.member("Nona").await), &mine).await, None);
    assert_eq!(training.daily(&principal(None)).await.unwrap().unwrap().id, puzzle.id);

    site.command(AdminAction::VoidGame { id: game }).await.unwrap();
    until(async || training.insights(&judit).await.unwrap().games == 0).await;
    assert_eq!(training.daily(&principal(None)).await.unwrap(), None);
}

async fn a_private_games_puzzles_stay_private(site: &mut Site) {
    let (vera, admin, archive) = (site.member("Vera").await, site.admin().await, site.club.archive());
    let game = archive.import_game(&vera, "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0").await.unwrap();
    let collection = archive.game(&(&vera).into(), game).await.unwrap().collection.id;
    assert!(site.club.training().search_collection(&(&admin).into(), collection).await.is_err());
    assert_eq!(site.club.training().search_collection(&(&vera).into(), collection).await.unwrap(), 1);
    until(async || next(site, Some(&vera), &Wish::default()).await.is_some()).await;
    let id = next(site, Some(&vera), &Wish::default()).await.unwrap().id;

    for public in [false, true, false] {
        archive.share_collection(&(&vera).into(), collection, public).await.unwrap();
        for wish in [Wish::default(), Wish { list: id.to_string(), ..Wish::default() }] {
            assert_eq!(next(site, None, &wish).await.is_some(), public);
        }
        assert_eq!(site.club.training().daily(&(&vera).into()).await.unwrap().is_some(), public);
        assert_eq!(site.club.training().attempt(&admin, id, Attempt::Hinted).await.is_ok(), public);
    }
    archive.delete_game(&(&vera).into(), game).await.unwrap();
    assert_eq!(next(site, Some(&vera), &Wish::default()).await, None);
}

async fn a_failed_puzzle_is_rated_once_and_comes_back_at_growing_intervals(site: &mut Site) {
    let (vera, training) = (site.member("Vera").await, site.club.training());
    training.import(&Principal::CommandLine, CSV.as_bytes(), usize::MAX).await.unwrap();
    let forks = Wish { theme: "fork".to_owned(), ..Wish::default() };
    let puzzle = next(site, Some(&vera), &forks).await.unwrap();
    assert_eq!((puzzle.rating, &puzzle.motifs[..]), (1100, &[Motif::Fork][..]));
    let rating = training.attempt(&vera, puzzle.id, Attempt::Failed).await.unwrap();
    assert!(rating < 1200);
    assert_eq!(training.attempt(&vera, puzzle.id, Attempt::Solved).await.unwrap(), rating);
    for days in [1, 3, 7, 21] {
        site.sql_in(
            "analysis.db",
            &format!("UPDATE puzzle_attempts SET due_at = due_at - {}", (days * DAY - 60) * 1000),
        )
        .await;
        assert_eq!(next(site, Some(&vera), &forks).await, None, "{days}");
        site.sql_in("analysis.db", "UPDATE puzzle_attempts SET due_at = due_at - 60000").await;
        assert!(next(site, Some(&vera), &forks).await.unwrap().is_repeat, "{days}");
        assert_eq!(training.attempt(&vera, puzzle.id, Attempt::Solved).await.unwrap(), rating);
    }
    assert_eq!(site.count_in("analysis.db", "SELECT COUNT(due_at) FROM puzzle_attempts").await, 0);

    let today = training.daily(&principal(None)).await.unwrap();
    assert_eq!(training.daily(&(&vera).into()).await.unwrap(), today);
    assert_eq!(site.personal_data(&vera).await["training"]["rating"][0]["rating"], rating);
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    site.settle().await;
    assert_eq!(site.count_in("analysis.db", "SELECT COUNT(*) FROM puzzle_attempts").await, 0);
    skip_seconds(DAY).await;
    until(async || {
        training.daily(&principal(None)).await.is_ok_and(|tomorrow| tomorrow.is_some() && tomorrow != today)
    })
    .await;
}

async fn the_csv_imports_however_it_was_saved(site: &mut Site) {
    let import = async |file: Vec<u8>| {
        site.club.training().import(&Principal::CommandLine, &file[..], usize::MAX).await.unwrap()
    };
    assert_eq!(import(CSV.into()).await.imported, 2);
    let in_utf16 =
        "\u{feff}".encode_utf16().chain(CSV.replace(',', "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let with_no_header = CSV.split_once('\n').unwrap().1.replace(',', ";").replace('\n', "\r\n\r\n");
    for file in [in_utf16, with_no_header.into(), CSV.replace("0000", "").replace("1100", "1100.0").into()] {
        let report = import(file).await;
        assert_eq!((report.imported, report.duplicates, report.rejected), (0, 2, 0));
    }
    assert_eq!(import(CSV.replace("b1b8", "b1c8").into()).await.rejected_lines, [3]);
}
