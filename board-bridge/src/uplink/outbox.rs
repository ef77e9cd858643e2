//! What the bridge has to tell the server, kept so that a new or slow socket can start from the present.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kempelen_game::{
    bridge::{BoardState, BridgeMessage, CameraState, TopView},
    senses::Grid,
};
use tokio::sync::broadcast;

/// More than a whole reset's legs. A socket that falls further behind is skipped ahead.
const BACKLOG: usize = 512;

struct Present {
    state: BoardState,
    view: TopView,
    /// The answer to the latest request, once there is one.
    shown: Option<u64>,
    camera: Option<CameraState>,
    grid: Option<Grid>,
    sender: broadcast::Sender<BridgeMessage>,
}

/// Takes messages for the server without ever waiting. Clones share it.
#[derive(Clone)]
pub struct Outbox(Arc<Mutex<Present>>);

impl Default for Outbox {
    fn default() -> Self {
        let sender = broadcast::Sender::new(BACKLOG);
        Self(Arc::new(Mutex::new(Present {
            state: BoardState::Homing,
            view: TopView::default(),
            shown: None,
            camera: None,
            grid: None,
            sender,
        })))
    }
}

impl Outbox {
    fn present(&self) -> MutexGuard<'_, Present> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether a server is connected to receive the message.
    pub fn send(&self, message: BridgeMessage) -> bool {
        let mut present = self.present();
        match &message {
            BridgeMessage::State { state } => present.state = state.clone(),
            BridgeMessage::View(view) => present.view = view.clone(),
            BridgeMessage::Leg(leg) => present.view.apply(leg),
            BridgeMessage::Shown { id } => present.shown = Some(*id),
            BridgeMessage::Camera { state } => present.camera = Some(*state),
            BridgeMessage::Grid { grid } => present.grid = *grid,
            // A new socket brings a new request, about which the senses report afresh.
            BridgeMessage::Hello { .. } | BridgeMessage::Typed { .. } | BridgeMessage::Sensed { .. } => {}
            // The socket's own loss has stopped the clocks.
            BridgeMessage::Outage { .. } => {}
        }
        present.sender.send(message).is_ok()
    }

    pub(super) fn forget_shown(&self) {
        self.present().shown = None;
    }

    /// The messages that describe the present, and a receiver of all that follow them.
    pub(super) fn subscribe(&self) -> (Vec<BridgeMessage>, broadcast::Receiver<BridgeMessage>) {
        let present = self.present();
        let mut messages =
            vec![BridgeMessage::State { state: present.state.clone() }, BridgeMessage::View(present.view.clone())];
        messages.extend(present.camera.map(|state| BridgeMessage::Camera { state }));
        messages.extend(present.grid.map(|grid| BridgeMessage::Grid { grid: Some(grid) }));
        messages.extend(present.shown.map(|id| BridgeMessage::Shown { id }));
        (messages, present.sender.subscribe())
    }
}
