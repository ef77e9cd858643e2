//! All that differs between SQLite and PostgreSQL. Every other query serves both.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, SqlStr};

use super::schema::Schema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub fn migrator(self, schema: &Schema) -> Migrator {
        let migrations = schema.steps.iter().map(|step| {
            let sql = SqlStr::from_static(if self == Dialect::Sqlite { step.sqlite } else { step.postgres });
            Migration::new(step.version, step.name.into(), MigrationType::Simple, sql, false)
        });
        let mut migrator = Migrator::with_migrations(migrations.collect());
        migrator.dangerous_set_table_name(schema.version_table);
        migrator
    }

    pub async fn prepare(self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        if self == Dialect::Sqlite {
            // With a write-ahead log, only FULL syncs each commit before it returns.
            sqlx::raw_sql("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").execute(connection).await?;
        }
        Ok(())
    }

    /// SQLite must take its write lock at the start: it does not wait for one in mid-transaction.
    pub fn begin_write(self) -> &'static str {
        match self {
            Dialect::Sqlite => "BEGIN IMMEDIATE",
            Dialect::Postgres => "BEGIN",
        }
    }
}
