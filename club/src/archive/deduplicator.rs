//! Tells an import's new games from those that its collection has, or has had.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kempelen_archive::storage::{Block, Fingerprint, Packed};
use kempelen_archive::view::ImportCounts;

use crate::store::damaged;

/// With millions of games a bucket is a few cache lines long.
const BUCKETS: usize = 1 << 15;

/// Which block holds each fingerprint, in about half the memory of a hash map, and with none to spare for its growth.
#[derive(Default)]
pub struct Fingerprints {
    buckets: Vec<Vec<Entry>>,
    blocks: Vec<i64>,
}

/// With its bucket's number, it has 79 of the fingerprint's bits.
#[derive(Clone, Copy)]
struct Entry {
    tag: [u8; 8],
    /// A place in `blocks`.
    block: u32,
}

fn split([first, second, _, _, tag @ ..]: Fingerprint) -> (usize, [u8; 8]) {
    (usize::from(u16::from_le_bytes([first, second])) % BUCKETS, tag)
}

impl Fingerprints {
    fn block_of(&self, fingerprint: Fingerprint) -> Option<i64> {
        let (bucket, tag) = split(fingerprint);
        let latest = self.buckets.get(bucket)?.iter().rfind(|entry| entry.tag == tag)?;
        Some(self.blocks[latest.block as usize])
    }

    pub fn insert(&mut self, fingerprint: Fingerprint, block: i64) {
        self.buckets.resize_with(BUCKETS, Vec::new);
        if self.blocks.last() != Some(&block) {
            self.blocks.push(block);
        }
        let (bucket, tag) = split(fingerprint);
        let bucket = &mut self.buckets[bucket];
        if bucket.len() == bucket.capacity() {
            bucket.reserve_exact(4 + bucket.len() / 4);
        }
        bucket.push(Entry { tag, block: self.blocks.len() as u32 - 1 });
    }
}

/// What a collection held at some revision.
#[derive(Default)]
pub struct Known {
    pub revision: i64,
    pub stored: Fingerprints,
    /// Each with the game that stands for it, unless it was deleted.
    pub withdrawn: HashMap<Fingerprint, Option<i64>>,
}

/// A game of the import that the collection already has.
pub struct Repeat {
    pub block: Arc<Block>,
    pub slot: usize,
    pub fingerprint: Fingerprint,
}

/// Sorts the games of one commit.
pub struct Deduplicator {
    pub known: Known,
    /// In games and bytes.
    pub room: (u64, u64),
    pub restores_deleted: bool,
    /// The id that the next new block will get.
    pub next_game: i64,
    pub sorted: Sorted,
}

#[derive(Default)]
pub struct Sorted {
    pub fresh: Vec<Packed>,
    /// By the stored block that has the game.
    pub repeats: BTreeMap<i64, Vec<Repeat>>,
    /// Repeats of a game as it was before a correction, each with that game's id.
    pub outdated: Vec<(i64, Repeat)>,
    pub counts: ImportCounts,
    pub is_full: bool,
}

#[derive(PartialEq)]
enum Fate {
    New,
    InBlock(i64),
    Corrected(i64),
    LeftOut,
}

impl Deduplicator {
    pub fn sort(&mut self, mut packed: Packed) -> sqlx::Result<()> {
        let fates: Vec<Fate> = packed.fingerprints.iter().map(|&fingerprint| self.judge(fingerprint)).collect();
        let stays: Vec<bool> = fates.iter().map(|fate| *fate == Fate::New).collect();
        if stays.contains(&false) {
            let block = Arc::new(Block::unpack(&packed.data).map_err(damaged)?);
            for (slot, (fate, &fingerprint)) in fates.into_iter().zip(&packed.fingerprints).enumerate() {
                let repeat = Repeat { block: block.clone(), slot, fingerprint };
                match fate {
                    Fate::InBlock(id) => self.sorted.repeats.entry(id).or_default().push(repeat),
                    Fate::Corrected(id) => self.sorted.outdated.push((id, repeat)),
                    Fate::New | Fate::LeftOut => {}
                }
            }
            if !stays.contains(&true) {
                return Ok(());
            }
            let mut fresh = Block::clone(&block);
            fresh.retain(&stays);
            packed = fresh.pack();
        }
        self.room.1 = self.room.1.saturating_sub(packed.data.len() as u64);
        self.next_game += packed.fingerprints.len() as i64;
        self.sorted.fresh.push(packed);
        Ok(())
    }

    fn judge(&mut self, fingerprint: Fingerprint) -> Fate {
        let counts = &mut self.sorted.counts;
        match (self.known.withdrawn.get(&fingerprint), self.known.stored.block_of(fingerprint)) {
            (Some(&Some(successor)), _) => {
                counts.duplicates += 1;
                Fate::Corrected(successor)
            }
            (_, Some(block)) => {
                counts.duplicates += 1;
                Fate::InBlock(block)
            }
            (Some(None), None) if !self.restores_deleted => {
                counts.deleted_before += 1;
                Fate::LeftOut
            }
            _ if self.room.0 == 0 || self.room.1 == 0 => {
                self.sorted.is_full = true;
                Fate::LeftOut
            }
            _ => {
                self.known.stored.insert(fingerprint, self.next_game);
                (self.room.0, counts.imported) = (self.room.0 - 1, counts.imported + 1);
                Fate::New
            }
        }
    }
}
