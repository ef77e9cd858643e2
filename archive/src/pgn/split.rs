//! Cuts a stream into pieces that hold whole games, so that threads can parse them apart.

use std::io::{self, Read};

use encoding_rs::Encoding;
use memchr::{memchr_iter, memmem, memrchr, memrchr2};

use super::{Chunk, decode::Decoder, parse, result, tag_pair};
use crate::MAX_GAME_BYTES;

/// The chunks of an input, in order. Together they give what a [`Reader`](super::Reader) gives.
pub struct Chunks<R> {
    decoder: Decoder<R>,
    text: String,
    lines_before: u64,
    /// The text starts inside a game that was already rejected for its size.
    in_oversized_game: bool,
    ended: bool,
    /// Held back until the games before it are out.
    error: Option<io::Error>,
}

impl<R: Read> Chunks<R> {
    /// With no `encoding`, it is detected.
    pub fn new(input: R, encoding: Option<&'static Encoding>) -> Chunks<R> {
        let decoder = Decoder::new(input, encoding);
        Chunks { decoder, text: String::new(), lines_before: 0, in_oversized_game: false, ended: false, error: None }
    }

    /// What the latest text that was not all ASCII was read as. It is UTF-8 once another encoding has been named.
    pub fn detected_encoding(&self) -> Option<&'static Encoding> {
        self.decoder.detected
    }

    fn take(&mut self, len: usize) -> Chunk {
        let rest = self.text.split_off(len);
        let text = std::mem::replace(&mut self.text, rest);
        let lines_before = self.lines_before;
        self.lines_before += memchr_iter(b'\n', text.as_bytes()).count() as u64;
        Chunk { text, lines_before, ends_input: self.ended && self.error.is_none() }
    }

    fn drop_oversized_game(&mut self) {
        let text = self.text.as_bytes();
        let mut line_starts = std::iter::once(0).chain(memchr_iter(b'\n', text).map(|at| at + 1));
        let next_game = line_starts.find(|&at| {
            text[at..].starts_with(b"[Event ") || (text[..at].ends_with(b"\n\n") && tag_pair::starts(&text[at..]))
        });
        self.in_oversized_game = next_game.is_none();
        // The last two line ends stay, since they may be the blank line before the next game.
        let kept = text.iter().rev().take(2).take_while(|&&byte| byte == b'\n' && !self.ended).count();
        self.take(next_game.unwrap_or(text.len() - kept));
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<io::Result<Chunk>> {
        while !self.ended {
            let more = self.decoder.read_block(&mut self.text);
            self.ended = !matches!(more, Ok(true));
            if self.in_oversized_game {
                self.drop_oversized_game();
            }
            if let Err(error) = more {
                // The error stands for the last game, which may be cut short.
                self.error = Some(error);
                return Some(Ok(self.take(parse::last_game(&self.text).map_or(0, |game| game.start))));
            }
            if self.ended {
                return Some(Ok(self.take(self.text.len())));
            }
            if let Some(boundary) = last_plain_boundary(&self.text) {
                return Some(Ok(self.take(boundary)));
            }
            if self.text.len() > MAX_GAME_BYTES {
                // Games with no tags or no results have boundaries that only the parser can find.
                let last_game = parse::last_game(&self.text);
                self.in_oversized_game = last_game == Some(0..self.text.len());
                let boundary = last_game.map(|game| game.start).filter(|&start| start > 0);
                return Some(Ok(self.take(boundary.unwrap_or(self.text.len()))));
            }
        }
        self.error.take().map(Err)
    }
}

/// The last place where a tag opens a line, right after a result that is in no comment.
fn last_plain_boundary(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let finder = memmem::FinderRev::new("\n[");
    let mut end = bytes.len();
    loop {
        end = finder.rfind(&bytes[..end])?;
        let before = text[..end].trim_ascii_end();
        let line = &before[memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1)..];
        let follows_result = line.rsplit(' ').next().and_then(result::parse).is_some();
        if follows_result && !line.contains(';') && !line.starts_with('%') && tag_pair::starts(&bytes[end + 1..]) {
            match memrchr2(b'{', b'}', &bytes[..end]) {
                Some(brace) if bytes[brace] == b'{' => end = brace,
                _ => return Some(end + 1),
            }
        }
    }
}
