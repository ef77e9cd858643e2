//! What can be asked of a tournament. Each says what its sender saw, so that it does no harm twice or from an old tab.

use serde::{Deserialize, Serialize};

use super::{Attendance, Outcome, PersonId, Settings};
use crate::{BoardId, Side, Timestamp};

/// What an organiser knows of an entrant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub name: String,
    pub rating: Option<u16>,
    pub birth_year: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    /// These five are a member's own.
    Join,
    Withdraw,
    RequestBye {
        round: usize,
        is_wanted: bool,
    },
    /// A game by arrangement begins when both are.
    SetReady {
        pairing: i64,
        is_ready: bool,
    },
    /// An organiser may do it too. Empty text takes the moves away.
    AttachMoves {
        pairing: i64,
        pgn: String,
    },

    /// The name may be a member's, someone's who has played before, or a new one.
    Enter(Details),
    Amend {
        person: PersonId,
        seen: Details,
        details: Details,
    },
    /// An empty name undoes it.
    Link {
        person: PersonId,
        member: String,
    },
    MoveToSection {
        person: PersonId,
        section: usize,
    },
    SetAttendance {
        people: Vec<PersonId>,
        attendance: Attendance,
    },
    Remove {
        person: PersonId,
    },
    SetBye {
        person: PersonId,
        round: usize,
        bye: Option<Outcome>,
    },

    Pair {
        section: usize,
        round: usize,
    },
    /// With no Black it is the bye.
    PairByHand {
        round: usize,
        white: PersonId,
        black: Option<PersonId>,
    },
    Unpair {
        pairing: i64,
    },
    /// The player on this side changes places with another, who may be their opponent or not yet paired.
    Swap {
        pairing: i64,
        side: Side,
        other: PersonId,
    },
    UndoRound {
        section: usize,
        round: usize,
    },
    SetResult {
        pairing: i64,
        seen: Option<Outcome>,
        outcome: Option<Outcome>,
    },
    /// The next game between two people across this board is the pairing's.
    PutOnBoard {
        pairing: i64,
        board: Option<BoardId>,
    },
    SetDeadline {
        pairing: i64,
        deadline: Timestamp,
    },
    /// Of the start, or between rounds online of the next.
    Schedule {
        at: Timestamp,
    },

    Configure {
        seen: Box<Settings>,
        settings: Box<Settings>,
    },
    SetFinished {
        is_finished: bool,
    },
    Delete,
}

impl Command {
    pub fn is_a_members(&self) -> bool {
        use Command::*;
        matches!(self, Join | Withdraw | RequestBye { .. } | SetReady { .. } | AttachMoves { .. })
    }
}

/// Why an organiser should think again. Nothing is changed until they have accepted it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Warning {
    #[error("{0} and {1} have already played each other.")]
    Rematch(String, String),
    #[error("{0} has already had a bye or a free point.")]
    SecondBye(String),
    #[error("{0} would have {1} for the third time running.")]
    ThirdInARow(String, Side),
    #[error("{0} would have had {1} three times more than the other colour.")]
    ColorDifference(String, Side),
    #[error("Games with no result yet: {0}. They are paired as draws.")]
    PairedAsDraws(usize),
    #[error("Not checked in, and so not paired: {}.", .0.join(", "))]
    NotCheckedIn(Vec<String>),
    #[error("Results that will be lost: {0}.")]
    ResultsLost(usize),
    #[error("Games with no result yet: {0}.")]
    Unfinished(usize),
    #[error("{0} will lose their remaining games by forfeit.")]
    Forfeits(String),
    #[error("That member has also played as {0}. The two become one, which cannot be undone.")]
    Merged(String),
}
