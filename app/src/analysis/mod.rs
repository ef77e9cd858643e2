//! The analysis board, game review, and the evaluation cache that browsers share.

mod board;
mod cache;
mod calls;
mod engine;
mod lending;
mod review;
mod study;
mod tree;
mod worker;

pub use self::board::{AnalysisPage, ReviewPage};
pub use self::cache::CachePage;
pub use self::engine::bar::spectators_bar;
pub use self::lending::{Lending, pause_lending_while, provide};
