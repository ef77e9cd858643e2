//! Sessions, and closing the connections of a member who has lost one.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use kempelen_game::{Millis, UserId};
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;

use super::principal::{Credential, Member};
use super::{ACCESS_CHANGED, Accounts, links};
use crate::cluster::ClusterEvent;
use crate::limits::Source;
use crate::store::Transaction;
use crate::{Error, secret, time};

/// Long enough that a member logs in about once a season.
pub const SESSION_LIFETIME: Millis = Millis::days(90);
/// More than anyone has devices. A new session ends the oldest beyond it.
const MAX_SESSIONS: i64 = 100;
/// After a session could not be looked up.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub struct AccessChanged(pub UserId);

impl ClusterEvent for AccessChanged {
    const NAME: &'static str = "access changed";
}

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
    /// Just enough for a member to tell their sessions apart.
    fn describe(&self) -> String {
        let agent = woothee::parser::Parser::new().parse(&self.user_agent).unwrap_or_default();
        let known = |part| Some(part).filter(|&part| part != woothee::woothee::VALUE_UNKNOWN);
        format!("{} on {}", known(agent.name).unwrap_or("A browser"), known(agent.os).unwrap_or("an unknown system"))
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

impl Accounts {
    /// The member whose session this is, unless it is unknown or has ended.
    pub async fn member(&self, session_token: &str) -> Result<Option<Member>, Error> {
        self.session_holder(secret::hash(session_token)).await
    }

    pub async fn log_out(&self, member: &Member) -> Result<(), Error> {
        self.end_access(member.id, &member.credential_hash).await
    }

    /// Waits until the member's session or token is ended, so that a connection made with it can be closed.
    pub async fn session_ended(&self, member: &Member) {
        self.until_changed(member, |_| false).await;
    }

    /// The same, or until the member may see or read more or less than before.
    pub async fn standing_changed(&self, member: &Member) {
        let standing = |member: &Member| (member.is_approved, member.chats_by_presets);
        self.until_changed(member, |now| standing(now) != standing(member)).await;
    }

    async fn until_changed(&self, member: &Member, differs: impl Fn(&Member) -> bool) {
        let mut changes = self.access_changes();
        loop {
            match self.holder(member.credential()).await {
                Ok(None) => return,
                Ok(Some(now)) if differs(&now) => return,
                Ok(Some(_)) => loop {
                    match changes.recv().await {
                        Ok(Some(user)) if user != member.id => {}
                        Ok(_) | Err(RecvError::Lagged(_)) => break,
                        Err(RecvError::Closed) => return,
                    }
                },
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    /// Ends the session or token of this hash.
    pub(super) async fn end_access(&self, user: UserId, hash: &[u8]) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        for statement in ["DELETE FROM sessions WHERE token_hash = $1", "DELETE FROM api_tokens WHERE token_hash = $1"]
        {
            sqlx::query(statement).bind(hash).execute(&mut *transaction).await?;
        }
        self.outbox.publish(&mut transaction, ACCESS_CHANGED, user).await?;
        Ok(self.outbox.commit(transaction).await?)
    }

    /// Ends all of a user's sessions, tokens and reset links.
    pub(super) async fn end_all_access(&self, transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
        links::withdraw(transaction, user).await?;
        for statement in ["DELETE FROM sessions WHERE user_id = $1", "DELETE FROM api_tokens WHERE user_id = $1"] {
            sqlx::query(statement).bind(user.0).execute(&mut **transaction).await?;
        }
        self.outbox.publish(transaction, ACCESS_CHANGED, user).await
    }

    pub(super) async fn announce_changes(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        users.into_iter().for_each(|user| self.cluster.announce(AccessChanged(user)));
        Ok(())
    }

    pub(super) async fn delete_expired(self: Arc<Self>) -> Result<(), Error> {
        let (mut transaction, now) = (self.store.begin_write().await?, time::wall());
        sqlx::query("DELETE FROM account_links WHERE expires_at <= $1").bind(now.0).execute(&mut *transaction).await?;
        let expired = sqlx::query_scalar("DELETE FROM sessions WHERE expires_at <= $1 RETURNING user_id").bind(now.0);
        for user in expired.fetch_all(&mut *transaction).await? {
            self.outbox.publish(&mut transaction, ACCESS_CHANGED, UserId(user)).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn holder(&self, Credential { hash, is_token }: Credential) -> Result<Option<Member>, Error> {
        if is_token { self.token_holder(hash).await } else { self.session_holder(hash).await }
    }

    async fn session_holder(&self, session_hash: Vec<u8>) -> Result<Option<Member>, Error> {
        let query = sqlx::query_as(
            "SELECT users.id, name, admin, bot, preferences, token_hash, '' AS scopes, 0 AS is_token,
                    (SELECT checkers FROM site) AS offers_checkers, admin + organiser AS can_organise, approved, junior,
                    free_chat, (SELECT COUNT(*) FROM users wards WHERE wards.guardian_id = users.id) AS wards
             FROM sessions JOIN users ON users.id = user_id 
             WHERE token_hash = $1 AND expires_at > $2 AND suspended + waiting = 0",
        );
        Ok(query.bind(session_hash).bind(time::wall().0).fetch_optional(self.db()).await?)
    }
}
