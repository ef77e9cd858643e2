use serde::{Deserialize, Serialize};

use crate::{Millis, Side, TimeControl};

/// The game that someone asks for. One with no clock, with odds or from a set-up position is always casual.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub time_control: Option<TimeControl>,
    pub rated: bool,
    /// The asker's side, drawn by lot if absent.
    pub side: Option<Side>,
    pub chess960: bool,
    pub fen: Option<String>,
    /// Time odds: the asker starts with this instead of the base time.
    pub own_clock: Option<Millis>,
}

impl Terms {
    /// Such as "Casual blitz · 3+2 · Chess960".
    pub fn describe(&self) -> String {
        let stakes = if self.rated { "Rated" } else { "Casual" };
        let clock = match self.time_control {
            Some(control) => format!("{stakes} {} · {}", control.speed().key(), control.label()),
            None => format!("{stakes} · untimed"),
        };
        let extras = [
            (self.chess960, "Chess960"),
            (self.fen.is_some() && !self.chess960, "from a position"),
            (self.own_clock.is_some(), "time odds"),
        ];
        extras.into_iter().filter(|(applies, _)| *applies).fold(clock, |text, (_, extra)| format!("{text} · {extra}"))
    }
}
