//! The way to a game's owner, and the news from it.

use std::sync::Arc;

use kempelen_game::protocol::{Audience, ChatLine, Room, ServerMessage};
use kempelen_game::view::{GameUpdate, GameView};
use kempelen_game::{Action, BySide, Millis, Ply, Side, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};

use crate::accounts::UserId;
use crate::{Error, time};

/// An update carries the clocks as they were. One that has waited longer than this is replaced by a snapshot.
const MAX_UPDATE_AGE: Millis = Millis(250);

pub const NOT_PLAYING: Error = Error::Forbidden("You are not playing in this game.");

#[derive(Serialize, Deserialize)]
pub enum Command {
    Act(Side, Action),
    /// Offers or accepts a rematch, or withdraws or declines one.
    Rematch {
        side: Side,
        wanted: bool,
    },
    Direct(Directive),
}

/// What the club itself does to a game.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Directive {
    /// The physical board shows the position at this ply.
    Shown(Ply),
    /// Whether the physical board is out of order.
    Fault(bool),
    LeaveBoard,
    /// This side could not reach the game for so long, through no fault of their own.
    Excuse(Side, Millis),
    /// Two people at one board have settled these between them.
    AgreeDraw,
    AgreeTakeback,
    CallOff,
    Void,
    #[cfg(test)]
    Panic,
}

pub struct Request {
    pub command: Command,
    pub reply: oneshot::Sender<Result<(), Error>>,
}

/// Open connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    pub players: BySide<u32>,
    spectators: u32,
}

impl Presence {
    pub fn has_a_player(&self) -> bool {
        self.players != BySide::default()
    }
}

/// Some of a game's connections, which count for as long as this is kept.
pub struct Attendance {
    live: Arc<LiveGame>,
    counted: Presence,
}

impl Attendance {
    pub fn new(live: Arc<LiveGame>) -> Attendance {
        Attendance { live, counted: Presence::default() }
    }

    pub fn set(&mut self, now: Presence) {
        let before = std::mem::replace(&mut self.counted, now);
        self.live.presence.send_modify(|all| {
            all.players = BySide::from_fn(|side| all.players[side] + now.players[side] - before.players[side]);
            all.spectators = all.spectators + now.spectators - before.spectators;
        });
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        self.set(Presence::default());
    }
}

/// What this server is to a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Undecided,
    Owner,
    /// With the connections to all servers, as the owner has them.
    Mirror(Presence),
    /// Neither the database nor an owner can be reached.
    Stalled,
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

    pub fn as_published(&self) -> &GameView {
        &self.view
    }

    /// The game with its clocks as they read now.
    pub fn view(&self) -> GameView {
        let mut view = self.view.clone();
        let age = time::steady() - self.made_at;
        view.status.clock = view.status.clock.map(|reading| reading.after(age));
        view.status.claim = view.status.claim.map(|claim| claim.after(age));
        view
    }
}

pub struct LiveGame {
    pub users: BySide<Option<UserId>>,
    pub inbox: mpsc::Sender<Request>,
    pub editions: watch::Receiver<Arc<Edition>>,
    /// The connections to this server, and on the owner those to its mirrors too.
    pub presence: watch::Sender<Presence>,
    pub role: watch::Receiver<Role>,
    /// The latest lines of both rooms.
    pub chat: watch::Sender<Vec<ChatLine>>,
}

impl LiveGame {
    pub fn is_present(&self, side: Side) -> bool {
        self.everyone().players[side] > 0
    }

    fn everyone(&self) -> Presence {
        match *self.role.borrow() {
            Role::Mirror(everywhere) => everywhere,
            _ => *self.presence.borrow(),
        }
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
    _attendance: Attendance,
    editions: watch::Receiver<Arc<Edition>>,
    version_told: Option<u64>,
    chat: watch::Receiver<Vec<ChatLine>>,
    lines_told: Vec<i64>,
}

impl Visit {
    pub(crate) fn new(live: Arc<LiveGame>, side: Option<Side>) -> Visit {
        let mut attendance = Attendance::new(live.clone());
        let players = BySide::from_fn(|seat| u32::from(side == Some(seat)));
        attendance.set(Presence { players, spectators: side.is_none().into() });
        let (mut editions, mut chat) = (live.editions.clone(), live.chat.subscribe());
        editions.mark_changed();
        chat.mark_changed();
        Visit { live, side, _attendance: attendance, editions, version_told: None, chat, lines_told: Vec::new() }
    }

    pub fn side(&self) -> Option<Side> {
        self.side
    }

    /// Waits for news: a snapshot at first and after any gap, otherwise an update. It is safe to cancel.
    /// Returns nothing once the club has closed.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        loop {
            tokio::select! {
                biased;
                changed = self.editions.changed() => return changed.ok().map(|()| self.game_news()),
                _ = self.chat.changed() => {
                    if let Some(news) = self.chat_news() {
                        return Some(news);
                    }
                }
            }
        }
    }

    /// The game as it stands now.
    pub fn view(&self) -> GameView {
        self.editions.borrow().view()
    }

    fn game_news(&mut self) -> ServerMessage {
        let edition = self.editions.borrow_and_update().clone();
        let follows = self.version_told.replace(edition.version()).is_some_and(|told| told + 1 == edition.version());
        match &edition.update {
            Some(update) if follows && time::steady() - edition.made_at <= MAX_UPDATE_AGE => {
                ServerMessage::Update(update.clone())
            }
            _ => ServerMessage::Snapshot { game: Box::new(edition.view()), you: self.side },
        }
    }

    fn chat_news(&mut self) -> Option<ServerMessage> {
        let mut lines: Vec<ChatLine> =
            self.chat.borrow_and_update().iter().filter(|line| line.room == Room::of(self.side)).cloned().collect();
        let told = std::mem::replace(&mut self.lines_told, lines.iter().map(|line| line.id).collect());
        let replace = told.is_empty() || !self.lines_told.starts_with(&told);
        if !replace {
            lines.drain(..told.len());
        }
        (told != self.lines_told).then_some(ServerMessage::Chat { lines, replace })
    }

    /// Makes the next message a snapshot, at once.
    pub fn resync(&mut self) {
        self.version_told = None;
        self.editions.mark_changed();
    }

    /// The answer to a ping. It gives the version that this visitor should have by now.
    pub fn pong(&self) -> ServerMessage {
        let Presence { players, spectators } = self.live.everyone();
        let players = BySide::from_fn(|side| players[side] > 0 || self.live.users[side].is_none());
        ServerMessage::Pong { version: self.version_told.unwrap_or(0), audience: Audience { players, spectators } }
    }

    /// Returns once the action's effect is on disk.
    pub async fn act(&self, action: Action) -> Result<(), Error> {
        self.live.send(Command::Act(self.player()?, action)).await
    }

    /// Once both want one, the same game starts with the colours swapped, and everyone watching is told its id.
    pub async fn rematch(&self, wanted: bool) -> Result<(), Error> {
        self.live.send(Command::Rematch { side: self.player()?, wanted }).await
    }

    fn player(&self) -> Result<Side, Error> {
        self.side.ok_or(NOT_PLAYING)
    }
}
