//! ChessBase's classic databases (`.cbh`) and their packed form (`.cbv`), read by the `cbvault` crate.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom, Take},
    ops::RangeInclusive,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use cbvault::pgn::PgnWriter;
use cbvault_format::{
    archive::{self, Archive, Member, codec},
    cbh::{Annotations, Batch, Entities, Headers, Wide},
    file::DbFile,
    game::RecordKind,
};
use encoding_rs::{Encoding, WINDOWS_1252};

use crate::{Chunk, Game};

/// A database cannot be opened without these files. The first is its index.
pub const NEEDED: [&str; 7] = ["cbh", "cbg", "cba", "cbp", "cbt", "cbc", "cbs"];
/// It holds the offsets of a database of more than 4 GiB.
pub const OPTIONAL: &str = "cbj";

/// The crate opens files by their paths, so they are given this stem in a folder of their own.
const STEM: &str = "database";

/// Far more than the files that hold games are packed by.
const MAX_RATIO: u64 = 100;

const UNREAD_ENCODING: &str = "its moves are stored in a rare way that is not read: export it from ChessBase as PGN";

/// A packed block may repeat text from this far back in the blocks before it.
const WINDOW_BYTES: usize = 64 << 10;

pub enum Entry {
    Game(Box<Game>),
    Deleted,
    /// A page of prose, which ChessBase lists among the games.
    Text,
    Damaged(String),
}

pub struct Database {
    headers: Headers,
    entities: Entities,
    annotations: Annotations,
    wide: Option<Wide>,
    moves: DbFile,
    encoding: Option<&'static Encoding>,
    /// The start of the paths in the crate's errors.
    stem: String,
}

impl Database {
    /// Takes each file with its extension. The copies that it makes in `scratch` have no names once it returns.
    pub fn open<'a>(
        files: impl Iterator<Item = (&'a str, File)>,
        scratch: &Path,
        encoding: Option<&'static Encoding>,
    ) -> io::Result<Database> {
        let folder = tempfile::tempdir_in(scratch)?;
        let stem = folder.path().join(STEM);
        for (extension, mut file) in files {
            io::copy(&mut file, &mut File::create(stem.with_extension(extension))?)?;
        }
        let open = || {
            Ok(Database {
                headers: Headers::open(&stem)?,
                entities: Entities::open(&stem)?,
                annotations: Annotations::open(&stem)?,
                wide: Wide::open_auto(&stem),
                moves: DbFile::open(stem.with_extension("cbg"))?,
                encoding,
                stem: stem.display().to_string(),
            })
        };
        contained(open, &stem.display().to_string()).map_err(io::Error::other)
    }

    pub fn count(&self) -> u32 {
        self.headers.records()
    }

    /// Calls `visit` with each entry and its number.
    pub fn read(&self, numbers: RangeInclusive<u32>, mut visit: impl FnMut(u32, Entry)) {
        let mut writer = PgnWriter::new();
        for number in numbers {
            let entry = contained(|| self.entry(number, &mut writer), &self.stem);
            let numbered = format!("game {number}: ");
            visit(number, entry.unwrap_or_else(|cause| Entry::Damaged(cause.replace(&numbered, ""))));
        }
    }

    fn entry(&self, number: u32, writer: &mut PgnWriter) -> Result<Entry, Box<dyn std::error::Error>> {
        let batch = Batch::open(&self.headers, &self.moves, self.wide.as_ref(), number, number)?;
        let header = batch.record_ref(number)?;
        match header.kind() {
            _ if header.is_deleted() => return Ok(Entry::Deleted),
            RecordKind::Game => {}
            _ => return Ok(Entry::Text),
        }
        let (mut moves, mut notes, mut pgn) = (Vec::new(), Vec::new(), Vec::new());
        let moves = batch.moves_of_ref(&header, &mut moves)?;
        let notes = self.annotations.of_ref(&header, self.wide.as_ref(), &mut notes)?;
        writer.write_game(&mut pgn, &header, &self.entities, &moves, Some(&notes))?;
        let game =
            Chunk::from(self.in_named_encoding(String::from_utf8(pgn)?)).into_iter().next().ok_or("it is empty")?;
        Ok(Entry::Game(Box::new(game.map_err(|rejection| format!("at \"{}\": {}", rejection.token, rejection.cause))?)))
    }

