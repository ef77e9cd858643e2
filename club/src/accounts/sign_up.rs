//! New accounts: by signing up, on the command line, and by the one-time link that creates a new site's admin.

use kempelen_game::UserId;
use kempelen_game::club::Registration;

use super::credentials::Name;
use super::sessions::{self, Device};
use super::{Accounts, links};
use crate::limits::Source;
use crate::store::{Columns, Transaction};
use crate::{Error, Forbidden, Invalid, audit, secret, time};

/// A checked name and a hashed password. Hashing is slow, so it is done before any transaction begins.
struct NewUser {
    name: Name,
    password_hash: String,
}

impl Accounts {
    /// Creates an account on the authority of whoever runs the command line.
    pub async fn add_user(&self, name: &str, password: &str, admin: bool) -> Result<(), Error> {
        let user = self.new_user(Source::Site, name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        let id = user.insert(&mut transaction, admin).await?;
        audit::record_about(&mut *transaction, None, if admin { "created the admin" } else { "created" }, Some(id))
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn registration(&self) -> Result<Registration, Error> {
        let row = sqlx::query("SELECT registration FROM site").fetch_one(self.db()).await?;
        Ok(row.variant("registration")?.unwrap_or(Registration::Closed))
    }

    /// Uses up an invitation if the site needs one, and returns the token of the account's first session.
    pub async fn sign_up(
        &self,
        invitation: Option<&str>,
        name: &str,
        password: &str,
        from: Device,
    ) -> Result<String, Error> {
        self.sign_ups.spend(&from.address.into())?;
        let invitation = self.check_invitation(invitation).await?;
        let user = self.new_user(from.address.into(), name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        if let Some(invitation) = invitation
            && links::redeem(&mut transaction, invitation).await?.is_some()
        {
            return Err(links::SPENT);
        }
        let id = user.insert(&mut transaction, false).await?;
        sessions::begin(transaction, id, &from).await
    }

    /// Succeeds if signing up is possible now, and returns the invitation if that would use it up.
    pub async fn check_invitation<'a>(&self, invitation: Option<&'a str>) -> Result<Option<&'a str>, Error> {
        match (self.registration().await?, invitation) {
            (Registration::Open, _) => Ok(None),
            (Registration::Invitation, Some(token)) => {
                links::require_invitation(self.db(), token).await.map(|()| invitation)
            }
            (Registration::Invitation, None) => Err(Forbidden::NeedsInvitation.into()),
            (Registration::Closed, _) => Err(Forbidden::RegistrationClosed.into()),
        }
    }

    pub async fn check_setup_link(&self, token: &str) -> Result<(), Error> {
        let link = sqlx::query(
            "SELECT 1 FROM setup_links WHERE token_hash = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        );
        link.bind(secret::hash(token))
            .fetch_optional(self.db())
            .await?
            .map(drop)
            .ok_or(Forbidden::SpentSetupLink.into())
    }

    /// Returns a new link's token if the site has no admin. Earlier links stop working.
    pub async fn new_setup_link(&self) -> Result<Option<String>, Error> {
        let token = secret::generate();
        let mut transaction = self.store.begin_write().await?;
        sqlx::query("DELETE FROM setup_links").execute(&mut *transaction).await?;
        let added = sqlx::query(
            "INSERT INTO setup_links (token_hash) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(&token))
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok((added.rows_affected() == 1).then_some(token))
    }

    /// Uses the link up, creates the admin, and returns the token of their first session.
    pub async fn create_first_admin(
        &self,
        link_token: &str,
        name: &str,
        password: &str,
        device: Device,
    ) -> Result<String, Error> {
        self.sign_ups.spend(&device.address.into())?;
        let user = self.new_user(device.address.into(), name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        let used = sqlx::query(
            "DELETE FROM setup_links WHERE token_hash = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(link_token))
        .execute(&mut *transaction)
        .await?;
        if used.rows_affected() == 0 {
            return Err(Error::Forbidden(Forbidden::SpentSetupLink));
        }
        let id = user.insert(&mut transaction, true).await?;
        sessions::begin(transaction, id, &device).await
    }

    async fn new_user(&self, source: Source, name: &str, password: &str) -> Result<NewUser, Error> {
        Ok(NewUser { name: Name::new(name)?, password_hash: self.passwords.hash(source, password).await? })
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
        id.map(UserId).ok_or(Error::Invalid(Invalid::NameTaken))
    }
}
