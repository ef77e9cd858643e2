use kempelen_club::accounts::Hidden;
use kempelen_club::tournaments::Listing;
use kempelen_club::{Club, Error, Principal};
use kempelen_game::boards::{BoardRequest, GameRequest, Handling, Opponent};
use kempelen_game::club::AdminAction;
use kempelen_game::tournaments::{Attendance, Command, Details, Format, Outcome, Repeat, Section, Settings, Warning};
use kempelen_game::{Millis, Side, Timestamp};
use kempelen_testing::{Bridge, PASSWORD, Site, on_both_databases, until};
use kempelen_tournament::trf::{self, Edition};

use crate::Desk;

on_both_databases!(
    two_phones_enter_results_and_a_correction_leaves_the_pairings,
    only_organisers_run_it_and_members_check_in_and_ask_for_byes,
    pairing_by_hand_warns_and_a_round_can_be_undone,
    sections_go_by_age_and_then_by_rating,
    whoever_leaves_a_round_robin_early_leaves_its_table,
    the_club_rating_follows_a_name_through_corrections_and_a_link,
    moves_go_to_the_archive_and_lose_a_deleted_members_name,
    a_physical_board_records_a_pairing,
    two_servers_lose_none_of_each_others_changes,
    a_report_comes_back_as_the_same_tournament,
    a_weekly_evening_keeps_its_hour_through_summer_time,
);

const NAMES: [&str; 6] = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"];

fn details(name: &str, rating: Option<u16>, birth_year: Option<u16>) -> Details {
    Details { name: name.to_owned(), rating, birth_year }
}

async fn evening(site: &Site, players: usize, settings: Settings) -> Desk {
    let desk = Desk::create(site, &site.admin().await, settings).await;
    for (name, place) in NAMES.into_iter().zip(0..).take(players) {
        desk.insist(site, Command::Enter(details(name, Some(1900 - 100 * place), None))).await;
    }
    desk
}

/// The higher rated wins each game.
async fn play_round(desk: &Desk, site: &Site, round: usize) {
    desk.insist(site, Command::Pair { section: 0, round }).await;
    let section = desk.section(site).await;
    for pairing in section.pairings.iter().filter(|it| it.outcome.is_none() && it.round == round) {
        let [white, black] =
            Side::BOTH.map(|side| section.entrant(pairing.player(side).unwrap()).unwrap().details.rating);
        let outcome = Some(if white > black { Outcome::WhiteWins } else { Outcome::BlackWins });
        desk.insist(site, Command::SetResult { pairing: pairing.id, seen: None, outcome }).await;
    }
}

async fn two_phones_enter_results_and_a_correction_leaves_the_pairings(site: &mut Site) {
    let desk = evening(site, 4, Settings::default()).await;
    let pair = |round| desk.ask(site, Command::Pair { section: 0, round });
    let (first, second) = tokio::join!(pair(0), pair(0));
    assert_eq!((first.unwrap(), second.unwrap(), desk.pending(site).await.len()), (vec![], vec![], 2));
    let boards = desk.pending(site).await;
    let result =
        |board: usize, seen, outcome| Command::SetResult { pairing: boards[board].id, seen, outcome: Some(outcome) };
    let (first, second) =
        tokio::join!(desk.ask(site, result(0, None, Outcome::Draw)), desk.ask(site, result(0, None, Outcome::Draw)));
    assert!(first.is_ok() && second.is_ok());
    assert!(desk.refusal(site, result(0, None, Outcome::WhiteWins)).await.contains("just set this board to ½–½"));
    assert_eq!(pair(1).await.unwrap(), [Warning::PairedAsDraws(1)]);

    desk.insist(site, result(1, None, Outcome::WhiteWinsByForfeit)).await;
    assert_eq!(pair(1).await.unwrap(), []);
    let published = desk.pending(site).await;
    desk.insist(site, result(0, Some(Outcome::Draw), Outcome::BlackWins)).await;
    site.restart().await;
    assert_eq!(desk.pending(site).await, published);
    assert_eq!(desk.view(site).await.log[0].1, "Wolfgang corrected round 1, board 1, from ½–½ to 0–1.");
    assert!(desk.refusal(site, Command::Delete).await.contains("cannot be deleted"));
}

async fn two_servers_lose_none_of_each_others_changes(site: &mut Site) {
    let (desk, other) = (evening(site, 0, Settings::default()).await, Club::open(&site.storage).await.unwrap());
    let enter = async |club: &Club, names: &[&str]| {
        for name in names {
            club.tournaments()
                .command(&desk.organiser, desk.id, Command::Enter(details(name, None, None)), true)
                .await
                .unwrap();
        }
    };
    tokio::join!(enter(&site.club, &NAMES[..4]), enter(&other, &NAMES[2..]));
    let pair = async |club: &Club| {
        club.tournaments()
            .command(&desk.organiser, desk.id, Command::Pair { section: 0, round: 0 }, true)
            .await
            .unwrap()
    };
    tokio::join!(pair(&site.club), pair(&other));
    assert_eq!((desk.table(site).await.len(), desk.pending(site).await.len()), (6, 3));
    other.close().await;
}

