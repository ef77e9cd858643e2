//! The transposition table, shared between threads without locks.

use std::collections::TryReserveError;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU64};

use super::score::DECISIVE;
use crate::board::Move;
use crate::simd::{prefer_huge_pages, prefetch};

const WAYS: usize = 3;
/// Ages wrap around in five bits.
const AGE_MASK: u8 = 31;
/// In choosing what to overwrite, each search that has passed counts as this much depth.
const DEPTH_PER_AGE: i32 = 4;
/// A result for the same position overwrites one that is up to this much deeper.
const OVERWRITE_SLACK: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The entry holds only an evaluation.
    None,
    Upper,
    Lower,
    Exact,
}

/// A move in sixteen bits that are not all zero.
pub trait PackedMove: Copy {
    fn pack(self) -> u16;

    fn unpack(bits: u16) -> Option<Self>;
}

impl PackedMove for Move {
    #[inline(always)]
    fn pack(self) -> u16 {
        self.bits()
    }

    #[inline(always)]
    fn unpack(bits: u16) -> Option<Move> {
        Move::from_bits(bits)
    }
}

/// Its place in the list of legal moves, for games whose moves are longer.
impl PackedMove for u8 {
    #[inline(always)]
    fn pack(self) -> u16 {
        u16::from(self) + 1
    }

