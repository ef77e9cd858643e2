//! Which blocks go into which segment.
//!
//! The plan depends only on the blocks, and a file is named after its content. So processes share their files, a changed
//! block means one new file, and a file that is behind is never mistaken for a current one.

use xxhash_rust::xxh3::xxh3_64;

use super::file::VERSION;

/// Rows and the names of their players are numbered in two bytes. Correcting a game rebuilds this many.
pub const MAX_SEGMENT_GAMES: u32 = 1 << 15;

/// What is left after the full segments goes into ever smaller ones, so that one new game rebuilds only a few.
const SEGMENT_WEIGHTS: [u32; 3] = [MAX_SEGMENT_GAMES, 4096, 512];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockInfo {
    /// The id of its first slot.
    pub id: i64,
    pub weight: u32,
    pub digest: i64,
}

/// Cuts the blocks of one collection, in the order of their ids, into segments.
pub fn plan(mut blocks: &[BlockInfo]) -> Vec<&[BlockInfo]> {
    let mut segments = Vec::new();
    for most in SEGMENT_WEIGHTS {
        let first_past_limit = |blocks: &[BlockInfo]| {
            let mut weight = 0;
            blocks.iter().position(|block| {
                weight += block.weight;
                weight > most
            })
        };
        while let Some(len) = first_past_limit(blocks) {
            segments.extend(blocks.split_off(..len.max(1)));
        }
    }
    segments.extend((!blocks.is_empty()).then_some(blocks));
    segments
}

pub fn file_name(blocks: &[BlockInfo]) -> String {
    let content: Vec<i64> = blocks.iter().flat_map(|block| [block.id, block.digest]).chain([VERSION as i64]).collect();
    format!("{}-{:016x}.index", content[0], xxh3_64(bytemuck::cast_slice(&content)))
}