async fn only_organisers_run_it_and_members_check_in_and_ask_for_byes(site: &mut Site) {
    let (desk, vera) = (evening(site, 4, Settings::default()).await, site.member("Vera").await);
    let pair = Command::Pair { section: 0, round: 0 };
    assert!(matches!(desk.ask_as(site, &vera, pair.clone()).await, Err(Error::Forbidden(_))));
    desk.ask_as(site, &vera, Command::Join).await.unwrap();
    let bye = |round| desk.ask_as(site, &vera, Command::RequestBye { round, is_wanted: true });
    assert!(bye(4).await.is_err() && bye(1).await.is_ok() && bye(1).await.is_ok() && bye(2).await.is_err());
    assert_eq!(desk.ask(site, pair.clone()).await.unwrap(), [Warning::NotCheckedIn(vec!["Vera".to_owned()])]);

    site.command(AdminAction::SetOrganiser { member: vera.id(), organiser: true }).await.unwrap();
    let check_in =
        Command::SetAttendance { people: vec![desk.person(site, "Vera").await], attendance: Attendance::Present };
    desk.ask_as(site, &site.log_in("Vera").await, check_in).await.unwrap();
    play_round(&desk, site, 0).await;
    desk.insist(site, Command::Enter(details("Late", Some(2000), None))).await;
    play_round(&desk, site, 1).await;
    let table = desk.table(site).await;
    assert!(table.contains(&"Vera 1.5".to_owned()) && table.contains(&"Late 1".to_owned()), "{table:?}");
}

async fn pairing_by_hand_warns_and_a_round_can_be_undone(site: &mut Site) {
    let desk = evening(site, 4, Settings::default()).await;
    for round in 0..3 {
        play_round(&desk, site, round).await;
    }
    assert!(desk.refusal(site, Command::Pair { section: 0, round: 3 }).await.contains("no legal pairing"));
    let [ann, bo, cy, di] = [
        desk.person(site, "Ann").await,
        desk.person(site, "Bo").await,
        desk.person(site, "Cy").await,
        desk.person(site, "Di").await,
    ];
    let by_hand = |white, black| Command::PairByHand { round: 3, white, black: Some(black) };
    assert!(desk.ask(site, by_hand(ann, bo)).await.unwrap().contains(&Warning::Rematch("Ann".into(), "Bo".into())));
    assert_eq!(desk.pending(site).await, []);
    for command in [by_hand(ann, bo), by_hand(ann, bo), by_hand(cy, di)] {
        desk.insist(site, command).await;
    }
    assert!(desk.refusal(site, by_hand(bo, cy)).await.contains("Bo already has a game"));

    let pairing = desk.pending(site).await[0].id;
    desk.insist(site, Command::Swap { pairing, side: Side::Black, other: di }).await;
    let boards: Vec<_> = desk.pending(site).await.iter().map(|it| (it.board, it.white, it.black.unwrap())).collect();
    assert_eq!(boards, [(1, ann, di), (2, cy, bo)]);
    let for_the_old_board = Command::SetResult { pairing, seen: None, outcome: Some(Outcome::Draw) };
    assert!(desk.refusal(site, for_the_old_board).await.contains("pairings have changed"));

    let undo = |round| desk.ask(site, Command::UndoRound { section: 0, round });
    assert!(undo(2).await.is_err() && undo(3).await.is_ok() && undo(3).await.is_ok());
    assert_eq!(undo(2).await.unwrap(), [Warning::ResultsLost(2)]);
    assert_eq!(desk.table(site).await, ["Ann 3", "Bo 2", "Cy 1", "Di 0"]);
}

async fn sections_go_by_age_and_then_by_rating(site: &mut Site) {
    let section = |name: &str, rated_under, aged_under| Section { name: name.to_owned(), rated_under, aged_under };
    let sections =
        vec![section("Open", None, None), section("Minor", Some(1600), None), section("Juniors", None, Some(12))];
    let in_2026 = Timestamp(1_780_000_000_000);
    let desk = evening(site, 5, Settings { sections, starts_at: in_2026, ..Settings::default() }).await;
    desk.insist(site, Command::Enter(details("Kid", Some(1700), Some(2014)))).await;
    desk.insist(site, Command::Enter(details("Teen", None, Some(2013)))).await;
    desk.insist(site, Command::Pair { section: 1, round: 0 }).await;
    let public = site.club.tournaments().news(None, desk.id, None).await.unwrap().view.unwrap().sections;
    assert_eq!(
        public.iter().map(|it| (it.entrants.len(), it.pairings.len())).collect::<Vec<_>>(),
        [(4, 0), (2, 1), (1, 0)]
    );
    assert_eq!(public[2].entrants[0].details, details("K.", Some(1700), None), "a child's name and age are not public");
    assert!(!site.club.tournaments().report(None, desk.id, 2, Edition::Trf16).await.unwrap().contains("2014"));
}

