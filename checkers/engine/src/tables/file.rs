//! The tables' cache: `KEMPENDS`, the format version (u16), a CRC-32 of the results, and the results.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{MAX_PIECES, Tables};

const FILE_NAME: &str = "checkers-endgames.bin";
const MAGIC: &[u8; 8] = b"KEMPENDS";
const FORMAT_VERSION: u16 = 1;

#[derive(Debug, thiserror::Error)]
#[error("cannot keep the endgame tables in {}: {source}", folder.display())]
pub struct TablesError {
    folder: PathBuf,
    source: io::Error,
}

impl Tables {
    fn header(&self) -> Vec<u8> {
        [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &crc32fast::hash(&self.results).to_le_bytes()].concat()
    }

    /// None unless `folder` has them whole and in this version. Anything else is a reason to generate them again.
    pub fn load(folder: &Path) -> Option<Tables> {
        let mut file = File::open(folder.join(FILE_NAME)).ok()?;
        let (mut tables, mut header) = (Tables::empty(MAX_PIECES), [0; MAGIC.len() + 6]);
        file.read_exact(&mut header).and_then(|()| file.read_exact(&mut tables.results)).ok()?;
        (tables.header() == header).then_some(tables)
    }

    /// The file appears whole or not at all, even if two programs save at once.
    pub fn save(&self, folder: &Path) -> Result<(), TablesError> {
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&self.header())?;
            file.write_all(&self.results)?;
            file.persist(folder.join(FILE_NAME))?;
            Ok(())
        };
        write().map_err(|source| TablesError { folder: folder.to_owned(), source })
    }
}
