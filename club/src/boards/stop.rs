//! Who has pressed Stop, from the press until the table has caught up again.

use kempelen_game::bridge::BoardState;
use kempelen_game::view::Identity;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Ordered,
    Halted,
    Resumed,
}

pub struct Stop {
    by: Identity,
    /// They play in the game on the board.
    is_players: bool,
    phase: Phase,
}

impl Stop {
    pub fn new(by: Identity, is_players: bool, is_halted: bool) -> Stop {
        Stop { by, is_players, phase: if is_halted { Phase::Halted } else { Phase::Ordered } }
    }

    /// Nothing once the robot has halted for another reason.
    pub fn after(self, state: &BoardState) -> Option<Stop> {
        let phase = match (self.phase, state) {
            (Phase::Resumed, BoardState::NeedsHelp { .. }) => return None,
            (_, BoardState::NeedsHelp { .. }) => Phase::Halted,
            (Phase::Halted, BoardState::Homing | BoardState::Ready | BoardState::Moving) => Phase::Resumed,
            (phase, _) => phase,
        };
        Some(Stop { phase, ..self })
    }

    pub fn is_halted(&self) -> bool {
        self.phase == Phase::Halted
    }

    pub fn has_resumed(&self) -> bool {
        self.phase == Phase::Resumed
    }

    pub fn halted_by(&self) -> Option<Identity> {
        self.is_halted().then(|| self.by.clone())
    }

    /// A player must not gain time by it, so their game goes on without waiting for the pieces.
    pub fn leaves_clocks_running(&self) -> bool {
        self.is_players && self.phase != Phase::Ordered
    }
}
