//! The test application.
//!
//! A [`Site`] is the club in the test's own process. It gives members and admins, a [`Screen`] for a player or spectator,
//! and a [`Bridge`] for a board. A [`Server`] is the built program, which a [`Client`] uses as a visitor, a member or a
//! program with a token, and [`kempelen`] as the command line. [`on_both_databases`] runs a test of either twice.
#![allow(clippy::unwrap_used, reason = "a test just stops when its set-up fails")]

mod archive;
mod bridge;
mod client;
mod database;
pub mod mock_site;
mod screen;
mod server;
mod site;
mod waiting;

pub use self::archive::{import, pgn_file};
pub use self::bridge::{Bridge, join};
pub use self::client::{ALL_SCOPES, Client, Reply, Socket};
pub use self::database::{Database, OnPostgres, sqlite_file_of, storage_in};
pub use self::screen::{Screen, pair, slow_terms, terms};
pub use self::server::{Server, kempelen};
pub use self::site::{HOME, Site, principal};
pub use self::waiting::{eventually, skip_seconds, until};

/// Of every account that a test makes.
pub const PASSWORD: &str = "correct horse";

/// Runs each named test on SQLite, and on the PostgreSQL server that `KEMPELEN_TEST_POSTGRES` names.
///
/// Each is an `async fn(&mut Site)`. After `fn` or `async fn` they take nothing, and set up what they need.
#[macro_export]
macro_rules! on_both_databases {
    (fn $($name:ident),* $(,)?) => {
        $($crate::on_both_databases!(@module $name, #[test], (), super::$name());)*
    };
    (async fn $($name:ident),* $(,)?) => {
        $($crate::on_both_databases!(@module $name, #[tokio::test(flavor = "multi_thread", worker_threads = 2)], (async), super::$name().await);)*
    };
    ($($name:ident),* $(,)?) => {
        $($crate::on_both_databases!(@module $name, #[tokio::test], (async), {
            let mut site = $crate::Site::new().await;
            super::$name(&mut site).await;
            site.club.close().await;
        });)*
    };
    (@module $name:ident, #[$test:meta], ($($qualifier:tt)?), $run:expr) => {
        mod $name {
            #[$test]
            $($qualifier)? fn sqlite() {
                $run;
            }

            #[$test]
            #[ignore = "needs KEMPELEN_TEST_POSTGRES"]
            $($qualifier)? fn postgres() {
                let _databases = $crate::OnPostgres::begin();
                $run;
            }
        }
    };
}
