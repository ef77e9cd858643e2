//! Fair play through the club's public interface, on real databases.
#![allow(clippy::unwrap_used)]

use std::time::Duration;

use kempelen_archive::Reader;
use kempelen_archive::view::Search;
use kempelen_club::archive::Destination;
use kempelen_club::fair_play::Refit;
use kempelen_club::{Error, Member, Principal};
use kempelen_fair_play::{Case, CaseState, Inquiry, NoteEdit, Origin, Report, Situation, Verdict};
use kempelen_game::club::{AdminAction, ChallengeAnswer};
use kempelen_game::elo::Rating;
use kempelen_game::{Action, GameId, Lag, Ply, Side, Terms};
use kempelen_testing::{Site, eventually, on_both_databases};
use shakmaty::CastlingMode;

/// The first games are between two engines, with Automaton as White.
const GAMES: &str = include_str!("../../../analysis/fair-play/tests/games.pgn");

on_both_databases!(
    a_case_outlasts_a_restart_and_is_closed_by_an_admin,
    members_are_screened_once_for_a_run_of_games,
    lost_focus_is_kept_for_rated_games_and_goes_with_the_account,
    a_member_is_set_beside_the_others_in_the_same_pool,
    a_refitted_baseline_is_used_until_it_is_stale_or_reset,
);

fn note(seen: &str, typed: &str) -> Option<NoteEdit> {
    Some(NoteEdit { seen: seen.to_owned(), typed: typed.to_owned() })
}

fn inquiry(player: &str, games: u32) -> Inquiry {
    Inquiry { player: player.to_owned(), member: None, rating: None, games, with_casual: false }
}

async fn import(site: &Site, collection: &str) {
    let destination = Destination { collection: Some(collection.to_owned()), private: true };
    kempelen_testing::import(&site.club, &Principal::CommandLine, &destination, GAMES).await.unwrap();
}

/// Two members play one of the engines' games again, and Black resigns.
async fn replay(site: &Site, [white, black]: [&Member; 2], number: usize, rated: bool) -> GameId {
    let terms = Terms { side: Some(Side::White), time_control: "900+10".parse().ok(), rated, ..Terms::default() };
    let id = site.club.challenges().challenge(white, Some(black.name()), terms).await.unwrap().id;
    site.club.challenges().answer(black, id, ChallengeAnswer::Accept).await.unwrap();
    let game = Reader::new(GAMES.as_bytes()).nth(number).unwrap().unwrap();
    for (ply, legal) in game.moves().unwrap().into_iter().enumerate() {
        let action =
            Action::Move { ply: Ply(ply), uci: legal.to_uci(CastlingMode::Standard).into(), lag: Lag::default() };
        site.club.games().act(id, [white, black][ply % 2], action).await.unwrap();
    }
    site.club.games().act(id, black, Action::Resign).await.unwrap();
    id
}

