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
        lines.filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next()).collect()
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
        $crate::store::schema::Step {
            version: $version,
            name: $name,
            sqlite: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../migrations/sqlite/", $name, ".sql")),
            postgres: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../migrations/postgres/", $name, ".sql")),
        }
    };
}
pub(crate) use step;

pub const MAIN: Schema = Schema {
    sqlite_file: "kempelen.db",
    version_table: "migrations",
    steps: &[
        self::step!(1, "0001_accounts_and_games"),
        self::step!(2, "0002_boards"),
        self::step!(3, "0003_club"),
        self::step!(4, "0004_fair_play"),
        self::step!(5, "0005_servers"),
        self::step!(6, "0006_guarded_positions"),
        self::step!(7, "0007_peaks_after_voids"),
    ],
};
