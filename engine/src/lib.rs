//! Kempelen's NNUE chess engine.
//!
//! A site needs only [`Player`], which plays a [`Turn`] at one of eight [`Level`]s. The modules beneath serve the UCI
//! program, analysis and training. Nothing here reads a clock or starts a thread, so it all builds for wasm.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use kempelen_engine::{Level, Player, Turn};
//!
//! let turn = Turn {
//!     start_fen: "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1",
//!     chess960: false,
//!     moves: &[],
//!     level: Level::new(6).unwrap(),
//!     clock: None,
//!     seed: 1,
//! };
//! assert_eq!(Player::new().choose(&turn, &|| 0, &AtomicBool::new(false)).unwrap(), "a1a8");
//! ```

mod adam;
pub mod bench;
pub mod board;
mod eval;
pub mod human;
mod levels;
pub mod nnue;
mod random;
pub mod search;
pub mod simd;
#[cfg(all(feature = "uci", not(target_arch = "wasm32")))]
pub mod uci;

pub use adam::Adam;
pub use levels::{Level, Player, Turn, TurnClock, TurnError};
pub use simd::InstructionSet;
