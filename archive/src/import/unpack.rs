//! Finds the games in files. A packing is known by its first bytes, and a database by its files' names.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Seek},
    rc::Rc,
};

use super::{
    Batch, Input, Note, Options,
    batch::Work,
    bounds::{Bounded, Counted, invalid},
    container::Container,
    input::{self, Unit, extension},
};
use crate::{Chunks, Encoding};

/// A `.cbv` in a zip of zips is as deep as people go.
const MAX_DEPTH: usize = 3;

/// What is read from within a zip file, besides databases. The rest are pictures, programs and the like.
const ENTRY_EXTENSIONS: [&str; 9] = ["pgn", "pdn", "txt", "", "zip", "cbv", "gz", "bz2", "zst"];

const SIGNATURE_BYTES: u64 = 8;
/// Enough of a text to hold its first game's first move.
const SAMPLE_BYTES: u64 = 4096;

/// `send` says whether more is wanted.
pub(super) fn read(inputs: Vec<Input>, options: &Options, send: &mut dyn FnMut(Work, Batch) -> bool) {
    let (bytes_read, unpacked) = Default::default();
    let mut unpacker = Unpacker { options, send, bytes_read, unpacked, scratch_bytes: 0, is_stopped: false };
    let names: Vec<String> = inputs.iter().map(|input| input.name.clone()).collect();
    let mut done = 0;
    for unit in input::units(&names) {
        let (origin, outcome) = match unit {
            Unit::File(at) => {
                done += inputs[at].bytes();
                let counter = Some(unpacker.bytes_read.clone());
                let file = inputs[at].open().map(|file| Counted::new(file, counter));
                (names[at].clone(), file.and_then(|file| unpacker.file(&names[at], &names[at], file, 0)))
            }
            Unit::Database(format, files) => {
                let (stem, bytes) = (stem(&names[files[0]]), files.iter().map(|&at| inputs[at].bytes()).sum());
                let origin = format!("{stem}.{}", format.needed()[0]);
                let wanted = files.iter().filter(|&&at| format.reads(&extension(&names[at])));
                let parts: io::Result<_> = wanted.map(|&at| Ok((extension(&names[at]), inputs[at].open()?))).collect();
                let outcome = parts.and_then(|parts| unpacker.database(&origin, stem, format, parts, bytes));
                done += bytes;
                (origin, outcome)
            }
        };
        unpacker.bytes_read.set(done.max(unpacker.bytes_read.get()));
        if unpacker.report(&origin, outcome).is_err() {
            return;
        }
    }
}

pub(super) struct Unpacker<'a> {
    pub options: &'a Options,
    send: &'a mut dyn FnMut(Work, Batch) -> bool,
    /// Of the inputs themselves.
    pub bytes_read: Rc<Cell<u64>>,
    unpacked: Rc<Cell<u64>>,
    scratch_bytes: u64,
    is_stopped: bool,
}

