//! Members, and how they prove who they are.

mod credentials;
mod sessions;
mod setup;

use std::net::IpAddr;

use kempelen_game::view::Viewer;
use tokio::sync::broadcast;

use self::credentials::{Name, Passwords};
pub use self::sessions::SESSION_LIFETIME;
use crate::store::Transaction;
use crate::{Club, Error, time};

/// Listeners that fall this far behind look their session up again, so nothing is lost.
const ACCESS_CHANGE_BACKLOG: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UserId(pub i64);

/// Someone who has proved who they are. Only the club makes these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub(crate) id: UserId,
    pub(crate) name: String,
    pub(crate) admin: bool,
    session_hash: Vec<u8>,
}

impl Member {
    pub fn viewer(&self) -> Viewer {
        Viewer { name: self.name.clone(), admin: self.admin }
    }

    pub(crate) fn require_admin(&self) -> Result<(), Error> {
        if self.admin { Ok(()) } else { Err(Error::Forbidden("Only an admin can do that.")) }
    }
}

pub struct Accounts {
    passwords: Passwords,
    /// Names users who may have lost a session, so that their open connections check.
    access_changes: broadcast::Sender<UserId>,
}

impl Accounts {
    pub fn new(hash_threads: usize) -> Accounts {
        Accounts {
            passwords: Passwords::new(hash_threads),
            access_changes: broadcast::Sender::new(ACCESS_CHANGE_BACKLOG),
        }
    }
}

/// A checked name and a hashed password. Hashing is slow, so it is done before any transaction begins.
struct NewUser {
    name: Name,
    password_hash: String,
}

impl Club {
    /// Creates an account on the authority of whoever runs the command line.
    pub async fn add_user(&self, name: &str, password: &str, admin: bool) -> Result<(), Error> {
        let user = self.new_user(name, password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        user.insert(&mut transaction, admin).await?;
        Ok(transaction.commit().await?)
    }

    /// Creates an account and returns the token of its first session.
    pub async fn sign_up(&self, name: &str, password: &str, from: IpAddr) -> Result<String, Error> {
        self.0.limits.sign_ups.spend(&from.into())?;
        let user = self.new_user(name, password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let id = user.insert(&mut transaction, false).await?;
        sessions::begin(transaction, id).await
    }

    /// Returns the token of a new session.
    pub async fn log_in(&self, name: &str, password: &str, from: IpAddr) -> Result<String, Error> {
        self.0.limits.logins.spend(&from.into())?;
        let key = Name::new(name).map_err(|_| Error::WrongCredentials)?.key();
        self.0.limits.guesses.spend(&(from.into(), key.clone()))?;
        // Names are public, so a quick answer for an unknown one gives nothing away.
        let (id, stored): (i64, String) = sqlx::query_as("SELECT id, password_hash FROM users WHERE name_key = $1")
            .bind(key)
            .fetch_optional(self.db())
            .await?
            .ok_or(Error::WrongCredentials)?;
        if !self.0.accounts.passwords.verify(password, stored).await? {
            return Err(Error::WrongCredentials);
        }
        sessions::begin(self.0.store.begin_write().await?, UserId(id)).await
    }

    async fn new_user(&self, name: &str, password: &str) -> Result<NewUser, Error> {
        Ok(NewUser { name: Name::new(name)?, password_hash: self.0.accounts.passwords.hash(password).await? })
    }
}

impl NewUser {
    async fn insert(&self, transaction: &mut Transaction, admin: bool) -> Result<UserId, Error> {
        let id = sqlx::query_scalar(
            "INSERT INTO users (name, name_key, password_hash, admin, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (name_key) DO NOTHING RETURNING id",
        )
        .bind(self.name.as_str())
        .bind(self.name.key())
        .bind(&self.password_hash)
        .bind(i64::from(admin))
        .bind(time::wall().0)
        .fetch_optional(&mut **transaction)
        .await?;
        id.map(UserId).ok_or_else(|| Error::invalid("That name is taken."))
    }
}
