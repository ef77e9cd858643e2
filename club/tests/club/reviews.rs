//! Reviews, and the queue of jobs behind them.

use kempelen_analysis::cache::{Answer, Lease, Receipt};
use kempelen_analysis::review::{Assessment, Fault, ReviewState};
use kempelen_analysis::{Analyst, Effort, Score, Task};
use kempelen_club::{Club, Error, Member};
use kempelen_testing::{Site, on_both_databases, principal, until};

use crate::cache::draw_next_lot;

on_both_databases!(
    a_review_survives_a_restart_and_annotates_the_game,
    a_careless_worker_costs_only_a_retry,
    a_files_own_marks_are_kept_apart_and_a_second_review_adds_nothing,
    a_second_try_may_be_any_good_move,
    a_repetition_that_the_winner_allows_is_marked,
    a_review_is_redone_when_its_worker_is_caught,
    reviews_come_before_the_archives_most_played_positions,
    a_review_does_not_wait_behind_another_members_many,
    a_game_too_long_to_review_can_still_be_analysed,
    a_game_of_the_site_counts_as_reviewed_once_that_is_done,
);

const SCHOLARS_MATE: &str = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0";

/// A club that does no jobs itself, as when its own analysts are busy.
async fn stop_analysts(site: &mut Site) {
    site.club.close().await;
    site.club = Club::open(&site.storage).await.unwrap();
}

async fn request(site: &Site, member: &Member, pgn: &str) -> String {
    let subject = format!("archive-{}", site.club.archive().import_game(member, pgn).await.unwrap());
    assert_eq!(
        site.club.analysis().review(&principal(Some(member)), &subject).await.unwrap().state,
        ReviewState::NotAsked
    );
    site.club.analysis().request_review(&principal(Some(member)), &subject).await.unwrap();
    subject
}

async fn assessment(site: &Site, member: &Member, subject: &str) -> Assessment {
    let state = async || site.club.analysis().review(&principal(Some(member)), subject).await.unwrap().state;
    until(async || matches!(state().await, ReviewState::Done(_))).await;
    let ReviewState::Done(assessment) = state().await else { panic!("the review came undone") };
    assessment
}

async fn lease(site: &Site, member: &Member) -> Option<Lease> {
    site.club.analysis().lease_job(member, Analyst::build()).await.unwrap()
}

fn answer(lease: &Lease, nodes: u32) -> Answer {
    let task = Task { effort: Effort { nodes, ..lease.task.effort }, ..lease.task.clone() };
    Answer {
        token: lease.token.clone(),
        build: Analyst::build().clone(),
        evaluation: Analyst::default().evaluate(&task),
    }
}

async fn a_review_survives_a_restart_and_annotates_the_game(site: &mut Site) {
    stop_analysts(site).await;
    let vera = site.member("Vera").await;
    let subject = request(site, &vera, SCHOLARS_MATE).await;
    let waiting = site.club.analysis().review(&principal(Some(&vera)), &subject).await.unwrap().state;
    assert_eq!(waiting, ReviewState::Waiting { done: 0, positions: 7 });
    assert!(
        matches!(site.club.analysis().review(&principal(None), &subject).await, Err(Error::NotFound(_))),
        "her games are private"
    );
    // A worker that vanishes with a job does not hold the review up.
    lease(site, &vera).await.unwrap();

    site.restart().await;
    let assessment = assessment(site, &vera, &subject).await;
    assert_eq!((assessment.faults[5], &assessment.scores[6..]), (Some(Fault::Blunder), &[Score::Mate(1); 2][..]));
    assert!(assessment.white.unwrap().accuracy > assessment.black.unwrap().accuracy + 20.0, "{assessment:?}");
    let pgn = site.club.analysis().review(&principal(Some(&vera)), &subject).await.unwrap().game.to_pgn();
    let game = kempelen_archive::Reader::new(pgn.as_bytes()).next().unwrap().unwrap();
    let blunder = &game.plies()[5];
    assert!(
        blunder.comment().starts_with("Kempelen: Blunder. This allows mate in 1: 4. Qxf7#. ")
            && blunder.comment().ends_with(" was best."),
        "{pgn}"
    );
    assert_eq!((blunder.glyphs(), blunder.variations().len()), (&[4][..], 1));

    // The cache has all of a shorter game, so that needs no job.
    stop_analysts(site).await;
    let shorter = request(site, &vera, "1. e4 e5 2. Bc4 *").await;
    assert!(matches!(
        site.club.analysis().review(&principal(Some(&vera)), &shorter).await.unwrap().state,
        ReviewState::Done(_)
    ));
}

