//! A physical board's faults and its loss, neither of which may decide a game.
//!
//! Nobody has to sit through an interruption. Whoever is away at its end is awaited: their clock stands still, and
//! the game cannot be claimed from them.

use super::{Game, Hold};
use crate::{BySide, Millis, Side, Timestamp};

/// A fault is noticed some seconds late, so a player who left this shortly before it may have left because of it.
const NOTICED_WITHIN: Millis = Millis::seconds(10);

impl Game {
    pub fn set_fault(&mut self, is_faulty: bool, now: Timestamp) {
        match (self.is_held_for(Hold::BoardFault), is_faulty) {
            (false, true) => self.fault_began = now,
            (true, false) => self.await_those_gone_since(self.fault_began),
            _ => {}
        }
        self.set_hold(Hold::BoardFault, is_faulty, now);
    }

    /// Carries the game on without its physical board.
    pub fn leave_board(&mut self, now: Timestamp) {
        if std::mem::take(&mut self.rules.on_board) {
            self.await_those_gone_since(now);
            self.set_fault(false, now);
            self.set_hold(Hold::RobotMoving, false, now);
            self.run_clock(now);
        }
    }

    pub fn awaits_anyone(&self) -> bool {
        self.awaited != BySide::default()
    }

    /// The player to move, if the game waits for their return.
    pub fn awaited_mover(&self) -> Option<Side> {
        Some(self.line.turn()).filter(|&mover| self.awaited[mover] && self.ending.is_none())
    }

    /// Waiting for an awaited opponent is an interruption too.
    pub(super) fn note_presence(&mut self, side: Side, absent: bool, now: Timestamp) {
        let was_waiting = self.awaited_mover();
        let has_just_left = absent && self.absent_since[side].is_none();
        if !absent {
            self.awaited[side] = false;
        } else if has_just_left && self.awaited[!side] && !self.rules.engines[side] {
            self.awaited[side] = true;
        }
        if self.awaited_mover() != was_waiting {
            (self.turn_began, self.waited_before) = (now, Millis::ZERO);
            self.run_clock(now);
        }
    }

    fn await_those_gone_since(&mut self, interrupted_at: Timestamp) {
        let has_clock_at_stake = self.clock.is_some() && self.has_started();
        for side in Side::BOTH.into_iter().filter(|&side| has_clock_at_stake && !self.rules.engines[side]) {
            self.awaited[side] |= self.absent_since[side].is_some_and(|left| interrupted_at - left <= NOTICED_WITHIN);
        }
    }
}
