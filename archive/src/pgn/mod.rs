//! Reading runs bytes through `decode`, `split` and `parse`; `write` is the way back.

pub(crate) mod commands;
mod date;
pub(crate) mod decode;
mod error;
mod header;
mod lexer;
mod movetext;
pub(crate) mod notation;
mod parse;
pub(crate) mod resolve;
mod result;
mod setup;
mod signs;
mod split;
mod standard;
mod tag_pair;
pub(crate) mod variant;
mod words;
mod write;

use std::io::Read;

use encoding_rs::Encoding;
pub use error::{Cause, Omission, Omitted, ReadError, Rejection};
pub use parse::{Chunk, Games};
pub use setup::{read_chess960_position, read_position, write_position};
pub use split::Chunks;
pub use standard::{BadTag, check_tag};

use crate::Game;

/// Reads games one by one. After a [`ReadError::Rejected`] it goes on; after a [`ReadError::Io`] it ends.
pub struct Reader<R> {
    chunks: Chunks<R>,
    games: Games,
}

impl<R: Read> Reader<R> {
    /// Detects the text's encoding. The input needs no buffering.
    pub fn new(input: R) -> Reader<R> {
        Reader::with_encoding(input, None)
    }

    /// Reads text in the given encoding, unless a byte order mark says otherwise.
    pub fn with_encoding(input: R, encoding: Option<&'static Encoding>) -> Reader<R> {
        Reader { chunks: Chunks::new(input, encoding), games: Chunk::default().into_iter() }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Game, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(game) = self.games.next() {
                return Some(game.map_err(ReadError::Rejected));
            }
            match self.chunks.next()? {
                Ok(chunk) => self.games = chunk.into_iter(),
                Err(error) => return Some(Err(ReadError::Io(error))),
            }
        }
    }
}
