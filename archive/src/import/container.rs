//! Files that hold other files: zip, and ChessBase's `.cbv`.

use std::{
    io::{self, BufReader, Read, Seek},
    path::Path,
};

use super::{
    bounds::{Counted, invalid},
    input::printable,
};
use crate::chessbase::{self, Package};

/// A zip's list of files is held in memory, at several times this size. It is room for some 40,000 of them.
const MAX_ZIP_LIST_BYTES: u64 = 4 << 20;

pub(super) enum Container {
    Zip(zip::ZipArchive<BufReader<Counted>>),
    ChessBase(Package),
}

impl Container {
    pub fn starts_with(signature: &[u8]) -> bool {
        matches!(signature, [b'P', b'K', 3 | 5, 4 | 6, ..]) || chessbase::is_packed(signature)
    }

    pub fn open(mut file: Counted, signature: &[u8], scratch: &Path) -> io::Result<Container> {
        file.rewind().map_err(|_| invalid("a zip or .cbv file cannot be read from a pipe"))?;
        if chessbase::is_packed(signature) {
            return Package::open(&mut file, scratch).map(Container::ChessBase);
        }
        let allowed = file.allowed.clone();
        allowed.set(MAX_ZIP_LIST_BYTES);
        let zip = zip::ZipArchive::new(BufReader::new(file));
        if allowed.replace(u64::MAX) == 0 {
            return Err(invalid("the zip file is damaged, or lists too many files: join them into fewer"));
        }
        zip.map(Container::Zip).map_err(broken_zip)
    }

    /// Empty for what nobody put there: folders, the hidden files that a Mac adds, and a database's own pictures.
    pub fn names(&mut self) -> io::Result<Vec<String>> {
        let names: Vec<String> = match self {
            Container::Zip(zip) => (0..zip.len())
                .map(
                    |at| Ok(String::from_utf8_lossy(zip.by_index_raw(at).map_err(broken_zip)?.name_raw()).into_owned()),
                )
                .collect::<io::Result<_>>()?,
            Container::ChessBase(package) => package.names().map(str::to_owned).collect(),
        };
        let is_hidden = |name: &str| {
            let own = name.rsplit(['/', '\\']).next().unwrap_or_default();
            own.is_empty() || own.starts_with("._") || own == ".DS_Store"
        };
        Ok(names.iter().map(|name| if is_hidden(name) { String::new() } else { printable(name) }).collect())
    }

    /// A member, and the size that it is said to have.
    pub fn member(&mut self, at: usize) -> io::Result<(Box<dyn Read + '_>, u64)> {
        match self {
            Container::Zip(zip) => {
                let entry = zip.by_index(at).map_err(broken_zip)?;
                let bytes = entry.size();
                Ok((Box::new(entry), bytes))
            }
            Container::ChessBase(package) => {
                let member = package.member(at)?;
                let bytes = member.size();
                Ok((Box::new(member), bytes))
            }
        }
    }
}

fn broken_zip(error: zip::result::ZipError) -> io::Error {
    match error {
        zip::result::ZipError::UnsupportedArchive(zip::result::ZipError::PASSWORD_REQUIRED) => {
            invalid("it is locked with a password: unpack it first")
        }
        error => invalid(&format!("the zip file cannot be read: {error}")),
    }
}
