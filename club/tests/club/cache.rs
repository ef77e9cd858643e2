//! The evaluation cache, and those who send it results.

use kempelen_analysis::cache::{Receipt, Trust};
use kempelen_analysis::{Analyst, Effort, Finding, Key, Score, Task};
use kempelen_club::{Error, Member};
use kempelen_game::engines::EngineId;
use kempelen_testing::{Screen, Site, on_both_databases, pair, principal, terms, until};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use shakmaty::{Chess, Position};

on_both_databases!(
    deeper_replaces_shallower_and_a_visitor_displaces_nobody,
    a_popular_lie_is_caught_and_takes_the_senders_results_along,
    a_popular_result_of_a_visitor_becomes_verified,
    what_cannot_be_right_is_refused_without_blame,
    the_cache_forgets_what_is_not_asked_for,
    a_rated_game_in_progress_is_not_evaluated,
    the_top_level_plays_unchecked_results_only_in_casual_games,
);

fn after(moves: &str) -> Key {
    let play = |position: Chess, uci: &str| {
        let legal = uci.parse::<shakmaty::uci::UciMove>().unwrap().to_move(&position).unwrap();
        position.play(legal).unwrap()
    };
    Key::of(&moves.split_whitespace().fold(Chess::new(), play)).unwrap()
}

fn honest(position: Key, effort: Effort) -> Finding {
    let task = Task { position, effort };
    Finding { evaluation: Analyst::default().evaluate(&task), build: Analyst::build().clone(), task }
}

/// It claims the effort, and is only a glance.
fn false_claim(position: Key, effort: Effort) -> Finding {
    let mut finding = honest(position, Effort { nodes: 500, ..effort });
    finding.task.effort = effort;
    finding
}

/// Settles whether the next result is audited by lot.
pub fn draw_next_lot(site: &Site, is_audited: bool) {
    let has_outcome =
        |&seed: &u64| StdRng::seed_from_u64(seed).random_bool(if is_audited { 0.01 } else { 0.99 }) == is_audited;
    site.club.analysis().seed_audits((0..).find(has_outcome).unwrap());
}

async fn send(site: &Site, member: Option<&Member>, finding: Finding) -> Result<Receipt, Error> {
    draw_next_lot(site, false);
    site.club.analysis().contribute(&principal(member), finding).await
}

async fn trust(site: &Site, position: &Key) -> Option<Trust> {
    site.club.analysis().cache_report().await.unwrap();
    site.club.analysis().look_up(&principal(None), position, 1).await.unwrap().map(|stored| stored.trust)
}

async fn deeper_replaces_shallower_and_a_visitor_displaces_nobody(site: &mut Site) {
    let (vera, start) = (site.member("Vera").await, after(""));
    let efforts: Vec<Effort> = Effort::stages(2).collect();
    let claim = |stage: usize| false_claim(start.clone(), efforts[stage]);
    assert_eq!(send(site, Some(&vera), claim(0)).await.unwrap(), Receipt::Accepted);
    assert_eq!(send(site, Some(&vera), claim(1)).await.unwrap(), Receipt::Accepted);
    assert_eq!(send(site, Some(&vera), claim(0)).await.unwrap(), Receipt::NotNeeded);
    assert_eq!(send(site, None, claim(2)).await.unwrap(), Receipt::Accepted);

    let report = site.club.analysis().cache_report().await.unwrap();
    let credits: Vec<_> = report.contributors.iter().map(|sender| (sender.name.as_deref(), sender.results)).collect();
    assert_eq!((report.results, report.verified, credits), (2, 0, vec![(None, 1), (Some("Vera"), 2)]));

    site.restart().await;
    let shown = site.club.analysis().look_up(&principal(None), &start, 1).await.unwrap().unwrap();
    assert_eq!((shown.effort, shown.trust), (efforts[2], Trust::Unverified));
    assert_eq!(
        site.club.analysis().look_up_trusted(&principal(None), &start, 5).await.unwrap().unwrap().effort,
        efforts[1]
    );
    assert_eq!(site.club.analysis().look_up(&principal(None), &start, 3).await.unwrap(), None);
    let days = site.club.analysis().cache_report().await.unwrap().days;
    assert_eq!(days.iter().fold((0, 0), |(asked, hits), day| (asked + day.asked, hits + day.hits)), (3, 2));
}

