//! Nothing that befalls a board, or is done to it, costs a player time or moves a piece unasked.

use kempelen_club::{Error, Forbidden, Invalid, Member};
use kempelen_game::boards::*;
use kempelen_game::bridge::{BoardState, BridgeMessage, OperatorCommand, ServerMessage};
use kempelen_game::club::{AdminAction, AdminSection, LoggedMember};
use kempelen_game::view::{GameView, Identity};
use kempelen_game::{Action, Hold, Millis, Side};
use kempelen_testing::{Bridge, Screen, Site, on_both_databases, skip_seconds};

on_both_databases!(
    the_time_before_an_outage_was_noticed_is_given_back_and_homing_is_free,
    a_pause_for_a_dead_bridge_never_ends_by_itself,
    a_seated_player_with_no_screen_is_awaited_and_gets_no_second_game,
    a_newcomer_to_the_seat_inherits_no_opponent,
    a_players_stop_is_named_and_logged_and_stops_no_clock,
    an_admins_stop_holds_the_game,
    nothing_moves_without_the_go_ahead_after_a_restart_or_for_a_replay,
    those_who_lose_their_place_are_told_why,
    an_archived_game_is_replayed_by_its_link,
);

/// Judit sits at the board with White and is to move, in a rated game against Vera.
struct Table {
    bridge: Bridge,
    judit: Member,
    vera: Member,
    admin: Member,
    remote: Screen,
}

fn named(name: &str) -> Identity {
    Identity::Member { name: name.to_owned() }
}

fn against_the_seat(seated: &str) -> BoardRequest {
    let (opponent, side, time_control) = (Opponent::Seated, Some(Side::Black), "300+3".parse().ok());
    let game_request = GameRequest { opponent, side, time_control, rated: true };
    BoardRequest::Join { game_request, code: String::new(), seated: Some(named(seated)) }
}

async fn sit(site: &Site, bridge: &Bridge, member: &Member) {
    let code = site.count_in("kempelen.db", "SELECT CAST(seat_code AS BIGINT) FROM boards").await.to_string();
    bridge.ask(site, member, BoardRequest::Sit { code, handling: Handling::ByHand }).await.unwrap();
}

fn whites_seconds(game: &GameView) -> i64 {
    game.status.clock.unwrap().remaining.white.0 / 1000
}

fn is_running(game: &GameView) -> bool {
    game.status.clock.unwrap().running.is_some()
}

/// Fails if the bridge has been asked for a position that it has not yet read.
async fn assert_nothing_asked(bridge: &mut Bridge) {
    skip_seconds(30).await;
    bridge.type_in("help").await;
    loop {
        match bridge.connection.next().await.unwrap() {
            ServerMessage::Show(request) => panic!("{request:?}"),
            ServerMessage::Say { text } if text.contains("Type sit") => return,
            _ => {}
        }
    }
}

impl Table {
    async fn new(site: &Site) -> Table {
        let (mut bridge, admin) = (Bridge::install(site).await, site.admin().await);
        let (judit, vera) = (site.member("Judit").await, site.member("Vera").await);
        bridge.obey().await;
        sit(site, &bridge, &judit).await;
        bridge.ask(site, &vera, against_the_seat("Judit")).await.unwrap();
        let id = bridge.ask(site, &vera, BoardRequest::TakeTurn).await.unwrap().unwrap();
        let mut remote = Screen::open(site, id, Some(&vera)).await;
        bridge.obey().await;
        remote.until(|game| game.status.hold.is_none()).await;
        bridge.type_in("e4").await;
        bridge.obey().await;
        remote.until(|game| game.moves.len() == 1 && game.status.hold.is_none()).await;
        remote.play("e7e5").await.unwrap();
        bridge.obey().await;
        remote.until(is_running).await;
        Table { bridge, judit, vera, admin, remote }
    }

    async fn report(&self, state: BoardState) {
        self.bridge.connection.report(BridgeMessage::State { state }).await;
    }

    async fn stop(&self, site: &Site, member: &Member) -> BoardView {
        self.bridge.ask(site, member, BoardRequest::Operate { command: OperatorCommand::Stop }).await.unwrap();
        self.report(BoardState::NeedsHelp { reason: "Stopped.".to_owned(), squares: Vec::new() }).await;
        self.bridge.until(site, |view| matches!(view.condition, Condition::NeedsHelp { .. })).await
    }
}

async fn the_time_before_an_outage_was_noticed_is_given_back_and_homing_is_free(site: &mut Site) {
    let mut table = Table::new(site).await;
    skip_seconds(100).await;
    table.bridge.connection.report(BridgeMessage::Outage { lasted: Millis::seconds(60) }).await;
    table.report(BoardState::Homing).await;
    table.remote.until(|game| game.status.hold == Some(Hold::BoardFault)).await;
    skip_seconds(100).await;
    table.report(BoardState::Ready).await;
    table.bridge.obey().await;
    table.remote.until(is_running).await;
    assert!((240..=260).contains(&whites_seconds(&table.remote.game)), "{:?}", table.remote.game.status);
}

