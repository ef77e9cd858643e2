use kempelen_club::{Error, Principal};
use kempelen_game::boards::*;
use kempelen_game::bridge::{BoardState, BridgeMessage, OperatorCommand};
use kempelen_game::club::AdminAction;
use kempelen_game::view::Identity;
use kempelen_game::{Action, Hold, Millis, Reason, Refusal};
use kempelen_testing::{Bridge, Screen, Site, eventually, join, on_both_databases, skip_seconds};

on_both_databases!(
    an_invitation_is_a_members_and_not_a_names,
    the_game_waits_for_the_robot_and_for_faults_to_be_mended,
    the_queue_is_first_come_and_a_prompt_lapses,
    suspended_and_deleted_members_lose_their_seat_and_their_place,
    a_game_and_its_queue_survive_a_restart,
    an_absent_player_loses_the_board,
    a_guest_plays_from_the_terminal_and_the_reset_waits_for_them,
    settings_decide_who_may_queue_and_for_what,
    a_real_board_replaces_the_simulated_one_until_it_is_revoked,
    an_admin_replays_a_pgn,
);

fn names(view: &BoardView) -> Vec<String> {
    view.queue.iter().map(|waiting| waiting.person.to_string()).collect()
}

async fn the_game_waits_for_the_robot_and_for_faults_to_be_mended(site: &mut Site) {
    let mut bridge = Bridge::install(site).await;
    let mut screen = bridge.seat(site, &site.member("Vera").await).await;
    bridge.exchange_first_moves(&mut screen).await;

    screen.play("g1f3").await.unwrap();
    let request = bridge.request().await;
    assert_eq!(request.last_move.map(|last| (last.uci.to_string(), last.by_hand)), Some(("g1f3".to_owned(), false)));
    let state = BoardState::NeedsHelp { reason: "Jammed.".to_owned(), squares: vec![shakmaty::Square::F3] };
    bridge.connection.report(BridgeMessage::State { state }).await;
    screen.until(|game| game.status.hold == Some(Hold::BoardFault)).await;
    let clock = screen.game.status.clock;
    skip_seconds(600).await;

    // Neither being ready again nor an old answer shows that the piece arrived.
    bridge.connection.report(BridgeMessage::State { state: BoardState::Ready }).await;
    bridge.connection.report(BridgeMessage::Shown { id: request.id }).await;
    bridge.until(site, |view| view.condition == Condition::Ready).await;
    let status = Screen::open(site, screen.id(), None).await.game.status;
    assert_eq!((status.hold, status.clock), (Some(Hold::BoardFault), clock));
    assert_eq!(bridge.obey().await.fen, request.fen);
    screen.until(|game| game.moves.len() == 4).await;

    drop(bridge);
    screen.until(|game| game.status.hold == Some(Hold::BoardFault)).await;
    assert!(matches!(screen.play("f1e2").await, Err(Error::Refused(Refusal::Held))));
}

async fn the_queue_is_first_come_and_a_prompt_lapses(site: &mut Site) {
    let mut bridge = Bridge::install(site).await;
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    for member in [&vera, &judit, &nona] {
        bridge.ask(site, member, join()).await.unwrap();
    }
    assert!(bridge.ask(site, &vera, join()).await.is_err());
    assert!(bridge.ask(site, &vera, BoardRequest::TakeTurn).await.is_err(), "the pieces are not set up yet");
    bridge.obey().await;
    let view = bridge.until(site, |view| view.queue[0].called_for.is_some()).await;
    assert_eq!(view.queue.iter().map(|waiting| waiting.wait).collect::<Vec<_>>(), [0, 17, 33].map(Millis::minutes));
    assert!(bridge.ask(site, &judit, BoardRequest::TakeTurn).await.is_err());
    let skip_first = || BoardRequest::Skip { id: site.club.boards().list()[0].queue[0].id };
    assert!(matches!(bridge.ask(site, &nona, skip_first()).await, Err(Error::Forbidden(_))));

    skip_seconds(46).await;
    bridge.until(site, |view| names(view) == ["Judit", "Nona"]).await;
    let admin = site.admin().await;
    for same_tap in [skip_first(), skip_first()] {
        bridge.ask(site, &admin, same_tap).await.unwrap();
    }
    assert!(bridge.ask(site, &nona, BoardRequest::TakeTurn).await.unwrap().is_some());
    bridge.ask(site, &vera, join()).await.unwrap();
    bridge.ask(site, &admin, BoardRequest::ClearQueue).await.unwrap();
    assert!(site.club.boards().list()[0].queue.is_empty());
}

