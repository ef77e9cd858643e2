//! The simulated board as the server runs it, through a real socket.

use futures_util::SinkExt;
use kempelen_bridge::{SimulatedBoardError, Table, run_simulated};
use kempelen_game::{
    bridge::{BoardState, BridgeMessage, OperatorCommand, PROTOCOL_VERSION, SILENCE_LIMIT, ServerMessage},
    notation::read_move,
};
use kempelen_testing::mock_site::{Site, TOKEN};
use shakmaty::{Chess, Position, Square};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::rig::{EVENTFUL_GAME, position, request, request_move};

fn start(
    site: &Site,
    token: &'static str,
    speed: f64,
) -> (JoinHandle<Result<(), SimulatedBoardError>>, CancellationToken) {
    let (url, stop) = (site.url.clone(), CancellationToken::new());
    let stop_inside = stop.clone();
    (tokio::spawn(async move { run_simulated(&url, token, speed, stop_inside).await }), stop)
}

fn assert_last_view_shows(messages: &[BridgeMessage], position: &Chess) {
    let view = messages
        .iter()
        .rev()
        .find_map(|message| if let BridgeMessage::View(view) = message { Some(view) } else { None });
    for square in Square::ALL {
        let placed = view.unwrap().pieces.iter().find(|placed| placed.at == Table::default().layout().centre(square));
        assert_eq!(placed.map(|placed| placed.piece), position.board().piece_at(square), "{square}");
    }
}

fn is_leg(message: &BridgeMessage) -> bool {
    matches!(message, BridgeMessage::Leg(_))
}

#[tokio::test]
async fn it_says_hello_plays_survives_a_server_restart_and_stops() {
    let site = Site::new().await;
    let (bridge, stop) = start(&site, TOKEN, 10_000.0);
    let mut connection = site.accept().await.unwrap();
    let hello = BridgeMessage::Hello {
        version: PROTOCOL_VERSION,
        simulated: true,
        layout: Table::default().layout(),
        equipment: Default::default(),
    };
    assert_eq!(connection.next().await, hello);
    connection.0.send(r#"{"type": "from_a_newer_server"}"#.into()).await.unwrap();

    let mut position = Chess::new();
    let mut latest = request(0, &position);
    for (id, text) in (1..).zip(EVENTFUL_GAME.split_whitespace()) {
        let played = read_move(&position, text).unwrap();
        latest = request_move(id, &mut position, played, id % 2 == 1);
        assert_last_view_shows(&connection.show(latest.clone()).await, &position);
    }

    drop(connection);
    let messages = site.accept().await.unwrap().show(latest).await;
    assert_eq!(messages[..2], [hello, BridgeMessage::State { state: BoardState::Ready }]);
    assert_last_view_shows(&messages, &position);
    assert!(!messages.iter().any(is_leg));

    stop.cancel();
    bridge.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_new_simulated_board_joins_a_game_whose_last_move_was_made_by_hand() {
    let site = Site::new().await;
    let _bridge = start(&site, TOKEN, f64::INFINITY);
    let mut position = position("4k3/8/8/8/8/8/8/4K2R w K - 0 1");
    let castling = read_move(&position, "O-O").unwrap();
    let messages = site.accept().await.unwrap().show(request_move(1, &mut position, castling, true)).await;
    assert_last_view_shows(&messages, &position);
}

#[tokio::test]
async fn a_stop_interrupts_a_reset_and_a_newer_request_supersedes_it() {
    let site = Site::new().await;
    let _bridge = start(&site, TOKEN, 40.0);
    let mut connection = site.accept().await.unwrap();
    connection.send(ServerMessage::Show(request(1, &position("4k3/8/8/8/8/8/8/4K3 w - - 0 1")))).await;
    connection.until(|message| matches!(message, BridgeMessage::Leg(leg) if leg.piece.is_some())).await;

    connection.send(ServerMessage::Operate { command: OperatorCommand::Stop }).await;
    let is_pause =
        |message: &BridgeMessage| matches!(message, BridgeMessage::State { state: BoardState::NeedsHelp { .. } });
    let mut messages = connection.until(is_pause).await;
    connection.send(ServerMessage::Show(request(2, &Chess::new()))).await;
    connection.send(ServerMessage::Operate { command: OperatorCommand::Resume }).await;
    messages.extend(connection.until(|message| *message == BridgeMessage::Shown { id: 2 }).await);
    assert!(!messages.contains(&BridgeMessage::Shown { id: 1 }));
    assert_last_view_shows(&messages, &Chess::new());
}

#[tokio::test]
async fn a_silent_server_is_left_and_dialled_again() {
    let site = Site::new().await;
    let _bridge = start(&site, TOKEN, f64::INFINITY);
    let mut silent = site.accept().await.unwrap();
    silent.show(request(1, &Chess::new())).await;
    tokio::time::pause();
    tokio::time::advance(SILENCE_LIMIT).await;
    tokio::time::resume();
    let mut second = site.accept().await.unwrap();
    assert!(matches!(second.next().await, BridgeMessage::Hello { .. }));
}

#[tokio::test]
async fn a_wrong_token_or_a_refusal_ends_the_bridge_with_the_reason() {
    let site = Site::new().await;
    let (bridge, _stop) = start(&site, "revoked", 1.0);
    assert!(site.accept().await.is_none());
    assert!(bridge.await.unwrap().unwrap_err().to_string().contains("revoked"));

    let (bridge, _stop) = start(&site, TOKEN, 1.0);
    let mut connection = site.accept().await.unwrap();
    connection.send(ServerMessage::Refused { reason: "too old".into() }).await;
    assert!(bridge.await.unwrap().unwrap_err().to_string().ends_with("too old"));
}

#[tokio::test]
async fn bad_arguments_are_named() {
    for (url, token, speed, complaint) in [
        ("127.0.0.1:1", TOKEN, 1.0, "not a server's address"),
        ("http://127.0.0.1:1", "two\nlines", 1.0, "token"),
        ("http://127.0.0.1:1", TOKEN, f64::NAN, "speed"),
    ] {
        let error = run_simulated(url, token, speed, CancellationToken::new()).await.unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}
