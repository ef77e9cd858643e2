//! In an arena a player may give up time for an extra point.

use super::{Game, Refusal, Rules};
use crate::clock::Clock;
use crate::{BySide, Millis, Side, TimeControl};

/// A clock that lives on its increment, such as 1+2, loses only that.
pub(super) fn starting_clock(control: TimeControl) -> Millis {
    if control.base() < control.increment() * 40 { control.base() } else { Millis(control.base().0 / 2) }
}

impl Rules {
    pub fn berserk(&self) -> BySide<bool> {
        self.tournament.as_ref().and_then(|tournament| tournament.berserk).unwrap_or_default()
    }
}

impl Game {
    pub(super) fn go_berserk(&mut self, side: Side) -> Result<(), Refusal> {
        let has_moved = self.has_started() || self.moves.len() == 1 && self.line.turn() != side;
        let berserk = self.rules.tournament.as_mut().and_then(|tournament| tournament.berserk.as_mut());
        berserk.filter(|_| !has_moved).ok_or(Refusal::NoBerserk)?[side] = true;
        let clocks = self.rules.time_control.zip(self.rules.starting_clocks());
        self.clock = clocks.map(|(control, banked)| Clock::new(control, banked, self.rules.berserk()));
        Ok(())
    }
}
