//! Training data: whole games with a score for each move, made by self-play or read from PGN.

pub mod import;
pub mod self_play;
mod shard;

pub use shard::{GameRecord, Outcome, ScoredMove, Source, find_shards, read_shard, shard_path, take, write_shard};
