//! Logging in, with limits that slow a guesser down and do not let one lock a member out.

use std::time::Duration;

use kempelen_game::UserId;

use super::Accounts;
use super::credentials::Name;
use super::sessions::{self, Device, Peer};
use crate::limits::{Network, Pace, Rate, RateLimit, Source};
use crate::{Error, Forbidden, Resource, secret};

/// With room for a whole club behind one router.
const LOGINS: Rate = Rate::a_second(1, 120);
const GUESSES: Rate = Rate::one_in(30, 8);
/// Where strangers may share an address, a member may have to wait behind them, so the line moves faster.
const SHARED_GUESSES: Rate = Rate::one_in(5, 8);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct LoginLimits {
    /// By the address of the client itself.
    logins: RateLimit<Network>,
    guesses: RateLimit<(Network, String)>,
    /// By an address that may be a proxy's, with everyone behind it.
    shared_logins: Pace<Network>,
    shared_guesses: Pace<(Network, String)>,
    from_known_browsers: RateLimit<UserId>,
}

impl LoginLimits {
    pub fn new() -> LoginLimits {
        LoginLimits {
            logins: RateLimit::new(Resource::LoginsFromAddress, LOGINS),
            guesses: RateLimit::new(Resource::PasswordGuesses, GUESSES),
            shared_logins: Pace::new(Resource::LoginsFromAddress, LOGINS, LONGEST_WAIT),
            shared_guesses: Pace::new(Resource::PasswordGuesses, SHARED_GUESSES, LONGEST_WAIT),
            from_known_browsers: RateLimit::new(Resource::PasswordGuesses, GUESSES),
        }
    }

    /// An address that an unlisted proxy names may be forged. So it only ever adds a limit: one that stops a guesser
    /// behind a real proxy before they crowd the line that everyone there shares.
    async fn admit(&self, device: &Device, name_key: &str) -> Result<Source, Error> {
        let (client, shared) = match device.peer {
            Peer::Client => (Some(device.address), None),
            Peer::MaybeProxy { forwarded_for } => (forwarded_for, Some(device.address)),
        };
        if let Some(client) = client.map(Network::from) {
            self.logins.spend(&client)?;
            self.guesses.spend(&(client, name_key.to_owned()))?;
        }
        if let Some(shared) = shared.map(Network::from) {
            self.shared_logins.wait(shared).await?;
            self.shared_guesses.wait((shared, name_key.to_owned())).await?;
        }
        Ok(client.unwrap_or(device.address).into())
    }
}

impl Accounts {
    /// Returns the token of a new session.
    pub async fn log_in(&self, name: &str, password: &str, from: impl Into<Device>) -> Result<String, Error> {
        let (device, limits) = (from.into(), &self.logins);
        let key = Name::new(name).map_err(|_| Error::WrongCredentials)?.key();
        let source = match device.source {
            Source::KnownBrowser(owner)
                if self.user_named(name).await.is_ok_and(|user| user == owner)
                    && limits.from_known_browsers.spend(&owner).is_ok() =>
            {
                device.source
            }
            _ => limits.admit(&device, &key).await?,
        };
        // Names are public, so a quick answer for an unknown one gives nothing away.
        let (id, stored): (i64, String) = sqlx::query_as("SELECT id, password_hash FROM users WHERE name_key = $1")
            .bind(key)
            .fetch_optional(self.db())
            .await?
            .ok_or(Error::WrongCredentials)?;
        if !self.passwords.verify(source, password, stored.clone()).await? {
            return Err(Error::WrongCredentials);
        }

        // The check takes a while, in which the password may have been reset or the account suspended.
        let mut transaction = self.store.begin_write().await?;
        super::lock(&mut transaction, [UserId(id)]).await?;
        let account = sqlx::query_as("SELECT suspended, waiting FROM users WHERE id = $1 AND password_hash = $2");
        match account.bind(id).bind(stored).fetch_optional(&mut *transaction).await? {
            None => Err(Error::WrongCredentials),
            Some((0_i64, 0_i64)) => sessions::begin(transaction, UserId(id), &device).await,
            Some((0, _)) => Err(Forbidden::AwaitingApproval.into()),
            Some(_) => Err(Error::Forbidden(Forbidden::AccountSuspended)),
        }
    }

    /// What a browser keeps after a login, to show later that the member has used it. It opens nothing, and only gives
    /// that browser limits of its own. A new password ends it.
    pub async fn browser_mark(&self, session_token: &str) -> Result<Option<String>, Error> {
        match self.member(session_token).await? {
            Some(member) => self.mark_of(member.id).await,
            None => Ok(None),
        }
    }

    /// Nothing if the mark is forged or out of date.
    pub async fn recognise_browser(&self, mark: &str) -> Result<Option<Source>, Error> {
        let Some(user) = mark.split('.').next().and_then(|id| id.parse().ok()).map(UserId) else { return Ok(None) };
        // Comparing hashes tells a guesser nothing by the time it takes.
        let is_true = self.mark_of(user).await?.is_some_and(|true_mark| secret::hash(&true_mark) == secret::hash(mark));
        Ok(is_true.then_some(Source::KnownBrowser(user)))
    }

    /// The stored hash has a random salt, so the mark can be neither made up nor used to test guesses at the password.
    async fn mark_of(&self, user: UserId) -> Result<Option<String>, Error> {
        let stored =
            sqlx::query_scalar("SELECT password_hash FROM users WHERE id = $1 AND password_hash <> ''").bind(user.0);
        let stored: Option<String> = stored.fetch_optional(self.db()).await?;
        Ok(stored.map(|stored| format!("{}.{}", user.0, secret::hex(&secret::hash(&stored)))))
    }
}