async fn suspended_and_deleted_members_lose_their_seat_and_their_place(site: &mut Site) {
    let (bridge, admin) = (Bridge::install(site).await, site.admin().await);
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    bridge.ask(site, &admin, BoardRequest::Sit { code: String::new(), handling: Handling::ByHand }).await.unwrap();
    site.club.accounts().add_user("Johann", "correct horse", true).await.unwrap();
    for member in [&vera, &judit, &nona] {
        bridge.ask(site, member, join()).await.unwrap();
    }
    let suspend = async |name: &str| AdminAction::Suspend { member: site.id_of(name).await, suspended: true };
    for removal in
        [suspend("Wolfgang").await, suspend("Vera").await, AdminAction::Delete { member: site.id_of("Nona").await }]
    {
        site.club.admin().act(&Principal::CommandLine, removal).await.unwrap();
    }
    bridge.until(site, |view| names(view) == ["Judit"] && view.seat.is_none()).await;
}

async fn a_game_and_its_queue_survive_a_restart(site: &mut Site) {
    let (mut bridge, vera) = (Bridge::install(site).await, site.member("Vera").await);
    let screen = bridge.seat(site, &vera).await;
    bridge.ask(site, &site.member("Judit").await, join()).await.unwrap();
    screen.play("e2e4").await.unwrap();
    let unconfirmed = bridge.request().await;

    site.restart().await;
    let mut bridge = Bridge::connect(site, bridge.token).await;
    let mut screen = Screen::open(site, screen.id(), Some(&vera)).await;
    assert_eq!(bridge.obey().await.fen, unconfirmed.fen);
    screen.until(|game| game.moves.len() == 2).await;
    assert_eq!(names(&site.club.boards().list()[0]), ["Judit"]);
}

async fn an_absent_player_loses_the_board(site: &mut Site) {
    let (mut bridge, vera) = (Bridge::install(site).await, site.member("Vera").await);
    let mut screen = bridge.seat(site, &vera).await;
    bridge.exchange_first_moves(&mut screen).await;
    let id = screen.id();
    drop(screen);
    skip_seconds(61).await;
    bridge.until(site, |view| !view.is_playing).await;

    let mut screen = Screen::open(site, id, Some(&vera)).await;
    screen.play("g1f3").await.unwrap();
    screen.until(|game| game.moves.len() == 4).await;

    // Someone who is there but never moves loses it too.
    skip_seconds(20).await;
    let mut idler = bridge.seat(site, &site.member("Judit").await).await;
    skip_seconds(121).await;
    idler.until_over().await;
    assert_eq!(idler.game.status.ending.unwrap().reason, Reason::Aborted);
}

async fn a_guest_plays_from_the_terminal_and_the_reset_waits_for_them(site: &mut Site) {
    let mut bridge = Bridge::install(site).await;
    bridge.obey().await;
    bridge.type_in("sit").await;
    bridge.type_in("Play 1 white").await;
    bridge.obey().await;
    let id = bridge.until(site, |view| view.is_playing).await.game.unwrap();
    let mut screen = Screen::open(site, id, None).await;
    assert_eq!(screen.game.info.players.white.identity, Identity::Guest);
    screen.until(|game| game.status.hold.is_none()).await;

    bridge.type_in("e5").await;
    bridge.hear("e5 is not a legal move").await;
    bridge.type_in("e4").await;
    assert!(bridge.obey().await.last_move.unwrap().by_hand);
    assert!(!bridge.obey().await.last_move.unwrap().by_hand);
    skip_seconds(300).await;
    assert!(matches!(screen.subscription.act(Action::Resign).await, Err(Error::Forbidden(_))));
    bridge.type_in("resign").await;
    bridge.hear("Black wins by resignation").await;

    skip_seconds(300).await;
    bridge.until(site, |view| view.seat.as_ref().unwrap().go_ahead_wanted).await;
    bridge.type_in("go").await;
    assert_eq!(bridge.request().await.fen, Default::default());
}

async fn settings_decide_who_may_queue_and_for_what(site: &mut Site) {
    let (bridge, admin, vera) = (Bridge::install(site).await, site.admin().await, site.member("Vera").await);
    let tomorrow = jiff::Timestamp::now().in_tz("UTC").unwrap().weekday().to_monday_one_offset() as usize % 7;
    let hours = |zone: &str| {
        let days = std::array::from_fn(|day| day == tomorrow);
        Some(OpeningHours { days, opens: 600, closes: 660, time_zone: zone.to_owned() })
    };
    let usual = BoardSettings::default;
    site.member("Judit").await;
    for (settings, refusal) in [
        (BoardSettings { admission: Admission::Named { names: vec!["Judit".into()] }, ..usual() }, "invited"),
        (BoardSettings { time_controls: vec![None], ..usual() }, "that clock"),
        (BoardSettings { hours: hours("UTC"), ..usual() }, "closed"),
    ] {
        bridge.ask(site, &admin, configure(site.club.boards().list()[0].settings.clone(), settings)).await.unwrap();
        assert!(bridge.ask(site, &vera, join()).await.unwrap_err().to_string().contains(refusal));
    }
    let settings = BoardSettings { hours: hours("Atlantis"), ..usual() };
    assert!(
        bridge.ask(site, &admin, configure(site.club.boards().list()[0].settings.clone(), settings)).await.is_err()
    );

    let stop = BoardRequest::Operate { command: OperatorCommand::Stop };
    let sit = |code: &str| BoardRequest::Sit { code: code.to_owned(), handling: Handling::ByRobot };
    for forbidden in [stop.clone(), sit("0"), configure(usual(), usual()), BoardRequest::ClearQueue] {
        assert!(matches!(bridge.ask(site, &vera, forbidden).await, Err(Error::Forbidden(_))));
    }
    assert!(site.club.boards().seat_code(&vera, bridge.board).await.is_err());
    bridge.ask(site, &vera, sit(&site.club.boards().seat_code(&admin, bridge.board).await.unwrap())).await.unwrap();
    bridge.ask(site, &vera, stop).await.unwrap();
}

