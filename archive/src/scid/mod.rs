//! Scid's databases, versions 4 and 5: an index, a file of names, and a file of game records.
//!
//! They have no checksums, so every length, id and move is checked, and damage costs only the game that it is in.

mod bytes;
mod index;
mod moves;
mod names;
mod record;

use std::{
    io::{self, BufReader, Read, Seek, SeekFrom},
    ops::Range,
};

use encoding_rs::Encoding;

use self::index::Entry;
pub use self::names::Names;
use crate::{Cause, Game};

/// Records never overlap, so an index that asks for much more than the game file holds would only waste time.
const SPARE_RECORD_BYTES: u64 = 16 << 20;

/// An edited game lies elsewhere in the file, and each such jump fills this again.
const GAMES_BUFFER_BYTES: usize = 16 << 10;

/// About as many games as a chunk of PGN has.
const STRETCH_BYTES: usize = 96 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    Four,
    Five,
}

/// Why one game cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("its record lies outside the game file")]
    OutsideFile,
    #[error("its record is cut short")]
    CutShort,
    #[error("its {0} is not in the file of names")]
    UnknownName(&'static str),
    #[error("its date does not exist")]
    Date,
    #[error("move {0} is not legal")]
    IllegalMove(u32),
    #[error("its variations or annotations are out of order")]
    Disorder,
    #[error(transparent)]
    Unfit(#[from] Cause),
}

/// Some games as the files hold them. They can be read on any thread.
#[derive(Default)]
pub struct Stretch {
    /// Counted from 1, as Scid shows it.
    first_number: u64,
    /// Each with its record's place in `bytes`.
    entries: Vec<(Entry, Option<Range<usize>>)>,
    bytes: Vec<u8>,
}

impl Stretch {
    /// What it takes in the index and the game file.
    pub fn size(&self) -> usize {
        index::LONGEST_ENTRY * self.entries.len() + self.bytes.len()
    }

    /// Each game with its number. It is `None` if it is marked as deleted, and waits for Scid to compact the files.
    pub fn games(&self, names: &Names) -> impl Iterator<Item = (u64, Option<Result<Game, Damage>>)> {
        let game = |(entry, place): &(Entry, Option<Range<usize>>)| {
            let read = || names.game(entry, &self.bytes[place.clone().ok_or(Damage::OutsideFile)?]);
            (!entry.is_deleted).then(read)
        };
        (self.first_number..).zip(self.entries.iter().map(game))
    }
}

/// A database's records, in order. An error is the last item.
pub struct Records<R> {
    version: Version,
    index: BufReader<R>,
    games: BufReader<R>,
    games_at: u64,
    games_len: u64,
    bytes_allowed: u64,
    given: u64,
    count: u64,
    /// Held back until the games before it are out.
    error: Option<io::Error>,
}

/// `most_bytes` bounds the names, which are held in memory. With no `encoding`, it is detected.
pub fn open<R: Read + Seek>(
    version: Version,
    [mut index, names, mut games]: [R; 3],
    encoding: Option<&'static Encoding>,
    most_bytes: u64,
) -> io::Result<(Names, Records<R>)> {
    let (count, games_len) = (index::count(version, &mut index)?, games.seek(SeekFrom::End(0))?);
    games.rewind()?;
    let records = Records {
        version,
        index: BufReader::with_capacity(STRETCH_BYTES, index),
        games: BufReader::with_capacity(GAMES_BUFFER_BYTES, games),
        games_at: 0,
        games_len,
        bytes_allowed: 2 * games_len + SPARE_RECORD_BYTES,
        given: 0,
        count,
        error: None,
    };
    Ok((Names::read(version, BufReader::new(names), encoding, most_bytes)?, records))
}

impl<R: Read + Seek> Records<R> {
    /// How much of the database has been read, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.given as f64 / self.count.max(1) as f64
    }

    fn read_into(&mut self, stretch: &mut Stretch) -> io::Result<()> {
        self.given += 1;
        let number = self.given;
        let cut_off = || invalid(&format!("the index is cut off at game {number}"));
        let entry = Entry::read(self.version, &mut self.index).map_err(|error| or_if_cut_off(error, cut_off))?;
        let end = entry.offset + entry.len as u64;
        if end > self.games_len || entry.is_deleted {
            stretch.entries.push((entry, None));
            return Ok(());
        }
        let overlap = || invalid(&format!("the index is damaged from game {number} on: its records overlap"));
        self.bytes_allowed = self.bytes_allowed.checked_sub(entry.len as u64).ok_or_else(overlap)?;
        let start = stretch.bytes.len();
        stretch.bytes.resize(start + entry.len, 0);
        self.games.seek_relative(entry.offset as i64 - self.games_at as i64)?;
        self.games.read_exact(&mut stretch.bytes[start..])?;
        self.games_at = end;
        stretch.entries.push((entry, Some(start..stretch.bytes.len())));
        Ok(())
    }
}

impl<R: Read + Seek> Iterator for Records<R> {
    type Item = io::Result<Stretch>;

    fn next(&mut self) -> Option<io::Result<Stretch>> {
        let mut stretch = Stretch { first_number: self.given + 1, ..Stretch::default() };
        while self.given < self.count && stretch.size() < STRETCH_BYTES {
            self.error = self.read_into(&mut stretch).inspect_err(|_| self.given = self.count).err();
        }
        if stretch.entries.is_empty() { self.error.take().map(Err) } else { Some(Ok(stretch)) }
    }
}

fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn or_if_cut_off(error: io::Error, cut_off: impl FnOnce() -> io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { cut_off() } else { error }
}

fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}
