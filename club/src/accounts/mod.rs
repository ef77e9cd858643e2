//! Members, and how they prove who they are.

mod credentials;
mod download;
pub mod links;
mod login;
pub mod sessions;
pub mod settings;
mod setup;
mod tokens;

use std::net::IpAddr;

use kempelen_game::club::{Preferences, Registration, Scope};
use kempelen_game::view::Viewer;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, FromRow, Row};
use tokio::sync::broadcast;

use self::credentials::{Name, Passwords};
use self::login::LoginLimits;
pub use self::sessions::{Device, Peer, SESSION_LIFETIME};
use crate::admin::audit;
use crate::limits::{Network, Rate, RateLimit, Source};
use crate::store::{Columns, Dialect, Transaction};
use crate::{Club, Error, time};

/// Listeners that fall this far behind look their session up again, so nothing is lost.
const ACCESS_CHANGE_BACKLOG: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UserId(pub i64);

/// Someone who has proved who they are, by a session or an API token. Only the club makes these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub(crate) id: UserId,
    pub(crate) name: String,
    pub(crate) admin: bool,
    pub(crate) credential_hash: Vec<u8>,
    bot: bool,
    preferences: Preferences,
    /// Only a token has scopes.
    scopes: Option<Vec<Scope>>,
}

/// Whoever asks for something that visitors may ask for too.
#[derive(Clone, Debug)]
pub struct Caller {
    pub member: Option<Member>,
    pub address: IpAddr,
}

impl From<&Member> for Source {
    fn from(member: &Member) -> Source {
        Source::Member(member.id)
    }
}

impl From<&Caller> for Source {
    fn from(caller: &Caller) -> Source {
        caller.member.as_ref().map_or(caller.address.into(), Source::from)
    }
}

/// What a member is known by, from which any server can look them up.
#[derive(Serialize, Deserialize)]
pub struct Credential {
    hash: Vec<u8>,
    is_token: bool,
}

impl Member {
    pub(crate) fn credential(&self) -> Credential {
        Credential { hash: self.credential_hash.clone(), is_token: self.scopes.is_some() }
    }

    pub fn viewer(&self) -> Viewer {
        Viewer { name: self.name.clone(), admin: self.admin, preferences: self.preferences }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_bot(&self) -> bool {
        self.bot
    }

    pub(crate) fn require_admin(&self) -> Result<(), Error> {
        if self.admin { Ok(()) } else { Err(Error::Forbidden("Only an admin can do that.")) }
    }
}

impl FromRow<'_, AnyRow> for Member {
    fn from_row(row: &AnyRow) -> sqlx::Result<Member> {
        let scopes = tokens::read_scopes(row.try_get("scopes")?);
        Ok(Member {
            id: UserId(row.try_get("id")?),
            name: row.try_get("name")?,
            admin: row.flag("admin")?,
            credential_hash: row.try_get("token_hash")?,
            bot: row.flag("bot")?,
            preferences: serde_json::from_str(row.try_get("preferences")?).unwrap_or_default(),
            scopes: row.flag("is_token")?.then_some(scopes),
        })
    }
}

pub struct Accounts {
    passwords: Passwords,
    /// With room for a whole club behind one router.
    sign_ups: RateLimit<Network>,
    logins: LoginLimits,
    confirmations: RateLimit<UserId>,
    /// Names users who may have lost a session, so that their open connections check.
    access_changes: broadcast::Sender<Option<UserId>>,
}

impl Accounts {
    pub fn new() -> Accounts {
        Accounts {
            passwords: Passwords::new(),
            sign_ups: RateLimit::new("sign-ups from this address", Rate::one_in(30, 60)),
            logins: LoginLimits::new(),
            confirmations: RateLimit::new("attempts at your password", Rate::one_in(30, 8)),
            access_changes: broadcast::Sender::new(ACCESS_CHANGE_BACKLOG),
        }
    }

    pub fn changes(&self) -> broadcast::Receiver<Option<UserId>> {
        self.access_changes.subscribe()
    }

