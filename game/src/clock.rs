use serde::{Deserialize, Serialize};

use crate::{BySide, Millis, Side, TimeControl, Timestamp};

/// The lag quota grows by at most this much a move.
const MAX_QUOTA_GAIN: Millis = Millis::seconds(1);
const BASE_QUOTA_GAIN: Millis = Millis(150);
/// Slower games forgive more: the gain grows by the estimated game length divided by this.
const ESTIMATE_PER_GAIN: i64 = 250;
const STARTING_GAINS: i64 = 3;
const MOST_GAINS: i64 = 7;
/// Allowed on top of the measured round trip, for the time that a browser takes to draw.
const PROCESSING_ALLOWANCE: Millis = Millis(140);
/// The longest that the server waits, past zero, for a move that may be on its way.
const MAX_FLAG_GRACE: Millis = Millis::seconds(2);

/// What is known of a move's time in transit. The default refunds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lag {
    /// How long the player's own device says that they thought.
    pub reported_thinking: Option<Millis>,
    /// The server's measurement of the connection's round trip.
    pub round_trip: Option<Millis>,
    /// How long the move waited inside the server. That is never charged, and takes nothing from the quota.
    pub queued: Millis,
}

/// Both clocks at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClockReading {
    pub remaining: BySide<Millis>,
    pub running: Option<Side>,
}

impl ClockReading {
    /// The reading after `elapsed` with no move.
    pub fn after(mut self, elapsed: Millis) -> ClockReading {
        if let Some(side) = self.running {
            self.remaining[side] = (self.remaining[side] - elapsed).max(Millis::ZERO);
        }
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    control: TimeControl,
    /// As of the start of the current run.
    banked: BySide<Millis>,
    quota: BySide<Millis>,
    has_no_increment: BySide<bool>,
    run: Option<(Side, Timestamp)>,
}

impl Clock {
    pub fn new(control: TimeControl, banked: BySide<Millis>, has_no_increment: BySide<bool>) -> Clock {
        Clock {
            control,
            banked,
            has_no_increment,
            quota: BySide::from_fn(|_| quota_gain(control) * STARTING_GAINS),
            run: None,
        }
    }

    pub fn banked(&self) -> BySide<Millis> {
        self.banked
    }

    pub fn read(&self, now: Timestamp) -> ClockReading {
        let elapsed = self.run.map_or(Millis::ZERO, |(_, since)| now - since);
        ClockReading { remaining: self.banked, running: self.run.map(|(side, _)| side) }.after(elapsed)
    }

    /// Runs one side's clock, or neither, charging the time used so far.
    pub fn run_for(&mut self, side: Option<Side>, now: Timestamp) {
        let reading = self.read(now);
        if reading.running != side {
            self.banked = reading.remaining;
            self.run = side.map(|side| (side, now));
        }
    }

    /// Gives back time from the current run, though never more than it has lasted.
    pub fn excuse(&mut self, lost: Millis, now: Timestamp) {
        if let Some((_, since)) = &mut self.run {
            *since = (*since + lost).min(now);
        }
    }

    /// Stops the clocks at earlier values, keeping the lag quotas.
    pub fn rewind(&mut self, banked: BySide<Millis>) {
        self.banked = banked;
        self.run = None;
    }

    /// Stops the mover's clock, refunds lag and adds the increment. Returns whether the move was in time.
    #[must_use]
    pub fn punch(&mut self, lag: Lag, now: Timestamp) -> bool {
        let Some((side, since)) = self.run.take() else { return true };
        let elapsed = (now - since - lag.queued).max(Millis::ZERO);
        let claimed = lag.reported_thinking.map_or(Millis::ZERO, |thinking| elapsed - thinking);
        let refund = claimed.clamp(Millis::ZERO, self.quota[side].min(elapsed));

        let full_gain = quota_gain(self.control);
        let gain = full_gain.min(lag.round_trip.unwrap_or_default() + PROCESSING_ALLOWANCE);
        self.quota[side] = (self.quota[side] - refund + gain).min(full_gain * MOST_GAINS);

        let left = self.banked[side] - elapsed + refund;
        let in_time = left > Millis::ZERO;
        let earned = if self.has_no_increment[side] { Millis::ZERO } else { self.control.earned_by(elapsed - refund) };
        self.banked[side] = if in_time { left + earned } else { Millis::ZERO };
        in_time
    }

    /// When the running side has lost on time even if a move is on its way.
    pub fn flag_deadline(&self) -> Option<Timestamp> {
        self.run.map(|(side, since)| since + self.banked[side] + self.quota[side].min(MAX_FLAG_GRACE))
    }
}

fn quota_gain(control: TimeControl) -> Millis {
    (BASE_QUOTA_GAIN + Millis(control.estimate().0 / ESTIMATE_PER_GAIN)).min(MAX_QUOTA_GAIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bullet_clock() -> Clock {
        Clock::new("60+0".parse().unwrap(), BySide::from_fn(|_| Millis::seconds(60)), BySide::default())
    }

    /// What White is charged for a move that took `elapsed` by the server's watch.
    fn charge(clock: &mut Clock, elapsed: i64, thinking: Option<i64>, round_trip: i64) -> i64 {
        let before = clock.banked.white;
        clock.run_for(Some(Side::White), Timestamp(0));
        let lag =
            Lag { reported_thinking: thinking.map(Millis), round_trip: Some(Millis(round_trip)), ..Lag::default() };
        assert!(clock.punch(lag, Timestamp(elapsed)));
        (before - clock.banked.white).0
    }

    #[test]
    fn the_quota_gain_depends_on_the_time_control() {
        let gains = ["60+0", "180+0", "600+0"].map(|text| quota_gain(text.parse().unwrap()).0);
        assert_eq!(gains, [390, 870, 1000]);
    }

    #[test]
    fn honest_lag_is_refunded_move_after_move() {
        let mut clock = bullet_clock();
        for _ in 0..20 {
            assert_eq!(charge(&mut clock, 1300, Some(1000), 300), 1000);
        }
    }

    #[test]
    fn a_false_claim_drains_the_quota_down_to_the_measured_lag() {
        let mut clock = bullet_clock();
        assert_eq!(charge(&mut clock, 2000, Some(0), 10), 2000 - 3 * 390);
        assert_eq!(charge(&mut clock, 2000, Some(0), 10), 2000 - 150);
    }

    #[test]
    fn the_quota_holds_seven_gains() {
        let mut clock = bullet_clock();
        for _ in 0..20 {
            charge(&mut clock, 100, Some(100), 500);
        }
        assert_eq!(charge(&mut clock, 5000, Some(0), 500), 5000 - 7 * 390);
    }

    #[test]
    fn waiting_inside_the_server_is_not_charged() {
        let mut clock = bullet_clock();
        clock.run_for(Some(Side::White), Timestamp(0));
        clock.excuse(Millis::seconds(90), Timestamp(70_000));
        assert_eq!(clock.read(Timestamp(70_000)).remaining.white, Millis::seconds(60));
        assert!(clock.punch(Lag { queued: Millis::seconds(9), ..Lag::default() }, Timestamp(80_000)));
        assert_eq!(clock.banked.white, Millis::seconds(59));
    }

    #[test]
    fn absurd_reports_never_add_time() {
        assert_eq!(charge(&mut bullet_clock(), 100, Some(i64::MIN), 0), 0);
        assert_eq!(charge(&mut bullet_clock(), 100, Some(i64::MAX), 0), 100);
        assert_eq!(charge(&mut bullet_clock(), 100, None, 500), 100);
    }
}
