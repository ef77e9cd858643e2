//! Which database a test runs on.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kempelen_club::Storage;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

thread_local! {
    /// While this thread's test runs on PostgreSQL: the database that goes with each data folder.
    static DATABASES: RefCell<Option<HashMap<PathBuf, Database>>> = const { RefCell::new(None) };
}

/// While it is kept, each data folder that the test uses has a PostgreSQL database of its own.
pub struct OnPostgres(());

impl OnPostgres {
    pub fn begin() -> OnPostgres {
        DATABASES.set(Some(HashMap::new()));
        OnPostgres(())
    }

    pub fn is_on() -> bool {
        DATABASES.with_borrow(Option::is_some)
    }
}

impl Drop for OnPostgres {
    fn drop(&mut self) {
        drop(DATABASES.take());
    }
}

pub fn storage_in(folder: &Path) -> Storage {
    let url =
        |databases: &mut HashMap<_, _>| databases.entry(folder.to_owned()).or_insert_with(Database::create).url.clone();
    Storage {
        folder: folder.to_owned(),
        postgres_url: DATABASES.with_borrow_mut(|databases| databases.as_mut().map(url)),
    }
}

/// On PostgreSQL, all the files are one database.
pub fn sqlite_file_of(table: &str) -> &'static str {
    match table {
        "contributors" | "evaluations" | "review_positions" | "analysis_jobs" => "analysis.db",
        _ if table.starts_with("puzzle") || table == "game_insights" => "analysis.db",
        _ if table.starts_with("archive_") => "archive.db",
        _ => "kempelen.db",
    }
}

pub(crate) fn url_of(storage: &Storage, sqlite_file: &str) -> String {
    let file = url::Url::from_file_path(storage.folder.join(sqlite_file)).unwrap();
    storage.postgres_url.clone().unwrap_or_else(|| format!("sqlite://{}", file.path()))
}

/// One on the PostgreSQL server that `KEMPELEN_TEST_POSTGRES` names.
pub struct Database {
    pub url: String,
    name: String,
}

impl Database {
    pub fn create() -> Database {
        let name = format!("test_{}", rand::random::<u64>());
        execute(server().as_str(), format!("CREATE DATABASE {name}"));
        Database { url: server().join(&name).unwrap().into(), name }
    }

    /// Ends every connection, and refuses new ones until it is called again.
    pub fn set_away(&self, is_away: bool) {
        let name = &self.name;
        execute(server().as_str(), format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {}", !is_away));
        let end_all = format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'");
        execute(server().as_str(), format!("{end_all} AND {is_away}"));
    }

    /// Returns how many rows it gave or changed.
    pub fn sql(&self, statement: &str) -> u64 {
        execute(&self.url, statement.to_owned())
    }

    pub fn try_sql(&self, statement: &str) -> sqlx::Result<u64> {
        try_execute(&self.url, statement.to_owned())
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        execute(server().as_str(), format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn server() -> url::Url {
    std::env::var("KEMPELEN_TEST_POSTGRES").expect("KEMPELEN_TEST_POSTGRES is a server's URL").parse().unwrap()
}

pub(crate) fn execute(url: &str, statement: String) -> u64 {
    try_execute(url, statement).unwrap()
}

/// On a thread of its own, so that async tests can call it too.
fn try_execute(url: &str, statement: String) -> sqlx::Result<u64> {
    let run = async {
        sqlx::any::install_default_drivers();
        let mut connection = AnyConnection::connect(url).await?;
        Ok(sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?.rows_affected())
    };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(run)).join().unwrap())
}
