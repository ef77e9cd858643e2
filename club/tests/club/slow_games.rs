//! Games with days for each move.

use kempelen_analysis::Key;
use kempelen_club::{ClubRule, Error, Invalid, Member};
use kempelen_game::club::{NotificationKind, PlanChange};
use kempelen_game::elo::RatingPool;
use kempelen_game::{Action, GameKind, Ply, Reason};
use kempelen_testing::{
    PASSWORD, Screen, Site, on_both_databases, pair, principal, skip_seconds, slow_terms, terms, until,
};

on_both_databases!(
    a_slow_game_outlasts_a_restart_reminds_and_is_lost_on_time,
    slow_games_leave_room_for_live_ones_and_for_analysis,
    planned_moves_are_played_until_the_game_leaves_the_plan,
    a_holiday_puts_the_deadline_off,
    an_offer_waits_through_a_restart,
    deleting_an_account_calls_its_slow_games_off,
);

const HOUR: u64 = 3_600;

async fn two(site: &Site) -> [Member; 2] {
    [site.member("Vera").await, site.member("Judit").await]
}

async fn until_told(site: &Site, member: &Member, expected: &[NotificationKind]) {
    until(async || {
        let told = site.club.inbox().view(member).await;
        told.is_ok_and(|told| told.notifications.iter().map(|notification| &notification.kind).eq(expected))
    })
    .await;
}

async fn skip_hours(site: &Site, hours: u64) {
    site.settle().await;
    skip_seconds(hours * HOUR).await;
}

async fn a_slow_game_outlasts_a_restart_reminds_and_is_lost_on_time(site: &mut Site) {
    let [vera, judit] = two(site).await;
    let id = pair(site, [&vera, &judit], slow_terms(3)).await[0].id();
    until_told(site, &vera, &[NotificationKind::YourTurn]).await;
    until_told(site, &judit, &[]).await;
    site.restart().await;
    let yours = site.club.lobby().view(Some(&vera), GameKind::Chess).await.unwrap().yours;
    assert_eq!(yours[0].info.id, id);
    // A slow restart counts as an outage, whose seconds are given back.
    assert!(matches!(yours[0].hours_left, Some(71 | 72)), "{:?}", yours[0].hours_left);

    skip_hours(site, 49).await;
    until_told(site, &vera, &[NotificationKind::TimeShort]).await;
    skip_hours(site, 24).await;
    until_told(site, &judit, &[NotificationKind::GameOver]).await;
    assert_eq!(Screen::open(site, id, None).await.game.status.ending.unwrap().reason, Reason::OutOfTime);
    site.settle().await;
    let standings = site.club.profiles().card("Judit", None).await.unwrap().standings;
    let played: Vec<_> =
        standings.iter().filter(|(_, it)| it.games > 0).map(|(pool, it)| (*pool, it.rating.0 > 1500)).collect();
    assert_eq!(played, [(RatingPool::Correspondence, true)]);
}

async fn slow_games_leave_room_for_live_ones_and_for_analysis(site: &mut Site) {
    let [vera, judit] = two(site).await;
    for _ in 0..9 {
        pair(site, [&vera, &judit], slow_terms(3)).await;
    }
    let mut screens = pair(site, [&vera, &judit], slow_terms(3)).await;
    let moves = "g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 e1g1 f8e7 f1e1 b7b5 a4b3 d7d6 c2c3 e8g8 h2h3 c6a5 b3c2 c7c5 d2d4 d8c7";
    for (ply, uci) in (2..).zip(moves.split(' ')) {
        screens[ply % 2].until(|game| game.moves.len() == ply).await;
        screens[ply % 2].play(uci).await.unwrap();
    }
    screens[0].until(|game| game.moves.len() == 22).await;
    let current = Key::of(screens[0].game.line().unwrap().position()).unwrap();
    let look_up = async |position| site.club.analysis().look_up(&principal(Some(&vera)), &position, 1).await;
    assert!(look_up(current).await.is_err());
    look_up(Key::of(&shakmaty::Chess::new()).unwrap()).await.unwrap();
    pair(site, [&vera, &judit], terms("60+0", false)).await;
}

async fn planned_moves_are_played_until_the_game_leaves_the_plan(site: &mut Site) {
    let [vera, judit] = two(site).await;
    let [mut white, _] = pair(site, [&vera, &judit], slow_terms(1)).await;
    let (id, plans) = (white.id(), site.club.correspondence());
    let line = |from, moves: &str| PlanChange {
        from: Ply(from),
        moves: moves.split(' ').map(|uci| uci.parse().unwrap()).collect(),
        is_wanted: true,
    };
    for moves in ["g1f3 d7d6", "g1f3 b8c6 f1b5 a7a6", "f2f4 e5f4"] {
        plans.change_plan(&judit, id, line(2, moves)).await.unwrap();
    }
    assert!(plans.change_plan(&judit, id, line(2, "g1f3 e5e4")).await.is_err());
    assert_eq!(plans.plan(&judit, id).await.unwrap().lines.len(), 2, "the second answer to Nf3 replaces the first");
    assert!(plans.plan(&vera, id).await.unwrap().lines.is_empty());

    white.play("g1f3").await.unwrap();
    white.until(|game| game.moves.len() == 4).await;
    assert_eq!(white.game.moves[3].uci.to_string(), "b8c6");
    assert!(matches!(
        plans.change_plan(&judit, id, line(2, "d2d4 e5d4")).await,
        Err(Error::Invalid(Invalid::Club(ClubRule::PlanOvertaken)))
    ));
    white.play("f1c4").await.unwrap();
    site.settle().await;
    let plan = plans.plan(&judit, id).await.unwrap();
    assert_eq!((plan.game.moves.len(), plan.lines.len()), (5, 0));
}

async fn a_holiday_puts_the_deadline_off(site: &mut Site) {
    let [vera, judit] = two(site).await;
    let id = pair(site, [&vera, &judit], slow_terms(1)).await[0].id();
    let holidays = site.club.correspondence();
    assert!(matches!(
        holidays.take_holiday(&vera, 31).await,
        Err(Error::Invalid(Invalid::Club(ClubRule::HolidayTooLong(30))))
    ));
    holidays.take_holiday(&vera, 2).await.unwrap();
    assert_eq!(holidays.holiday(&vera).await.unwrap().days_left, 28);
    skip_hours(site, 60).await;
    let mut screen = Screen::open(site, id, Some(&judit)).await;
    assert!(screen.subscription.act(Action::Flag).await.is_err());
    assert_eq!(screen.game.status.ending, None);
    skip_hours(site, 13).await;
    screen.until_over().await;
}

async fn an_offer_waits_through_a_restart(site: &mut Site) {
    let [vera, judit] = two(site).await;
    let [white, _] = pair(site, [&vera, &judit], slow_terms(3)).await;
    white.subscription.act(Action::Draw).await.unwrap();
    site.restart().await;
    let mut black = Screen::open(site, white.id(), Some(&judit)).await;
    black.subscription.act(Action::AcceptDraw).await.unwrap();
    black.until_over().await;
}

async fn deleting_an_account_calls_its_slow_games_off(site: &mut Site) {
    let [vera, judit] = two(site).await;
    let [_, mut black] = pair(site, [&vera, &judit], slow_terms(14)).await;
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    black.until(|game| game.status.ending.is_some() && game.info.title() == "Anonymous – Judit").await;
}
