//! The club in the test's own process.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use futures_util::TryStreamExt;
use kempelen_club::{Club, Error, Member, Principal, Storage};
use kempelen_game::UserId;
use kempelen_game::club::{AdminAction, Detail};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

use crate::PASSWORD;
use crate::database::{storage_in, url_of};
use crate::waiting::until;

pub const HOME: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

pub struct Site {
    pub club: Club,
    pub storage: Storage,
    _folder: TempDir,
}

impl Site {
    pub async fn new() -> Site {
        Site::prepared(async |_| {}).await
    }

    /// `prepare` gets the storage while it is still empty.
    pub async fn prepared(prepare: impl AsyncFnOnce(&Storage)) -> Site {
        Site::stored_by(storage_in, prepare).await
    }

    /// Whichever database the test runs on.
    pub async fn on_sqlite(prepare: impl AsyncFnOnce(&Storage)) -> Site {
        Site::stored_by(|folder| Storage { folder: folder.to_owned(), postgres_url: None }, prepare).await
    }

    async fn stored_by(storage_in: fn(&Path) -> Storage, prepare: impl AsyncFnOnce(&Storage)) -> Site {
        let folder = tempfile::Builder::new().prefix("odd name #1?%").tempdir().unwrap();
        let storage = storage_in(folder.path());
        prepare(&storage).await;
        let club = Club::open(&storage).await.unwrap();
        club.start().await.unwrap();
        Site { club, storage, _folder: folder }
    }

    /// Closing saves nothing, so this is what a crash leaves too.
    pub async fn restart(&mut self) {
        self.restart_after(async |_| {}).await;
    }

    /// `outage` runs while the server is down.
    pub async fn restart_after(&mut self, outage: impl AsyncFnOnce(&Site)) {
        self.club.close().await;
        outage(self).await;
        self.club = Club::open(&self.storage).await.unwrap();
        self.club.start().await.unwrap();
    }

    pub async fn member(&self, name: &str) -> Member {
        let token = self.club.accounts().sign_up(None, name, PASSWORD, HOME.into()).await.unwrap();
        self.club.accounts().member(&token).await.unwrap().unwrap()
    }

    /// An approved member, with these details.
    pub async fn member_with(&self, name: &str, details: &[Detail]) -> Member {
        let (member, details) = (self.member(name).await.id(), [&[Detail::Approved(true)], details].concat());
        self.command(AdminAction::SetDetails { member, details }).await.unwrap();
        self.log_in(name).await
    }

    pub async fn admin(&self) -> Member {
        self.club.accounts().add_user("Wolfgang", PASSWORD, true).await.unwrap();
        self.log_in("Wolfgang").await
    }

    /// A new session, which has the account's role as it is now.
    pub async fn log_in(&self, name: &str) -> Member {
        let token = self.club.accounts().log_in(name, PASSWORD, HOME).await.unwrap();
        self.club.accounts().member(&token).await.unwrap().unwrap()
    }

    /// As an admin would on the command line.
    pub async fn command(&self, action: AdminAction) -> Result<Option<String>, Error> {
        self.club.admin().act(&Principal::CommandLine, action).await
    }

    pub async fn id_of(&self, name: &str) -> UserId {
        self.club.accounts().user_named(name).await.unwrap()
    }

    /// Returns the token for its bridge.
    pub async fn add_board(&self, name: &str) -> String {
        self.command(AdminAction::AddBoard { name: name.to_owned() }).await.unwrap().unwrap()
    }

    pub async fn revoke_board(&self, name: &str) {
        let board = self.club.boards().named(name).await.unwrap();
        self.command(AdminAction::RevokeBoard { board }).await.unwrap();
    }

    /// Waits until all that follows from the changes so far has been done.
    pub async fn settle(&self) {
        until(async || {
            self.club.outbox().wake();
            self.club.outbox().backlog().await.is_ok_and(|rows| rows == 0)
        })
        .await;
    }

    pub async fn personal_data(&self, member: &Member) -> serde_json::Value {
        let pieces = self.club.personal_data().download(member, "http://club".to_owned()).await.unwrap();
        serde_json::from_str(&pieces.try_collect::<String>().await.unwrap()).unwrap()
    }

    /// Changes the database behind the club's back.
    pub async fn sql(&self, statement: &str) {
        self.sql_in("kempelen.db", statement).await;
    }

    pub async fn sql_in(&self, sqlite_file: &str, statement: &str) {
        let mut connection = self.connect_to(sqlite_file).await;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }

    /// The one number that the query gives.
    pub async fn count_in(&self, sqlite_file: &str, query: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(query)).fetch_one(&mut self.connect_to(sqlite_file).await).await.unwrap()
    }

    /// A connection beside the club's own.
    pub async fn connect(&self) -> AnyConnection {
        self.connect_to("kempelen.db").await
    }

    /// On PostgreSQL, all the files are one database.
    pub async fn connect_to(&self, sqlite_file: &str) -> AnyConnection {
        AnyConnection::connect(&url_of(&self.storage, sqlite_file)).await.unwrap()
    }
}

/// The member, or else a visitor.
pub fn principal(member: Option<&Member>) -> Principal {
    member.map_or(Principal::Visitor(HOME), Principal::from)
}