async fn a_popular_lie_is_caught_and_takes_the_senders_results_along(site: &mut Site) {
    let (liar, vera) = (site.member("Liar").await, site.member("Vera").await);
    let [lied_about, also_sent, sent_by_vera] = ["e2e4", "d2d4", "c2c4"].map(after);
    send(site, Some(&liar), false_claim(lied_about.clone(), Effort::REVIEW)).await.unwrap();
    send(site, Some(&liar), honest(also_sent.clone(), Effort::REVIEW)).await.unwrap();
    send(site, Some(&vera), honest(sent_by_vera.clone(), Effort::REVIEW)).await.unwrap();

    until(async || trust(site, &lied_about).await == Some(Trust::Verified)).await;
    let truth = honest(lied_about.clone(), Effort::REVIEW).evaluation;
    assert_eq!(
        site.club.analysis().look_up(&principal(None), &lied_about, 1).await.unwrap().unwrap().evaluation,
        truth
    );
    assert_eq!(trust(site, &also_sent).await, None);
    assert_eq!(trust(site, &sent_by_vera).await, Some(Trust::Sampled));
    assert!(matches!(send(site, Some(&liar), honest(also_sent, Effort::REVIEW)).await, Err(Error::Forbidden(_))));
    assert!(matches!(site.club.analysis().lease_job(&liar, Analyst::build()).await, Err(Error::Forbidden(_))));
}

async fn a_popular_result_of_a_visitor_becomes_verified(site: &mut Site) {
    let [popular, other] = ["e2e4", "d2d4"].map(after);
    for position in [&popular, &other] {
        send(site, None, honest(position.clone(), Effort::REVIEW)).await.unwrap();
    }
    assert_eq!(site.club.analysis().look_up_trusted(&principal(None), &popular, 1).await.unwrap(), None);
    until(async || trust(site, &popular).await == Some(Trust::Verified)).await;
    assert_eq!(trust(site, &other).await, Some(Trust::Unverified));
}

async fn what_cannot_be_right_is_refused_without_blame(site: &mut Site) {
    let (vera, good) = (site.member("Vera").await, honest(after(""), Effort::REVIEW));
    type Spoil = fn(&mut Finding);
    let spoilt: [(Spoil, &str); 5] = [
        (|finding| finding.build.signature += 1, "another build"),
        (|finding| finding.build.table_megabytes *= 2, "another build"),
        (|finding| finding.task.effort.nodes = u32::MAX, "that size"),
        (|finding| finding.task.position = after("e2e4"), "not a legal move"),
        (|finding| finding.evaluation.lines[0].score = Score::Mate(0), "out of range"),
    ];
    for (spoil, cause) in spoilt {
        let mut finding = good.clone();
        spoil(&mut finding);
        let refusal = send(site, Some(&vera), finding).await.unwrap_err();
        assert!(matches!(&refusal, Error::Invalid(message) if message.to_string().contains(cause)), "{refusal}");
    }
    assert_eq!(send(site, Some(&vera), good).await.unwrap(), Receipt::Accepted);
}