async fn reviewed(site: &Site, member: &Member, pgn: &str) -> (Assessment, String) {
    let subject = format!("archive-{}", site.club.archive().import_game(member, pgn).await.unwrap());
    site.club.analysis().request_review(&member.into(), &subject).await.unwrap();
    let assessment = assessment(site, member, &subject).await;
    (assessment, site.club.analysis().review(&member.into(), &subject).await.unwrap().game.to_pgn())
}

async fn a_files_own_marks_are_kept_apart_and_a_second_review_adds_nothing(site: &mut Site) {
    let annotated =
        "[Annotator \"Judit\"]\n\n1. e4 { [%eval 9.99] } e5 2. Bc4 Nc6 3. Qh5 Nf6?! { Hasty. } (3... g6) 4. Qh3 *";
    let (_, first) = reviewed(site, &site.member("Vera").await, annotated).await;
    let game = kempelen_archive::Reader::new(first.as_bytes()).next().unwrap().unwrap();
    let [theirs, ours] = [&game.plies()[5], &game.plies()[6]];
    assert!(theirs.comment().starts_with("Hasty. Kempelen counts it as a blunder."), "{first}");
    assert_eq!((theirs.glyphs(), theirs.variations().len(), ours.glyphs()), (&[6][..], 2, &[4][..]));
    assert!(first.contains("[Annotator \"Judit\"]") && first.contains("[%eval 9.99]"), "{first}");
    assert_eq!(reviewed(site, &site.member("Nona").await, &first).await.1, first);
}

async fn a_second_try_may_be_any_good_move(site: &mut Site) {
    let vera = site.member("Vera").await;
    let subject = request(site, &vera, SCHOLARS_MATE).await;
    let moment = assessment(site, &vera, &subject).await.moments.pop().unwrap();
    assert!(moment.ply == 5 && moment.rating == 1500 && moment.findability > 0.05, "{moment:?}");
    let retry =
        async |ply, uci: &str| site.club.analysis().retry(&(&vera).into(), &subject, ply, uci.parse().unwrap()).await;
    for (uci, is_good) in [("g7g6", true), ("d8e7", true), ("g8f6", false), ("a7a6", false)] {
        assert_eq!(retry(5, uci).await.unwrap().is_good, is_good, "{uci}");
    }
    assert!(matches!(retry(5, "e2e4").await, Err(Error::Invalid(_))));
    assert!(matches!(retry(0, "d2d4").await, Err(Error::NotFound(_))), "it judges only marked moves");
}

async fn a_repetition_that_the_winner_allows_is_marked(site: &mut Site) {
    let pgn = "[FEN \"6k1/5ppp/8/8/8/8/5PPP/Q5K1 w - - 0 30\"]\n\n30. Qc3 h6 31. Qb2 Kh8 32. Qc3 Kg8 33. Qb2 Kh8 34. Qc3 Kg8 1/2-1/2";
    let (assessment, pgn) = reviewed(site, &site.member("Vera").await, pgn).await;
    assert_eq!(
        assessment.moments.iter().map(|moment| (moment.ply, moment.fault)).collect::<Vec<_>>(),
        [(8, Fault::Blunder)],
        "{pgn}"
    );
    assert_eq!(assessment.scores[10], Score::Centipawns(0));
}

