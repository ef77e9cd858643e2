//! The connection to SQLite or PostgreSQL.

mod columns;
mod contents;
mod dialect;
mod member_columns;
pub mod schema;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::migrate::MigrateError;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Connection};
use tokio::sync::Semaphore;

pub(crate) use self::columns::from_row;
pub use self::columns::{Columns, damaged, from_json, rows_as_json, to_json, variant_name};
pub use self::contents::Contents;
pub use self::dialect::Dialect;
pub use self::member_columns::{Download, MemberColumn, OnDeletion};
use self::schema::Schema;
use crate::OpenError;

const MAX_CONNECTIONS: u32 = 8;
/// A request fails, rather than hangs, when the database is away.
const CONNECTION_WAIT: Duration = Duration::from_secs(10);

pub type Transaction = sqlx::Transaction<'static, Any>;

/// Where the club's data is.
#[derive(Clone)]
pub struct Storage {
    /// Holds this machine's files, and is made if it is missing.
    pub folder: PathBuf,
    /// Without one, the database is SQLite in the folder.
    pub postgres_url: Option<String>,
}

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    /// SQLite has one writer at a time, and makes the others poll for its lock. Sharing one connection queues them.
    writers: AnyPool,
    /// On SQLite that same connection, and on PostgreSQL one that no request can take.
    urgent_writer: AnyPool,
    /// Lets one writer at a time into that queue, so that a crowd of them never stands before the moves.
    write_semaphore: Arc<Semaphore>,
    dialect: Dialect,
}

impl Store {
    pub async fn open(storage: &Storage, schema: &Schema) -> Result<Store, OpenError> {
        let (dialect, url) = locate(storage, schema)?;
        // A lone connection reports why it failed, where a pool would retry until it timed out.
        let mut connection = AnyConnection::connect(&url).await.map_err(OpenError::Connect)?;
        dialect.prepare(&mut connection, false).await.map_err(OpenError::Connect)?;
        if dialect == Dialect::Sqlite {
            copy_if_outdated(&mut connection, &storage.folder, schema).await.map_err(OpenError::Copy)?;
        }
        dialect.migrator(schema).run(&mut connection).await.map_err(|error| match error {
            MigrateError::VersionMissing(version) => OpenError::Newer(version),
            error => OpenError::Migrate(error),
        })?;
        connection.close().await.map_err(OpenError::Connect)?;

        let connect = |connections, only_reads| {
            AnyPoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(CONNECTION_WAIT)
                .after_connect(move |connection, _| Box::pin(dialect.prepare(connection, only_reads)))
        };
        let pool = connect(MAX_CONNECTIONS, true).connect_lazy(&url).map_err(OpenError::Connect)?;
        let single = connect(1, false).test_before_acquire(dialect == Dialect::Postgres);
        let urgent_writer = match dialect {
            // Its thread has the priority of the one that opens it, so it is opened now, and kept.
            Dialect::Sqlite => single.min_connections(1).idle_timeout(None).max_lifetime(None).connect(&url).await,
            Dialect::Postgres => single.connect_lazy(&url),
        };
        let urgent_writer = urgent_writer.map_err(OpenError::Connect)?;
        let (writers, places) = match dialect {
            Dialect::Sqlite => (urgent_writer.clone(), 1),
            Dialect::Postgres => (pool.clone(), MAX_CONNECTIONS as usize),
        };
        Ok(Store { pool, writers, urgent_writer, write_semaphore: Arc::new(Semaphore::new(places)), dialect })
    }

    pub async fn close(&self) {
        self.urgent_writer.close().await;
        self.pool.close().await;
    }

    /// For reading. On SQLite it refuses to write, so that nothing can pass the queue of writers.
    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    pub fn skip_locked(&self) -> &'static str {
        self.dialect.skip_locked()
    }

    /// For one statement. Other writers may wait until it is dropped.
    pub async fn writer(&self) -> sqlx::Result<PoolConnection<Any>> {
        self.in_turn(self.writers.acquire()).await
    }

    pub async fn begin_write(&self) -> sqlx::Result<Transaction> {
        self.in_turn(self.writers.begin_with(self.dialect.begin_write())).await
    }

    /// Goes before all the waiting writers but one.
    pub async fn begin_urgent_write(&self) -> sqlx::Result<Transaction> {
        self.urgent_writer.begin_with(self.dialect.begin_write()).await
    }

    async fn in_turn<T>(&self, enter: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
        let turn = tokio::time::timeout(CONNECTION_WAIT, self.write_semaphore.acquire()).await;
        let _turn = turn.map_err(|_| sqlx::Error::PoolTimedOut)?;
        enter.await
    }

    pub async fn begin_snapshot(&self) -> sqlx::Result<Transaction> {
        self.pool.begin_with(self.dialect.begin_snapshot()).await
    }
}

/// Commits, and then tells this process's listeners. Both happen even if the request that waits for them is dropped.
pub async fn commit_then(transaction: Transaction, tell: impl FnOnce() + Send + 'static) -> sqlx::Result<()> {
    let committed = tokio::spawn(async move { transaction.commit().await.map(|()| tell()) });
    committed.await.map_err(|_| sqlx::Error::WorkerCrashed)?
}

/// `1, 2, 3` for an `IN` list, since the two databases have no common way to bind one. It starts with an id that no row
/// has, so that it is never empty. `NULL` would not do for `NOT IN`.
pub fn id_list(ids: impl IntoIterator<Item = i64>) -> String {
    ids.into_iter().fold("-1".to_owned(), |list, id| format!("{list}, {id}"))
}