    /// The crate takes text that is not UTF-8 for Windows-1252. This undoes that, where another encoding was named.
    fn in_named_encoding(&self, pgn: String) -> String {
        match self.encoding.map(|named| (named, WINDOWS_1252.encode(&pgn))) {
            Some((named, (bytes, _, false))) => named.decode_without_bom_handling(&bytes).0.into_owned(),
            _ => pgn,
        }
    }
}

/// The crate is young, and a panic over one damaged game must not cost the others.
fn contained<T>(work: impl FnOnce() -> Result<T, Box<dyn std::error::Error>>, stem: &str) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| match error.to_string() {
            // The crate reports this as damage.
            message if message.contains("encoding mode") => UNREAD_ENCODING.to_owned(),
            message if message.contains(": move ") => format!("its moves cannot be read to their end ({message})"),
            message => message.replace(stem, ""),
        }),
        Err(_) => Err("it is damaged".to_owned()),
    }
}

pub fn is_packed(signature: &[u8]) -> bool {
    matches!(signature, [0x08, 0, _, _, 0xAD, 0, 3, 0, ..])
}

/// A `.cbv` file.
pub struct Package {
    archive: Archive,
    file: File,
}

impl Package {
    pub fn open(file: &mut impl Read, scratch: &Path) -> io::Result<Package> {
        let mut copy = tempfile::NamedTempFile::new_in(scratch)?;
        io::copy(file, &mut copy)?;
        let archive = contained(|| Ok(Archive::open(copy.path())?), &copy.path().display().to_string());
        let archive = archive.map_err(|error| io::Error::other(format!("the .cbv file cannot be read{error}")))?;
        Ok(Package { archive, file: copy.into_file() })
    }

    /// The pictures and pages in its folders have empty names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.archive.list().iter().map(|member| if member.is_asset() { "" } else { member.name() })
    }

    pub fn member(&self, at: usize) -> io::Result<Unpacking<'_>> {
        let member = &self.archive.list()[at];
        // The crate reserves the stated size, though only a block of it is used at a time.
        if member.size() > member.packed().saturating_mul(MAX_RATIO).max(WINDOW_BYTES as u64) {
            return Err(damaged(member));
        }
        (&self.file).seek(SeekFrom::Start(member.offset()))?;
        let packed = BufReader::new(&self.file).take(member.packed());
        Ok(Unpacking { member, packed, text: Vec::new(), given: 0, scratch: archive::Scratch::new() })
    }
}

/// A member of a `.cbv` file, unpacked a block at a time.
pub struct Unpacking<'a> {
    member: &'a Member,
    packed: Take<BufReader<&'a File>>,
    text: Vec<u8>,
    /// How much of `text` has been read.
    given: usize,
    scratch: archive::Scratch,
}

impl Unpacking<'_> {
    pub fn size(&self) -> u64 {
        self.member.size()
    }

    fn unpack_block(&mut self) -> io::Result<()> {
        let mut block = vec![0; archive::BLOCK_HEAD];
        self.packed.read_exact(&mut block)?;
        let len = archive::BlockHead::parse(&block).ok_or_else(|| damaged(self.member))?.payload_len;
        self.packed.by_ref().take(len.into()).read_to_end(&mut block)?;
        self.text.drain(..self.text.len().saturating_sub(WINDOW_BYTES));
        self.given = self.text.len();
        let decode = || Ok(codec::decode(self.member, &block, &mut self.text, &mut self.scratch)?);
        contained(decode, STEM).map(drop).map_err(|_| damaged(self.member))
    }
}

impl Read for Unpacking<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.given == self.text.len() && self.packed.limit() > 0 {
            self.unpack_block()?;
        }
        (&self.text[self.given..]).read(buffer).inspect(|len| self.given += len)
    }
}

fn damaged(member: &Member) -> io::Error {
    io::Error::other(format!("{} is damaged", member.name().escape_debug()))
}
