//! The files of an import, and which of them belong together.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::{chessbase, scid::Version};

/// Search aids, pictures and settings that ChessBase keeps beside a database.
const CHESSBASE_EXTRAS: [&str; 21] = [
    "cbe", "cbl", "cbtt", "flags", "cbm", "cit", "cib", "cit2", "cib2", "cbb", "cbgi", "pgi", "ini", "ckn", "cko",
    "ck1", "ck2", "cpn", "cpo", "cp1", "cp2",
];

pub struct Input {
    pub name: String,
    pub(super) source: Source,
}

/// A command may name more files than can be open at once, so those are opened in their turn.
pub(super) enum Source {
    Open(File),
    Path(PathBuf),
}

impl Input {
    pub fn new(name: &str, file: File) -> Input {
        Input { name: printable(name), source: Source::Open(file) }
    }

    /// The file at each path, once, and with any file of a database the others that lie beside it.
    pub fn at_paths(paths: &[PathBuf]) -> Vec<Input> {
        let mut seen = HashSet::new();
        let all = paths.iter().flat_map(|path| companions(path).unwrap_or_else(|| vec![path.clone()]));
        all.filter(|path| seen.insert(path.clone()))
            .map(|path| Input { name: printable(&path.display().to_string()), source: Source::Path(path) })
            .collect()
    }

    /// Zero for a pipe.
    pub fn bytes(&self) -> u64 {
        let metadata = match &self.source {
            Source::Open(file) => file.metadata(),
            Source::Path(path) => path.metadata(),
        };
        metadata.map_or(0, |metadata| metadata.len())
    }

    pub(super) fn open(&self) -> io::Result<File> {
        match &self.source {
            Source::Open(file) => file.try_clone(),
            Source::Path(path) => File::open(path),
        }
    }
}

/// Control characters would act on the terminal that shows the name.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

fn companions(path: &Path) -> Option<Vec<PathBuf>> {
    let database = database_of(path.file_name()?.to_str()?)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let names = folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut names: Vec<String> = names.filter(|name| database_of(name).as_ref() == Some(&database)).collect();
    names.sort();
    let has_index = names.iter().any(|name| extension(name) == database.1.needed()[0]);
    (has_index || database.1.needed().contains(&&*extension(path.to_str()?)))
        .then(|| names.into_iter().map(|name| path.with_file_name(name)).collect())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Format {
    Scid(Version),
    ChessBase,
}

impl Format {
    /// The extensions of the files that it cannot do without, the index first.
    pub fn needed(self) -> &'static [&'static str] {
        match self {
            Format::Scid(Version::Four) => &["si4", "sn4", "sg4"],
            Format::Scid(Version::Five) => &["si5", "sn5", "sg5"],
            Format::ChessBase => &chessbase::NEEDED,
        }
    }

    pub fn reads(self, extension: &str) -> bool {
        self.needed().contains(&extension) || (self == Format::ChessBase && extension == chessbase::OPTIONAL)
    }
}

/// In lower case, and empty if there is none.
pub(super) fn extension(name: &str) -> String {
    name.rsplit_once('.')
        .map(|(_, end)| end)
        .filter(|end| !end.contains(['/', '\\']))
        .unwrap_or_default()
        .to_lowercase()
}

/// The stem and format of the database that a file of this name would be part of. Windows ignores their case.
fn database_of(name: &str) -> Option<(String, Format)> {
    let (stem, extension) = (name.rsplit_once('.')?.0.to_lowercase(), extension(name));
    let formats = [Format::Scid(Version::Four), Format::Scid(Version::Five), Format::ChessBase];
    let format = formats.into_iter().find(|format| format.reads(&extension));
    Some((stem, format.or(CHESSBASE_EXTRAS.contains(&&*extension).then_some(Format::ChessBase))?))
}

/// Files by their places in a list.
pub(super) enum Unit {
    File(usize),
    Database(Format, Vec<usize>),
}

/// Each database comes where the first of its files does.
pub(super) fn units(names: &[String]) -> Vec<Unit> {
    let is_needed = |name: &str, format: Format| format.needed().contains(&&*extension(name));
    let databases: HashSet<_> =
        names.iter().filter_map(|name| database_of(name).filter(|&(_, format)| is_needed(name, format))).collect();
    let (mut units, mut places) = (Vec::new(), HashMap::new());
    for (file, name) in names.iter().enumerate() {
        let Some(database) = database_of(name).filter(|database| databases.contains(database)) else {
            units.push(Unit::File(file));
            continue;
        };
        let format = database.1;
        let place = *places.entry(database).or_insert_with(|| {
            units.push(Unit::Database(format, Vec::new()));
            units.len() - 1
        });
        if let Unit::Database(_, files) = &mut units[place] {
            files.push(file);
        }
    }
    units
}

/// Why a file of this name cannot be read, if it is of a known kind that holds games.
pub(super) fn unsupported(name: &str) -> Option<&'static str> {
    Some(match extension(name).as_str() {
        "si3" | "sn3" | "sg3" => "Scid 3 databases are not read: open it in Scid, and copy its games to a new database",
        "2cbh" | "2cbg" | "2cba" | "2lid" | "2lgd" | "2lcd" => {
            "the .2cbh format of ChessBase 17 and later is not read: copy its games to a .cbh database, or to PGN"
        }
        "cbz" => "a ChessBase archive with a password is not read: save it as .cbv, without one",
        "cbf" | "cbi" | "cbone" => "this ChessBase format is not read: copy its games to a .cbh database, or to PGN",
        _ => return None,
    })
}