impl Unpacker<'_> {
    pub fn send(&mut self, origin: &str, work: Work, text_bytes: usize) -> io::Result<()> {
        self.send_batch(origin, work, Batch { text_bytes, ..Batch::default() })
    }

    pub fn note(&mut self, origin: &str, note: Note) -> io::Result<()> {
        let mut batch = Batch::default();
        batch.left_out.skipped_files = matches!(note, Note::Skipped(_)).into();
        batch.left_out.unreadable_files = matches!(note, Note::Unreadable(_)).into();
        batch.notes.push(note);
        self.send_batch(origin, Work::Nothing, batch)
    }

    pub fn send_batch(&mut self, origin: &str, work: Work, batch: Batch) -> io::Result<()> {
        let batch = Batch { origin: origin.to_owned(), bytes_read: self.bytes_read.get(), ..batch };
        self.is_stopped = self.is_stopped || !(self.send)(work, batch);
        if self.is_stopped { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    }

    /// One file's fault costs no other. This fails only if the import has been stopped.
    fn report(&mut self, origin: &str, outcome: io::Result<()>) -> io::Result<()> {
        outcome.or_else(|error| self.note(origin, Note::Unreadable(error.to_string())))
    }

    fn file(&mut self, origin: &str, name: &str, mut file: Counted, depth: usize) -> io::Result<()> {
        let signature = signature(&mut file)?;
        if !Container::starts_with(&signature) {
            return self.stream(origin, name, &signature, &mut file);
        }
        if depth == MAX_DEPTH {
            return Err(invalid("it is packed within too many other files: unpack those first"));
        }
        self.container(origin, &mut Container::open(file, &signature, &self.options.scratch)?, depth)
    }

    fn member(
        &mut self,
        origin: &str,
        name: &str,
        (mut member, bytes): (impl Read, u64),
        depth: usize,
    ) -> io::Result<()> {
        let signature = signature(&mut member)?;
        if !Container::starts_with(&signature) {
            return self.stream(origin, name, &signature, &mut member);
        }
        let file = self.spill((signature.as_slice().chain(member), bytes))?;
        self.file(origin, name, Counted::new(file, None), depth + 1)
    }

    fn container(&mut self, origin: &str, container: &mut Container, depth: usize) -> io::Result<()> {
        let names = container.names()?;
        let within = |name: &str| match origin.strip_suffix(')').filter(|_| depth > 0) {
            Some(outer) => format!("{outer}/{name})"),
            None => format!("{origin} ({name})"),
        };
        for unit in input::units(&names) {
            let (origin, outcome) = match unit {
                Unit::File(at) if names[at].is_empty() => continue,
                Unit::File(at) => {
                    let (origin, name) = (within(&names[at]), &names[at]);
                    let outcome = match input::unsupported(name) {
                        None if ENTRY_EXTENSIONS.contains(&&*extension(name)) => {
                            container.member(at).and_then(|member| self.member(&origin, name, member, depth))
                        }
                        None => self.note(&origin, Note::Skipped("files of this kind hold no games".to_owned())),
                        Some(reason) => Err(invalid(reason)),
                    };
                    (origin, outcome)
                }
                Unit::Database(format, mut files) => {
                    let stem = stem(&names[files[0]]);
                    let origin = within(&format!("{stem}.{}", format.needed()[0]));
                    files.retain(|&at| format.reads(&extension(&names[at])));
                    let before = self.bytes_read.get();
                    let parts: io::Result<_> = files
                        .iter()
                        .map(|&at| Ok((extension(&names[at]), self.spill(container.member(at)?)?)))
                        .collect();
                    // Unpacking is quick beside what follows, so the progress goes back and moves with the games.
                    let bytes = self.bytes_read.replace(before) - before;
                    let outcome = parts.and_then(|parts| self.database(&origin, stem, format, parts, bytes));
                    self.bytes_read.set(before + bytes);
                    (origin, outcome)
                }
            };
            self.report(&origin, outcome)?;
        }
        Ok(())
    }

    /// Reads PGN or PDN, plain or compressed, whose first bytes have been taken already.
    fn stream(&mut self, origin: &str, name: &str, signature: &[u8], rest: &mut dyn Read) -> io::Result<()> {
        if let Some(reason) = input::unsupported(name) {
            return Err(invalid(reason));
        }
        let whole = signature.chain(rest);
        let text: Box<dyn Read> = match signature {
            // The second is a frame to skip, which parallel compressors put first.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Box::new(zstd::Decoder::new(whole)?),
            [0x1F, 0x8B, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..]
            | [b'7', b'z', 0xBC, 0xAF, ..]
            | [b'R', b'a', b'r', b'!', 0x1A, ..] => {
                return Err(invalid("xz, 7z and rar files are not read: unpack it first, or use zip, gz, bz2 or zst"));
            }
            _ if signature.starts_with(b"Scid.s") => {
                return Err(invalid(
                    "this is one of a Scid database's three files: give them all, under their own names",
                ));
            }
            _ => Box::new(whole),
        };
        let mut text = self.bounded(text);
        let mut start = Vec::new();
        let failure = text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start).err();
        let text = Resumed { failure, rest: text };
        if is_pdn(name, &start) {
            return self.checkers(origin, start.as_slice().chain(text));
        }
        let declared = Encoding::for_bom(&start).map(|(encoding, _)| encoding).or(self.options.encoding);
        let (mut chunks, mut reported) = (Chunks::new(start.as_slice().chain(text), self.options.encoding), None);
        let mut has_game = false;
        while let Some(chunk) = chunks.next() {
            let (chunk, encoding) = (chunk?, chunks.detected_encoding().map(|detected| declared.unwrap_or(detected)));
            if let Some(encoding) = encoding.filter(|&encoding| reported.replace(encoding) != Some(encoding)) {
                self.note(origin, Note::Encoding(encoding))?;
            }
            has_game = has_game || chunk.has_game();
            let text_bytes = chunk.text_bytes();
            self.send(origin, Work::Pgn(chunk), text_bytes)?;
        }
        match has_game {
            true => Ok(()),
            false if start.iter().take(SIGNATURE_BYTES as usize).any(|&byte| byte == 0) => {
                Err(invalid("this is not PGN text: name its encoding if it is UTF-16"))
            }
            false => self.note(origin, Note::Skipped("no game was found".to_owned())),
        }
    }

    fn bounded<R: Read>(&self, text: R) -> Bounded<R> {
        Bounded { text, unpacked: self.unpacked.clone(), packed: self.bytes_read.clone() }
    }

    /// Copies a member to a file with no name.
    fn spill(&mut self, (member, bytes): (impl Read, u64)) -> io::Result<File> {
        self.scratch_bytes = self.scratch_bytes.saturating_add(bytes);
        if self.scratch_bytes > self.options.most_scratch_bytes {
            let mib = self.options.most_scratch_bytes >> 20;
            return Err(invalid(&format!("the databases and nested files unpack to more than the limit of {mib} MiB")));
        }
        let mut file = tempfile::tempfile_in(&self.options.scratch)?;
        // Reading one byte past the end is what checks a zip entry's checksum.
        if io::copy(&mut self.bounded(member).take(bytes.saturating_add(1)), &mut file)? != bytes {
            return Err(invalid("it is not as long as it is said to be"));
        }
        file.rewind().map(|()| file)
    }
}

/// The rest of a text. A failure that was met in sampling it comes first, so that the games before that are kept.
struct Resumed<R> {
    failure: Option<io::Error>,
    rest: R,
}

impl<R: Read> Read for Resumed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.failure.take().map_or_else(|| self.rest.read(buffer), Err)
    }
}

fn is_pdn(name: &str, start: &[u8]) -> bool {
    [name, stem(name)].iter().any(|name| extension(name) == "pdn")
        || kempelen_checkers::pdn::is_start_of_file(&encoding_rs::UTF_8.decode(start).0)
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn signature(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(SIGNATURE_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