async fn concluded(site: &Site, admin: &Member, id: i64) -> (Case, Option<Report>) {
    eventually(async {
        loop {
            match site.club.fair_play().case(admin, id).await {
                Ok((case, report)) if case.state != CaseState::Waiting => return (case, report),
                _ => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    })
    .await
}

async fn queue(site: &Site, admin: &Member, closed: bool) -> Vec<String> {
    let (page, _) = site.club.fair_play().queue(admin, closed, 1).await.unwrap();
    page.rows.into_iter().map(|case| case.player).collect()
}

async fn a_case_outlasts_a_restart_and_is_closed_by_an_admin(site: &mut Site) {
    let (admin, vera) = (site.admin().await, site.member("Vera").await);
    import(site, "One").await;
    import(site, "Other").await;
    for (bad, complaint) in [
        (inquiry("Nobody", 4), "no such member"),
        (inquiry("Vera", 4), "finished no game"),
        (inquiry("Automaton", 0), "1 to 200 games"),
        (Inquiry { member: Some(site.member("Automaton").await.id()), ..inquiry("Automaton", 4) }, "finished no game"),
        (Inquiry { rating: Some(Rating(-5)), ..inquiry("Automaton", 4) }, "between 100 and 4000"),
    ] {
        let error = site.club.fair_play().ask_for_report(&admin, &bad).await.unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    assert!(matches!(
        site.club.fair_play().ask_for_report(&vera, &inquiry("Automaton", 4)).await,
        Err(Error::Forbidden(_))
    ));

    let id = site.club.fair_play().ask_for_report(&admin, &inquiry("autom", 50)).await.unwrap();
    site.restart().await;
    let (case, report) = concluded(site, &admin, id).await;
    let report = report.unwrap();
    assert_eq!((case.player.as_str(), case.state, report.flagged), ("Automaton", CaseState::Open, true));
    assert_eq!(report.games.len(), GAMES.matches("\"Automaton\"").count(), "a game in two collections counts once");
    assert!(matches!(site.club.fair_play().case(&vera, id).await, Err(Error::Forbidden(_))));

    assert!(site.club.fair_play().settle_case(&admin, id, true, note("", &"long ".repeat(200))).await.is_err());
    site.club.fair_play().settle_case(&admin, id, true, note("", "It's a machine.")).await.unwrap();
    // Another admin's tab, from before that note.
    site.club.fair_play().settle_case(&admin, id, true, None).await.unwrap();
    let clash = site.club.fair_play().settle_case(&admin, id, false, note("", "Unsure.")).await.unwrap_err();
    assert!(
        matches!(clash, Error::Invalid(kempelen_club::Invalid::NoteChanged(theirs)) if theirs == "It's a machine.")
    );
    assert!(queue(site, &admin, false).await.is_empty());
    assert_eq!(site.club.fair_play().report_now(&inquiry("Automaton", 50), &|_| {}).await.unwrap(), report);
    let (case, _) = site.club.fair_play().case(&admin, id).await.unwrap();
    assert_eq!((case.state, case.note.as_str(), case.looks), (CaseState::Closed, "It's a machine.", 2));
    assert_eq!(queue(site, &admin, false).await, ["Automaton"]);
}

async fn members_are_screened_once_for_a_run_of_games(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    for number in 0..4 {
        replay(site, [&vera, &judit], number, true).await;
    }
    let early = site.club.fair_play().report_now(&inquiry("vera", 50), &|_| {}).await.unwrap();
    assert!(early.z > 3.0 && early.verdict == Verdict::ProvisionalRating, "{:?}", early.overall);
    replay(site, [&vera, &judit], 4, false).await;

    site.sql("UPDATE games SET white_provisional = 0").await;
    site.sql("UPDATE ratings SET games = CASE WHEN rating > 1500 THEN 20 ELSE 19 END").await;
    site.restart().await;
    let (case, report) = concluded(site, &admin, 2).await;
    assert_eq!((case.origin, case.state, report.unwrap().games.len()), (Origin::Screening, CaseState::Open, 4));

    // Judit's rating is still provisional, so her turn flags nobody. Vera's does not come again.
    site.sql("UPDATE ratings SET games = games + 1").await;
    site.restart().await;
    concluded(site, &admin, 3).await;
    assert_eq!(queue(site, &admin, false).await, ["Vera"]);
    assert_eq!(queue(site, &admin, true).await, ["Judit", "Vera"]);
    let members = site.club.admin().find_members(&Principal::CommandLine, "Vera", 1).await.unwrap();
    assert!(!members.rows[0].suspended);
}

async fn a_member_is_set_beside_the_others_in_the_same_pool(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    for number in 0..3 {
        replay(site, [&vera, &judit], number, true).await;
    }
    let report = async |inquiry: Inquiry| site.club.fair_play().report_now(&inquiry, &|_| {}).await.unwrap();
    assert_eq!(report(inquiry("Vera", 50)).await.rating_offset, 0, "a provisional rating tells nothing of the scale");

    // Judit plays far above her rating too.
    site.sql("UPDATE games SET white_provisional = 0, black_provisional = 0").await;
    site.restart().await;
    let report = async |inquiry: Inquiry| site.club.fair_play().report_now(&inquiry, &|_| {}).await.unwrap();
    let beside_judit = report(inquiry("Vera", 50)).await;
    let given = report(Inquiry { rating: Some(beside_judit.rating), ..inquiry("Vera", 50) }).await;
    assert!(beside_judit.rating_offset > 200 && given.rating_offset == 0 && beside_judit.z < given.z);

    site.sql("UPDATE users SET suspended = 1 WHERE name = 'Judit'").await;
    assert_eq!(report(inquiry("Vera", 50)).await.rating_offset, 0);
}

async fn lost_focus_is_kept_for_rated_games_and_goes_with_the_account(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let (rated, casual) = (replay(site, [&vera, &judit], 0, true).await, replay(site, [&vera, &judit], 1, false).await);
    for ply in (16..40).step_by(2).chain([16]).map(Ply) {
        site.club.fair_play().note_lost_focus(&vera, rated, ply).await.unwrap();
        site.club.fair_play().note_lost_focus(&vera, casual, ply).await.unwrap();
    }
    assert_eq!(site.club.fair_play().report_now(&inquiry("Vera", 50), &|_| {}).await.unwrap().games.len(), 1);
    let all = Inquiry { with_casual: true, ..inquiry("Vera", 50) };
    let report = site.club.fair_play().report_now(&all, &|_| {}).await.unwrap();
    assert!(report.games[0].moves.iter().all(|played| played.lost_focus.is_none()));
    assert!(report.games[1].moves.iter().all(|played| played.lost_focus == Some(played.number <= 20)));
    assert!(report.splits.iter().any(|split| split.situation == Situation::AfterLostFocus && split.tally.moves > 0));

    let id = site.club.fair_play().ask_for_report(&admin, &inquiry("Judit", 1)).await.unwrap();
    assert_eq!(concluded(site, &admin, id).await.1.unwrap().games[0].heading.opponent, "Vera");
    site.club
        .admin()
        .act(&Principal::CommandLine, AdminAction::Delete { member: site.id_of("Vera").await })
        .await
        .unwrap();
    assert_eq!(concluded(site, &admin, id).await.1.unwrap().games[0].heading.opponent, "Anonymous");
    assert!(queue(site, &admin, true).await.is_empty());
    // This breaks a constraint, and so fails the test, if any row is left.
    site.sql("UPDATE focus_losses SET ply = NULL").await;
}

async fn a_refitted_baseline_is_used_until_it_is_stale_or_reset(site: &mut Site) {
    let admin = site.admin().await;
    import(site, "Club").await;
    let refit =
        |games| Refit { play: "our games".to_owned(), search: Search::default(), games, program: None, nodes: 1000 };
    let error = site.club.fair_play().refit_baseline(refit(10), &|_| {}).await.unwrap_err().to_string();
    assert!(error.contains("needs 1000 moves"), "{error}");
    let fitted = site.club.fair_play().refit_baseline(refit(100), &|_| {}).await.unwrap().provenance().clone();
    assert_eq!((fitted.play.as_str(), fitted.referee.nodes), ("our games", 1000));
    assert_eq!(site.club.fair_play().report_now(&inquiry("Patzer", 1), &|_| {}).await.unwrap().baseline, fitted);

    let rapid = site.club.fair_play().report_now(&inquiry("Automaton", 1), &|_| {}).await.unwrap();
    assert!(rapid.baseline != fitted && rapid.moves > 0, "the fit had too few rapid games, so the shipped one judges");

    site.sql("UPDATE fair_play_baseline SET baseline = REPLACE(baseline, '\"signature\": ', '\"signature\": 9')").await;
    let id = site.club.fair_play().ask_for_report(&admin, &inquiry("Patzer", 1)).await.unwrap();
    let shipped = kempelen_fair_play::Baseline::shipped().provenance().clone();
    assert_eq!(concluded(site, &admin, id).await.1.unwrap().baseline, shipped, "an upgrade stops no report");

    site.club.fair_play().refit_baseline(refit(100), &|_| {}).await.unwrap();
    site.club.fair_play().reset_baseline().await.unwrap();
    assert_eq!(site.club.fair_play().queue(&admin, false, 1).await.unwrap().1, Ok(shipped));
}
