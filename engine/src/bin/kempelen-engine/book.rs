//! Polyglot opening books: sorted 16-byte entries of key, move and weight, big-endian. The file is searched in place.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Result, ensure};
use kempelen_engine::board::{Game, MAX_MOVES, Move};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position as _};

use crate::syzygy::to_shakmaty;

const ENTRY_BYTES: u64 = 16;

pub struct Book {
    file: File,
    entries: u64,
}

struct Entry {
    key: u64,
    mv: u16,
    weight: u16,
}

impl Book {
    pub fn open(path: &str) -> Result<Book> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        ensure!(metadata.is_file() && metadata.len().is_multiple_of(ENTRY_BYTES), "it is not a Polyglot book");
        Ok(Book { file, entries: metadata.len() / ENTRY_BYTES })
    }

    /// One of the book's legal moves, drawn by weight.
    pub fn choose(&self, game: &Game) -> io::Result<Option<Move>> {
        let position = game.position();
        let Some(chess) = to_shakmaty(position, game.passed_square()) else { return Ok(None) };
        // Shakmaty's 64-bit hash is Polyglot's, in which a pawn that could take en passant counts even if it is pinned.
        let key = chess.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0;
        let (mut first, mut end) = (0, self.entries);
        while first < end {
            let middle = first.midpoint(end);
            if self.entry(middle)?.key < key { first = middle + 1 } else { end = middle }
        }

        let (legal, mut choices, mut total) = (position.legal_moves(), Vec::new(), 0);
        for index in (first..self.entries).take(MAX_MOVES) {
            let entry = self.entry(index)?;
            if entry.key != key {
                break;
            }
            if let Some(&mv) = legal.iter().find(|&&mv| polyglot_code(mv) == entry.mv) {
                total += u64::from(entry.weight);
                choices.push((total, mv));
            }
        }
        let drawn = RandomState::new().hash_one(key) % total.max(1);
        Ok(choices.into_iter().find(|&(up_to, _)| drawn < up_to).map(|(_, mv)| mv))
    }

    fn entry(&self, index: u64) -> io::Result<Entry> {
        let (mut file, mut bytes) = (&self.file, [0; ENTRY_BYTES as usize]);
        file.seek(SeekFrom::Start(index * ENTRY_BYTES))?;
        file.read_exact(&mut bytes)?;
        let bits = u128::from_be_bytes(bytes);
        Ok(Entry { key: (bits >> 64) as u64, mv: (bits >> 48) as u16, weight: (bits >> 32) as u16 })
    }
}

/// Polyglot too writes castling as the king taking its rook.
fn polyglot_code(mv: Move) -> u16 {
    (mv.to().index() | mv.from().index() << 6 | mv.promotion().map_or(0, |role| role.index()) << 12) as u16
}