async fn a_pause_for_a_dead_bridge_never_ends_by_itself(site: &mut Site) {
    let Table { bridge, judit, vera, mut remote, .. } = Table::new(site).await;
    let (id, board) = (remote.id(), bridge.board);
    let finish = || BoardRequest::FinishOnScreen { game: id };
    assert!(matches!(bridge.ask(site, &vera, finish()).await, Err(Error::Forbidden(Forbidden::BoardWorks))));
    let mut tablet = Screen::open(site, id, Some(&judit)).await;
    drop(bridge);
    remote.until(|game| game.status.hold == Some(Hold::BoardFault)).await;
    drop(remote);
    for seconds in [61, 4000, 4000] {
        skip_seconds(seconds).await;
        site.club.boards().ask(&judit, board, BoardRequest::GoAhead).await.unwrap();
        assert_eq!(tablet.subscription.view().status.hold, Some(Hold::BoardFault));
    }

    site.club.boards().ask(&judit, board, finish()).await.unwrap();
    tablet.play("g1f3").await.unwrap();
    tablet.until(|game| game.status.awaited == Some(Side::Black)).await;
    site.restart().await;
    let tablet = Screen::open(site, id, Some(&judit)).await;
    // A write that a skip overtakes times out, and the game is then taken up again with a new wait after the outage.
    for skips in 0.. {
        assert!(tablet.subscription.act(Action::ClaimWin).await.is_err());
        if tablet.subscription.view().status.hold.is_none() {
            break;
        }
        assert!(skips < 20, "the wait after the outage never ends");
        skip_seconds(4000).await;
    }
    skip_seconds(4000).await;
    assert!(tablet.subscription.act(Action::ClaimWin).await.is_err());
    let mut remote = Screen::open(site, id, Some(&vera)).await;
    remote.until(is_running).await;
    assert!(remote.game.status.clock.unwrap().remaining.black > Millis::seconds(280));
}

async fn a_seated_player_with_no_screen_is_awaited_and_gets_no_second_game(site: &mut Site) {
    let (mut table, nona) = (Table::new(site).await, site.member("Nona").await);
    table.bridge.ask(site, &nona, against_the_seat("Judit")).await.unwrap();
    table.bridge.ask(site, &table.admin, BoardRequest::FinishOnScreen { game: table.remote.id() }).await.unwrap();
    table.remote.until(|game| game.status.awaited == Some(Side::White)).await;
    assert!(!is_running(&table.remote.game));

    table.bridge.ask(site, &table.judit, BoardRequest::GoAhead).await.unwrap();
    table.bridge.obey().await;
    table.bridge.until(site, |view| view.seat.as_ref().unwrap().is_busy).await;
    assert!(table.bridge.ask(site, &nona, BoardRequest::TakeTurn).await.is_err());
    table.remote.subscription.act(Action::Resign).await.unwrap();
    table.bridge.until(site, |view| view.queue[0].called_for.is_some()).await;
}

async fn a_newcomer_to_the_seat_inherits_no_opponent(site: &mut Site) {
    let bridge = Bridge::install(site).await;
    let [judit, vera, nona] = [site.member("Judit").await, site.member("Vera").await, site.member("Nona").await];
    sit(site, &bridge, &judit).await;
    bridge.ask(site, &vera, against_the_seat("Judit")).await.unwrap();
    sit(site, &bridge, &judit).await;
    assert_eq!(site.club.boards().list()[0].queue.len(), 1, "changing the handling is no change of seat");
    sit(site, &bridge, &nona).await;
    let view = &site.club.boards().list()[0];
    assert_eq!(view.queue, []);
    assert_eq!(view.dismissed, [(named("Vera"), Dismissal::OpponentLeft), (named("Judit"), Dismissal::SeatTaken)]);
    let from_a_stale_page = bridge.ask(site, &vera, against_the_seat("Judit")).await;
    assert!(matches!(from_a_stale_page, Err(Error::Invalid(Invalid::SeatChanged))));
}

