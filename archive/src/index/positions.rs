//! Which games reach a position.
//!
//! A position that many games reach is stored with its full key, its games and their counts. Any other costs at most two
//! bytes: the game's row, in a bucket chosen by a key. A search replays the bucket's games to see which are meant.
//!
//! That key is the position's only while its pawn structure is a crowded one. Later in a game it is the structure's, so
//! one entry stands for all the moves between two changes of the pawns.

use std::{borrow::Cow, sync::LazyLock};

use shakmaty::{CastlingMode, Chess};

use super::{
    file::{Branch, Columns, Draft, span},
    replay::Replay,
    texts::Texts,
};
use crate::storage::{MoveCode, start_position};

/// From this many games in a segment, stored counts are worth their room. No structure with an entry has so many.
const COMMON_GAMES: usize = CROWDED_GAMES as usize;

/// From this many games in a segment, a structure's positions are listed singly. It bounds the games that a search replays.
const CROWDED_GAMES: u8 = 16;

/// Structures are counted by this many top bits. Those that share a slot with a crowded one only cost more room.
const SLOT_BITS: u32 = 19;

/// Visits are first parted by this many top bits, so that each part can be sorted within the processor's cache.
const PART_BITS: u32 = 8;

/// A bucket holds up to about two to this power of visits.
const BUCKET_BITS: u32 = 4;

static USUAL_START: LazyLock<Replay> = LazyLock::new(|| Replay::new(&Chess::new()));

pub fn start(fen: &str) -> Option<Replay> {
    if fen.is_empty() {
        return Some(USUAL_START.clone());
    }
    // These rules accept the castling rights of standard chess too.
    start_position(fen, CastlingMode::Chess960).map(|position| Replay::new(&position))
}

pub fn replay_of(columns: &Columns<'_>, row: usize) -> Option<Replay> {
    start(Texts::new(columns.fen_texts).get(columns.fens[row]))
}

fn slot(structure: u64) -> u32 {
    (structure >> (64 - SLOT_BITS)) as u32
}

/// How many of a segment's games reach each pawn structure.
pub struct Structures(Vec<u8>);

impl Structures {
    pub fn new() -> Structures {
        Structures(vec![0; 1 << SLOT_BITS])
    }

    pub fn count(&mut self, structure: u64, crowded_slots: &mut Vec<u32>) {
        let games = &mut self.0[slot(structure) as usize];
        *games = games.saturating_add(1);
        if *games == CROWDED_GAMES {
            crowded_slots.push(slot(structure));
        }
    }

    pub fn is_crowded(&self, structure: u64) -> bool {
        self.0[slot(structure) as usize] >= CROWDED_GAMES
    }
}

impl Branch {
    fn of(next: u16, rows: impl Iterator<Item = u16>, results: &[u8], mean_ratings: &[u16]) -> Branch {
        let mut branch = Branch { next, ..Branch::default() };
        for row in rows.map(usize::from) {
            branch.results[usize::from(results[row] & 3)] += 1;
            branch.rated_games += u16::from(mean_ratings[row] > 0);
            branch.rating_sum += u32::from(mean_ratings[row]);
        }
        branch
    }