#[tokio::test]
async fn sound_moves_of_a_level_ending_are_not_marked() {
    let (site, start) = (Site::new().await, "r4rk1/8/2R2pn1/p2Pp3/1p2P3/3P1NP1/6K1/1R6 w - - 0 33");
    let pgn = format!("[FEN \"{start}\"]\n\n33. d6 Rad8 34. Ra6 f5 *");
    let (assessment, pgn) = reviewed(&site, &site.member("Vera").await, &pgn).await;
    assert_eq!(assessment.faults, [None, None, None, Some(Fault::Blunder)], "{pgn}");
}

#[tokio::test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
async fn endings_are_judged_by_the_tables() {
    let (site, data) = (Site::new().await, std::env::var("KEMPELEN_TEST_DATA").unwrap());
    site.club.analysis().use_tables(format!("{data}/engine/syzygy").as_ref()).unwrap();
    let vera = site.member("Vera").await;
    for (fen, moves, marked) in [
        ("8/8/8/4k3/8/8/8/2B1KN2 w - - 0 1", "1. Kd1 Kd5 2. Ke1 Ke4 3. Ba3 Kd3", &[][..]),
        ("8/8/4k3/8/4K3/8/4P3/8 w - - 0 1", "1. Kd4 Kd6 2. e4 Ke6", &[2]),
    ] {
        let (assessment, pgn) = reviewed(&site, &vera, &format!("[FEN \"{fen}\"]\n\n{moves} *")).await;
        assert_eq!(assessment.moments.iter().map(|moment| moment.ply).collect::<Vec<_>>(), marked, "{pgn}");
    }
}

async fn a_careless_worker_costs_only_a_retry(site: &mut Site) {
    stop_analysts(site).await;
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    request(site, &vera, "1. e4 *").await;
    let (first, second) = (lease(site, &vera).await.unwrap(), lease(site, &vera).await.unwrap());
    assert_eq!(site.club.analysis().answer_job(&judit, answer(&first, 500)).await.unwrap(), Receipt::NotNeeded);

    let illegal = Answer { token: first.token.clone(), ..answer(&second, 500) };
    assert!(matches!(site.club.analysis().answer_job(&vera, illegal).await, Err(Error::Invalid(_))));
    let retry = lease(site, &vera).await.unwrap();
    assert_eq!(retry.task, first.task);
    assert_eq!(site.club.analysis().answer_job(&vera, answer(&retry, 500)).await.unwrap(), Receipt::Accepted);
    assert_eq!(site.club.analysis().answer_job(&vera, answer(&retry, 500)).await.unwrap(), Receipt::NotNeeded);

    site.sql_in("analysis.db", "UPDATE analysis_jobs SET leased_until = 1").await;
    let taken_over = lease(site, &judit).await.unwrap();
    assert_eq!(taken_over.task, second.task);
    assert_eq!(site.club.analysis().answer_job(&vera, answer(&second, 500)).await.unwrap(), Receipt::NotNeeded);
    assert_eq!(site.club.analysis().answer_job(&judit, answer(&taken_over, 500)).await.unwrap(), Receipt::Accepted);
}

async fn a_review_is_redone_when_its_worker_is_caught(site: &mut Site) {
    stop_analysts(site).await;
    let (vera, liar) = (site.member("Vera").await, site.member("Liar").await);
    let subject = request(site, &vera, SCHOLARS_MATE).await;
    for index in 0.. {
        let Some(job) = lease(site, &liar).await.filter(|job| job.task.effort == Effort::REVIEW) else { break };
        let mut lie = answer(&job, 500);
        lie.evaluation.lines[0].score = Score::Centipawns(if index % 2 == 0 { 777 } else { 0 });
        draw_next_lot(site, index == 3);
        site.club.analysis().answer_job(&liar, lie).await.unwrap();
    }
    let state = site.club.analysis().review(&principal(Some(&vera)), &subject).await.unwrap().state;
    assert!(matches!(state, ReviewState::Checking { done: 0, .. }), "no mark is shown on a worker's word: {state:?}");

    site.restart().await;
    until(async || site.club.analysis().lease_job(&liar, Analyst::build()).await.is_err()).await;
    assert!(!assessment(site, &vera, &subject).await.scores.contains(&Score::Centipawns(777)));
    let report = site.club.analysis().cache_report().await.unwrap();
    assert_eq!((report.results, report.verified, report.contributors.len()), (7, 7, 0));
}