async fn a_players_stop_is_named_and_logged_and_stops_no_clock(site: &mut Site) {
    let mut table = Table::new(site).await;
    let home = BoardRequest::Operate { command: OperatorCommand::Home };
    assert!(matches!(table.bridge.ask(site, &table.judit, home).await, Err(Error::Invalid(Invalid::HomingInOwnGame))));
    let view = table.stop(site, &table.judit).await;
    assert!(matches!(view.condition, Condition::NeedsHelp { stopped_by, .. } if stopped_by == Some(named("Judit"))));
    skip_seconds(50).await;
    assert!(whites_seconds(&table.remote.subscription.view()) <= 250);

    // The game goes on, and the robot makes even her move once it may.
    table.bridge.type_in("Nf3").await;
    table.remote.until(|game| game.moves.len() == 3 && is_running(game)).await;
    assert!(!table.bridge.request().await.last_move.unwrap().by_hand);
    table.report(BoardState::Moving).await;
    table.bridge.obey().await;
    table.remote.play("b8c6").await.unwrap();
    table.bridge.request().await;
    table.bridge.ask(site, &table.judit, BoardRequest::GoAhead).await.unwrap();
    assert_eq!(table.remote.subscription.view().status.hold, Some(Hold::RobotMoving), "it waits for the robot again");

    let stopper = async || {
        let AdminSection::Audit(log) = site.club.admin().section(&table.admin, "audit", "", 1).await.unwrap() else {
            panic!()
        };
        log.rows.into_iter().find(|entry| entry.action == "Hall: stopped the robot").unwrap().admin.unwrap()
    };
    assert_eq!(stopper().await, LoggedMember::Current("Judit".to_owned()));
    table.remote.subscription.act(Action::Resign).await.unwrap();
    site.command(AdminAction::Delete { member: table.judit.id() }).await.unwrap();
    assert_eq!(stopper().await, LoggedMember::Deleted { id: table.judit.id(), name: None });
}

async fn an_admins_stop_holds_the_game(site: &mut Site) {
    let mut table = Table::new(site).await;
    table.stop(site, &table.admin).await;
    table.remote.until(|game| game.status.hold == Some(Hold::BoardFault)).await;
    table.stop(site, &table.judit).await;
    assert!(!is_running(&table.remote.subscription.view()));
}

async fn nothing_moves_without_the_go_ahead_after_a_restart_or_for_a_replay(site: &mut Site) {
    let Table { bridge, judit, admin, remote, .. } = Table::new(site).await;
    bridge.ask(site, &admin, BoardRequest::FinishOnScreen { game: remote.id() }).await.unwrap();
    Screen::open(site, remote.id(), Some(&judit)).await.play("g1f3").await.unwrap();
    site.restart().await;
    let mut bridge = Bridge::connect(site, bridge.token).await;
    assert_nothing_asked(&mut bridge).await;

    bridge.ask(site, &admin, BoardRequest::Replay { game: "1. d4 d5 *".to_owned() }).await.unwrap();
    assert!(site.club.boards().list()[0].replay.as_ref().unwrap().is_waiting);
    assert_nothing_asked(&mut bridge).await;
    bridge.ask(site, &judit, BoardRequest::GoAhead).await.unwrap();
    bridge.obey().await;
    assert_eq!(bridge.obey().await.last_move.unwrap().uci.to_string(), "d2d4");

    site.restart().await;
    let mut bridge = Bridge::connect(site, bridge.token).await;
    assert_nothing_asked(&mut bridge).await;
    bridge.ask(site, &judit, BoardRequest::GoAhead).await.unwrap();
    assert_eq!(bridge.request().await.fen, Default::default());
}

async fn those_who_lose_their_place_are_told_why(site: &mut Site) {
    let (bridge, admin) = (Bridge::install(site).await, site.admin().await);
    let (judit, vera) = (site.member("Judit").await, site.member("Vera").await);
    let told = || site.club.boards().list()[0].dismissed.clone();
    bridge.ask(site, &vera, kempelen_testing::join()).await.unwrap();
    bridge.ask(site, &admin, BoardRequest::ClearQueue).await.unwrap();
    assert_eq!(told(), [(named("Vera"), Dismissal::RemovedFromQueue)]);
    bridge.ask(site, &vera, kempelen_testing::join()).await.unwrap();
    sit(site, &bridge, &judit).await;
    assert_eq!(told(), []);

    let settings = Box::new(BoardSettings { time_controls: vec![None], ..BoardSettings::default() });
    bridge.ask(site, &admin, BoardRequest::Configure { seen: Box::default(), settings }).await.unwrap();
    bridge.ask(site, &admin, BoardRequest::Stand).await.unwrap();
    assert_eq!(told(), [(named("Vera"), Dismissal::ClockWithdrawn), (named("Judit"), Dismissal::SeatFreed)]);
    site.command(AdminAction::Delete { member: vera.id() }).await.unwrap();
    bridge.until(site, |view| view.dismissed.iter().all(|(person, _)| *person != named("Vera"))).await;
}

async fn an_archived_game_is_replayed_by_its_link(site: &mut Site) {
    let (bridge, admin) = (Bridge::install(site).await, site.admin().await);
    let id = site
        .club
        .archive()
        .import_game(&admin, "[White \"Turk\"]\n[Black \"Napoleon\"]\n\n1. e4 e5 0-1")
        .await
        .unwrap();
    let game = format!("https://chess.example/archive/games/{id}?ply=1");
    bridge.ask(site, &admin, BoardRequest::Replay { game }).await.unwrap();
    assert_eq!(site.club.boards().list()[0].replay.as_ref().unwrap().title, "Turk – Napoleon");
}
