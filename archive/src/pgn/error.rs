//! Why a file, a game or a part of one could not be read.

use std::{io, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{MAX_GAME_BYTES, MAX_NESTING, MAX_NOTE_BYTES, MAX_PLIES, MAX_TAG_BYTES, MAX_TAGS};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// One game was skipped.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// The rest of the input cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A game that was skipped whole, with the first fault found in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {line}, at \"{token}\": {cause} (the game starts on line {game_line})")]
pub struct Rejection {
    /// The token's line, counted from 1.
    pub line: u64,
    /// The line where the game starts.
    pub game_line: u64,
    /// The text at fault, shortened if it is long.
    pub token: String,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Cause {
    #[error("the move is not legal in this position")]
    IllegalMove,
    #[error("more than one legal move fits; name the piece's file or rank")]
    AmbiguousMove,
    #[error("the pawn promotes, but to no named piece")]
    MissingPromotion,
    #[error("the piece letters fit several languages, which give different games")]
    AmbiguousLanguage,
    #[error("this is not a move, a result or an annotation; comments go between {{ and }}")]
    UnknownToken,
    #[error("a tag must have the form [Name \"value\"]")]
    MalformedTag,
    #[error("the tag appears twice with different values")]
    ConflictingTag,
    #[error("the start position cannot be used: {0}")]
    BadPosition(String),
    #[error("only standard chess and Chess960 are supported")]
    UnsupportedVariant,
    #[error("the game was already given the result {0}")]
    ConflictingResult(String),
    #[error("moves follow the game's result")]
    MovesAfterResult,
    #[error("the comment is never closed")]
    UnclosedComment,
    #[error("the variation is never closed")]
    UnclosedVariation,
    #[error("no variation is open")]
    UnopenedVariation,
    #[error("a variation must follow the move that it replaces")]
    VariationBeforeMove,
    #[error("the game seems to be cut off; if it is whole, put its result after the last move")]
    CutOff,
    #[error("the game is longer than the limit of {} MiB", MAX_GAME_BYTES >> 20)]
    TooLarge,
    #[error("the game has more than the limit of {MAX_PLIES} moves, counting both sides and all variations")]
    TooManyMoves,
    #[error("the game's comments are longer than the limit of {} KiB", MAX_NOTE_BYTES >> 10)]
    TooManyNotes,
    #[error("the game has more than the limit of {MAX_TAGS} tags, or of {} KiB in them", MAX_TAG_BYTES >> 10)]
    TooManyTags,
    #[error("variations are nested deeper than the limit of {MAX_NESTING}")]
    TooDeep,
}

/// Text that could not be read as what it seemed to be. Its game was kept, with the text as a comment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, at \"{token}\": {kind}")]
pub struct Omission {
    pub line: u64,
    pub token: String,
    pub kind: Omitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Omitted {
    #[error("this is not a tag, and is kept as a comment")]
    Tag,
    #[error("the side line cannot be played from here on, so the rest of it is kept as a comment")]
    SideLine,
    #[error("a king put in the centre shows the result on an electronic board, so this is kept as a comment")]
    KingsInCentre,
}

/// What was omitted, with its place in a chunk's text.
pub(super) type Omissions = Vec<(Range<usize>, Omitted)>;

/// A cause with its place in a chunk's text.
#[derive(Debug)]
pub(super) struct Fault {
    pub start: usize,
    pub end: usize,
    pub cause: Cause,
}

impl Cause {
    pub(super) fn at(self, start: usize, end: usize) -> Fault {
        Fault { start, end, cause: self }
    }
}
