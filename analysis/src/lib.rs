//! Reproducible evaluations of positions, and the review of a game that follows from them.
//!
//! Browsers, workers and the server exchange these types. The `engine` feature adds the search that computes them.

#[cfg(feature = "engine")]
mod analyst;
pub mod cache;
mod evaluation;
mod finding;
mod key;
pub mod review;
mod task;

#[cfg(feature = "engine")]
pub use analyst::{Analyst, Outcome};
pub use evaluation::{Evaluation, Flaw, Score, Variation};
pub use finding::{Finding, WorkerReport};
pub use key::{BadPosition, Key};
pub use task::{Build, Effort, Task};