async fn whoever_leaves_a_round_robin_early_leaves_its_table(site: &mut Site) {
    let desk = evening(site, 4, Settings { format: Format::RoundRobin, ..Settings::default() }).await;
    play_round(&desk, site, 0).await;
    assert!(desk.refusal(site, Command::Enter(details("Late", None, None))).await.contains("too late"));
    let leave =
        Command::SetAttendance { people: vec![desk.person(site, "Di").await], attendance: Attendance::Withdrawn };
    assert_eq!(desk.ask(site, leave.clone()).await.unwrap(), [Warning::Forfeits("Di".to_owned())]);
    desk.insist(site, leave).await;
    play_round(&desk, site, 1).await;
    play_round(&desk, site, 2).await;
    assert_eq!(desk.table(site).await, ["Ann 2", "Bo 1", "Cy 0"]);
}

async fn the_club_rating_follows_a_name_through_corrections_and_a_link(site: &mut Site) {
    let (desk, vera) = (evening(site, 1, Settings::default()).await, site.member("Vera").await);
    desk.insist(site, Command::Enter(details("Menčík, Věra", Some(1900), None))).await;
    play_round(&desk, site, 0).await;
    let ratings = async || {
        site.settle().await;
        site.club
            .tournaments()
            .club_ratings(None, &Hidden::default())
            .await
            .unwrap()
            .iter()
            .map(|it| it.rating.rating.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(ratings().await, [1920, 1880]);
    let board = desk.section(site).await.pairings.remove(0);
    desk.insist(site, Command::SetResult { pairing: board.id, seen: board.outcome, outcome: Some(Outcome::Draw) })
        .await;
    assert_eq!(ratings().await, [1900, 1900]);

    let person = desk.person(site, "Menčík, Věra").await;
    let next = Desk::create(site, &desk.organiser, Settings { rounds: 3, ..Settings::default() }).await;
    next.ask_as(site, &vera, Command::Join).await.unwrap();
    let link = Command::Link { person, member: "vera".to_owned() };
    assert_eq!(desk.ask(site, link.clone()).await.unwrap(), [Warning::Merged("Vera".to_owned())]);
    desk.insist(site, link).await;
    next.insist(site, Command::Enter(details("vera mencik", None, None))).await;
    assert_eq!(next.section(site).await.entrants.iter().map(|it| it.id).collect::<Vec<_>>(), [person]);
    desk.insist(site, Command::SetFinished { is_finished: true }).await;
    let entered =
        site.club.tournaments().list(Listing::Entered, Some(vera.id()), 1, &Hidden::default()).await.unwrap().rows;
    assert_eq!(entered.iter().map(|card| card.placing).collect::<Vec<_>>(), [None, Some(1)]);
}

async fn archived(site: &Site, desk: &Desk) -> String {
    site.settle().await;
    let id = desk.section(site).await.pairings[0].archived.unwrap();
    site.club.archive().game_pgn(&Principal::Site, id).await.unwrap()
}

async fn moves_go_to_the_archive_and_lose_a_deleted_members_name(site: &mut Site) {
    let (desk, vera, other) =
        (evening(site, 1, Settings::default()).await, site.member("Vera").await, site.member("Judit").await);
    desk.insist(site, Command::Enter(details("Vera", Some(1500), Some(1906)))).await;
    play_round(&desk, site, 0).await;
    let attach = |pgn: &str| Command::AttachMoves { pairing: 1, pgn: pgn.to_owned() };
    assert!(desk.refusal(site, attach("1. e4 e5 2. Ke3")).await.contains("Ke3"));
    assert!(desk.ask_as(site, &other, attach("1. e4")).await.is_err());
    desk.ask_as(site, &vera, attach("[White \"V. Menchik\"]\n\n1. e4 {Best} e5 *")).await.unwrap();
    let pgn = archived(site, &desk).await;
    assert!(["Club <night>", "\"Vera\"", "[Round \"1.1\"]", "Best"].iter().all(|part| pgn.contains(part)), "{pgn}");
    site.club.tournaments().say(&vera, desk.id, "Hello").await.unwrap();
    let data = site.personal_data(&vera).await;
    assert_eq!(
        (&data["tournaments"]["person"][0]["birth_year"], &data["tournaments"]["chat"][0]["text"]),
        (&1906.into(), &"Hello".into())
    );

    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    let pgn = archived(site, &desk).await;
    assert!(!pgn.contains("Vera") && !pgn.contains("Menchik"), "{pgn}");
    assert_eq!(desk.table(site).await, ["Ann 1", "Anonymous 0"]);
    let copy = desk.section(site).await.pairings[0].archived.unwrap();
    desk.insist(site, Command::UndoRound { section: 0, round: 0 }).await;
    site.settle().await;
    assert!(site.club.archive().game_pgn(&Principal::Site, copy).await.is_err());
}

async fn a_physical_board_records_a_pairing(site: &mut Site) {
    let (desk, mut bridge) = (evening(site, 2, Settings::default()).await, Bridge::install(site).await);
    desk.insist(site, Command::Pair { section: 0, round: 0 }).await;
    bridge.obey().await;
    desk.insist(site, Command::PutOnBoard { pairing: 1, board: Some(site.club.boards().list()[0].id) }).await;
    let game_request =
        GameRequest { opponent: Opponent::Across, side: None, time_control: "300+3".parse().ok(), rated: false };
    for request in [
        BoardRequest::Sit { code: String::new(), handling: Handling::ByHand },
        BoardRequest::Join { game_request, code: String::new(), seated: None },
    ] {
        bridge.ask(site, &desk.organiser, request).await.unwrap();
    }
    until(async || site.club.tournaments().news(None, desk.id, None).await.unwrap().live.len() == 1).await;
    for typed in ["e4", "e5", "1-0"] {
        bridge.obey().await;
        bridge.type_in(typed).await;
    }
    until(async || desk.section(site).await.pairings[0].outcome == Some(Outcome::WhiteWins)).await;
    let pgn = archived(site, &desk).await;
    assert!(["Club <night>", "\"Ann\"", "\"Bo\"", "e5", "1-0"].iter().all(|part| pgn.contains(part)), "{pgn}");
    assert_eq!(site.count_in("archive.db", "SELECT COUNT(*) FROM archive_site_games").await, 1);
}

async fn a_report_comes_back_as_the_same_tournament(site: &mut Site) {
    let desk = evening(site, 5, Settings::default()).await;
    desk.insist(site, Command::SetBye { person: desk.person(site, "Cy").await, round: 2, bye: Some(Outcome::HalfBye) })
        .await;
    play_round(&desk, site, 0).await;
    play_round(&desk, site, 1).await;
    let report = async |desk: &Desk| site.club.tournaments().report(None, desk.id, 0, Edition::Trf2026).await.unwrap();
    let (text, import) = (report(&desk).await, async |text: &str| {
        site.club.tournaments().import(&desk.organiser, text.as_bytes()).await
    });
    assert!(import(&text).await.unwrap_err().to_string().contains("under way here"));
    assert!(import(&text.replace("1800", "18x0")).await.unwrap_err().to_string().contains("\"18x0\" is not a rating"));
    let copy = Desk { id: import(&text.replace("<night>", "copy")).await.unwrap(), organiser: desk.organiser.clone() };
    for desk in [&desk, &copy] {
        play_round(desk, site, 2).await;
    }
    assert_eq!(trf::read(&report(&copy).await).unwrap().players, trf::read(&report(&desk).await).unwrap().players);
}

async fn a_weekly_evening_keeps_its_hour_through_summer_time(site: &mut Site) {
    let zone = "Europe/Vienna";
    let last_summer = jiff::civil::date(2025, 7, 3).at(19, 30, 0, 0).in_tz(zone).unwrap();
    let (starts_at, repeat) =
        (Timestamp(last_summer.timestamp().as_millisecond()), Some(Repeat { days: 7, time_zone: zone.to_owned() }));
    let desk = evening(site, 2, Settings { starts_at, repeat, ..Settings::default() }).await;
    for command in [
        Command::Pair { section: 0, round: 0 },
        Command::UndoRound { section: 0, round: 0 },
        Command::Pair { section: 0, round: 0 },
    ] {
        desk.insist(site, command).await;
    }
    let [_, next] =
        site.club.tournaments().list_all(Listing::Open, None, &Hidden::default()).await.unwrap().try_into().unwrap();
    let start = jiff::Timestamp::from_millisecond(next.settings.starts_at.0).unwrap().in_tz(zone).unwrap();
    assert_eq!((start.weekday(), start.time(), next.entrants), (last_summer.weekday(), last_summer.time(), 0));
    assert!(
        (Millis::ZERO..=Millis::days(8))
            .contains(&(next.settings.starts_at - crate::on_screen::now(site, &desk).await))
    );
}
