//! A segment's file: a version, a checksum, the length of each column, and the columns.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use memmap2::Mmap;
use xxhash_rust::xxh3::Xxh3;

use crate::import::MAX_UNSYNCED_BYTES;

/// Changes with the layout, the keys, the folding and the list of openings. It is written in the machine's byte order, like all numbers here,
/// so a file from another kind of machine is rebuilt too.
pub const VERSION: u64 = u64::from_be_bytes(*b"KMPIDX02");

/// The version and the checksum.
const PREAMBLE_BYTES: usize = 16;

/// The games that played one move from a position.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Branch {
    pub first_row: u32,
    pub rating_sum: u32,
    pub rated_games: u16,
    pub next: u16,
    /// Games by their result.
    pub results: [u16; 4],
}

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $item:ty,)*) => {
        const COLUMNS: usize = [$(stringify!($name)),*].len();

        #[derive(Default)]
        pub struct Draft {
            $(pub $name: Vec<$item>,)*
        }

        /// A game is known by its row. Each `…_starts` has a last entry for the end.
        pub struct Columns<'a> {
            $($(#[$doc])* pub $name: &'a [$item],)*
        }

        impl Draft {
            fn columns(&self) -> [&[u8]; COLUMNS] {
                [$(bytemuck::cast_slice(&self.$name),)*]
            }
        }

        impl<'a> Columns<'a> {
            fn read(file: &'a [u8]) -> Option<Columns<'a>> {
                let (lengths, mut rest) = file.get(PREAMBLE_BYTES..)?.split_at_checked(8 * COLUMNS)?;
                let mut lengths = bytemuck::try_cast_slice::<u8, u64>(lengths).ok()?.iter();
                let mut next = || {
                    let len = usize::try_from(*lengths.next()?).ok()?;
                    rest.split_off(..len.checked_next_multiple_of(8)?)?.get(..len)
                };
                Some(Columns { $($name: bytemuck::try_cast_slice(next()?).ok()?,)* })
            }
        }
    };
}

columns! {
    ids: i64,
    results: u8,
    /// Zero where unknown, as are ratings and codes.
    dates: u32,
    white_ratings: u16,
    black_ratings: u16,
    /// The mean of the ratings that are known.
    mean_ratings: u16,
    ecos: u16,
    /// Places in `player_texts`.
    whites: u16,
    blacks: u16,
    player_texts: u8,
    /// How many games each player has.
    player_games: u32,
    events: u16,
    event_texts: u8,
    /// The opening's number in the catalogue, and the place of its name by the game's tags.
    openings: u16,
    tagged_openings: u16,
    opening_texts: u8,
    fens: u16,
    fen_texts: u8,
    /// In plies.
    move_starts: u32,
    /// Places in `move_codes`.
    moves: u8,
    move_codes: u16,
    /// The least that each side has at any point, not counting pawns.
    fewest_officers: [u8; 2],
    /// The sorted slots of the pawn structures that many games reach.
    crowded_slots: u32,
    /// The sorted keys of positions that many games reach. Each has a branch for every move played from it.
    common_keys: u64,
    branch_starts: u32,
    branches: Branch,
    branch_rows: u16,
    /// The games that reach other positions or structures, by the top bits of the key.
    bucket_starts: u32,
    bucket_rows: u16,
}

impl Draft {
    /// The file appears whole or not at all. One that a power cut damages fails its checksum.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let columns = self.columns();
        let lengths = columns.map(|column| column.len() as u64);
        let padded = columns.iter().flat_map(|column| [column, &[0; 8][..column.len().wrapping_neg() % 8]]);
        let body = || std::iter::once(bytemuck::cast_slice(&lengths)).chain(padded.clone());
        let mut checksum = Xxh3::new();
        body().for_each(|part| checksum.update(part));

        let partial = path.with_extension("partial");
        let write = || {
            let mut file = BufWriter::new(File::create(&partial)?);
            file.write_all(bytemuck::cast_slice(&[VERSION, checksum.digest()]))?;
            let mut unsynced = 0;
            for piece in body().flat_map(|part| part.chunks(MAX_UNSYNCED_BYTES)) {
                file.write_all(piece)?;
                unsynced += piece.len();
                if unsynced >= MAX_UNSYNCED_BYTES {
                    file.get_ref().sync_data()?;
                    unsynced = 0;
                }
            }
            file.flush()?;
            fs::rename(&partial, path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&partial)))
    }
}

/// The index of some consecutive blocks of one collection. It never changes.
pub struct Segment(Mmap);

impl Segment {
    /// Fails if the file is missing, damaged or of another version.
    pub fn open(path: &Path) -> io::Result<Segment> {
        let mut file = File::open(path)?;
        let mut preamble = [0u64; 2];
        file.read_exact(bytemuck::cast_slice_mut(&mut preamble))?;
        // Reading, unlike going through the map, leaves the pages out of this process's memory.
        let (mut checksum, mut buffer) = (Xxh3::new(), vec![0; 128 << 10]);
        while let len @ 1.. = file.read(&mut buffer)? {
            checksum.update(&buffer[..len]);
        }
        // SAFETY: index files are renamed into place when complete, and afterwards only ever unlinked, so the mapped
        // bytes do not change.
        #[expect(unsafe_code)]
        let map = unsafe { Mmap::map(&file) }?;
        if preamble != [VERSION, checksum.digest()] || Columns::read(&map).is_none() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the index file is damaged"));
        }
        Ok(Segment(map))
    }

    pub(super) fn columns(&self) -> Columns<'_> {
        Columns::read(&self.0).expect("the layout was checked when the file was opened")
    }
}

/// The part of `items` that belongs to `place`.
pub fn span<'a, T>(items: &'a [T], starts: &[u32], place: usize) -> &'a [T] {
    &items[starts[place] as usize..starts[place + 1] as usize]
}
