use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use ciborium::Value;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Connection, Transaction};

use super::format::{BackupRecord, Reader};
use super::{BackupError, Unreadable};
use crate::store::schema::{self, Schema};
use crate::store::{self, Dialect};
use crate::{OpenError, Storage, time};

/// One statement takes rows until it has this many values or bytes. SQLite is slow to read a longer one.
const BATCH_VALUES: usize = 500;
const BATCH_BYTES: usize = 4 << 20;

/// Makes the storage hold the backup's site, or changes nothing. No server may be using it.
///
/// A PostgreSQL database must hold no site. SQLite files that are in the way move to a folder, which is returned.
pub async fn restore(storage: &Storage, file: impl Read) -> Result<Option<PathBuf>, BackupError> {
    let mut reader = Reader::new(file)?;
    let versions = match reader.read()? {
        BackupRecord::Schemas(versions) if !versions.is_empty() => known_versions(&versions)?,
        _ => return Err(Unreadable::Damaged("it does not begin with its versions".to_owned()).into()),
    };
    fs::create_dir_all(&storage.folder)?;
    let staging = tempfile::Builder::new().prefix("restoring-").tempdir_in(&storage.folder)?;
    let mut connections = connect(&Storage { folder: staging.path().to_owned(), ..storage.clone() }, &versions).await?;
    let mut target = Target::create(&mut connections, &versions).await?;
    target.fill(&mut reader).await?;
    // The index belongs to whatever was here before.
    let index = storage.folder.join(crate::archive::INDEX_FOLDER);
    if index.exists() {
        fs::remove_dir_all(index)?;
    }
    target.commit().await?;
    for (_, connection) in connections {
        connection.close().await?;
    }
    if storage.postgres_url.is_some() { Ok(None) } else { swap_files(staging.path(), &storage.folder) }
}

/// An older backup is restored as it was, and migrated like any other data when it is next opened.
fn known_versions(versions: &BTreeMap<String, i64>) -> Result<Vec<(&'static Schema, i64)>, BackupError> {
    let known = |(name, &version): (&String, &i64)| {
        let schema = schema::ALL.into_iter().find(|schema| schema.version_table == name && version <= schema.latest());
        Ok((schema.ok_or(Unreadable::Newer)?, version))
    };
    versions.iter().map(known).collect()
}

/// One connection for each schema, or on PostgreSQL one for all.
async fn connect(storage: &Storage, versions: &[(&Schema, i64)]) -> Result<Vec<(Dialect, AnyConnection)>, BackupError> {
    let mut connections = Vec::new();
    for (schema, _) in versions.iter().take(if storage.postgres_url.is_some() { 1 } else { versions.len() }) {
        let (dialect, url) = store::locate(storage, schema)?;
        let mut connection = AnyConnection::connect(&url).await.map_err(OpenError::Connect)?;
        dialect.before_restoring(&mut connection).await?;
        connections.push((dialect, connection));
    }
    Ok(connections)
}

/// New databases, each inside a transaction.
struct Target<'a> {
    transactions: Vec<(Dialect, Transaction<'a, Any>)>,
    /// Each table's transaction, by its index.
    tables: HashMap<&'static str, usize>,
}

