//! Makes a database fail or keeps it busy, from outside the club.

use std::time::Duration;

use kempelen_testing::{Site, sqlite_file_of};
use sqlx::{AssertSqlSafe, Connection};

pub const BREAKABLE_TABLES: [&str; 13] = [
    "chapters",
    "puzzle_searches",
    "pairings",
    "games",
    "outbox",
    "timers",
    "rating_changes",
    "challenges",
    "boards",
    "board_queue",
    "audit_log",
    "archive_log",
    "contributors",
];
const LOCK_TIME: Duration = Duration::from_millis(10);

/// Gives each of those tables triggers that fail while it is listed in `broken`.
pub async fn install(site: &Site) {
    let mut scripts = std::collections::BTreeMap::<&str, String>::new();
    for table in BREAKABLE_TABLES {
        let script =
            scripts.entry(sqlite_file_of(table)).or_insert("CREATE TABLE IF NOT EXISTS broken (name TEXT);".to_owned());
        if site.storage.postgres_url.is_some() {
            *script += &format!(
                "CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                     IF EXISTS (SELECT 1 FROM broken WHERE name = TG_TABLE_NAME) THEN RAISE 'simulated fault'; END IF;
                     RETURN NULL;
                 END $$;
                 CREATE TRIGGER fault BEFORE INSERT OR UPDATE OR DELETE ON {table} EXECUTE FUNCTION fail();"
            );
        } else {
            for verb in ["INSERT", "UPDATE", "DELETE"] {
                *script += &format!(
                    "CREATE TRIGGER fault_{verb}_{table} BEFORE {verb} ON {table}
                     WHEN EXISTS (SELECT 1 FROM broken WHERE name = '{table}') BEGIN SELECT RAISE(ABORT, 'simulated fault'); END;"
                );
            }
        }
    }
    for (file, script) in scripts {
        site.sql_in(file, &script).await;
    }
}

pub async fn set_broken(site: &Site, table: &str, is_broken: bool) {
    let statement =
        if is_broken { format!("INSERT INTO broken VALUES ('{table}')") } else { "DELETE FROM broken".to_owned() };
    site.sql_in(sqlite_file_of(table), &statement).await;
}

pub async fn while_locked(site: &Site, table: &str, work: impl Future<Output = ()>) {
    let mut connection = site.connect_to(sqlite_file_of(table)).await;
    let lock = match site.storage.postgres_url {
        Some(_) => format!("BEGIN; LOCK TABLE {table} IN EXCLUSIVE MODE"),
        None => "BEGIN IMMEDIATE".to_owned(),
    };
    sqlx::raw_sql(AssertSqlSafe(lock)).execute(&mut connection).await.unwrap();
    let release = async {
        tokio::time::sleep(LOCK_TIME).await;
        connection.close().await.unwrap();
    };
    tokio::join!(work, release);
}
