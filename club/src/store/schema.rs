//! The migrations, built into the program. A released one never changes.

pub struct Schema {
    pub sqlite_file: &'static str,
    /// Records which steps have been applied.
    pub version_table: &'static str,
    pub steps: &'static [Step],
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
    steps: &[self::step!(1, "0001_accounts_and_games"), self::step!(2, "0002_boards"), self::step!(3, "0003_club")],
};
