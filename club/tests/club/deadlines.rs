//! The waits for a player go on through a restart, and do not count the time that the server was down.

use kempelen_game::{Action, GameId, Hold, Millis, Reason};
use kempelen_testing::{Screen, Site, on_both_databases, pair, skip_seconds, terms, until};

on_both_databases!(
    the_time_for_a_first_move_runs_on,
    the_time_to_a_claim_runs_on_until_the_player_is_back,
    an_untimed_game_is_abandoned_on_time_though_it_is_not_in_memory,
    a_pause_ends_a_day_after_it_began,
);

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;

/// Lets so much time pass while the server runs, and then keeps it down for a month.
async fn run_and_crash(site: &mut Site, seconds: u64) {
    let heartbeat = async || site.count_in("kempelen.db", "SELECT running_at FROM heartbeat").await;
    let before = heartbeat().await;
    skip_seconds(seconds).await;
    until(async || heartbeat().await >= before + 1000 * seconds as i64).await;
    site.restart_after(async |_| skip_seconds(30 * DAY).await).await;
}

/// By the stored timer, which no restart may reset.
async fn seconds_left(site: &Site) -> i64 {
    site.count_in("kempelen.db", "SELECT (due_at - running_at) / 1000 FROM timers, heartbeat").await
}

async fn timers(site: &Site) -> i64 {
    site.count_in("kempelen.db", "SELECT COUNT(*) FROM timers").await
}

async fn reason(site: &Site, id: GameId) -> Option<Reason> {
    site.club.games().stored(id).await.unwrap().view().status.ending.map(|ending| ending.reason)
}

async fn the_time_for_a_first_move_runs_on(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    // This clock allows 35 seconds.
    let id = site.club.challenges().challenge(&vera, Some("Judit"), terms("1800+0", false)).await.unwrap().id;
    site.club.challenges().answer(&judit, id, kempelen_game::club::ChallengeAnswer::Accept).await.unwrap();
    run_and_crash(site, 15).await;
    assert!((5..=20).contains(&seconds_left(site).await));
    assert_eq!(reason(site, id).await, None);

    let mut screen = Screen::open(site, id, None).await;
    skip_seconds(22).await;
    // With its whole time back, it would last 13 seconds more.
    let soon = tokio::time::timeout(std::time::Duration::from_secs(10), screen.until_over());
    soon.await.expect("the restart gave the time back");
    assert_eq!((reason(site, id).await, timers(site).await), (Some(Reason::NoStart), 0));
}

async fn the_time_to_a_claim_runs_on_until_the_player_is_back(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    // This clock allows two minutes.
    let [white, mut black] = pair(site, [&vera, &judit], terms("1800+0", true)).await;
    let id = white.id();
    drop(white);
    black.until(|game| game.status.claim.is_some()).await;
    skip_seconds(5).await;
    until(async || timers(site).await == 1).await;
    run_and_crash(site, 80).await;

    let mut black = Screen::open(site, id, Some(&judit)).await;
    assert_eq!(black.game.status.hold, Some(Hold::Outage));
    skip_seconds(61).await;
    black.until(|game| game.status.claim.is_some()).await;
    let wait = black.game.status.claim.unwrap().wait;
    assert!((Millis::seconds(10)..Millis::seconds(40)).contains(&wait), "{wait:?}");

    let white = Screen::open(site, id, Some(&vera)).await;
    until(async || timers(site).await == 0).await;
    drop(white);
    black.until(|game| game.status.claim.is_some_and(|claim| claim.wait > Millis::seconds(100))).await;
}

async fn an_untimed_game_is_abandoned_on_time_though_it_is_not_in_memory(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let id = pair(site, [&vera, &judit], terms("untimed", false)).await[0].id();
    site.settle().await;
    until(async || !site.club.games().is_loaded(id)).await;
    run_and_crash(site, 20 * DAY).await;
    assert_eq!(((seconds_left(site).await + 1800) / 3600, site.club.games().is_loaded(id)), (24, false));

    skip_seconds(DAY + HOUR).await;
    until(async || site.club.games().is_loaded(id)).await;
    until(async || {
        skip_seconds(5).await;
        reason(site, id).await == Some(Reason::Abandoned)
    })
    .await;
}

async fn a_pause_ends_a_day_after_it_began(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let screens = pair(site, [&vera, &judit], terms("1800+0", false)).await;
    for screen in &screens {
        screen.subscription.act(Action::Pause).await.unwrap();
    }
    run_and_crash(site, 20 * HOUR).await;
    let mut white = Screen::open(site, screens[0].id(), Some(&vera)).await;
    assert_eq!(white.game.status.hold, Some(Hold::Agreed));
    white.subscription.act(Action::Draw).await.unwrap();
    skip_seconds(5 * HOUR).await;
    white.until(|game| game.status.hold.is_none()).await;
}
