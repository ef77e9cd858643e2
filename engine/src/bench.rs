//! A fixed set of searches. Their node count is a signature of the search and the network together.

use crate::board::{Game, Position};
use crate::search::{Control, Limits, Searcher, Setup};
use crate::simd::InstructionSet;

pub const DEFAULT_DEPTH: u32 = 13;
/// What [`signature`] gives at the default depth. A change to the search or the network must update it.
pub const SIGNATURE: u64 = 952_037;
const TABLE_MEGABYTES: usize = 16;

/// Openings, middlegames and endings from the engine's games against itself.
const POSITIONS: &str = include_str!("bench.epd");

pub fn positions() -> impl Iterator<Item = Position> {
    POSITIONS.lines().map(|fen| Position::from_fen(fen).expect("the bench positions are legal"))
}

/// The nodes that searching every position to `depth` takes, which no platform or instruction set may change.
pub fn signature(instruction_set: InstructionSet, depth: u32) -> u64 {
    let mut searcher = Searcher::new(Setup { instruction_set, ..Setup::new(TABLE_MEGABYTES) });
    let limits = Limits { depth: Some(depth), ..Limits::default() };
    positions().map(|position| searcher.search(&Game::new(position), &limits, Control::untimed()).nodes).sum()
}