async fn the_cache_forgets_what_is_not_asked_for(site: &mut Site) {
    let positions = ["e2e4", "d2d4", "c2c4"].map(after);
    for position in &positions {
        send(site, None, false_claim(position.clone(), Effort::REVIEW)).await.unwrap();
    }
    site.club.analysis().look_up(&principal(None), &positions[0], 1).await.unwrap();
    // Use is recorded to the millisecond.
    tokio::time::sleep(std::time::Duration::from_millis(2)).await;
    site.club.analysis().limit_cache(2);
    assert_eq!(site.club.analysis().cache_report().await.unwrap().results, 2);
    for (position, is_kept) in positions.iter().zip([true, false, true]) {
        assert_eq!(
            site.club.analysis().look_up(&principal(None), position, 1).await.unwrap().is_some(),
            is_kept,
            "{position}"
        );
    }
}

async fn a_rated_game_in_progress_is_not_evaluated(site: &mut Site) {
    const LATER_MOVES: &str = "g1f3 b8c6 f1c4 f8c5 d2d3 d7d6 c2c3 g8f6";
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let mut screens = pair(site, [&vera, &judit], terms("600+0", true)).await;
    let (early, late) = (after("e2e4 e7e5"), after(&format!("e2e4 e7e5 {LATER_MOVES}")));
    send(site, Some(&vera), false_claim(early.clone(), Effort::REVIEW)).await.unwrap();
    assert_eq!(site.club.analysis().look_up_trusted(&principal(None), &early, 1).await.unwrap(), None);

    for (ply, uci) in (2..).zip(LATER_MOVES.split(' ')) {
        screens[ply % 2].until(|game| game.moves.len() == ply).await;
        screens[ply % 2].play(uci).await.unwrap();
    }
    let [screen, _] = screens;
    assert!(site.club.analysis().look_up_trusted(&principal(None), &early, 1).await.unwrap().is_some());
    assert!(matches!(site.club.analysis().look_up(&principal(None), &late, 1).await, Err(Error::Forbidden(_))));
    assert!(site.club.analysis().request_review(&principal(None), &screen.id().to_string()).await.is_err());
    let without_castling =
        Key::of(&kempelen_archive::read_position(&late.as_str().replace("KQkq", "-")).unwrap()).unwrap();
    assert_ne!(without_castling, late);
    assert!(matches!(
        site.club.analysis().look_up(&principal(None), &without_castling, 1).await,
        Err(Error::Forbidden(_))
    ));

    // As the release before guards left a game in progress.
    site.sql("UPDATE games SET guarded_position = NULL, guarded_ply = NULL").await;
    site.restart().await;
    assert!(matches!(site.club.analysis().look_up(&principal(None), &late, 1).await, Err(Error::Forbidden(_))));
    let mut screen = Screen::open(site, screen.id(), Some(&vera)).await;

    screen.subscription.act(kempelen_game::Action::Resign).await.unwrap();
    screen.until_over().await;
    assert_eq!(site.club.analysis().look_up(&principal(None), &late, 1).await.unwrap(), None);
    site.club.analysis().request_review(&principal(None), &screen.id().to_string()).await.unwrap();
}

async fn the_top_level_plays_unchecked_results_only_in_casual_games(site: &mut Site) {
    const OPENING: &str = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 d2d3 d7d6 c2c3";
    const PLANTED: &str = "d8h4";
    let (vera, position) = (site.member("Vera").await, after(OPENING));
    let mut lie = false_claim(position.clone(), Effort::PLAY);
    lie.evaluation.lines[0].moves = vec![PLANTED.parse().unwrap()];
    send(site, Some(&vera), lie).await.unwrap();

    for rated in [false, true] {
        let id = site.club.games().play_engine(&vera, EngineId::Level(8).into(), terms("600+0", rated)).await.unwrap();
        let moves: Vec<String> = OPENING.split(' ').map(|uci| format!("{uci}:600000")).collect();
        site.sql(&format!("UPDATE games SET moves = '{}' WHERE id = '{id}'", moves.join(" "))).await;
        site.restart().await;
        let mut screen = Screen::open(site, id, Some(&vera)).await;
        screen.until(|game| game.moves.len() == 10).await;
        assert_eq!(screen.game.moves[9].uci.to_string() == PLANTED, !rated);
    }
}
