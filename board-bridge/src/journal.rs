//! The file in which the bridge keeps where the pieces are.
//!
//! Each line is a whole record of what a restarted bridge should believe, and the last complete line counts. The
//! record written before a leg has that leg's piece in doubt, and the one after it has not.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use kempelen_game::bridge::{BoardState, PlacedPiece};
use serde::{Deserialize, Serialize};

use crate::planner::Placement;

const FORMAT_VERSION: u32 = 1;

/// The file is started afresh at this size, about three games.
const LARGEST_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    pieces: Vec<PlacedPiece>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pause: Option<BoardState>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("another bridge is using it")]
    InUse,
    #[error("it has format version {0}, and this bridge reads only version {FORMAT_VERSION}")]
    Version(u32),
    #[error("it is damaged or not a journal ({0}); to begin afresh, set up the start position and move the file away")]
    Damaged(String),
}

pub struct Journal {
    path: PathBuf,
    file: File,
    /// The length of the complete lines.
    length: u64,
    recovered: Option<(Placement, Option<BoardState>)>,
}

fn open_locked(path: &Path) -> Result<File, JournalError> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(JournalError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Makes a new name in the folder survive a power cut.
fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path.with_file_name("."))?.sync_all() } else { Ok(()) }
}

fn parse(line: &[u8]) -> Result<(Placement, Option<BoardState>), JournalError> {
    let damaged = |error: serde_json::Error| JournalError::Damaged(error.to_string());
    let Versioned { version } = serde_json::from_slice(line).map_err(damaged)?;
    if version != FORMAT_VERSION {
        return Err(JournalError::Version(version));
    }
    let Line { pieces, pause, .. } = serde_json::from_slice(line).map_err(damaged)?;
    let placement = Placement::from_pieces(&pieces);
    Ok((placement.ok_or(JournalError::Damaged("a piece is off the table or on another".into()))?, pause))
}

impl Journal {
    /// Opens the journal, or creates an empty one. A file that is not a journal is left as it is.
    pub fn open(path: &Path) -> Result<Self, JournalError> {
        let mut file = open_locked(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        sync_folder_of(path)?;
        // A line without its end was cut off by a crash, before anything was done that relied on it.
        let length = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let last_line = bytes[..length].split_inclusive(|&byte| byte == b'\n').next_back();
        if last_line.is_none() && !bytes.iter().zip(b"{\"version\":").all(|(found, expected)| found == expected) {
            return Err(JournalError::Damaged("it holds no record".into()));
        }
        Ok(Self { path: path.into(), file, length: length as u64, recovered: last_line.map(parse).transpose()? })
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The belief and the pause, if any, with which the previous run ended.
    pub(crate) fn take_recovered(&mut self) -> Option<(Placement, Option<BoardState>)> {
        self.recovered.take()
    }

    /// Returns once the record is on the disk.
    pub(crate) fn record(&mut self, placement: &Placement, pause: Option<BoardState>) -> Result<(), JournalError> {
        let line = Line { version: FORMAT_VERSION, pieces: placement.pieces().collect(), pause };
        let mut bytes = serde_json::to_vec(&line).map_err(io::Error::from)?;
        bytes.push(b'\n');
        if self.length >= LARGEST_BYTES {
            return self.restart_with(&bytes);
        }
        // Removes what a crash or a full disk left of a line.
        self.file.set_len(self.length)?;
        self.file.write_all(&bytes)?;
        self.file.sync_data()?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    fn restart_with(&mut self, line: &[u8]) -> Result<(), JournalError> {
        let fresh_path = self.path.with_added_extension("new");
        let mut fresh = open_locked(&fresh_path)?;
        fresh.set_len(0)?;
        fresh.write_all(line)?;
        fresh.sync_data()?;
        fs::rename(fresh_path, &self.path)?;
        (self.file, self.length) = (fresh, line.len() as u64);
        Ok(sync_folder_of(&self.path)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;

    fn recovered(path: &Path) -> Option<Placement> {
        Journal::open(path).unwrap().take_recovered().map(|(placement, _)| placement)
    }

    #[test]
    fn a_torn_line_is_ignored_and_then_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let (path, start) = (folder.path().join("journal"), Placement::initial(&Table::default()));
        assert_eq!(recovered(&path), None);
        Journal::open(&path).unwrap().record(&start, None).unwrap();
        File::options().append(true).open(&path).unwrap().write_all(b"{\"version\":1,\"pie").unwrap();
        assert_eq!(recovered(&path), Some(start));
        Journal::open(&path).unwrap().record(&Placement::empty(), None).unwrap();
        assert_eq!(recovered(&path), Some(Placement::empty()));
    }

    #[test]
    fn a_full_journal_starts_afresh_and_stays_locked() {
        let folder = tempfile::tempdir().unwrap();
        let (path, start) = (folder.path().join("journal"), Placement::initial(&Table::default()));
        fs::write(&path, "{\"version\":1,\"pieces\":[]}\n".repeat(50_000)).unwrap();
        let mut journal = Journal::open(&path).unwrap();
        journal.record(&start, None).unwrap();
        assert!(matches!(Journal::open(&path), Err(JournalError::InUse)));
        drop(journal);
        assert_eq!(fs::read_to_string(&path).unwrap().lines().count(), 1);
        assert_eq!(recovered(&path), Some(start));
    }

    #[test]
    fn a_file_that_cannot_be_trusted_is_refused_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        for (content, complaint) in [
            ("{\"version\":2}\n", "format version 2"),
            ("1. e4 e5\n", "not a journal"),
            ("a note with no line end", "not a journal"),
            ("{\"version\":1,\"pieces\":[{\"piece\":\"K\",\"at\":{\"x\":40,\"y\":0}}]}\n", "off the table"),
        ] {
            fs::write(&path, content).unwrap();
            assert!(Journal::open(&path).err().unwrap().to_string().contains(complaint));
            assert_eq!(fs::read_to_string(&path).unwrap(), content);
        }
    }
}
