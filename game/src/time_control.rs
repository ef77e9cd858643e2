use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Millis;

const MAX_BASE_SECONDS: u32 = 180 * 60;
const MAX_INCREMENT_SECONDS: u32 = 180;
/// The least that a clock with no base time starts with.
const MIN_START: Millis = Millis::seconds(3);
/// The game length, in moves, by which an increment is weighed against the base.
const TYPICAL_MOVES: u32 = 40;

/// Base time plus an increment or a delay a move. It is written in seconds: `180+2` as in PGN, or `180d2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeControl {
    base_seconds: u32,
    increment_seconds: u32,
    is_delay: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeControlError {
    #[error("A time control is written in seconds, like 180+2.")]
    Unreadable,
    #[error("A clock needs some base time or an increment.")]
    Empty,
    #[error("The longest clock is 180 minutes plus 180 seconds a move.")]
    TooLong,
}

impl TimeControl {
    pub const fn new(base_seconds: u32, increment_seconds: u32) -> Result<TimeControl, TimeControlError> {
        if base_seconds == 0 && increment_seconds == 0 {
            Err(TimeControlError::Empty)
        } else if base_seconds > MAX_BASE_SECONDS || increment_seconds > MAX_INCREMENT_SECONDS {
            Err(TimeControlError::TooLong)
        } else {
            Ok(TimeControl { base_seconds, increment_seconds, is_delay: false })
        }
    }

    pub fn base(self) -> Millis {
        Millis::seconds(self.base_seconds.into())
    }

    /// Turns the increment into a Bronstein delay: a move gets back the time it took, up to that much.
    pub fn with_delay(self, is_delay: bool) -> TimeControl {
        TimeControl { is_delay: is_delay && self.increment_seconds > 0, ..self }
    }

    /// What a move earns whatever it took, which with a delay is nothing.
    pub fn increment(self) -> Millis {
        self.earned_by(Millis::ZERO)
    }

    pub(crate) fn earned_by(self, thinking: Millis) -> Millis {
        let most = Millis::seconds(self.increment_seconds.into());
        if self.is_delay { most.min(thinking) } else { most }
    }

    /// What each clock shows before the first move.
    pub fn start(self) -> Millis {
        if self.base_seconds == 0 { Millis::seconds(self.increment_seconds.into()).max(MIN_START) } else { self.base() }
    }

    pub fn delay_seconds(self) -> Option<u32> {
        self.is_delay.then_some(self.increment_seconds)
    }

    /// As PGN's `TimeControl` tag has it, for a player who starts with `base`. That has no way to write a delay.
    pub fn in_pgn(self, base: Millis) -> String {
        format!("{}+{}", base.0 / 1000, self.increment().0 / 1000)
    }

    fn sign(self) -> char {
        if self.is_delay { 'd' } else { '+' }
    }

    /// The time that one player has for a typical game.
    pub fn estimate(self) -> Millis {
        Millis::seconds((self.base_seconds + TYPICAL_MOVES * self.increment_seconds).into())
    }

    pub fn speed(self) -> Speed {
        match self.estimate().0 / 1000 {
            ..180 => Speed::Bullet,
            180..480 => Speed::Blitz,
            480..1500 => Speed::Rapid,
            _ => Speed::Classical,
        }
    }

    /// How long a person may take over their first move before a game between people is called off.
    pub(crate) fn first_move_limit(self) -> Millis {
        Millis::seconds(match self.speed() {
            Speed::Bullet if self.estimate() < Millis::seconds(30) => 15,
            Speed::Bullet => 20,
            Speed::Blitz => 25,
            Speed::Rapid => 30,
            Speed::Classical => 35,
        })
    }

    /// The reading at which a player is warned.
    pub fn low_time(self) -> Millis {
        Millis(self.base().0 / 8).clamp(Millis::seconds(10), Millis::seconds(60))
    }

