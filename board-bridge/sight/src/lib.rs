//! Reads chess moves from pictures of a board. No I/O, no threads and no clock: time is an argument.
//!
//! `grid` finds the board and looks straight down on it, `reader` says what stands on each square, and `verdict`
//! chooses among the legal moves. A [`Watcher`] adds the waits of a live game, a [`Transcriber`] the guesses of a film.

mod eye;
mod grid;
mod reader;
mod reading;
mod sighting;
mod transcriber;
mod verdict;
mod watcher;

pub use grid::{Corners, find_corners};
#[doc(hidden)]
pub use reader::SquareClassifier;
pub use sighting::{Expected, Sighting};
pub use transcriber::{TranscribeError, Transcriber, Transcript};
pub use watcher::Watcher;
