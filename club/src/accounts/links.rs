//! Who may sign up, and the links that admins hand out: invitations and password resets.

use kempelen_game::Millis;
use kempelen_game::club::Registration;

use super::sessions::{self, Device};
use super::{UserId, store_password};
use crate::limits::Source;
use crate::store::{Columns, Transaction};
use crate::{Club, Error, secret, time};

const INVITATION_LIFETIME: Millis = Millis::days(14);
const RESET_LIFETIME: Millis = Millis::days(2);

/// Returns the path of a link that resets the user's password, in place of any earlier one. With no user, it invites
/// someone to sign up.
pub async fn issue(transaction: &mut Transaction, user: Option<UserId>) -> sqlx::Result<String> {
    if let Some(user) = user {
        withdraw(transaction, user).await?;
    }
    let token = secret::generate();
    let (lifetime, page) =
        if user.is_some() { (RESET_LIFETIME, "/reset?token") } else { (INVITATION_LIFETIME, "/signup?invitation") };
    sqlx::query("INSERT INTO account_links (token_hash, user_id, expires_at) VALUES ($1, $2, $3)")
        .bind(secret::hash(&token))
        .bind(user.map(|user| user.0))
        .bind((time::wall() + lifetime).0)
        .execute(&mut **transaction)
        .await?;
    Ok(format!("{page}={token}"))
}

/// Ends the user's reset link.
pub(super) async fn withdraw(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    super::lock(transaction, [user]).await?;
    sqlx::query("DELETE FROM account_links WHERE user_id = $1").bind(user.0).execute(&mut **transaction).await?;
    Ok(())
}

/// Uses a link up, unless the transaction is rolled back, and returns the user that it is for.
pub(super) async fn redeem(transaction: &mut Transaction, token: &str) -> Result<Option<UserId>, Error> {
    let query =
        sqlx::query_scalar("DELETE FROM account_links WHERE token_hash = $1 AND expires_at > $2 RETURNING user_id");
    let user: Option<Option<i64>> =
        query.bind(secret::hash(token)).bind(time::wall().0).fetch_optional(&mut **transaction).await?;
    Ok(user.ok_or(SPENT)?.map(UserId))
}

pub(super) const SPENT: Error = Error::Forbidden("This link has been used or has expired. Ask an admin for a new one.");

impl Club {
    pub async fn registration(&self) -> Result<Registration, Error> {
        let row = sqlx::query("SELECT registration FROM site").fetch_one(self.db()).await?;
        Ok(row.variant("registration")?.unwrap_or(Registration::Closed))
    }

    /// Ends every session and token, in case the account was in the wrong hands, and returns a new session's token.
    pub async fn reset_password(&self, link_token: &str, password: &str, device: Device) -> Result<String, Error> {
        // The link is looked at first. So it costs a stranger no hash, and no stranger's guesses can hold it up.
        let holder = sqlx::query_scalar("SELECT user_id FROM account_links WHERE token_hash = $1 AND expires_at > $2");
        let holder = holder.bind(secret::hash(link_token)).bind(time::wall().0).fetch_optional(self.db());
        let user = holder.await?.flatten().map(UserId).ok_or(SPENT)?;
        let hash = self.0.accounts.passwords.hash(Source::Member(user), password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        super::lock(&mut transaction, [user]).await?;
        redeem(&mut transaction, link_token).await?;
        store_password(&mut transaction, user, &hash).await?;
        sessions::end_all(&mut transaction, user).await?;
        sessions::begin(transaction, user, &device).await
    }
}
