//! The ways to a board's actor: for its bridge, and for pages that watch.

use std::sync::Arc;

use kempelen_game::BoardId;
use kempelen_game::boards::{BoardNews, BoardView};
use kempelen_game::bridge::{BridgeMessage, ServerMessage};
use tokio::sync::{mpsc, watch};

use super::Boards;
use super::actor::BoardActor;
use super::bridge::Bridge;
use super::messages::{BridgeEvent, CameraUsers, ConnectionId, Snapshot};
use super::record::BoardRecord;
use crate::Error;
use crate::accounts::Hidden;
use crate::actors::{self, Attendance, Handle, Location};
use crate::cluster::{Node, NodeConnection};
use crate::games::board_lease;

/// A bridge is sent a few messages a move, and sends a few for each piece that moves.
const BRIDGE_OUTBOX: usize = 32;
const BRIDGE_INBOX: usize = 64;
/// The call that carries a bridge to the server on which its board's actor runs.
pub const BRIDGE_CALL: &str = "bridge";

#[derive(Clone)]
pub struct Board {
    pub id: BoardId,
    /// It is retired when the board is revoked, or gives way to a real one.
    pub actor: Arc<Handle<BoardActor>>,
    pub camera_users: watch::Sender<CameraUsers>,
    bridge_events: mpsc::Sender<BridgeEvent>,
}

impl Board {
    pub fn spawn(boards: &Arc<Boards>, record: &BoardRecord) -> Board {
        let (id, camera_users, (bridge_events, events)) =
            (record.id, watch::Sender::default(), mpsc::channel(BRIDGE_INBOX));
        let actor =
            BoardActor { boards: boards.clone(), id, bridge_events: events, camera_users: camera_users.subscribe() };
        let first = Snapshot { view: Arc::new(record.view(&Bridge::default())), motion: Arc::default() };
        let actor = actors::spawn(&boards.tasks, &boards.cluster, board_lease(id), id, actor, first);
        Board { id, actor, camera_users, bridge_events }
    }

    pub fn view(&self) -> BoardView {
        BoardView::clone(&self.actor.state().view)
    }
}

/// A bridge that has shown a valid token. It can reach its own board and no other.
pub struct BridgePass {
    pub(super) boards: Arc<Boards>,
    pub(super) board: Board,
}

impl BridgePass {
    pub fn board(&self) -> BoardId {
        self.board.id
    }

    /// Takes over from any bridge that is connected to the board.
    pub async fn connect(self) -> BridgeConnection {
        let (outbox, messages) = mpsc::channel(BRIDGE_OUTBOX);
        let (id, mut location) = (ConnectionId(rand::random()), self.board.actor.location());
        let events = match location.borrow_and_update().clone() {
            Location::Here => self.board.bridge_events.clone(),
            Location::Elsewhere(node) => {
                let (events, to_relay) = mpsc::channel(BRIDGE_INBOX);
                self.boards.tasks.clone().spawn(async move { drop(self.relay_to(node, to_relay).await) });
                events
            }
            // Nothing receives on it, so the bridge is hung up on, and dials again.
            Location::Undecided | Location::Stalled => mpsc::channel(1).0,
        };
        let connection = BridgeConnection { id, events, messages, location };
        connection.send(BridgeEvent::Connected(id, outbox)).await;
        connection
    }

    async fn relay_to(self, node: Node, mut events: mpsc::Receiver<BridgeEvent>) -> Result<(), Error> {
        let Some(BridgeEvent::Connected(_, outbox)) = events.recv().await else { return Ok(()) };
        let mut connection = self.boards.cluster.call(&node, BRIDGE_CALL).await?;
        connection.send(&self.board.id).await?;
        loop {
            tokio::select! {
                message = connection.receive() => outbox.try_send(message?).map_err(|_| Error::Busy)?,
                event = events.recv() => match event {
                    Some(BridgeEvent::Message(_, message)) => connection.send(&message).await?,
                    _ => return Ok(()),
                },
            }
        }
    }

    /// The other end of that relay.
    pub(super) async fn serve_relay(self, mut connection: NodeConnection) -> Result<(), Error> {
        let mut bridge = self.connect().await;
        loop {
            tokio::select! {
                message = bridge.next() => connection.send(&message.ok_or(Error::Busy)?).await?,
                message = connection.receive() => bridge.report(message?).await,
            }
        }
    }
}

/// It ends when the board's actor moves or starts afresh, since the new one has to hear everything from the start.
pub struct BridgeConnection {
    id: ConnectionId,
    events: mpsc::Sender<BridgeEvent>,
    messages: mpsc::Receiver<ServerMessage>,
    location: watch::Receiver<Location>,
}

impl BridgeConnection {
    pub async fn report(&self, message: BridgeMessage) {
        self.send(BridgeEvent::Message(self.id, message)).await;
    }

    /// The next message for the bridge, or nothing when its socket should close. It is safe to cancel.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        let mut location = self.location.clone();
        tokio::select! {
            biased;
            message = self.messages.recv() => message,
            _ = location.changed() => None,
        }
    }

    async fn send(&self, event: BridgeEvent) {
        let mut location = self.location.clone();
        tokio::select! {
            _ = self.events.send(event) => {}
            _ = location.changed() => {}
        }
    }
}

impl Drop for BridgeConnection {
    fn drop(&mut self) {
        self.messages.close();
        // If the inbox is full, the actor is about to look anyway.
        self.events.try_send(BridgeEvent::Closed).ok();
    }
}

/// One page's view of a board. It counts as a viewer until it is dropped.
pub struct BoardWatch {
    _attendance: Attendance<BoardActor>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    view_told: Option<Arc<BoardView>>,
    serial_told: Option<u64>,
    hidden: Hidden,
}

impl BoardWatch {
    pub(super) fn new(Board { actor, .. }: &Board, hidden: Hidden) -> BoardWatch {
        BoardWatch {
            _attendance: actor.attend(1),
            snapshots: actor.watch(),
            view_told: None,
            serial_told: None,
            hidden,
        }
    }

    /// Waits for news, beginning with the whole state. It is safe to cancel, and ends with the board.
    pub async fn next(&mut self) -> Option<BoardNews> {
        loop {
            if let Some(news) = self.untold() {
                return Some(news);
            }
            self.snapshots.changed().await.ok()?;
        }
    }

    fn untold(&mut self) -> Option<BoardNews> {
        let Snapshot { view, motion } = Snapshot::clone(&self.snapshots.borrow_and_update());
        if self.view_told.replace(view.clone()).is_none_or(|told| !Arc::ptr_eq(&told, &view)) {
            let mut view = Box::new(BoardView::clone(&view));
            self.hidden.mask_board(&mut view);
            return Some(BoardNews::Board(view));
        }
        match (self.serial_told.replace(motion.serial), motion.leg) {
            (Some(told), _) if told == motion.serial => None,
            (Some(told), Some(leg)) if told + 1 == motion.serial => Some(BoardNews::Leg(leg)),
            _ => motion.table.clone().map(BoardNews::Table),
        }
    }
}
