//! What a game's actor is told, and what it publishes.

use std::ops::{Add, Sub};

use kempelen_game::view::{GameUpdate, GameView};
use kempelen_game::{Action, BySide, Millis, Ply, Side, Timestamp, UserId};
use serde::{Deserialize, Serialize};

use crate::time;

/// An update carries the clocks as they were, so one that has waited longer than this is not sent.
const MAX_UPDATE_AGE: Millis = Millis(250);

#[derive(Serialize, Deserialize)]
pub enum Command {
    Act(Side, Action),
    /// Offers or accepts a rematch, or withdraws or declines one.
    Rematch {
        side: Side,
        wanted: bool,
    },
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
    /// These two are an admin's, and go into the audit log. Each is refused by a game in the other's state.
    Abort {
        admin: Option<UserId>,
    },
    Void {
        admin: Option<UserId>,
    },
    ReloadPlayers,
    #[cfg(test)]
    Panic,
}

/// Open connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    pub players: BySide<u32>,
    pub spectators: u32,
}

impl Presence {
    /// One connection, of a player or a spectator.
    pub fn of(side: Option<Side>) -> Presence {
        Presence { players: BySide::from_fn(|seat| u32::from(side == Some(seat))), spectators: side.is_none().into() }
    }
}

impl Add for Presence {
    type Output = Presence;
    fn add(self, other: Presence) -> Presence {
        let players = BySide::from_fn(|side| self.players[side] + other.players[side]);
        Presence { players, spectators: self.spectators + other.spectators }
    }
}

impl Sub for Presence {
    type Output = Presence;
    fn sub(self, other: Presence) -> Presence {
        let players = BySide::from_fn(|side| self.players[side] - other.players[side]);
        Presence { players, spectators: self.spectators - other.spectators }
    }
}

/// One version of a game. Each server counts the versions itself, so that they run on when the actor moves.
pub struct Snapshot {
    pub users: BySide<Option<UserId>>,
    view: GameView,
    update: Option<GameUpdate>,
    made_at: Timestamp,
}

impl Snapshot {
    pub fn first(users: BySide<Option<UserId>>, mut view: GameView) -> Snapshot {
        view.status.version = 0;
        Snapshot { users, view, update: None, made_at: time::steady() }
    }

    pub fn next(&self, mut view: GameView) -> Snapshot {
        view.status.version = self.version() + 1;
        let update = (view.info == self.view.info).then(|| view.update_from(&self.view));
        Snapshot { users: self.users, view, update, made_at: time::steady() }
    }

    pub fn version(&self) -> u64 {
        self.view.status.version
    }

    /// The step from the version before, if there is one that is fit to send.
    pub fn update(&self) -> Option<&GameUpdate> {
        self.update.as_ref().filter(|_| time::steady() - self.made_at <= MAX_UPDATE_AGE)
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
