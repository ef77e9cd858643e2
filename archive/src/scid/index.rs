//! The index file: for each game, where its record is, and its main tags as numbers.

use std::io::{self, Read, Seek, SeekFrom};

use super::{Version, big_endian, invalid, or_if_cut_off};

const HEADER_4: usize = 182;
const ENTRY_4: usize = 47;
const ENTRY_5: usize = 56;
pub const LONGEST_ENTRY: usize = ENTRY_5;

const DELETED_FLAG: u32 = 1 << 3;

pub struct Entry {
    pub offset: u64,
    pub len: usize,
    pub is_deleted: bool,
    pub is_chess960: bool,
    pub players: [u32; 2],
    pub event: u32,
    pub site: u32,
    pub round: u32,
    pub result: u32,
    pub eco: u32,
    /// The year, then four bits of month and five of day. A part that is zero is unknown.
    pub date: u32,
    pub event_date: u32,
    pub ratings: [u32; 2],
    pub rating_kinds: [u32; 2],
}

/// The number of games. The file is left at the first of them.
pub fn count(version: Version, file: &mut (impl Read + Seek)) -> io::Result<u64> {
    let len = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    if version == Version::Five {
        return Ok(len.div_ceil(ENTRY_5 as u64));
    }
    let (mut header, no_index) = ([0; HEADER_4], || invalid("the .si4 file is not a Scid index"));
    file.read_exact(&mut header).map_err(|error| or_if_cut_off(error, no_index))?;
    if !header.starts_with(b"Scid.si\0") || big_endian(&header[8..10]) != 400 {
        return Err(no_index());
    }
    Ok(big_endian(&header[14..17]).into())
}

impl Entry {
    pub fn read(version: Version, file: &mut impl Read) -> io::Result<Entry> {
        let mut bytes = [0; LONGEST_ENTRY];
        match version {
            Version::Four => file.read_exact(&mut bytes[..ENTRY_4]).map(|()| Entry::of_version_4(&bytes)),
            Version::Five => file.read_exact(&mut bytes).map(|()| Entry::of_version_5(&bytes)),
        }
    }

    fn of_version_4(bytes: &[u8; LONGEST_ENTRY]) -> Entry {
        let number = |at: usize, len: usize| big_endian(&bytes[at..at + len]);
        let id = |high_bits: u8, at| u32::from(high_bits) << 16 | number(at, 2);
        let (date, event_date) = (bits(number(25, 4), 0, 20), number(25, 4) >> 20);
        // The event's year is stored as its distance from the game's, plus four.
        let event_year = ((date >> 9) + (event_date >> 9)).checked_sub(4).filter(|_| event_date >> 9 > 0);
        Entry {
            offset: number(0, 4).into(),
            len: id(bytes[6] >> 7, 4) as usize,
            is_deleted: number(7, 2) & DELETED_FLAG != 0,
            is_chess960: false,
            players: [id(bytes[9] >> 4, 10), id(bytes[9] & 15, 12)],
            event: id(bytes[14] >> 5, 15),
            site: id(bytes[14] >> 2 & 7, 17),
            round: id(bytes[14] & 3, 19),
            result: number(21, 2) >> 12,
            eco: number(23, 2),
            date,
            event_date: event_year.map_or(0, |year| year << 9 | bits(event_date, 0, 9)),
            ratings: [29, 31].map(|at| bits(number(at, 2), 0, 12)),
            rating_kinds: [29, 31].map(|at| number(at, 2) >> 12),
        }
    }

    fn of_version_5(bytes: &[u8; LONGEST_ENTRY]) -> Entry {
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at]);
        Entry {
            offset: u64::from(bits(word(8), 0, 15)) << 32 | u64::from(word(9)),
            len: (word(8) >> 15) as usize,
            is_deleted: word(7) & DELETED_FLAG != 0,
            is_chess960: word(4) >> 31 == 1,
            players: [0, 1].map(|at| bits(word(at), 0, 28)),
            event: bits(word(2), 0, 28),
            site: word(3),
            round: bits(word(4), 0, 31),
            result: bits(word(11), 16, 2),
            eco: bits(word(11), 0, 16),
            date: bits(word(5), 0, 20),
            event_date: bits(word(6), 0, 20),
            ratings: [5, 6].map(|at| word(at) >> 20),
            rating_kinds: [21, 18].map(|lowest| bits(word(11), lowest, 3)),
        }
    }
}

fn bits(word: u32, lowest: u32, count: u32) -> u32 {
    word >> lowest & ((1 << count) - 1)
}
