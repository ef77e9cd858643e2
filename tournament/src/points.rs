//! Points, and what earns them.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;
use std::str::FromStr;

use crate::{Entry, Score};

/// In tenths, as a TRF file has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Points(pub i32);

impl Points {
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 10.0
    }
}

impl Add for Points {
    type Output = Points;

    fn add(self, other: Points) -> Points {
        Points(self.0 + other.0)
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(points: I) -> Points {
        points.fold(Points(0), Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}", self.to_f64()))
    }
}

/// From 0 to 99.9, with a point or a comma.
impl FromStr for Points {
    type Err = ();

    fn from_str(text: &str) -> Result<Points, ()> {
        let tenths = text.replace(',', ".").parse::<f64>().map_err(drop)? * 10.0;
        let is_sound = (0.0..1_000.0).contains(&tenths) && (tenths - tenths.round()).abs() < 1e-6;
        is_sound.then_some(Points(tenths.round() as i32)).ok_or(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scoring {
    pub win: Points,
    pub draw: Points,
    pub loss: Points,
    /// For a forfeit, or a round that is missed.
    pub absence: Points,
    pub pairing_bye: Points,
}

impl Default for Scoring {
    fn default() -> Scoring {
        Scoring { win: Points(10), draw: Points(5), loss: Points(0), absence: Points(0), pairing_bye: Points(10) }
    }
}

impl Scoring {
    /// A game with no result yet is worth nothing.
    pub fn of(&self, entry: Entry) -> Points {
        match entry {
            Entry::Game { score: None, .. } => Points(0),
            Entry::Game { score: Some(Score::Loss), .. } => self.loss,
            Entry::Game { score: Some(Score::Draw), .. } | Entry::Absent(Score::Draw) => self.draw,
            Entry::Game { score: Some(Score::Win), .. } | Entry::Absent(Score::Win) => self.win,
            Entry::Forfeit { is_won: true, .. } => self.win,
            Entry::Forfeit { is_won: false, .. } | Entry::Absent(Score::Loss) => self.absence,
            Entry::PairingBye => self.pairing_bye,
        }
    }

    /// An adjourned game is paired as a draw.
    pub(crate) fn for_pairing(&self, entry: Entry) -> Points {
        if entry.is_pending() { self.draw } else { self.of(entry) }
    }
}
