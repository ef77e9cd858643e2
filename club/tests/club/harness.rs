//! A club on a fresh database of either kind.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use futures_util::TryStreamExt;
use kempelen_club::{Caller, Club, Member, Storage};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

pub const HOME: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const PASSWORD: &str = "correct horse";

/// Runs each named `async fn(&mut Site)` on SQLite, and on the PostgreSQL server that `KEMPELEN_TEST_POSTGRES` names.
macro_rules! on_both_databases {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() {
                super::$name(&mut $crate::harness::Site::new(false).await).await;
            }

            #[tokio::test]
            #[ignore = "needs KEMPELEN_TEST_POSTGRES"]
            async fn postgres() {
                let mut site = $crate::harness::Site::new(true).await;
                super::$name(&mut site).await;
                site.drop_database().await;
            }
        }
    )*};
}

pub struct Site {
    pub club: Club,
    pub storage: Storage,
    _folder: TempDir,
}

impl Site {
    pub async fn new(postgres: bool) -> Site {
        Site::prepared(postgres, async |_| {}).await
    }

    /// `prepare` gets the storage while it is still empty.
    pub async fn prepared(postgres: bool, prepare: impl AsyncFnOnce(&Storage)) -> Site {
        let folder = tempfile::Builder::new().prefix("odd name #1?%").tempdir().unwrap();
        let mut storage = Storage { folder: folder.path().to_owned(), postgres_url: None };
        if postgres {
            let name = format!("test_{}", rand::random::<u64>());
            execute(postgres_server().as_str(), &format!("CREATE DATABASE {name}")).await;
            storage.postgres_url = Some(postgres_server().join(&name).unwrap().into());
        }
        prepare(&storage).await;
        let club = Club::open(&storage).await.unwrap();
        club.start().await.unwrap();
        Site { club, storage, _folder: folder }
    }

    /// Closing saves nothing, so this is what a crash leaves too.
    pub async fn restart(&mut self) {
        self.club.close().await;
        self.club = Club::open(&self.storage).await.unwrap();
        self.club.start().await.unwrap();
    }

    pub async fn member(&self, name: &str) -> Member {
        let token = self.club.sign_up(name, PASSWORD, HOME).await.unwrap();
        self.club.member(&token).await.unwrap().unwrap()
    }

    pub async fn admin(&self) -> Member {
        self.club.add_user("Wolfgang", PASSWORD, true).await.unwrap();
        let token = self.club.log_in("Wolfgang", PASSWORD, HOME).await.unwrap();
        self.club.member(&token).await.unwrap().unwrap()
    }

    pub async fn personal_data(&self, member: &Member) -> serde_json::Value {
        let pieces = self.club.personal_data(member, "http://club".to_owned()).await.unwrap();
        serde_json::from_str(&pieces.try_collect::<String>().await.unwrap()).unwrap()
    }

    /// Changes the database behind the club's back.
    pub async fn sql(&self, statement: &str) {
        self.sql_in("kempelen.db", statement).await;
    }

    pub async fn sql_in(&self, sqlite_file: &str, statement: &str) {
        execute(&self.url_of(sqlite_file), statement).await;
    }

    /// A connection beside the club's own.
    pub async fn connect(&self) -> AnyConnection {
        AnyConnection::connect(&self.url_of("kempelen.db")).await.unwrap()
    }

    fn url_of(&self, sqlite_file: &str) -> String {
        let file = url::Url::from_file_path(self.storage.folder.join(sqlite_file)).unwrap();
        self.storage.postgres_url.clone().unwrap_or_else(|| format!("sqlite://{}", file.path()))
    }

    pub async fn drop_database(self) {
        self.club.close().await;
        let Some(url) = self.storage.postgres_url else { return };
        let name = url.rsplit('/').next().unwrap();
        execute(postgres_server().as_str(), &format!("DROP DATABASE {name} WITH (FORCE)")).await;
    }
}

pub fn caller(member: Option<&Member>) -> Caller {
    Caller { member: member.cloned(), address: HOME }
}

/// Winds the clocks forward without waiting.
pub async fn skip_seconds(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

/// Fails a test that would otherwise hang.
pub async fn eventually<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(50), work).await.expect("it never happened")
}

pub async fn until(is_so: impl AsyncFn() -> bool) {
    eventually(async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

fn postgres_server() -> url::Url {
    std::env::var("KEMPELEN_TEST_POSTGRES").expect("KEMPELEN_TEST_POSTGRES is a server's URL").parse().unwrap()
}

async fn execute(url: &str, statement: &str) {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}
