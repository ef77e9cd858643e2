//! Cuts a Scid or ChessBase database into stretches of games.

use std::{fs::File, io, sync::Arc};

use super::{Note, batch::Work, bounds::invalid, input::Format, unpack::Unpacker};
use crate::{chessbase, scid};

/// Scid's records count as the PGN that they would be.
const TEXT_PER_RECORD_BYTE: usize = 3;

const CHESSBASE_STRETCH_GAMES: u32 = 256;
const TEXT_PER_GAME: usize = 1 << 10;

/// A database's files by their extensions.
pub(super) type Parts = Vec<(String, File)>;

impl Unpacker<'_> {
    /// `stem` names the files in a message. `bytes` is the database's share of the progress.
    pub(super) fn database(
        &mut self,
        origin: &str,
        stem: &str,
        format: Format,
        parts: Parts,
        bytes: u64,
    ) -> io::Result<()> {
        let is_missing = |needed: &&&str| !parts.iter().any(|(extension, _)| extension == **needed);
        let missing: Vec<String> =
            format.needed().iter().filter(is_missing).map(|end| format!("{stem}.{end}")).collect();
        if !missing.is_empty() {
            return Err(invalid(&format!("the database cannot be read without {}", missing.join(", "))));
        }
        match format {
            Format::Scid(version) => self.scid(origin, version, parts, bytes),
            Format::ChessBase => self.chessbase(origin, parts, bytes),
        }
    }

    fn scid(&mut self, origin: &str, version: scid::Version, mut parts: Parts, bytes: u64) -> io::Result<()> {
        let files = [0, 1, 2].map(|at| {
            let wanted = parts.iter().position(|(extension, _)| extension == Format::Scid(version).needed()[at]);
            parts.swap_remove(wanted.expect("no file is missing")).1
        });
        let (names, mut records) = scid::open(version, files, self.options.encoding, self.options.most_scratch_bytes)?;
        let (names, before) = (Arc::new(names), self.bytes_read.get());
        if let Some(encoding) = names.older_encoding() {
            self.note(origin, Note::Encoding(encoding))?;
        }
        while let Some(stretch) = records.next().transpose()? {
            self.bytes_read.set(before + (records.progress() * bytes as f64) as u64);
            let text_bytes = stretch.size() * TEXT_PER_RECORD_BYTE;
            self.send(origin, Work::Scid(names.clone(), stretch), text_bytes)?;
        }
        Ok(())
    }

    fn chessbase(&mut self, origin: &str, parts: Parts, bytes: u64) -> io::Result<()> {
        let (extensions, files): (Vec<String>, Vec<File>) = parts.into_iter().unzip();
        let files = extensions.iter().map(String::as_str).zip(files);
        let database = Arc::new(chessbase::Database::open(files, &self.options.scratch, self.options.encoding)?);
        let (count, before) = (database.count(), self.bytes_read.get());
        for first in (1..=count).step_by(CHESSBASE_STRETCH_GAMES as usize) {
            let last = count.min(first.saturating_add(CHESSBASE_STRETCH_GAMES - 1));
            self.bytes_read.set(before + (f64::from(last) / f64::from(count) * bytes as f64) as u64);
            let text_bytes = (first..=last).count() * TEXT_PER_GAME;
            self.send(origin, Work::ChessBase(database.clone(), first..=last), text_bytes)?;
        }
        Ok(())
    }
}
