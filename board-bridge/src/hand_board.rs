//! What takes the controller's place on a board with no robot. People move every piece, in their own time, so each
//! position counts as shown at once.

use kempelen_game::bridge::{BoardState, BridgeMessage, Layout, PlacedPiece, Point, TopView};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{ControllerCommand, Event};

/// Works until `stop` is cancelled or nobody can send commands any more.
pub async fn run(
    layout: Layout,
    mut commands: mpsc::Receiver<ControllerCommand>,
    stop: CancellationToken,
    mut listener: impl FnMut(Event),
) {
    listener(Event::Message(BridgeMessage::State { state: BoardState::Ready }));
    while let Some(command) = stop.run_until_cancelled(commands.recv()).await.flatten() {
        let ControllerCommand::Show(request) = command else { continue };
        let board = request.fen.into_setup().board;
        let pieces =
            board.into_iter().map(|(square, piece)| PlacedPiece { piece, at: layout.centre(square) }).collect();
        listener(Event::Message(BridgeMessage::View(TopView { head: Point::default(), pieces })));
        listener(Event::Message(BridgeMessage::Shown { id: request.id }));
    }
}