    /// As players say it, with the base in minutes: `3+2`, `½+0`.
    pub fn label(self) -> String {
        let base = match self.base_seconds {
            15 => "¼".to_owned(),
            30 => "½".to_owned(),
            45 => "¾".to_owned(),
            90 => "1½".to_owned(),
            seconds if seconds.is_multiple_of(60) => (seconds / 60).to_string(),
            seconds => format!("{}:{:02}", seconds / 60, seconds % 60),
        };
        format!("{base}{}{}", self.sign(), self.increment_seconds)
    }

    /// Reads a [`label`](TimeControl::label). The base may also be a decimal, and the increment may be left out.
    pub fn from_label(label: &str) -> Option<TimeControl> {
        let (base, increment) = label.split_once(['+', 'd']).unwrap_or((label, "0"));
        let base = base.replace('¼', ".25").replace('½', ".5").replace('¾', ".75");
        let (minutes, seconds) = base.split_once(':').unwrap_or((&base, "0"));
        let seconds = minutes.parse::<f64>().ok()? * 60.0 + f64::from(seconds.parse::<u8>().ok()?);
        let control = TimeControl::new((seconds >= 0.0).then_some(seconds.round() as u32)?, increment.parse().ok()?);
        Some(control.ok()?.with_delay(label.contains('d')))
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.base_seconds, self.sign(), self.increment_seconds)
    }
}

impl FromStr for TimeControl {
    type Err = TimeControlError;
    fn from_str(text: &str) -> Result<TimeControl, TimeControlError> {
        let (base, increment) = text.split_once(['+', 'd']).ok_or(TimeControlError::Unreadable)?;
        let seconds = |part: &str| part.parse().map_err(|_| TimeControlError::Unreadable);
        Ok(TimeControl::new(seconds(base)?, seconds(increment)?)?.with_delay(text.contains('d')))
    }
}

impl TryFrom<String> for TimeControl {
    type Error = TimeControlError;
    fn try_from(text: String) -> Result<TimeControl, TimeControlError> {
        text.parse()
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> String {
        control.to_string()
    }
}

/// The pace of a timed game. Each has its own ratings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speed {
    Bullet,
    Blitz,
    Rapid,
    Classical,
}

impl Speed {
    pub const ALL: [Speed; 4] = [Speed::Bullet, Speed::Blitz, Speed::Rapid, Speed::Classical];

    /// The lower-case name, as stored and as sent.
    pub fn key(self) -> &'static str {
        ["bullet", "blitz", "rapid", "classical"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Bullet", "Blitz", "Rapid", "Classical"][self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn control(text: &str) -> TimeControl {
        text.parse().unwrap()
    }

    #[test]
    fn speeds_follow_the_estimated_length() {
        for (text, speed) in [
            ("15+0", Speed::Bullet),
            ("120+1", Speed::Bullet),
            ("180+0", Speed::Blitz),
            ("300+4", Speed::Blitz),
            ("480+0", Speed::Rapid),
            ("900+10", Speed::Rapid),
            ("900+15", Speed::Classical),
        ] {
            assert_eq!(control(text).speed(), speed, "{text}");
        }
    }

    #[test]
    fn a_zero_base_starts_with_the_increment_and_three_seconds_at_least() {
        assert_eq!(control("0+1").start(), Millis::seconds(3));
        assert_eq!(control("0+5").start(), Millis::seconds(5));
    }

    #[test]
    fn impossible_controls_name_their_fault() {
        assert_eq!("0+0".parse::<TimeControl>(), Err(TimeControlError::Empty));
        assert_eq!("99999+0".parse::<TimeControl>(), Err(TimeControlError::TooLong));
        assert_eq!("-1+2".parse::<TimeControl>(), Err(TimeControlError::Unreadable));
    }

    #[test]
    fn labels_are_in_minutes() {
        assert_eq!(["180+2", "30+0", "100+1"].map(|text| control(text).label()), ["3+2", "½+0", "1:40+1"]);
    }
}
