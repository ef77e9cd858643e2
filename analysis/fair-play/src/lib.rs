//! Compares a player's moves with what people of that rating find in the same positions.
//!
//! A game becomes a `Scoresheet`, a `Referee` judges its moves, and a `Baseline` turns judged games into a [`Report`].
//! Those three need the `referee` feature. `docs/fair-play.md` has the method and its limits.

mod case;
#[cfg(feature = "referee")]
mod model;
mod pace;
mod provenance;
#[cfg(feature = "referee")]
mod referee;
mod report;
#[cfg(feature = "referee")]
mod sample;
#[cfg(feature = "referee")]
mod scale;
#[cfg(feature = "referee")]
mod scoresheet;
mod words;

pub use self::case::{
    Case, CaseState, DEFAULT_GAMES, Inquiry, MAX_GAMES, NoteEdit, Origin, Outcome, Progress, SCREENED_GAMES,
};
pub use self::pace::Pace;
pub use self::provenance::{EngineName, Provenance, RefereeTerms};
pub use self::report::{
    FLAG_Z, GameLink, GameReport, Heading, LeftOut, MIN_MOVES, MoveReport, RatingSource, Report, Situation, Split,
    Statistic, Tally, Verdict,
};
pub use self::words::CAVEATS;
#[cfg(feature = "referee")]
pub use self::{
    model::{Baseline, BaselineError, JudgedGame, Scoring},
    referee::{DEFAULT_NODES, Judgement, Referee, RefereeError},
    sample::{Census, GAMES_PER_PLAYER, RATING_BANDS, Sample, player_key},
    scale::Scale,
    scoresheet::{Scoresheet, Turn},
};
