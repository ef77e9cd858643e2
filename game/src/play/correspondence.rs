//! Games with days for each move.

use super::Game;
use crate::{BySide, ClockReading, Millis, Timestamp};

/// Nobody runs out of time during a holiday, or for this long after it.
pub const AFTER_HOLIDAY: Millis = Millis::days(1);

impl Game {
    pub fn set_holidays(&mut self, ends: BySide<Option<Timestamp>>) {
        self.holidays = ends;
    }

    pub(super) fn time_for_a_move(&self) -> Option<Millis> {
        self.rules.days.map(|days| Millis::days(days.into()))
    }

    /// The deadline moves a day at a time, so that a holiday which is cut short gives no more than was taken of it.
    pub(super) fn put_off_for_holiday(&mut self, now: Timestamp) -> bool {
        let holiday_end = self.holidays[self.line.turn()].filter(|_| self.rules.days.is_some());
        let Some(due) = holiday_end.map(|end| end.min(now) + AFTER_HOLIDAY).filter(|&due| due > now) else {
            return false;
        };
        self.turn_began = now;
        self.resume_patience(due - now);
        true
    }

    /// The time left for this move, and the whole allowance for the next.
    pub(super) fn days_as_clock(&self, now: Timestamp) -> Option<ClockReading> {
        let (limit, mover) = (self.time_for_a_move()?, self.line.turn());
        let due = self.patience_ends()?;
        let due = self.holidays[mover].map_or(due, |end| due.max(end + AFTER_HOLIDAY));
        let left = (due - now).max(Millis::ZERO);
        Some(ClockReading { remaining: BySide::seated(mover, left, limit), running: Some(mover) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Action, Ending, Lag, Ply, Progress, Reason, Rules, Side};

    fn day(number: i64) -> Timestamp {
        Timestamp(0) + Millis::days(number)
    }

    /// White has had the move since day 2, with three days for it.
    fn under_way() -> Game {
        let mut game = Game::new(Rules { days: Some(3), ..Rules::default() }, Progress::default(), day(0)).unwrap();
        for (ply, (side, uci)) in [(Side::White, "e2e4"), (Side::Black, "e7e5")].into_iter().enumerate() {
            let played = Action::Move { ply: Ply(ply), uci: uci.parse().unwrap(), lag: Lag::default() };
            game.act(side, played, day(ply as i64 + 1)).unwrap();
        }
        game
    }

    fn day_of_the_loss(mut game: Game) -> Timestamp {
        loop {
            let due = game.deadline().unwrap();
            game.tick(due);
            if let Some(ending) = game.ending() {
                assert_eq!(ending, Ending::win(Side::Black, Reason::OutOfTime));
                return due;
            }
        }
    }

    #[test]
    fn each_move_has_its_own_days() {
        let remaining = under_way().clock_reading(day(4)).unwrap().remaining;
        assert_eq!(remaining, BySide { white: Millis::days(1), black: Millis::days(3) });
        assert_eq!(day_of_the_loss(under_way()), day(5));
    }

    #[test]
    fn only_the_movers_holiday_puts_the_deadline_off_and_the_clock_shows_it() {
        for (white, black, lost_on) in [(Some(12), None, 13), (Some(3), None, 5), (None, Some(12), 5)] {
            let mut game = under_way();
            game.set_holidays(BySide { white: white.map(day), black: black.map(day) });
            assert_eq!(game.clock_reading(day(2)).unwrap().remaining.white, day(lost_on) - day(2));
            assert_eq!(day_of_the_loss(game), day(lost_on));
        }
    }

    #[test]
    fn a_holiday_that_is_cut_short_gives_no_more_than_a_day() {
        let mut game = under_way();
        game.set_holidays(BySide { white: Some(day(30)), black: None });
        game.tick(day(5));
        game.set_holidays(BySide { white: Some(day(6)), black: None });
        assert_eq!(day_of_the_loss(game), day(7));
    }
}
