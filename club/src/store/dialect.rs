//! All that differs between SQLite and PostgreSQL. Every other query serves both.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AssertSqlSafe, Database, Postgres, SqlStr};

use super::schema::Schema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub fn of(connection: &AnyConnection) -> Dialect {
        if connection.backend_name() == <Postgres as Database>::NAME { Dialect::Postgres } else { Dialect::Sqlite }
    }

    /// In order of id, and so that others may still add rows that refer to them. SQLite's writer has the whole file.
    pub async fn lock_rows(self, connection: &mut AnyConnection, table: &'static str, ids: &[i64]) -> sqlx::Result<()> {
        if self == Dialect::Postgres && !ids.is_empty() {
            let statement = format!(
                "SELECT id FROM {table} WHERE id = ANY (CAST(string_to_array($1, ',') AS BIGINT[]))
                 ORDER BY id FOR NO KEY UPDATE"
            );
            let ids: Vec<String> = ids.iter().map(i64::to_string).collect();
            sqlx::query(AssertSqlSafe(statement)).bind(ids.join(",")).execute(connection).await?;
        }
        Ok(())
    }

    /// Keeps other transactions that lock the same name waiting, where no row stands for what they count.
    pub async fn lock_name(self, connection: &mut AnyConnection, name: &str) -> sqlx::Result<()> {
        if self == Dialect::Postgres {
            let lock = sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(hashtext($1))");
            lock.bind(name).execute(connection).await?;
        }
        Ok(())
    }

    pub fn migrator(self, schema: &Schema) -> Migrator {
        let migrations = schema.steps.iter().map(|step| {
            let sql = SqlStr::from_static(if self == Dialect::Sqlite { step.sqlite } else { step.postgres });
            Migration::new(step.version, step.name.into(), MigrationType::Simple, sql, false)
        });
        let mut migrator = Migrator::with_migrations(migrations.collect());
        migrator.dangerous_set_table_name(schema.version_table);
        migrator
    }

    /// On PostgreSQL the same connections read and write, so `only_reads` means nothing there.
    pub async fn prepare(self, connection: &mut AnyConnection, only_reads: bool) -> sqlx::Result<()> {
        match self {
            Dialect::Sqlite if only_reads => sqlx::raw_sql("PRAGMA query_only = ON").execute(connection).await,
            // With a write-ahead log, only FULL syncs each commit before it returns.
            Dialect::Sqlite => {
                sqlx::raw_sql("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").execute(connection).await
            }
            Dialect::Postgres => {
                let name = sqlx::query("SELECT set_config('application_name', $1, false)").bind(super::process_name());
                name.execute(connection).await
            }
        }
        .map(drop)
    }

    /// Ends a query that picks a job, so that two takers pick different ones. SQLite has one writer at a time anyway.
    pub fn skip_locked(self) -> &'static str {
        match self {
            Dialect::Sqlite => "",
            Dialect::Postgres => "FOR UPDATE SKIP LOCKED",
        }
    }

    /// A transaction in which every read sees the same moment, and which holds up no writer.
    pub fn begin_snapshot(self) -> &'static str {
        match self {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        }
    }

    pub async fn has_table(self, connection: &mut AnyConnection, name: &str) -> sqlx::Result<bool> {
        let query = match self {
            Dialect::Sqlite => "SELECT 1 FROM sqlite_schema WHERE name = $1",
            Dialect::Postgres => "SELECT 1 WHERE to_regclass($1) IS NOT NULL",
        };
        Ok(!sqlx::query(query).bind(name).fetch_all(connection).await?.is_empty())
    }

    /// A restored row may refer to one that comes later. SQLite could defer its checks, but in quadratic time.
    pub async fn before_restoring(self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        if self == Dialect::Sqlite {
            sqlx::raw_sql("PRAGMA foreign_keys = OFF").execute(connection).await?;
        }
        Ok(())
    }

    pub fn defer_references(self, table: &str) -> String {
        match self {
            Dialect::Sqlite => String::new(),
            Dialect::Postgres => alter_references(table, "DEFERRABLE INITIALLY DEFERRED"),
        }
    }

    /// Checks the table's references, and has new ids follow the restored ones, as SQLite's do by themselves.
    pub fn after_restoring(self, table: &str) -> String {
        match self {
            Dialect::Sqlite => String::new(),
            Dialect::Postgres => format!(
                "SET CONSTRAINTS ALL IMMEDIATE; {}
                 DO $$ DECLARE counter text; BEGIN
                     FOR counter IN SELECT attname FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attidentity <> '' LOOP
                         EXECUTE format('SELECT setval(pg_get_serial_sequence(''{table}'', %1$L), MAX(%1$I)) FROM {table} WHERE %1$I > 0', counter);
                     END LOOP;
                 END $$;",
                alter_references(table, "NOT DEFERRABLE")
            ),
        }
    }

    /// SQLite must take its write lock at the start: it does not wait for one in mid-transaction.
    pub fn begin_write(self) -> &'static str {
        match self {
            Dialect::Sqlite => "BEGIN IMMEDIATE",
            Dialect::Postgres => "BEGIN",
        }
    }
}

fn alter_references(table: &str, timing: &str) -> String {
    format!(
        "DO $$ DECLARE reference text; BEGIN
             FOR reference IN SELECT conname FROM pg_constraint WHERE conrelid = '{table}'::regclass AND contype = 'f' LOOP
                 EXECUTE format('ALTER TABLE {table} ALTER CONSTRAINT %I {timing}', reference);
             END LOOP;
         END $$;"
    )
}
