//! Endings that come from time passing.

use super::{Game, Hold, Refusal};
use crate::{Ending, Millis, Reason, Side, Timestamp};

/// Where nobody is kept waiting for a first move, the game is only cleared away after this long.
const UNSTARTED_LIFETIME: Millis = Millis::days(1);
/// An untimed game is lost by staying away for this long.
const UNTIMED_PATIENCE: Millis = Millis::days(21);
/// Playing on needs both players, so a pause must end by itself or the one who stands worse could wait for ever.
const LONGEST_PAUSE: Millis = Millis::days(1);
/// A silent board takes some seconds to notice, and that time is given back. No flag may fall meanwhile.
const BOARD_FLAG_GRACE: Millis = Millis::seconds(5);

impl Game {
    /// When [`Game::tick`] will end the game or its pause, unless something happens first.
    pub fn deadline(&self) -> Option<Timestamp> {
        match (self.hold(), &self.clock) {
            (Some(Hold::Agreed), _) => self.patience_ends(),
            (Some(_), _) => None,
            (None, Some(clock)) if self.has_started() && self.awaited_mover().is_none() => {
                Some(clock.flag_deadline()? + if self.rules.on_board { BOARD_FLAG_GRACE } else { Millis::ZERO })
            }
            (None, _) => self.patience_ends(),
        }
    }

    /// When the wait for a player is over: for a first move, an untimed move, the end of a pause or their return.
    /// At most one of these goes on at a time. Unlike the clocks, it has to be stored apart from the moves.
    pub fn patience_ends(&self) -> Option<Timestamp> {
        self.patience().map(|(since, limit)| since + (limit - self.waited_before))
    }

    /// How long is left to make a first move, while an opponent is kept waiting for it.
    pub fn first_move_within(&self, now: Timestamp) -> Option<Millis> {
        let is_counting = !self.has_started() && self.hold().is_none() && self.first_move_limit().is_some();
        self.patience_ends().filter(|_| is_counting).map(|due| (due - now).max(Millis::ZERO))
    }

    /// A physical board keeps its own, more patient watch on idle players.
    fn first_move_limit(&self) -> Option<Millis> {
        let timed = self.rules.time_control.filter(|_| self.rules.is_between_people() && !self.rules.on_board);
        timed.map(|control| control.first_move_limit())
    }

    /// Carries on a wait of which only so much is left.
    pub fn resume_patience(&mut self, left: Millis) {
        self.waited_before = self.patience().map_or(Millis::ZERO, |(_, limit)| (limit - left).max(Millis::ZERO));
    }

    /// When the wait began, and how long it may last.
    fn patience(&self) -> Option<(Timestamp, Millis)> {
        if self.ending.is_some() {
            None
        } else if let Some(limit) = self.time_for_a_move() {
            Some((self.turn_began, limit))
        } else if self.is_held_for(Hold::Agreed) {
            Some((self.paused_at, LONGEST_PAUSE))
        } else if self.awaited_mover().is_some() {
            Some((self.turn_began, LONGEST_PAUSE))
        } else if !self.has_started() {
            Some((self.turn_began, self.first_move_limit().unwrap_or(UNSTARTED_LIFETIME)))
        } else if self.clock.is_none() {
            Some((self.turn_began, UNTIMED_PATIENCE))
        } else {
            self.absence()
        }
    }

    /// Acts on the deadline if it has passed, and says whether it had.
    pub fn tick(&mut self, now: Timestamp) -> bool {
        let due = self.deadline().is_some_and(|deadline| now >= deadline);
        if due && self.put_off_for_holiday(now) {
            return true;
        }
        if due && self.is_held_for(Hold::Agreed) {
            (self.offers.pause, self.waited_before) = (None, Millis::ZERO);
            self.set_hold(Hold::Agreed, false, now);
        } else if due && self.awaited_mover().is_some() {
            self.call_off(now);
        } else if due && self.has_started() && (self.clock.is_some() || self.rules.days.is_some()) {
            self.flag(now);
        } else if due {
            self.abandon(self.line.turn(), now);
        }
        due
    }

    /// Ends the game against a player who has gone. Before both have moved, it is only called off.
    pub fn abandon(&mut self, absent: Side, now: Timestamp) {
        let ending = if !self.has_started() {
            Ending::void(Reason::NoStart)
        } else if self.line.can_win(!absent) {
            Ending::win(!absent, Reason::Abandoned)
        } else {
            Ending::draw(Reason::Abandoned)
        };
        self.end(ending, now);
    }

    /// A player's own device knows that no move is on its way, so its word skips the grace period. It cannot
    /// know that of a move made on a physical board.
    pub(super) fn admit_flag(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        let reading = self.clock_reading(now).ok_or(Refusal::TimeRemains)?;
        if self.rules.on_board || reading.running != Some(side) || reading.remaining[side] > Millis::ZERO {
            return Err(Refusal::TimeRemains);
        }
        self.flag(now);
        Ok(())
    }

    pub(super) fn flag(&mut self, now: Timestamp) {
        let opponent = !self.line.turn();
        let ending = if !self.line.can_win(opponent) {
            Ending::draw(Reason::OutOfTimeAgainstInsufficientMaterial)
        } else if self.offers.draw == Some(opponent) {
            Ending::draw(Reason::OutOfTimeWithDrawOffered)
        } else {
            Ending::win(opponent, Reason::OutOfTime)
        };
        self.end(ending, now);
    }
}
