use kempelen_club::{Error, Member};
use kempelen_game::boards::*;
use kempelen_game::bridge::{BridgeMessage, Layout, Point, ServerMessage};
use kempelen_game::senses::{Equipment, Grid, Sensed};
use kempelen_game::{GameResult, Side};
use kempelen_testing::{Bridge, Screen, Site, eventually, join, on_both_databases};

on_both_databases!(
    a_sensed_move_counts_only_in_its_own_position_and_turn,
    two_people_at_the_board_have_their_game_recorded,
    a_board_with_no_robot_offers_only_what_hands_can_do,
    marked_corners_are_kept_for_the_next_bridge,
);

async fn fit_camera(bridge: &Bridge) {
    let h8 = Point { x: 14, y: 14 };
    let layout =
        Layout { far_corner: h8, a1: Point::default(), h8, square_mm: 50.0, piece_mm: 30.0, slots: Vec::new() };
    let equipment = Equipment { robot: false, sight: true, keys: false };
    bridge.connection.report(BridgeMessage::Hello { version: 1, simulated: false, layout, equipment }).await;
}

/// A board with a camera and no robot, with Judit in its seat, and the board's code.
async fn seat_judit(site: &Site) -> (Bridge, Member, String) {
    let (mut bridge, judit) = (Bridge::install(site).await, site.member("Judit").await);
    fit_camera(&bridge).await;
    bridge.obey().await;
    let code = site.club.boards().seat_code(&site.admin().await, bridge.board).await.unwrap();
    bridge.ask(site, &judit, BoardRequest::Sit { code: code.clone(), handling: Handling::ByHand }).await.unwrap();
    (bridge, judit, code)
}

fn join_as_black(opponent: Opponent, code: &str) -> BoardRequest {
    let game_request =
        GameRequest { opponent, side: Some(Side::Black), time_control: "300+3".parse().ok(), rated: true };
    BoardRequest::Join { game_request, code: code.to_owned(), seated: None }
}

async fn sense(bridge: &Bridge, id: u64, uci: &str) {
    bridge.connection.report(BridgeMessage::Sensed { id, sensed: Sensed::Move { uci: uci.parse().unwrap() } }).await;
}

fn moves(screen: &Screen) -> Vec<String> {
    screen.game.moves.iter().map(|played| played.uci.to_string()).collect()
}

async fn a_sensed_move_counts_only_in_its_own_position_and_turn(site: &mut Site) {
    let ((mut bridge, judit, _), vera) = (seat_judit(site).await, site.member("Vera").await);
    bridge.ask(site, &vera, join_as_black(Opponent::Seated, "")).await.unwrap();
    let id = bridge.ask(site, &vera, BoardRequest::TakeTurn).await.unwrap().unwrap();
    let mut remote = Screen::open(site, id, Some(&vera)).await;

    // A move that is read while the game is still held waits for it.
    let first = bridge.request().await;
    sense(&bridge, first.id, "e2e4").await;
    bridge.connection.report(BridgeMessage::Shown { id: first.id }).await;
    let second = bridge.obey().await;
    assert_eq!((first.hand_to_move, second.hand_to_move), (true, false));
    remote.until(|game| game.moves.len() == 1 && game.status.hold.is_none()).await;
    sense(&bridge, second.id, "a7a6").await;
    bridge.ask(site, &judit, BoardRequest::GoAhead).await.unwrap();
    remote.play("e7e5").await.unwrap();

    let third = bridge.obey().await;
    sense(&bridge, first.id, "d2d4").await;
    let doubt = Sensed::Unsure { moves: ["g1f3", "g1h3"].map(|uci| uci.parse().unwrap()).into() };
    bridge.connection.report(BridgeMessage::Sensed { id: third.id, sensed: doubt }).await;
    let choose = |id, uci: &str| BoardRequest::Choose { id, uci: uci.parse().unwrap() };
    assert!(matches!(bridge.ask(site, &vera, choose(third.id, "g1h3")).await, Err(Error::Forbidden(_))));
    for stale in [choose(first.id, "g1h3"), choose(third.id, "a2a3"), BoardRequest::TakeBack { id: third.id }] {
        assert!(bridge.ask(site, &judit, stale).await.is_err());
    }
    bridge.ask(site, &judit, choose(third.id, "g1f3")).await.unwrap();
    remote.until(|game| game.moves.len() == 3).await;
    assert_eq!(moves(&remote), ["e2e4", "e7e5", "g1f3"]);
}

async fn two_people_at_the_board_have_their_game_recorded(site: &mut Site) {
    let ((mut bridge, judit, code), vera) = (seat_judit(site).await, site.member("Vera").await);
    assert!(matches!(bridge.ask(site, &vera, join_as_black(Opponent::Across, "0")).await, Err(Error::Forbidden(_))));
    bridge.ask(site, &vera, join_as_black(Opponent::Across, &code)).await.unwrap();
    let id = bridge.ask(site, &vera, BoardRequest::TakeTurn).await.unwrap().unwrap();
    let mut screen = Screen::open(site, id, None).await;
    assert!(!screen.game.info.rules.rated);
    for uci in ["e2e4", "e7e5", "d1h5"] {
        let request = bridge.obey().await;
        sense(&bridge, request.id, uci).await;
    }
    bridge.obey().await;
    let take_back = BoardRequest::TakeBack { id: site.club.boards().list()[0].senses.expected.as_ref().unwrap().id };
    bridge.ask(site, &judit, take_back.clone()).await.unwrap();
    assert!(bridge.ask(site, &judit, take_back).await.is_err(), "a second tap takes no second move back");
    let request = bridge.obey().await;
    sense(&bridge, request.id, "g1f3").await;
    bridge.obey().await;

    site.restart().await;
    let bridge = Bridge::connect(site, bridge.token).await;
    screen = Screen::open(site, id, None).await;
    bridge.ask(site, &judit, BoardRequest::Conclude { result: GameResult::Draw }).await.unwrap();
    screen.until_over().await;
    assert_eq!(moves(&screen), ["e2e4", "e7e5", "g1f3"]);
    assert_eq!(screen.game.status.ending.unwrap().result, GameResult::Draw);
}

async fn a_board_with_no_robot_offers_only_what_hands_can_do(site: &mut Site) {
    let ((bridge, judit, code), vera) = (seat_judit(site).await, site.member("Vera").await);
    for (member, request) in [(&vera, join()), (&judit, BoardRequest::Sit { code, handling: Handling::ByRobot })] {
        assert!(bridge.ask(site, member, request).await.unwrap_err().to_string().contains("no robot"));
    }
    bridge.ask(site, &judit, join()).await.unwrap();
    bridge.until(site, |view| view.is_playing).await;
}

async fn marked_corners_are_kept_for_the_next_bridge(site: &mut Site) {
    let (bridge, admin) = (Bridge::install(site).await, site.admin().await);
    let [a1, h1, h8, a8] = [[1000, 9000], [9000, 9000], [8000, 1000], [2000, 1000]];
    let mark = |corners| BoardRequest::MarkGrid { grid: Some(Grid(corners)) };
    bridge.ask(site, &admin, mark([a1, h1, h8, a8])).await.unwrap();
    assert!(bridge.ask(site, &admin, mark([a1, h8, h1, a8])).await.is_err());

    site.restart().await;
    let mut bridge = Bridge::connect(site, bridge.token).await;
    fit_camera(&bridge).await;
    loop {
        if let ServerMessage::Grid { grid } = eventually(bridge.connection.next()).await.unwrap() {
            return assert_eq!(grid, Some(Grid([a1, h1, h8, a8])));
        }
    }
}