    #[inline(always)]
    fn unpack(bits: u16) -> Option<u8> {
        bits.checked_sub(1).map(|place| place as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<M = Move> {
    pub mv: Option<M>,
    pub score: i32,
    /// Before corrections.
    pub evaluation: i32,
    pub depth: i32,
    pub bound: Bound,
    pub was_principal: bool,
}

impl<M: PackedMove> Entry<M> {
    /// Whether the stored score tells on which side of `threshold` the true one lies; equal counts as above.
    #[inline(always)]
    pub fn settles(&self, threshold: i32) -> bool {
        self.bound as u8 & if self.score >= threshold { Bound::Lower } else { Bound::Upper } as u8 != 0
    }

    /// Proved scores are stored as distances from this position, not from the root.
    #[inline(always)]
    fn pack(&self, ply: usize, age: u8) -> u64 {
        let score = shift_decisive(self.score, ply as i32);
        u64::from(self.mv.map_or(0, M::pack))
            | u64::from(score as u16) << 16
            | u64::from(self.evaluation as u16) << 32
            // One more than the depth, so that no entry is all zeros.
            | u64::from(self.depth as u8 + 1) << 48
            | (self.bound as u64) << 56
            | u64::from(self.was_principal) << 58
            | u64::from(age) << 59
    }

    #[inline(always)]
    fn unpack(bits: u64, ply: usize) -> Entry<M> {
        Entry {
            mv: M::unpack(bits as u16),
            score: shift_decisive(i32::from((bits >> 16) as i16), -(ply as i32)),
            evaluation: i32::from((bits >> 32) as i16),
            depth: i32::from((bits >> 48) as u8) - 1,
            bound: [Bound::None, Bound::Upper, Bound::Lower, Bound::Exact][(bits >> 56) as usize & 3],
            was_principal: bits >> 58 & 1 != 0,
        }
    }
}

#[inline(always)]
fn shift_decisive(score: i32, plies: i32) -> i32 {
    if score.abs() >= DECISIVE { score + plies * score.signum() } else { score }
}

/// Each check is part of the hash mixed with its entry, so a pair torn by two writers reads as a miss.
#[derive(Default)]
#[repr(align(32))]
struct Bucket {
    entries: [AtomicU64; WAYS],
    checks: [AtomicU16; WAYS],
}

#[inline(always)]
fn check(hash: u64, bits: u64) -> u16 {
    let folded = bits ^ bits >> 32;
    (hash ^ folded ^ folded >> 16) as u16
}

impl Bucket {
    #[inline(always)]
    fn find(&self, hash: u64) -> Option<(usize, u64)> {
        for way in 0..WAYS {
            let bits = self.entries[way].load(Relaxed);
            if self.checks[way].load(Relaxed) == check(hash, bits) && bits != 0 {
                return Some((way, bits));
            }
        }
        None
    }
}

pub struct Table {
    buckets: Vec<Bucket>,
    age: AtomicU8,
}

impl Table {
    /// A table of at least one megabyte, or the reason why there is no memory for it.
    pub fn try_new(megabytes: usize) -> Result<Table, TryReserveError> {
        let length = megabytes.max(1).saturating_mul((1 << 20) / size_of::<Bucket>());
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(length)?;
        prefer_huge_pages(buckets.spare_capacity_mut());
        buckets.resize_with(length, Bucket::default);
        Ok(Table { buckets, age: AtomicU8::new(0) })
    }

    /// For sizes fixed in the program; take a user's size through [`Table::try_new`].
    pub fn new(megabytes: usize) -> Table {
        Table::try_new(megabytes).expect("a small table fits in memory")
    }

    pub fn clear(&self) {
        for entry in self.buckets.iter().flat_map(|bucket| &bucket.entries) {
            entry.store(0, Relaxed);
        }
        self.age.store(0, Relaxed);
    }

    /// Marks what is stored as older. Call it once before each search, however many threads take part.
    pub fn grow_older(&self) {
        self.age.store((self.age.load(Relaxed) + 1) & AGE_MASK, Relaxed);
    }

    /// The thousandths of the table that the present search has filled.
    pub fn fullness(&self) -> usize {
        let entries = self.buckets.iter().flat_map(|bucket| &bucket.entries).take(1000);
        entries.map(|entry| entry.load(Relaxed)).filter(|&bits| bits != 0 && self.searches_since(bits) == 0).count()
    }

    #[inline(always)]
    fn searches_since(&self, bits: u64) -> i32 {
        i32::from(self.age.load(Relaxed).wrapping_sub((bits >> 59) as u8) & AGE_MASK)
    }

    #[inline(always)]
    fn bucket(&self, hash: u64) -> &Bucket {
        &self.buckets[(((hash >> 32) * self.buckets.len() as u64) >> 32) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.bucket(hash));
    }

    #[inline(always)]
    pub fn probe<M: PackedMove>(&self, hash: u64, ply: usize) -> Option<Entry<M>> {
        self.bucket(hash).find(hash).map(|(_, bits)| Entry::unpack(bits, ply))
    }

    #[inline(always)]
    pub fn store<M: PackedMove>(&self, hash: u64, ply: usize, mut entry: Entry<M>) {
        let bucket = self.bucket(hash);
        let way = if let Some((way, bits)) = bucket.find(hash) {
            let old = Entry::<M>::unpack(bits, ply);
            let much_shallower = entry.depth + OVERWRITE_SLACK + 2 * i32::from(entry.was_principal) <= old.depth;
            if much_shallower && entry.bound != Bound::Exact && self.searches_since(bits) == 0 {
                return;
            }
            entry.mv = entry.mv.or(old.mv);
            way
        } else {
            let worth = |way: usize| {
                let bits = bucket.entries[way].load(Relaxed);
                (i32::from((bits >> 48) as u8) - DEPTH_PER_AGE * self.searches_since(bits)) << 2 | way as i32
            };
            (worth(0).min(worth(1)).min(worth(2)) & 3) as usize
        };
        let bits = entry.pack(ply, self.age.load(Relaxed));
        bucket.entries[way].store(bits, Relaxed);
        bucket.checks[way].store(check(hash, bits), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::score::MATE;

    const HASH: u64 = 0x1234_5678_9abc_def0;
    const MATE_AT_PLY_9: Entry =
        Entry { mv: None, score: MATE - 9, evaluation: -40, depth: 7, bound: Bound::Lower, was_principal: true };

    #[test]
    fn a_mate_keeps_its_distance_from_the_stored_position() {
        let table = Table::new(1);
        table.store(HASH, 4, MATE_AT_PLY_9);
        assert_eq!(table.probe::<Move>(HASH, 2), Some(Entry { score: MATE - 7, ..MATE_AT_PLY_9 }));
        assert_eq!(table.probe::<Move>(HASH ^ 1, 2), None);
    }

    #[test]
    fn a_torn_write_reads_as_a_miss() {
        let table = Table::new(1);
        table.store(HASH, 0, MATE_AT_PLY_9);
        table.bucket(HASH).entries[0].store(Entry { score: 5, ..MATE_AT_PLY_9 }.pack(0, 0), Relaxed);
        assert_eq!(table.probe::<Move>(HASH, 0), None);
    }
}