impl<'a> Target<'a> {
    async fn create(
        connections: &'a mut [(Dialect, AnyConnection)],
        versions: &[(&Schema, i64)],
    ) -> Result<Target<'a>, BackupError> {
        let (mut transactions, mut homes) = (Vec::new(), HashMap::new());
        for (dialect, connection) in connections {
            transactions.push((*dialect, connection.begin().await?));
        }
        for (&(schema, version), index) in versions.iter().zip((0..transactions.len()).cycle()) {
            let (dialect, transaction) = &mut transactions[index];
            if dialect.has_table(transaction, schema.version_table).await? {
                return Err(BackupError::Occupied);
            }
            dialect.migrator(schema).run_to(version, &mut **transaction).await.map_err(OpenError::Migrate)?;
            let tables = schema.tables(version);
            let defer = tables.iter().map(|table| dialect.defer_references(table));
            // A migration may have added rows, of which the backup has its own.
            let empty = tables.iter().map(|table| format!("DELETE FROM {table};"));
            sqlx::raw_sql(AssertSqlSafe(defer.chain(empty).collect::<String>())).execute(&mut **transaction).await?;
            homes.extend(tables.into_iter().map(|table| (table, index)));
        }
        Ok(Target { transactions, tables: homes })
    }

    async fn fill(&mut self, reader: &mut Reader<impl Read>) -> Result<(), BackupError> {
        let mut record = reader.read()?;
        while let BackupRecord::Table { name, columns } = record {
            let is_plain = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let index = self.tables.get(name.as_str()).filter(|_| columns.iter().all(is_plain));
            let index = *index.ok_or_else(|| Unreadable::Damaged(format!("its table {name:?} is unknown")))?;
            let (connection, mut batch) = (&mut *self.transactions[index].1, Batch::default());
            let insert = format!("INSERT INTO {name} (\"{}\") VALUES ", columns.join("\", \""));
            record = loop {
                match reader.read()? {
                    BackupRecord::Row(row) => batch.push(row),
                    next => break next,
                }
                if batch.values.len() >= BATCH_VALUES || batch.bytes >= BATCH_BYTES {
                    std::mem::take(&mut batch).insert(&insert, connection).await?;
                }
            };
            batch.insert(&insert, connection).await?;
        }
        if record == BackupRecord::End {
            Ok(())
        } else {
            Err(Unreadable::Damaged("a record is out of place".to_owned()).into())
        }
    }

    async fn commit(self) -> sqlx::Result<()> {
        for (index, (dialect, mut transaction)) in self.transactions.into_iter().enumerate() {
            for (table, _) in self.tables.iter().filter(|&(_, &home)| home == index) {
                sqlx::raw_sql(AssertSqlSafe(dialect.after_restoring(table))).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Batch {
    /// Each row's places, as in `($1, NULL, $2)`. PostgreSQL would want to know the type of a bound null.
    rows: Vec<String>,
    values: Vec<Value>,
    bytes: usize,
}

impl Batch {
    fn push(&mut self, row: Vec<Value>) {
        let place = |value: Value| {
            if value.is_null() {
                return "NULL".to_owned();
            }
            self.bytes += value.as_bytes().map(Vec::len).or(value.as_text().map(str::len)).unwrap_or(0);
            self.values.push(value);
            format!("${}", self.values.len())
        };
        let places: Vec<String> = row.into_iter().map(place).collect();
        self.rows.push(format!("({})", places.join(", ")));
    }

    async fn insert(self, statement: &str, connection: &mut AnyConnection) -> Result<(), BackupError> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut query = sqlx::query(AssertSqlSafe(format!("{statement}{}", self.rows.join(", ")))).persistent(false);
        for value in self.values {
            query = match value {
                Value::Text(text) => query.bind(text),
                Value::Bytes(bytes) => query.bind(bytes),
                other => {
                    let number = other.as_integer().and_then(|number| i64::try_from(number).ok());
                    query.bind(number.ok_or_else(|| Unreadable::Damaged("a value fits no column".to_owned()))?)
                }
            };
        }
        query.execute(connection).await?;
        Ok(())
    }
}

fn swap_files(staging: &Path, folder: &Path) -> Result<Option<PathBuf>, BackupError> {
    let aside = folder.join(format!("replaced-{}", time::wall().0));
    for name in schema::ALL.map(|schema| schema.sqlite_file) {
        for part in ["", "-wal", "-shm"].map(|suffix| format!("{name}{suffix}")) {
            if folder.join(&part).exists() {
                fs::create_dir_all(&aside)?;
                fs::rename(folder.join(&part), aside.join(&part))?;
            }
        }
        if staging.join(name).exists() {
            fs::rename(staging.join(name), folder.join(name))?;
        }
    }
    Ok(aside.exists().then_some(aside))
}
