//! Studying checkers: the analysis board, which also replays and reviews games, and the archive.

mod analysis;
mod archive;
mod calls;
mod engine;
mod notation;
mod review;
mod study;
mod tree;

pub use self::analysis::AnalysisPage;
pub use self::archive::ArchivePage;
