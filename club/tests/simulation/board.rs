//! A bridge whose robot takes no time but has troubles, and what must hold of a game meanwhile.

use std::time::Duration;

use kempelen_club::Club;
use kempelen_game::bridge::{BoardState, BridgeMessage, OperatorCommand, ServerMessage};
use kempelen_game::view::GameView;
use kempelen_game::{Hold, Reason, Side};
use tokio::sync::watch;

use crate::steps::BoardHealth;

/// It dials again when it is hung up on. A stop lasts until its health next changes.
pub async fn run_bridge(club: Club, token: String, mut health: watch::Receiver<BoardHealth>) {
    let halted = || BoardState::NeedsHelp { reason: "Halted.".to_owned(), squares: Vec::new() };
    loop {
        health.wait_for(|&health| health != BoardHealth::BridgeDead).await.unwrap();
        if let Ok(pass) = club.boards().bridge_pass(&token).await {
            let (mut bridge, mut state) = (pass.connect().await, BoardState::Homing);
            health.mark_changed();
            loop {
                state = tokio::select! {
                    Ok(()) = health.changed() => match *health.borrow() {
                        BoardHealth::Sound => BoardState::Ready,
                        BoardHealth::RobotOffline => BoardState::RobotOffline { reason: "Unplugged.".to_owned() },
                        BoardHealth::Jammed => halted(),
                        BoardHealth::BridgeDead => break,
                    },
                    message = bridge.next() => match message {
                        Some(ServerMessage::Show(request)) if state == BoardState::Ready => {
                            bridge.report(BridgeMessage::Shown { id: request.id }).await;
                            continue;
                        }
                        Some(ServerMessage::Operate { command: OperatorCommand::Stop }) if state == BoardState::Ready => halted(),
                        Some(_) => continue,
                        None => break,
                    },
                };
                bridge.report(BridgeMessage::State { state: state.clone() }).await;
            }
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub fn is_held(game: &GameView) -> bool {
    game.status.hold == Some(Hold::BoardFault)
}

/// `before` was held, and the board has been out of order ever since. `may_leave` says that somebody has done what
/// takes a game off its board.
pub fn check_held_game(before: &GameView, now: &GameView, may_leave: bool) -> Result<(), String> {
    let (id, reason) = (now.info.id, now.status.ending.map(|ending| ending.reason));
    if !now.info.rules.on_board {
        return if may_leave { Ok(()) } else { Err(format!("{id} has left its broken board by itself")) };
    }
    if matches!(reason, Some(Reason::OutOfTime | Reason::Abandoned)) {
        return Err(format!("{id} was decided by its board's outage"));
    }
    let clocks = before.status.clock.zip(now.status.clock).filter(|_| before.moves == now.moves);
    match clocks.filter(|(before, now)| Side::BOTH.iter().any(|&side| now.remaining[side] < before.remaining[side])) {
        Some(clocks) => Err(format!("{id} was charged for its board's outage: {clocks:?}")),
        None => Ok(()),
    }
}
