//! Kempelen's checkers engine: alpha-beta search, a small network for each stage of the game, and endgame tables.
//! The vector instructions, the hash table, the limits of a search and the network's layout are the chess engine's.
//!
//! ```
//! use kempelen_checkers::{Game, Position};
//! use kempelen_checkers_engine::{Searcher, Setup};
//! use kempelen_engine::search::{Control, Limits};
//!
//! let game = Game::new(Position::from_fen("B:W18,19:B6,10,11")?);
//! let limits = Limits { depth: Some(8), ..Limits::default() };
//! let analysis = Searcher::new(Setup::new(1)).search(&game, &limits, Control::untimed());
//! assert!(analysis.lines[0].score.raw() > 0);
//! # Ok::<(), kempelen_checkers::FenError>(())
//! ```

pub mod book;
mod levels;
pub mod network;
pub mod review;
mod search;
pub mod tables;

pub use levels::Level;
pub use search::{Searcher, Setup, hundredths_of_a_man};
