//! Sessions, and closing the connections of a member who has lost one.

use std::net::IpAddr;
use std::time::Duration;

use kempelen_game::Millis;
use tokio::sync::broadcast::error::RecvError;

use super::{Credential, Member, UserId, links};
use crate::cluster::Bulletin;
use crate::limits::Source;
use crate::store::Transaction;
use crate::{Club, Error, secret, time};

/// Long enough that a member logs in about once a season.
pub const SESSION_LIFETIME: Millis = Millis::days(90);
/// More than anyone has devices. A new session ends the oldest beyond it.
const MAX_SESSIONS: i64 = 100;
/// How soon a server acts on a suspension from the command line.
const ACCESS_POLL: Duration = Duration::from_millis(500);

/// Where a login comes from.
pub struct Device {
    pub address: IpAddr,
    pub peer: Peer,
    /// Whom its requests are counted against.
    pub source: Source,
    pub user_agent: String,
}

/// Whose a request's address is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// A trusted proxy has said so.
    Client,
    /// The client's, or that of a proxy which nobody has listed. Whom it says that it forwards for may be forged.
    MaybeProxy { forwarded_for: Option<IpAddr> },
}

impl From<IpAddr> for Device {
    fn from(address: IpAddr) -> Device {
        Device { address, peer: Peer::Client, source: address.into(), user_agent: String::new() }
    }
}

impl Device {
    /// Just enough for a member to tell their sessions apart. Each list has the more specific marks first.
    fn describe(&self) -> String {
        let first = |marks: &[(&str, &'static str)]| {
            marks.iter().find(|(mark, _)| self.user_agent.contains(mark)).map(|&(_, name)| name)
        };
        let browser = first(&[("Edg", "Edge"), ("Firefox", "Firefox"), ("Chrom", "Chrome"), ("Safari", "Safari")]);
        let system = first(&[
            ("Android", "Android"),
            ("like Mac", "iOS"),
            ("Mac", "macOS"),
            ("Windows", "Windows"),
            ("Linux", "Linux"),
        ]);
        format!("{} on {}", browser.unwrap_or("A browser"), system.unwrap_or("an unknown system"))
    }
}

/// Adds a session, commits, and returns its token.
pub(super) async fn begin(mut transaction: Transaction, user: UserId, device: &Device) -> Result<String, Error> {
    let (token, now) = (secret::generate(), time::wall());
    super::lock(&mut transaction, [user]).await?;
    let make_room = sqlx::query(
        "DELETE FROM sessions WHERE user_id = $1
         AND token_hash NOT IN (SELECT token_hash FROM sessions WHERE user_id = $1 ORDER BY created_at DESC LIMIT $2)",
    );
    make_room.bind(user.0).bind(MAX_SESSIONS - 1).execute(&mut *transaction).await?;
    sqlx::query(
        "INSERT INTO sessions (token_hash, user_id, created_at, expires_at, device) VALUES ($1, $2, $3, $4, $5)",
    )
    .bind(secret::hash(&token))
    .bind(user.0)
    .bind(now.0)
    .bind((now + SESSION_LIFETIME).0)
    .bind(device.describe())
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(token)
}

/// Locks the member, and fails if their session has ended since the request began. A change to what opens the account
/// begins with this, so that it cannot slip in behind the reset or suspension that was meant to shut its sender out.
pub(super) async fn require_current(transaction: &mut Transaction, member: &Member) -> Result<(), Error> {
    super::lock(transaction, [member.id]).await?;
    let session = sqlx::query("SELECT 1 FROM sessions WHERE token_hash = $1").bind(&member.credential_hash);
    session.fetch_optional(&mut **transaction).await?.map(drop).ok_or(Error::NotLoggedIn)
}

/// Ends all of a user's sessions, tokens and reset links, and tells the server, whichever process this is.
pub async fn end_all(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    super::lock(transaction, [user]).await?;
    links::withdraw(transaction, user).await?;
    for statement in [
        "DELETE FROM sessions WHERE user_id = $1",
        "DELETE FROM api_tokens WHERE user_id = $1",
        "INSERT INTO access_changes (user_id) VALUES ($1)",
    ] {
        sqlx::query(statement).bind(user.0).execute(&mut **transaction).await?;
    }
    Ok(())
}

impl Club {
    /// The member whose session this is, unless it is unknown or has ended.
    pub async fn member(&self, session_token: &str) -> Result<Option<Member>, Error> {
        self.session_holder(secret::hash(session_token)).await
    }

    pub async fn log_out(&self, member: &Member) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions WHERE token_hash = $1")
            .bind(&member.credential_hash)
            .execute(&mut *self.writer().await?)
            .await?;
        self.recheck_access(member.id);
        Ok(())
    }

    /// Waits until the member's session or token is ended, so that a connection made with it can be closed.
    pub async fn session_ended(&self, member: &Member) {
        let mut changes = self.0.accounts.changes();
        while !matches!(self.holder(member.credential()).await, Ok(None)) {
            loop {
                match changes.recv().await {
                    Ok(Some(user)) if user != member.id => {}
                    Ok(_) | Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => return,
                }
            }
        }
    }

    pub(crate) fn recheck_access(&self, user: UserId) {
        self.announce(Bulletin::AccessChanged(user));
    }

    pub(crate) async fn relay_access_changes(self) {
        loop {
            tokio::time::sleep(ACCESS_POLL).await;
            let changes = sqlx::query_as("SELECT id, user_id FROM access_changes").fetch_all(self.db()).await;
            let changes: Vec<(i64, i64)> = changes.unwrap_or_default();
            for (id, user) in changes {
                self.recheck_access(UserId(user));
                // If this fails, the change is only relayed twice.
                if let Ok(mut writer) = self.writer().await {
                    sqlx::query("DELETE FROM access_changes WHERE id = $1").bind(id).execute(&mut *writer).await.ok();
                }
            }
        }
    }

    pub(crate) async fn delete_expired_sessions(&self) -> Result<(), Error> {
        for statement in
            ["DELETE FROM sessions WHERE expires_at <= $1", "DELETE FROM account_links WHERE expires_at <= $1"]
        {
            sqlx::query(statement).bind(time::wall().0).execute(&mut *self.writer().await?).await?;
        }
        Ok(())
    }

    pub(crate) async fn holder(&self, Credential { hash, is_token }: Credential) -> Result<Option<Member>, Error> {
        if is_token { self.token_holder(hash).await } else { self.session_holder(hash).await }
    }

    async fn session_holder(&self, session_hash: Vec<u8>) -> Result<Option<Member>, Error> {
        let query = sqlx::query_as(
            "SELECT users.id, name, admin, bot, preferences, token_hash, '' AS scopes, 0 AS is_token
             FROM sessions JOIN users ON users.id = user_id WHERE token_hash = $1 AND expires_at > $2 AND suspended = 0",
        );
        Ok(query.bind(session_hash).bind(time::wall().0).fetch_optional(self.db()).await?)
    }
}