async fn reviews_come_before_the_archives_most_played_positions(site: &mut Site) {
    stop_analysts(site).await;
    let (vera, admin) = (site.member("Vera").await, site.admin().await);
    let games = ["d4", "d4", "e4", "e4", "e4", "c4"].iter().enumerate();
    let pgn: String = games.map(|(round, first)| format!("[Round \"{round}\"]\n\n1. {first} 1-0\n\n")).collect();
    let public = kempelen_club::archive::Destination { collection: Some("Club".to_owned()), private: false };
    kempelen_testing::import(&site.club, &(&admin).into(), &public, &pgn).await.unwrap();
    site.club.archive().import_game(&vera, "1. b3 e5 *").await.unwrap();
    request(site, &vera, "1. b3 *").await;

    let mut jobs = Vec::new();
    while let Some(job) = lease(site, &vera).await {
        let fourth_rank = job.task.position.as_str().split('/').nth(4).unwrap().to_owned();
        jobs.push((job.task.effort, fourth_rank));
    }
    let expected = [(Effort::REVIEW, "8"), (Effort::REVIEW, "8"), (Effort::POPULAR, "8")];
    let expected = expected.into_iter().chain([(Effort::POPULAR, "4P3"), (Effort::POPULAR, "3P4")]);
    assert_eq!(jobs, expected.map(|(effort, rank)| (effort, rank.to_owned())).collect::<Vec<_>>());
}

async fn a_review_does_not_wait_behind_another_members_many(site: &mut Site) {
    stop_analysts(site).await;
    let (greedy, vera) = (site.member("Greedy").await, site.member("Vera").await);
    for file in ["a", "b", "c", "g", "h"] {
        request(site, &greedy, &format!("1. {file}3 e5 2. {file}4 d5 3. Nf3 Nc6 4. Nc3 Nf6 *")).await;
    }
    let subject = request(site, &vera, "1. d4 f5 2. c4 *").await;
    let mut searched = 0;
    while matches!(
        site.club.analysis().review(&principal(Some(&vera)), &subject).await.unwrap().state,
        ReviewState::Waiting { .. }
    ) {
        draw_next_lot(site, false);
        site.club.analysis().answer_job(&vera, answer(&lease(site, &vera).await.unwrap(), 500)).await.unwrap();
        searched += 1;
    }
    assert_eq!(searched, 7, "the start, and then three of each member's");
}

async fn a_game_too_long_to_review_can_still_be_analysed(site: &mut Site) {
    let vera = site.member("Vera").await;
    let subject =
        format!("archive-{}", site.club.archive().import_game(&vera, &"Nf3 Nf6 Ng1 Ng8 ".repeat(151)).await.unwrap());
    assert_eq!(site.club.analysis().review(&principal(Some(&vera)), &subject).await.unwrap().game.plies().len(), 604);
    let refusal = site.club.analysis().request_review(&principal(Some(&vera)), &subject).await.unwrap_err();
    assert!(refusal.to_string().contains("1 to 300 moves"), "{refusal}");
}

async fn a_game_of_the_site_counts_as_reviewed_once_that_is_done(site: &mut Site) {
    let vera = site.member("Vera").await;
    let screen = kempelen_testing::Screen::under_way(site, &vera, "600+0", false).await;
    let id = screen.id();
    assert!(!site.club.analysis().is_reviewed(id).await.unwrap());
    screen.subscription.act(kempelen_game::Action::Resign).await.unwrap();
    assert!(!site.club.analysis().is_reviewed(id).await.unwrap());
    site.club.analysis().request_review(&principal(Some(&vera)), id.as_str()).await.unwrap();
    assessment(site, &vera, id.as_str()).await;
    assert!(site.club.analysis().is_reviewed(id).await.unwrap());
}
