//! Games as they are stored: compressed together in blocks, since neighbours share events, names and openings.

mod bytes;
mod code;
mod record;

use std::ops::Range;

use self::bytes::{Cursor, put_bytes, put_number};
pub(crate) use self::{
    code::MoveCode,
    record::{Head, RESULTS, start_position},
};
use crate::Game;

/// A packed block's first byte.
const VERSION: u8 = 1;

/// Viewing or correcting one game unpacks its block, so blocks stay small.
const FULL_WEIGHT: u32 = 1024;

/// Games heavier than these count as several, which bounds the memory that indexing takes.
const PLIES_PER_WEIGHT: usize = 128;
const RECORD_BYTES_PER_WEIGHT: usize = 2048;

/// Higher levels save a few bytes a game for twice the time.
const COMPRESSION_LEVEL: i32 = 1;

/// Equal for games with the same players, event, date, round, start, result, main line and `GameId`. Two of a billion
/// different games share one with a chance of one in a hundred billion.
pub type Fingerprint = [u8; 12];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("stored games are damaged")]
    Damaged,
    #[error("stored games have format {0}, which needs a newer version of this program")]
    Newer(u8),
}

/// A run of slots, each with a game or, once that is deleted, empty.
#[derive(Clone, Default)]
pub struct Block {
    records: Vec<u8>,
    moves: Vec<u8>,
    slots: Vec<(Range<usize>, Range<usize>)>,
}

/// A block ready to be stored, with what is stored beside it.
pub struct Packed {
    pub data: Vec<u8>,
    /// One for each slot that holds a game.
    pub fingerprints: Vec<Fingerprint>,
    /// The work of indexing it, in ordinary games. At least the number of slots.
    pub weight: u32,
    /// A hash of the data.
    pub digest: i64,
}

impl Block {
    pub fn push(&mut self, game: &Game) {
        let (records, moves) = (self.records.len(), self.moves.len());
        record::write(game, &mut self.records, &mut self.moves);
        self.slots.push((records..self.records.len(), moves..self.moves.len()));
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn is_full(&self) -> bool {
        self.weight() >= FULL_WEIGHT
    }

    /// Whether annotations that were added later have made it far larger than a full one.
    pub fn is_swollen(&self) -> bool {
        self.records.len() > 8 * FULL_WEIGHT as usize * RECORD_BYTES_PER_WEIGHT
    }

    /// `None` for an empty slot.
    pub fn fingerprint(&self, slot: usize) -> Option<Fingerprint> {
        let (record, moves) = self.parts(slot)?;
        Some(fingerprint(&Head::read(record)?, moves, &mut Vec::new()))
    }

    /// Whether a game here is byte for byte one of another block.
    pub fn is_same(&self, slot: usize, other: &Block, other_slot: usize) -> bool {
        self.parts(slot) == other.parts(other_slot)
    }

    fn weight(&self) -> u32 {
        self.slots().max(self.moves.len() / 2 / PLIES_PER_WEIGHT).max(self.records.len() / RECORD_BYTES_PER_WEIGHT)
            as u32
    }

    /// `None` if the slot is empty or past the end.
    pub fn game(&self, slot: usize) -> Result<Option<Game>, Unreadable> {
        self.parts(slot).map(|(record, moves)| record::read(record, moves).ok_or(Unreadable::Damaged)).transpose()
    }

    /// Puts another game, or none, into a slot. The other games keep theirs.
    pub fn replace(&mut self, slot: usize, game: Option<&Game>) {
        self.slots[slot] = (0..0, 0..0);
        if let Some(game) = game {
            self.push(game);
            self.slots.swap_remove(slot);
        }
    }

    /// Drops the slots that are not marked to stay, so that later games move up.
    pub fn retain(&mut self, stays: &[bool]) {
        let mut stays = stays.iter();
        self.slots.retain(|_| stays.next() == Some(&true));
    }

    /// A game's record and the moves of its main line.
    pub(crate) fn parts(&self, slot: usize) -> Option<(&[u8], &[u8])> {
        let (record, moves) = self.slots.get(slot).filter(|(record, _)| !record.is_empty())?;
        Some((&self.records[record.clone()], &self.moves[moves.clone()]))
    }

    /// The version, then the records with all lengths, then the moves. The two are compressed apart, as they have
    /// nothing in common.
    pub fn pack(&self) -> Packed {
        let mut records = Vec::with_capacity(self.records.len() + 4 * self.slots());
        let mut moves = Vec::with_capacity(self.moves.len());
        let (mut fingerprints, mut scratch) = (Vec::with_capacity(self.slots()), Vec::new());
        for slot in 0..self.slots() {
            let (record, main_line) = self.parts(slot).unwrap_or_default();
            put_bytes(&mut records, record);
            put_number(&mut records, main_line.len() as u64);
            moves.extend_from_slice(main_line);
            fingerprints.extend(Head::read(record).map(|head| fingerprint(&head, main_line, &mut scratch)));
        }
        let mut data = vec![VERSION];
        let compress = |data: &mut Vec<u8>| {
            let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
            compressor.include_checksum(true)?;
            [records, moves].iter().try_for_each(|part| compressor.compress(part).map(|frame| put_bytes(data, &frame)))
        };
        compress(&mut data).expect("compressing in memory cannot fail");
        let digest = xxhash_rust::xxh3::xxh3_64(&data) as i64;
        Packed { data, fingerprints, weight: self.weight(), digest }
    }

    pub fn unpack(data: &[u8]) -> Result<Block, Unreadable> {
        match data {
            [VERSION, frames @ ..] => Block::read(Cursor(frames)).ok_or(Unreadable::Damaged),
            [version, ..] if *version > VERSION => Err(Unreadable::Newer(*version)),
            _ => Err(Unreadable::Damaged),
        }
    }

    fn read(mut frames: Cursor<'_>) -> Option<Block> {
        let (records, moves) = (decompress(frames.bytes()?)?, decompress(frames.bytes()?)?);
        let (mut cursor, mut slots, mut moves_end) = (Cursor(&records), Vec::new(), 0usize);
        while !cursor.0.is_empty() {
            let len = cursor.bytes()?.len();
            let end = records.len() - cursor.0.len();
            let moves_start = moves_end;
            moves_end = moves_end.checked_add(cursor.number()?)?;
            slots.push((end - len..end, moves_start..moves_end));
        }
        (moves_end == moves.len()).then_some(Block { records, moves, slots })
    }
}

fn decompress(frame: &[u8]) -> Option<Vec<u8>> {
    /// Far more than a full block and one more game can hold, so a larger size is damage.
    const MAX_BYTES: u64 = 256 << 20;
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok()?.filter(|&size| size <= MAX_BYTES)?;
    zstd::bulk::decompress(frame, size as usize).ok()
}

fn fingerprint(head: &Head<'_>, moves: &[u8], scratch: &mut Vec<u8>) -> Fingerprint {
    scratch.clear();
    scratch.push(head.result);
    let [white, black] = head.players;
    for part in [white, black, head.event, head.date, head.round, head.game_id, head.fen.as_bytes(), moves] {
        put_bytes(scratch, part);
    }
    let [fingerprint @ .., _, _, _, _] = xxhash_rust::xxh3::xxh3_128(scratch).to_le_bytes();
    fingerprint
}
