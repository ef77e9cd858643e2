//! The migrations, built into the program. A released one never changes.

use sqlx::{AnyConnection, AssertSqlSafe};

pub struct Schema {
    pub sqlite_file: &'static str,
    /// Records which steps have been applied.
    pub version_table: &'static str,
    pub steps: &'static [Step],
}

impl Schema {
    pub fn latest(&self) -> i64 {
        self.steps.last().map_or(0, |step| step.version)
    }

    pub async fn version_in(&self, connection: &mut AnyConnection) -> sqlx::Result<i64> {
        let query = format!("SELECT COALESCE(MAX(version), 0) FROM {}", self.version_table);
        sqlx::query_scalar(AssertSqlSafe(query)).fetch_one(connection).await
    }

    /// The tables at a version. They are read off the steps, since PostgreSQL lists other programs' tables too.
    pub fn tables(&self, version: i64) -> Vec<&'static str> {
        let lines = self.steps.iter().filter(|step| step.version <= version).flat_map(|step| step.sqlite.lines());
        let mut tables = Vec::new();
        for line in lines {
            match line.trim_end_matches(';').split(' ').collect::<Vec<_>>()[..] {
                ["CREATE", "TABLE", table, ..] => tables.push(table),
                ["DROP", "TABLE", table] => tables.retain(|&kept| kept != table),
                _ => {}
            }
        }
        tables
    }
}

pub struct Step {
    pub version: i64,
    pub name: &'static str,
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

/// The step whose files are `migrations/sqlite/{name}.sql` and `migrations/postgres/{name}.sql`.
macro_rules! step {
    ($version:literal, $name:literal) => {
        Step {
            version: $version,
            name: $name,
            sqlite: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../migrations/sqlite/", $name, ".sql")),
            postgres: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../migrations/postgres/", $name, ".sql")),
        }
    };
}

pub const MAIN: Schema = Schema {
    sqlite_file: "kempelen.db",
    version_table: "migrations",
    steps: &[
        step!(1, "0001_accounts_and_games"),
        step!(2, "0002_boards"),
        step!(3, "0003_club"),
        step!(4, "0004_fair_play"),
        step!(5, "0005_servers"),
        step!(6, "0006_guarded_positions"),
        step!(7, "0007_peaks_after_voids"),
        step!(8, "0008_outbox_and_timers"),
        step!(9, "0009_members_by_id"),
        step!(10, "0010_interruptions"),
        step!(11, "0011_engines"),
        step!(12, "0012_checkers"),
        step!(13, "0013_tournaments"),
        step!(14, "0014_club_life"),
        step!(15, "0015_studies"),
        step!(16, "0016_rated_reports"),
    ],
};

/// On SQLite it is a file of its own, so that an import never holds the lock that a move needs.
pub const ARCHIVE: Schema = Schema {
    sqlite_file: "archive.db",
    version_table: "archive_migrations",
    steps: &[
        step!(1, "archive/0001_collections_and_blocks"),
        step!(2, "archive/0002_corrections"),
        step!(3, "archive/0003_checkers"),
    ],
};

/// Likewise, for a flood of results.
pub const ANALYSIS: Schema = Schema {
    sqlite_file: "analysis.db",
    version_table: "analysis_migrations",
    steps: &[
        step!(1, "analysis/0001_store_and_jobs"),
        step!(2, "analysis/0002_fair_play"),
        step!(3, "analysis/0003_turns"),
        step!(4, "analysis/0004_training"),
    ],
};

/// The main one is last, so that a backup's snapshot of it has every member whom the others name.
pub const ALL: [&Schema; 3] = [&ARCHIVE, &ANALYSIS, &MAIN];