async fn a_real_board_replaces_the_simulated_one_until_it_is_revoked(site: &mut Site) {
    let simulation = site.club.boards().simulate().await.unwrap();
    let mut bridge = Bridge::install(site).await;
    assert!(simulation.retired.is_cancelled());
    assert!(matches!(site.club.boards().bridge_pass(&simulation.token).await, Err(Error::BadToken)));

    // Another board's bridge hears nothing of this one's game, and cannot confirm its moves.
    let other = Bridge::connect(site, site.add_board("Annex").await).await;
    let mut screen = bridge.seat(site, &site.member("Vera").await).await;
    bridge.exchange_first_moves(&mut screen).await;
    screen.play("g1f3").await.unwrap();
    other.connection.report(BridgeMessage::Shown { id: bridge.request().await.id }).await;
    skip_seconds(5).await;
    assert_eq!(Screen::open(site, screen.id(), None).await.game.status.hold, Some(Hold::RobotMoving));

    site.revoke_board("Hall").await;
    assert!(matches!(site.club.boards().bridge_pass(&bridge.token).await, Err(Error::BadToken)));
    while eventually(bridge.connection.next()).await.is_some() {}
    screen.until(|game| game.moves.len() == 4 && !game.info.rules.on_board).await;
    site.revoke_board("Annex").await;
    eventually(site.club.boards().simulate()).await.unwrap();
    assert!(site.club.boards().list()[0].simulated);
}

async fn an_admin_replays_a_pgn(site: &mut Site) {
    let (mut bridge, admin) = (Bridge::install(site).await, site.admin().await);
    bridge.obey().await;
    let replay = |game: &str| BoardRequest::Replay { game: game.to_owned() };
    assert!(bridge.ask(site, &admin, replay("1. e4 e4")).await.unwrap_err().to_string().contains("e4"));
    bridge.ask(site, &admin, replay("[White \"Turk\"]\n\n1. e4 e5 1/2-1/2")).await.unwrap();
    bridge.obey().await;
    for uci in ["e2e4", "e7e5"] {
        assert_eq!(bridge.obey().await.last_move.unwrap().uci.to_string(), uci);
    }
    assert_eq!(site.club.boards().list()[0].replay.as_ref().unwrap().title, "Turk – Black");
}

fn configure(seen: BoardSettings, settings: BoardSettings) -> BoardRequest {
    BoardRequest::Configure { seen: Box::new(seen), settings: Box::new(settings) }
}

async fn an_invitation_is_a_members_and_not_a_names(site: &mut Site) {
    let (bridge, admin) = (Bridge::install(site).await, site.admin().await);
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let only = |names: &[&str]| BoardSettings {
        admission: Admission::Named { names: names.iter().map(ToString::to_string).collect() },
        ..BoardSettings::default()
    };
    let unknown = bridge.ask(site, &admin, configure(BoardSettings::default(), only(&["Vera", "Nona"]))).await;
    assert!(unknown.unwrap_err().to_string().contains("No member is called Nona"));
    bridge.ask(site, &admin, configure(BoardSettings::default(), only(&["vera"]))).await.unwrap();

    site.command(AdminAction::Delete { member: vera.id() }).await.unwrap();
    let namesake = site.member("Vera").await;
    // From a form that still lists the first Vera.
    bridge.ask(site, &admin, configure(only(&["Vera"]), only(&["Vera", "Judit"]))).await.unwrap();
    assert!(matches!(bridge.ask(site, &namesake, join()).await, Err(Error::Forbidden(_))));
    site.restart().await;
    assert_eq!(site.club.boards().list()[0].settings, only(&["Judit"]));
    let bridge = Bridge::connect(site, bridge.token).await;
    bridge.ask(site, &judit, join()).await.unwrap();
}
