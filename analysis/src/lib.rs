//! Reproducible evaluations of positions, and the review of a game that follows from them.
//!
//! Browsers, workers and the server exchange these types. The `engine` feature adds the search that computes them.

#[cfg(feature = "engine")]
mod analyst;
pub mod cache;
mod check;
#[cfg(feature = "engine")]
mod coach;
mod evaluation;
mod explanation;
mod finding;
mod key;
mod main_line;
mod material;
#[cfg(feature = "engine")]
mod puzzles;
pub mod review;
pub mod tactics;
mod task;

#[cfg(feature = "engine")]
pub use analyst::{Analyst, Outcome};
pub use check::{Check, Suspect};
pub use evaluation::{Evaluation, Flaw, Score, Variation};
pub use explanation::{explain, written};
pub use finding::{Finding, WorkerReport};
pub use key::{BadPosition, Key};
pub use main_line::{MainLine, Situation, after, legal_moves_of};
#[cfg(feature = "engine")]
pub use puzzles::Puzzle;
pub use task::{Build, Effort, Task};
