//! A stretch of a file, and what comes of it.

use std::{fmt, ops::RangeInclusive, sync::Arc};

use crate::{
    Chunk, Encoding, Game, Omission, Rejection,
    chessbase::{self, Entry},
    scid,
    storage::{Block, Packed},
    view::ImportCounts,
};

#[derive(Default)]
pub struct Batch {
    /// The file's name, and in brackets that of any file within it.
    pub origin: String,
    pub blocks: Vec<Packed>,
    pub checkers: Vec<kempelen_checkers::pdn::Record>,
    pub notes: Vec<Note>,
    /// The games and files that were left out, also those whose notes were not kept.
    pub left_out: ImportCounts,
    /// How much of all the inputs has been read.
    pub bytes_read: u64,
    /// How long it is, or would be, as text.
    pub text_bytes: usize,
}

/// What the person who imports a file is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Rejected(Rejection),
    /// A database's game that was skipped.
    Damaged {
        number: u64,
        cause: String,
    },
    Omitted(Omission),
    /// A stored game, by its id, has no room for the annotations of a duplicate.
    NotJoined {
        game: i64,
    },
    Encoding(&'static Encoding),
    /// Why a file or an entry is none of those that hold games.
    Skipped(String),
    /// Why the rest of a file cannot be read.
    Unreadable(String),
}

impl Note {
    pub fn is_rejection(&self) -> bool {
        matches!(self, Note::Rejected(_) | Note::Damaged { .. })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Note::Rejected(rejection) => rejection.fmt(f),
            Note::Damaged { number, cause } => write!(f, "game {number}: {cause}"),
            Note::Omitted(omission) => omission.fmt(f),
            Note::NotJoined { game } => {
                write!(f, "game {game} has no room for a duplicate's annotations: import that into another collection")
            }
            Note::Encoding(encoding) => write!(f, "read as {}", encoding.name()),
            Note::Skipped(reason) => write!(f, "skipped: {reason}"),
            Note::Unreadable(reason) => f.write_str(reason),
        }
    }
}

/// What is left for any thread to do.
pub(super) enum Work {
    /// The batch is complete.
    Nothing,
    Pgn(Chunk),
    Scid(Arc<scid::Names>, scid::Stretch),
    ChessBase(Arc<chessbase::Database>, RangeInclusive<u32>),
}

impl Work {
    pub fn finish(self, batch: Batch, most_notes: usize) -> Batch {
        let mut out = Collector { batch, block: Block::default(), room: [most_notes; 2] };
        match self {
            Work::Nothing => {}
            Work::Pgn(chunk) => {
                let mut games = chunk.into_iter();
                while let Some(game) = games.next() {
                    out.add(game.map_err(Note::Rejected));
                    games.omissions().iter().for_each(|omission| out.note(Note::Omitted(omission.clone())));
                }
            }
            Work::Scid(names, stretch) => {
                for (number, game) in stretch.games(&names) {
                    match game {
                        Some(game) => out.add(game.map_err(|cause| Note::Damaged { number, cause: cause.to_string() })),
                        None => out.batch.left_out.marked_deleted += 1,
                    }
                }
            }
            Work::ChessBase(database, numbers) => database.read(numbers, |number, entry| match entry {
                Entry::Game(game) => out.add(Ok(*game)),
                Entry::Deleted => out.batch.left_out.marked_deleted += 1,
                Entry::Text => out.note(Note::Skipped(format!("number {number} is a text, not a game"))),
                Entry::Damaged(cause) => out.add(Err(Note::Damaged { number: number.into(), cause })),
            }),
        }
        if out.block.slots() > 0 {
            out.batch.blocks.push(out.block.pack());
        }
        out.batch
    }
}

struct Collector {
    batch: Batch,
    block: Block,
    /// For other notes, and for rejections.
    room: [usize; 2],
}

impl Collector {
    fn add(&mut self, game: Result<Game, Note>) {
        match game {
            Ok(game) => self.block.push(&game),
            Err(rejection) => {
                self.batch.left_out.rejected += 1;
                self.note(rejection);
            }
        }
        if self.block.is_full() {
            self.batch.blocks.push(std::mem::take(&mut self.block).pack());
        }
    }

    fn note(&mut self, note: Note) {
        let room = &mut self.room[usize::from(note.is_rejection())];
        if *room > 0 {
            *room -= 1;
            self.batch.notes.push(note);
        }
    }
}
