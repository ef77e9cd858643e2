//! The way to a game's owner, and the news from it.

use std::sync::Arc;

use kempelen_game::protocol::{Audience, ServerMessage};
use kempelen_game::view::{GameUpdate, GameView};
use kempelen_game::{Action, BySide, Millis, Ply, Side, Timestamp};
use tokio::sync::{mpsc, oneshot, watch};

use crate::accounts::UserId;
use crate::{Error, time};

/// An update carries the clocks as they were. One that has waited longer than this is replaced by a snapshot.
const MAX_UPDATE_AGE: Millis = Millis(250);

pub enum Command {
    Act(Side, Action),
    Rematch,
    Direct(Directive),
}

/// What the club itself does to a game.
#[derive(Clone, Copy, Debug)]
pub enum Directive {
    /// The physical board shows the position at this ply.
    Shown(Ply),
    /// Whether the physical board is out of order.
    Fault(bool),
    LeaveBoard,
    CallOff,
}

pub struct Request {
    pub command: Command,
    pub reply: oneshot::Sender<Result<(), Error>>,
}

/// Open connections.
#[derive(Clone, Copy, Debug, Default)]
pub struct Presence {
    pub players: BySide<u32>,
    spectators: u32,
}

impl Presence {
    fn count(&mut self, side: Option<Side>) -> &mut u32 {
        side.map_or(&mut self.spectators, |side| &mut self.players[side])
    }
}

/// One version of a game. Only the latest is kept, so a slow watcher skips ahead and holds nobody up.
pub struct Edition {
    view: GameView,
    update: Option<GameUpdate>,
    made_at: Timestamp,
}

impl Edition {
    pub fn first(view: GameView, made_at: Timestamp) -> Edition {
        Edition { view, update: None, made_at }
    }

    pub fn next(&self, view: GameView, made_at: Timestamp) -> Edition {
        let update = (view.info == self.view.info).then(|| view.update_from(&self.view));
        Edition { view, update, made_at }
    }

    pub fn version(&self) -> u64 {
        self.view.status.version
    }

    /// The game with its clocks as they read now.
    pub fn view(&self) -> GameView {
        let mut view = self.view.clone();
        view.status.clock = view.status.clock.map(|reading| reading.after(time::steady() - self.made_at));
        view
    }
}

pub struct LiveGame {
    pub users: BySide<Option<UserId>>,
    pub inbox: mpsc::Sender<Request>,
    pub editions: watch::Receiver<Arc<Edition>>,
    pub presence: watch::Sender<Presence>,
}

impl LiveGame {
    pub fn is_present(&self, side: Side) -> bool {
        self.presence.borrow().players[side] > 0
    }

    /// Returns once the command's effect is stored.
    pub async fn send(&self, command: Command) -> Result<(), Error> {
        let (reply, outcome) = oneshot::channel();
        self.inbox.send(Request { command, reply }).await.map_err(|_| Error::Busy)?;
        outcome.await.map_err(|_| Error::Busy)?
    }
}

/// One connection to a game, as a player or a spectator. It counts as present until it is dropped.
pub struct Visit {
    live: Arc<LiveGame>,
    side: Option<Side>,
    editions: watch::Receiver<Arc<Edition>>,
    version_told: Option<u64>,
}

impl Visit {
    pub(crate) fn new(live: Arc<LiveGame>, side: Option<Side>) -> Visit {
        live.presence.send_modify(|presence| *presence.count(side) += 1);
        let mut editions = live.editions.clone();
        editions.mark_changed();
        Visit { live, side, editions, version_told: None }
    }

    pub fn side(&self) -> Option<Side> {
        self.side
    }

    /// Waits for news: a snapshot at first and after any gap, otherwise an update. It is safe to cancel.
    /// Returns nothing once the club has closed.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        self.editions.changed().await.ok()?;
        let edition = self.editions.borrow_and_update().clone();
        let follows = self.version_told.replace(edition.version()).is_some_and(|told| told + 1 == edition.version());
        Some(match &edition.update {
            Some(update) if follows && time::steady() - edition.made_at <= MAX_UPDATE_AGE => {
                ServerMessage::Update(update.clone())
            }
            _ => ServerMessage::Snapshot { game: Box::new(edition.view()), you: self.side },
        })
    }

    /// Makes the next message a snapshot, at once.
    pub fn resync(&mut self) {
        self.version_told = None;
        self.editions.mark_changed();
    }

    /// The answer to a ping. It gives the version that this visitor should have by now.
    pub fn pong(&self) -> ServerMessage {
        let Presence { players, spectators } = *self.live.presence.borrow();
        let players = BySide::from_fn(|side| players[side] > 0 || self.live.users[side].is_none());
        ServerMessage::Pong { version: self.version_told.unwrap_or(0), audience: Audience { players, spectators } }
    }

    /// Returns once the action's effect is on disk.
    pub async fn act(&self, action: Action) -> Result<(), Error> {
        self.live.send(Command::Act(self.player()?, action)).await
    }

    /// Starts the same game again with the colours swapped. Everyone watching is told its id.
    pub async fn rematch(&self) -> Result<(), Error> {
        self.player()?;
        self.live.send(Command::Rematch).await
    }

    fn player(&self) -> Result<Side, Error> {
        self.side.ok_or(Error::Forbidden("You are not playing in this game."))
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.live.presence.send_modify(|presence| *presence.count(self.side) -= 1);
    }
}
