//! Claiming a game whose opponent has gone.

use serde::{Deserialize, Serialize};

use super::{Game, Hold, Refusal};
use crate::{Ending, Millis, Reason, Side, Speed, Timestamp};

const BASE_WAIT: Millis = Millis::seconds(40);

/// The player to move is not connected, and after `wait` their opponent may end the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub by: Side,
    pub wait: Millis,
}

impl Claim {
    pub fn after(self, elapsed: Millis) -> Claim {
        Claim { wait: (self.wait - elapsed).max(Millis::ZERO), ..self }
    }
}

impl Game {
    pub fn set_absent(&mut self, side: Side, absent: bool, now: Timestamp) {
        if !absent && side == self.line.turn() && self.absence().is_some() {
            self.waited_before = Millis::ZERO;
        }
        self.note_presence(side, absent, now);
        self.absent_since[side] = absent.then(|| self.absent_since[side].unwrap_or(now));
    }

    /// Only timed games between people on screen can be claimed, and only while the absentee's clock runs.
    pub fn claim(&self, now: Timestamp) -> Option<Claim> {
        let (absent, (since, patience)) = self.clock_reading(now)?.running.zip(self.absence())?;
        Some(Claim { by: !absent, wait: patience - self.waited_before }.after(now - since))
    }

    /// Since when the player to move has been away, and how long they may be.
    pub(super) fn absence(&self) -> Option<(Timestamp, Millis)> {
        let is_claimable = self.rules.is_between_people() && !self.rules.on_board;
        if !is_claimable || !self.has_started() || self.is_held_for(Hold::Agreed) {
            return None;
        }
        let absent = self.line.turn();
        let since = self.absent_since[absent]?.max(self.turn_began);
        let patience = BASE_WAIT
            * match self.rules.time_control?.speed() {
                Speed::Bullet | Speed::Blitz => 1,
                Speed::Rapid => 2,
                Speed::Classical => 3,
            };
        // Someone who is that far down has probably left for good.
        let wait = if self.line.is_hopeless_for(absent) { Millis(patience.0 / 3) } else { patience };
        Some((since, wait))
    }

    pub(super) fn claim_game(&mut self, side: Side, as_win: bool, now: Timestamp) -> Result<(), Refusal> {
        if self.claim(now) != Some(Claim { by: side, wait: Millis::ZERO }) {
            return Err(Refusal::OpponentNotGone);
        }
        if as_win {
            self.abandon(!side, now);
        } else {
            self.end(Ending::draw(Reason::Abandoned), now);
        }
        Ok(())
    }
}
