//! The engine that plays like a person: one network whose actor gives each move's probability for a player of some
//! rating, and whose critic gives the position's value.
//!
//! ```
//! use kempelen_engine::board::{Game, Notation, Position};
//! use kempelen_engine::human::{Evaluator, Mover, Network};
//!
//! let mut evaluator = Evaluator::new(Network::imitation());
//! let judgement = evaluator.judge(&Game::new(Position::start()), Mover::rated(1200));
//! assert_eq!(judgement.likeliest_first()[0].0.to_uci(Notation::Standard), "e2e4");
//! ```

mod chance;
mod clubmate;
mod features;
mod inference;
pub mod learning;
mod manners;
mod network;
mod tree;
mod vectors;

pub use clubmate::{Choice, Clubmate};
pub use features::{Mover, Speed};
pub use inference::{Evaluator, Judgement};
pub use manners::{Clocks, takes_a_draw};
pub use network::{Network, NetworkError};
pub use tree::{Plan, TreeSearch};
