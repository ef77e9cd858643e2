//! The analysis board, game review, and the evaluation cache that browsers share.

mod board;
mod cache;
mod calls;
pub mod engine;
mod lending;
mod review;
mod worker;
mod workspace;

pub use self::board::{AnalysisPage, ReviewPage};
pub use self::cache::CachePage;
pub use self::engine::bar::spectators_bar;
pub use self::lending::{Lending, pause_lending_while, provide};
pub use self::review::RetryPage;