/// Names this process's connections to PostgreSQL, so that other servers can end them if it freezes.
pub fn process_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| format!("kempelen {:016x}", rand::random::<u64>()));
    &NAME
}

/// The kind of database that holds the schema, and its URL.
pub fn locate(storage: &Storage, schema: &Schema) -> Result<(Dialect, String), OpenError> {
    sqlx::any::install_default_drivers();
    match &storage.postgres_url {
        None => Ok((Dialect::Sqlite, sqlite_url(&storage.folder, schema.sqlite_file)?)),
        Some(url) if url.starts_with("postgres") => Ok((Dialect::Postgres, url.clone())),
        Some(_) => Err(OpenError::NotPostgres),
    }
}

/// Keeps an SQLite file as it was before its migration, as the way back to the earlier program.
async fn copy_if_outdated(connection: &mut AnyConnection, folder: &Path, schema: &Schema) -> sqlx::Result<()> {
    if !Dialect::Sqlite.has_table(connection, schema.version_table).await? {
        return Ok(());
    }
    let version = schema.version_in(connection).await?;
    if (1..schema.latest()).contains(&version) {
        let copy = tempfile::NamedTempFile::new_in(std::path::absolute(folder)?)?;
        sqlx::query("VACUUM INTO $1").bind(copy.path().to_string_lossy().into_owned()).execute(connection).await?;
        copy.as_file().sync_all()?;
        let path = folder.join(format!("{}.version-{version}", schema.sqlite_file));
        copy.persist(&path).map_err(|failure| failure.error)?;
        tracing::info!("migrating the database; a copy of it as it was is in {}", path.display());
    }
    Ok(())
}

/// Makes the file first, so that a failure names its real cause and only the owner can read the password hashes.
fn sqlite_url(folder: &Path, file_name: &str) -> Result<String, OpenError> {
    let unwritable = |path: &Path| {
        let path = path.to_owned();
        move |cause| OpenError::Unwritable { path, cause }
    };
    fs::create_dir_all(folder).map_err(unwritable(folder))?;
    let file = std::path::absolute(folder.join(file_name)).map_err(unwritable(folder))?;
    // Closing a descriptor drops the process's locks on that file, so an existing database is left to SQLite.
    if !file.exists() {
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(&file).map_err(unwritable(&file))?;
    }
    let url = url::Url::from_file_path(&file).expect("the path is absolute");
    Ok(format!("sqlite://{}", url.path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const A_WRITE: &str = "INSERT INTO setup_links VALUES (x'01')";

    fn storage(folder: &tempfile::TempDir) -> Storage {
        Storage { folder: folder.path().to_owned(), postgres_url: None }
    }

    async fn tables(store: &Store) -> Vec<String> {
        let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
        sqlx::query_scalar(query).fetch_all(store.pool()).await.unwrap()
    }

    #[tokio::test]
    async fn a_backup_knows_every_table_of_every_version() {
        for schema in schema::ALL {
            let folder = tempfile::tempdir().unwrap();
            for count in 1..=schema.steps.len() {
                let early = Schema { steps: &schema.steps[..count], ..*schema };
                let mut known = schema.tables(early.latest());
                known.push(schema.version_table);
                known.sort_unstable();
                let store = Store::open(&storage(&folder), &early).await.unwrap();
                assert_eq!(tables(&store).await, known);
                store.close().await;
            }
        }
    }

    #[tokio::test]
    async fn no_write_passes_the_queue() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&storage(&folder), &schema::MAIN).await.unwrap();
        let refusal = sqlx::query(A_WRITE).execute(store.pool()).await.unwrap_err();
        assert!(refusal.to_string().contains("readonly"), "{refusal}");
    }

    #[tokio::test]
    async fn an_urgent_write_passes_a_crowd_of_others() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&storage(&folder), &schema::MAIN).await.unwrap();
        let (first, order) = (store.begin_write().await.unwrap(), std::sync::Mutex::new(Vec::new()));
        let write = async |urgent: bool| {
            let _open = if urgent { store.begin_urgent_write().await } else { store.begin_write().await }.unwrap();
            order.lock().unwrap().push(urgent);
        };
        let writes = futures_util::future::join_all([false, false, false, false, true].map(write));
        let (_, committed) = tokio::join!(biased; writes, first.commit());
        committed.unwrap();
        assert_eq!(order.into_inner().unwrap(), [false, true, false, false, false]);
    }

    #[tokio::test]
    async fn a_migration_leaves_a_copy_that_the_earlier_program_opens() {
        let (folder, early) =
            (tempfile::tempdir().unwrap(), Schema { steps: &schema::MAIN.steps[..2], ..schema::MAIN });
        let store = Store::open(&storage(&folder), &early).await.unwrap();
        sqlx::query(A_WRITE).execute(&mut *store.writer().await.unwrap()).await.unwrap();
        store.close().await;

        Store::open(&storage(&folder), &schema::MAIN).await.unwrap().close().await;
        assert!(matches!(Store::open(&storage(&folder), &early).await, Err(OpenError::Newer(3))));
        let copy =
            Store::open(&storage(&folder), &Schema { sqlite_file: "kempelen.db.version-2", ..early }).await.unwrap();
        assert_eq!(sqlx::query("SELECT * FROM setup_links").fetch_all(copy.pool()).await.unwrap().len(), 1);
    }
}