    fn games(&self) -> usize {
        self.results.into_iter().map(usize::from).sum()
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Visit {
    key: u64,
    row: u16,
    next: u16,
}

/// The positions and structures of every game of a segment that is being built.
pub struct Visits(Vec<Vec<Visit>>);

impl Visits {
    pub fn with_capacity(plies: usize) -> Visits {
        Visits((0..1 << PART_BITS).map(|_| Vec::with_capacity(plies >> PART_BITS)).collect())
    }

    #[inline(always)]
    pub fn add(&mut self, key: u64, row: u16, next: MoveCode) {
        self.0[(key >> (64 - PART_BITS)) as usize].push(Visit { key, row, next: next.0 });
    }

    /// The draft must already have its results and ratings.
    pub fn write(self, draft: &mut Draft) {
        let total: usize = self.0.iter().map(Vec::len).sum();
        let slot_bits = (total >> PART_BITS).next_power_of_two().ilog2().max(BUCKET_BITS);
        let slot = |visit: &Visit| (visit.key << PART_BITS >> (64 - slot_bits)) as usize;
        let (mut slots, mut buckets) = (vec![0u32; 1 << slot_bits], vec![0u32; 1 << (slot_bits - BUCKET_BITS)]);
        let mut crowded = Vec::new();
        draft.bucket_rows.reserve(total);
        for mut part in self.0 {
            // Most slots hold a visit or two, so counting them leaves few visits to sort.
            slots.fill(0);
            part.iter().for_each(|visit| slots[slot(visit)] += 1);
            crowded.clear();
            crowded.extend(part.extract_if(.., |visit| slots[slot(visit)] as usize >= COMMON_GAMES));
            crowded.sort_by_key(|visit| visit.key);
            crowded.dedup_by_key(|visit| (visit.key, visit.row));
            for visits in crowded.chunk_by_mut(|a, b| { a.key } == { b.key }) {
                if visits.len() >= COMMON_GAMES { write_common(visits, draft) } else { part.extend_from_slice(visits) }
            }

            buckets.fill(0);
            part.iter().for_each(|visit| buckets[slot(visit) >> BUCKET_BITS] += 1);
            let mut end = draft.bucket_rows.len() as u32;
            for bucket in &mut buckets {
                end += std::mem::replace(bucket, end);
            }
            draft.bucket_starts.extend_from_slice(&buckets);
            draft.bucket_rows.resize(end as usize, 0);
            for visit in &part {
                let at = &mut buckets[slot(visit) >> BUCKET_BITS];
                draft.bucket_rows[*at as usize] = visit.row;
                *at += 1;
            }
        }
        draft.bucket_starts.push(draft.bucket_rows.len() as u32);
        draft.branch_starts.push(draft.branches.len() as u32);
    }
}

fn write_common(visits: &mut [Visit], draft: &mut Draft) {
    draft.common_keys.push(visits[0].key);
    draft.branch_starts.push(draft.branches.len() as u32);
    visits.sort_by_key(|visit| visit.next);
    for same_move in visits.chunk_by(|a, b| a.next == b.next) {
        let rows = same_move.iter().map(|visit| visit.row);
        let branch = Branch::of(same_move[0].next, rows.clone(), &draft.results, &draft.mean_ratings);
        draft.branches.push(Branch { first_row: draft.branch_rows.len() as u32, ..branch });
        draft.branch_rows.extend(rows);
    }
}

/// The games of one segment that reach a position, by the move that they play from it.
pub struct Reached<'a> {
    pub branches: Cow<'a, [Branch]>,
    /// The rows of each branch in turn.
    pub rows: Cow<'a, [u16]>,
}

impl<'a> Reached<'a> {
    pub fn find(columns: &Columns<'a>, wanted: &Replay) -> Reached<'a> {
        let key = wanted.key();
        if let Ok(place) = columns.common_keys.binary_search(&key) {
            let branches = span(columns.branches, columns.branch_starts, place);
            let rows =
                &columns.branch_rows[branches[0].first_row as usize..][..branches.iter().map(Branch::games).sum()];
            return Reached { branches: branches.into(), rows: rows.into() };
        }
        let is_crowded = columns.crowded_slots.binary_search(&slot(wanted.structure)).is_ok();
        let bucket =
            (if is_crowded { key } else { wanted.structure }) >> (64 - (columns.bucket_starts.len() - 1).ilog2());
        let mut rows = span(columns.bucket_rows, columns.bucket_starts, bucket as usize).to_vec();
        rows.sort_unstable();
        rows.dedup();
        let mut branches = Vec::new();
        rows.retain(|&row| {
            let next = move_from(wanted, columns, row.into());
            branches
                .extend(next.map(|next| Branch::of(next.0, [row].into_iter(), columns.results, columns.mean_ratings)));
            next.is_some()
        });
        Reached { branches: branches.into(), rows: rows.into() }
    }

    /// The branches, counted again over the rows that pass a filter.
    pub fn branches_among(&self, passes: &[bool], columns: &Columns<'_>) -> Vec<Branch> {
        let mut rest = &self.rows[..];
        let recount = |branch: &Branch| {
            let rows = rest.split_off(..branch.games()).unwrap_or_default().iter().copied();
            Branch::of(branch.next, rows.filter(|&row| passes[usize::from(row)]), columns.results, columns.mean_ratings)
        };
        self.branches.iter().map(recount).filter(|branch| branch.games() > 0).collect()
    }
}

/// What a game plays when it first reaches the position, if it does.
fn move_from(wanted: &Replay, columns: &Columns<'_>, row: usize) -> Option<MoveCode> {
    let (mut replay, key) = (replay_of(columns, row)?, wanted.key());
    for code in columns.moves_of(row) {
        if replay.key() == key {
            return Some(code);
        }
        replay.play(code);
        if replay.men < wanted.men {
            return None;
        }
    }
    (replay.key() == key).then_some(MoveCode::END)
}
