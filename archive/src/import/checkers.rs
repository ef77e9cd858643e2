//! Games of checkers, from PDN.

use std::io::{self, Read};

use kempelen_checkers::pdn;

use super::batch::Work;
use super::bounds::invalid;
use super::unpack::Unpacker;
use super::{Batch, Note};
use crate::pgn::decode::Decoder;

/// The text is held whole. This is some 100,000 games, several times the largest collection that circulates.
const MAX_MIB: usize = 64;
const GAMES_A_BATCH: usize = 200;
/// Each of a game's positions becomes a row, so a batch counts as more text than it is, which keeps commits short.
const WEIGHT: usize = 2 << 20;

impl Unpacker<'_> {
    pub(super) fn checkers(&mut self, origin: &str, input: impl Read) -> io::Result<()> {
        let (mut decoder, mut text) = (Decoder::new(input, self.options.encoding), String::new());
        while decoder.read_block(&mut text)? {
            if text.len() > MAX_MIB << 20 {
                return Err(invalid(&format!("a PDN file may hold {MAX_MIB} MiB: split it")));
            }
        }
        if let Some(encoding) =
            decoder.detected.filter(|&it| it != encoding_rs::UTF_8 && self.options.encoding.is_none())
        {
            self.note(origin, Note::Encoding(encoding))?;
        }
        let mut games = (1..).zip(pdn::read(&text)).peekable();
        if games.peek().is_none() {
            return self.note(origin, Note::Skipped("no game was found".to_owned()));
        }
        while games.peek().is_some() {
            let mut batch = Batch { text_bytes: WEIGHT, ..Batch::default() };
            for (number, game) in games.by_ref().take(GAMES_A_BATCH) {
                match game {
                    Ok(game) => batch.checkers.push(game),
                    Err(rejection) => {
                        batch.left_out.rejected += 1;
                        batch.notes.push(Note::Damaged { number, cause: rejection.to_string() });
                    }
                }
            }
            batch.notes.truncate(self.options.most_notes);
            self.send_batch(origin, Work::Nothing, batch)?;
        }
        Ok(())
    }
}