    /// Without a user, everyone's connections check.
    pub fn recheck(&self, user: Option<UserId>) {
        self.access_changes.send(user).ok();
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
        let user = self.new_user(Source::Site, name, password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let id = user.insert(&mut transaction, admin).await?;
        audit::record_about(&mut *transaction, None, if admin { "created the admin" } else { "created" }, Some(id))
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Creates an account, if registration is open, and returns the token of its first session.
    pub async fn sign_up(&self, name: &str, password: &str, from: impl Into<Device>) -> Result<String, Error> {
        self.sign_up_with(None, name, password, from.into()).await
    }

    /// As [`Club::sign_up`], using up an invitation if the site needs one.
    pub async fn sign_up_with(
        &self,
        invitation: Option<&str>,
        name: &str,
        password: &str,
        from: Device,
    ) -> Result<String, Error> {
        self.0.accounts.sign_ups.spend(&from.address.into())?;
        let invitation = match (self.registration().await?, invitation) {
            (Registration::Open, _) => None,
            (Registration::Invitation, Some(invitation)) => Some(invitation),
            (Registration::Invitation, None) => {
                return Err(Error::Forbidden("Signing up takes an invitation from an admin."));
            }
            (Registration::Closed, _) => return Err(Error::Forbidden("This site takes no new members.")),
        };
        let user = self.new_user(from.address.into(), name, password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        if let Some(invitation) = invitation
            && links::redeem(&mut transaction, invitation).await?.is_some()
        {
            return Err(links::SPENT);
        }
        let id = user.insert(&mut transaction, false).await?;
        sessions::begin(transaction, id, &from).await
    }

    pub(crate) async fn user_named(&self, name: &str) -> Result<UserId, Error> {
        let key = Name::new(name).map_err(|_| Error::NotFound("member"))?.key();
        let id =
            sqlx::query_scalar("SELECT id FROM users WHERE name_key = $1").bind(key).fetch_optional(self.db()).await?;
        id.map(UserId).ok_or(Error::NotFound("member"))
    }

    async fn new_user(&self, source: Source, name: &str, password: &str) -> Result<NewUser, Error> {
        Ok(NewUser { name: Name::new(name)?, password_hash: self.0.accounts.passwords.hash(source, password).await? })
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

/// Keeps other transactions that lock any of these members waiting until this one is over.
///
/// Whatever changes ratings, or checks a limit on what a member has, calls this once and before it writes anything of
/// theirs. The rows are locked in order of id, so two such transactions cannot deadlock.
pub async fn lock(transaction: &mut Transaction, users: impl IntoIterator<Item = UserId>) -> sqlx::Result<()> {
    let ids: Vec<i64> = users.into_iter().map(|user| user.0).collect();
    Dialect::of(transaction).lock_rows(transaction, "users", &ids).await
}

/// Fails if the account has been suspended or deleted.
pub async fn require_active(db: impl AnyExecutor<'_>, user: UserId) -> Result<(), Error> {
    let state = sqlx::query_as("SELECT suspended, deleted FROM users WHERE id = $1").bind(user.0);
    match state.fetch_one(db).await? {
        (0_i64, 0_i64) => Ok(()),
        (_, 0) => Err(Error::Suspended),
        _ => Err(Error::Deleted),
    }
}

/// Fails if the site would have no admin who can log in without this user.
pub async fn keep_an_admin(transaction: &mut Transaction, leaving: UserId) -> Result<(), Error> {
    // Locking the site's row keeps two admins from removing each other at once.
    sqlx::query("UPDATE site SET registration = registration").execute(&mut **transaction).await?;
    let query = sqlx::query_scalar("SELECT id FROM users WHERE admin = 1 AND suspended = 0 LIMIT 2");
    let admins: Vec<i64> = query.fetch_all(&mut **transaction).await?;
    if admins == [leaving.0] {
        Err(Error::invalid("The last admin cannot be removed. Make someone else an admin first."))
    } else {
        Ok(())
    }
}

/// A link that would reset the old password ends with it.
async fn store_password(transaction: &mut Transaction, user: UserId, hash: &str) -> sqlx::Result<()> {
    links::withdraw(transaction, user).await?;
    sqlx::query("UPDATE users SET password_hash = $1 WHERE id = $2")
        .bind(hash)
        .bind(user.0)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
