//! Finds the PGN text in a plain or compressed file, by its first bytes and not by its name.

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    sync::atomic::{AtomicU64, Ordering},
};

/// PGN packs to about a sixth, and a file of repeated games to a hundredth. Only a bomb unpacks to more than this.
pub const MAX_RATIO: u64 = 250;

/// Small files are let through whatever their ratio.
const RATIO_FREE_BYTES: u64 = 64 << 20;

/// A zip's list of files is held in memory, at several times this size. It is room for some 40,000 of them.
const MAX_ZIP_LIST_BYTES: u64 = 4 << 20;

/// Is called with each text and, in a zip file, its name. An error stops the reading.
pub type Visitor<'a> = dyn FnMut(Option<&str>, &mut dyn Read) -> io::Result<()> + 'a;

/// Adds to `read` as it goes through the file.
pub fn each_text(file: File, read: &AtomicU64, visit: &mut Visitor<'_>) -> io::Result<()> {
    let most_read = Cell::new(u64::MAX);
    let mut file = Counted { file, read, most_read: &most_read };
    let mut signature = Vec::new();
    file.by_ref().take(6).read_to_end(&mut signature)?;
    let mut unpacked = 0;
    let mut visit = |name: Option<&str>, text: &mut dyn Read| {
        visit(name, &mut Bounded { text, unpacked: &mut unpacked, packed: read })
    };
    let whole = |file| signature.as_slice().chain(file);
    match signature[..] {
        // The second is a frame to skip, which parallel compressors put first.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            visit(None, &mut zstd::Decoder::new(whole(file))?)
        }
        [0x1F, 0x8B, ..] => visit(None, &mut flate2::read::MultiGzDecoder::new(whole(file))),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => visit(None, &mut bzip2::read::MultiBzDecoder::new(whole(file))),
        [b'P', b'K', 3 | 5, 4 | 6, ..] => each_zip_entry(file, &mut visit),
        [0xFD, b'7', b'z', b'X', b'Z', 0] | [b'7', b'z', 0xBC, 0xAF, ..] | [b'R', b'a', b'r', b'!', 0x1A, ..] => {
            Err(invalid("xz, 7z and rar files are not read: unpack it first, or use zip, gz, bz2 or zst"))
        }
        _ => visit(None, &mut whole(file)),
    }
}

fn each_zip_entry(mut file: Counted<'_>, visit: &mut Visitor<'_>) -> io::Result<()> {
    file.rewind().map_err(|_| invalid("a zip file cannot be read from a pipe"))?;
    let broken = |error| invalid(&format!("the zip file cannot be read: {error}"));
    let (read, most_read) = (file.read, file.most_read);
    most_read.set(MAX_ZIP_LIST_BYTES);
    let zip = zip::ZipArchive::new(BufReader::new(file));
    if read.load(Ordering::Relaxed) > most_read.replace(u64::MAX) {
        return Err(invalid("the zip file is damaged, or lists too many files: join them into fewer"));
    }
    let mut zip = zip.map_err(broken)?;
    let mut found = false;
    for index in 0..zip.len() {
        let raw_name = String::from_utf8_lossy(zip.by_index_raw(index).map_err(broken)?.name_raw()).into_owned();
        let name = raw_name.replace(char::is_control, " ");
        // A Mac adds a hidden file of the same name for each real one.
        let is_hidden = name.rsplit('/').next().is_some_and(|file| file.starts_with("._"));
        if name.to_ascii_lowercase().ends_with(".pgn") && !is_hidden {
            found = true;
            visit(Some(&name), &mut zip.by_index(index).map_err(broken)?)?;
        }
    }
    if found { Ok(()) } else { Err(invalid("the zip file holds no .pgn file")) }
}

fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

struct Counted<'a> {
    file: File,
    read: &'a AtomicU64,
    most_read: &'a Cell<u64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.read.load(Ordering::Relaxed) > self.most_read.get() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.file.read(buffer).inspect(|&len| _ = self.read.fetch_add(len as u64, Ordering::Relaxed))
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

struct Bounded<'a> {
    text: &'a mut dyn Read,
    unpacked: &'a mut u64,
    packed: &'a AtomicU64,
}

impl Read for Bounded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if *self.unpacked > RATIO_FREE_BYTES.max(MAX_RATIO * self.packed.load(Ordering::Relaxed)) {
            return Err(invalid(&format!(
                "it unpacks to more than {MAX_RATIO} times its size, which no real PGN does"
            )));
        }
        let len = self.text.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => invalid("the compressed file is cut off"),
            _ => error,
        })?;
        *self.unpacked += len as u64;
        Ok(len)
    }
}
