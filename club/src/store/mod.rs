//! The connection to SQLite or PostgreSQL.

mod columns;
mod dialect;
pub mod schema;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::migrate::MigrateError;
use sqlx::{Any, AnyConnection, AnyPool, Connection};

pub use self::columns::{Columns, damaged, variant_name};
use self::dialect::Dialect;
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
    dialect: Dialect,
}

impl Store {
    pub async fn open(storage: &Storage, schema: &Schema) -> Result<Store, OpenError> {
        sqlx::any::install_default_drivers();
        let (dialect, url) = match &storage.postgres_url {
            None => (Dialect::Sqlite, sqlite_url(&storage.folder, schema.sqlite_file)?),
            Some(url) if url.starts_with("postgres") => (Dialect::Postgres, url.clone()),
            Some(_) => return Err(OpenError::NotPostgres),
        };

        // A lone connection reports why it failed, where a pool would retry until it timed out.
        let mut connection = AnyConnection::connect(&url).await.map_err(OpenError::Connect)?;
        dialect.prepare(&mut connection).await.map_err(OpenError::Connect)?;
        dialect.migrator(schema).run(&mut connection).await.map_err(|error| match error {
            MigrateError::VersionMissing(version) => OpenError::Newer(version),
            error => OpenError::Migrate(error),
        })?;
        connection.close().await.map_err(OpenError::Connect)?;

        let pool = AnyPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(CONNECTION_WAIT)
            .after_connect(move |connection, _| Box::pin(dialect.prepare(connection)))
            .connect_lazy(&url)
            .map_err(OpenError::Connect)?;
        Ok(Store { pool, dialect })
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    pub async fn begin_write(&self) -> sqlx::Result<Transaction> {
        self.pool.begin_with(self.dialect.begin_write()).await
    }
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
