//! A line that names the format and its version, and then records in CBOR, compressed by zstd with a checksum.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use ciborium::Value;
use serde::{Deserialize, Serialize};

const NAME: &str = "Kempelen backup ";
const VERSION: u32 = 1;
const MAX_FIRST_LINE_BYTES: u64 = 32;
/// Far above the largest row, a block of the archive, so that a damaged length cannot use up the memory.
const MAX_RECORD_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not a backup of Kempelen")]
    NotABackup,
    #[error("it was made by a newer Kempelen; upgrade this program")]
    Newer,
    #[error("it is damaged or cut short: {0}")]
    Damaged(String),
    #[error(transparent)]
    File(#[from] io::Error),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BackupRecord {
    /// The first: how far each schema was migrated, by the name of the table that records it.
    Schemas(BTreeMap<String, i64>),
    /// The rows that follow belong to it. An empty table has no record.
    Table {
        name: String,
        columns: Vec<String>,
    },
    Row(Vec<Value>),
    End,
}

pub struct Writer<W: Write>(BufWriter<zstd::Encoder<'static, W>>);

impl<W: Write> Writer<W> {
    pub fn new(mut file: W) -> io::Result<Writer<W>> {
        writeln!(file, "{NAME}{VERSION}")?;
        let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        Ok(Writer(BufWriter::new(encoder)))
    }

    pub fn write(&mut self, record: &BackupRecord) -> io::Result<()> {
        ciborium::into_writer(record, &mut self.0).map_err(|error| match error {
            ciborium::ser::Error::Io(error) => error,
            ciborium::ser::Error::Value(cause) => io::Error::other(cause),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write(&BackupRecord::End)?;
        self.0.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.flush()
    }
}

pub struct Reader<R: Read>(BufReader<zstd::Decoder<'static, BufReader<R>>>);

impl<R: Read> Reader<R> {
    pub fn new(file: R) -> Result<Reader<R>, Unreadable> {
        let mut file = BufReader::new(file);
        match version_of(&mut file)? {
            None => Err(Unreadable::NotABackup),
            Some(VERSION) => Ok(Reader(BufReader::new(zstd::Decoder::with_buffer(file)?))),
            Some(_) => Err(Unreadable::Newer),
        }
    }

    /// By the time that it gives [`BackupRecord::End`], the checksum has held.
    pub fn read(&mut self) -> Result<BackupRecord, Unreadable> {
        let damaged = |cause: &dyn std::fmt::Display| Unreadable::Damaged(cause.to_string());
        let record = ciborium::from_reader((&mut self.0).take(MAX_RECORD_BYTES)).map_err(|error| match error {
            ciborium::de::Error::Io(cause) => damaged(&cause),
            _ => damaged(&"a record cannot be read"),
        })?;
        if record == BackupRecord::End && !self.0.fill_buf().map_err(|cause| damaged(&cause))?.is_empty() {
            return Err(damaged(&"something follows its end"));
        }
        Ok(record)
    }
}

/// Whether the file begins as a backup of any version does.
pub fn is_backup(file: impl Read) -> io::Result<bool> {
    Ok(version_of(&mut BufReader::new(file))?.is_some())
}

fn version_of(file: &mut impl BufRead) -> io::Result<Option<u32>> {
    let mut line = Vec::new();
    file.take(MAX_FIRST_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(str::from_utf8(&line).ok().and_then(|line| line.strip_prefix(NAME)?.strip_suffix('\n')?.parse().ok()))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn records() -> Vec<BackupRecord> {
        let row = |id: i64| BackupRecord::Row(vec![id.into(), "né\0".into(), Value::Bytes(vec![0, 255]), Value::Null]);
        let table = BackupRecord::Table { name: "users".to_owned(), columns: vec!["id".to_owned()] };
        [table].into_iter().chain([i64::MIN, 0, i64::MAX].map(row)).collect()
    }

    fn read(file: &[u8]) -> Result<Vec<BackupRecord>, Unreadable> {
        let mut reader = Reader::new(file)?;
        std::iter::repeat_with(|| reader.read()).take_while(|record| !matches!(record, Ok(BackupRecord::End))).collect()
    }

    #[test]
    fn a_changed_file_is_refused_or_still_gives_the_same_records() {
        let mut file = Vec::new();
        let mut writer = Writer::new(&mut file).unwrap();
        records().iter().try_for_each(|record| writer.write(record)).and_then(|()| writer.finish()).unwrap();
        assert_eq!(read(&file).unwrap(), records());
        assert!((0..file.len()).all(|length| read(&file[..length]).is_err()));

        let mut random = rand::rngs::StdRng::seed_from_u64(1);
        for _ in 0..500 {
            let (mut changed, place) = (file.clone(), random.random_range(0..file.len()));
            changed[place] ^= random.random_range(1..=u8::MAX);
            assert!(read(&changed).ok().is_none_or(|read| read == records()), "byte {place}");
        }
    }

    #[test]
    fn other_files_are_told_from_newer_backups() {
        assert!(matches!(read(b"SQLite format 3\0"), Err(Unreadable::NotABackup)));
        assert!(matches!(read(b"Kempelen backup 2\n"), Err(Unreadable::Newer)));
    }
}
