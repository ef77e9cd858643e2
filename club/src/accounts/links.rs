//! The links that admins hand out: invitations and password resets.

use kempelen_game::{Millis, UserId};

use crate::store::Transaction;
use crate::{Error, Forbidden, secret, time};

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

pub(super) const SPENT: Error = Error::Forbidden(Forbidden::SpentLink);

/// Succeeds if the link invites someone to sign up, without using it up.
pub(super) async fn require_invitation(db: &sqlx::AnyPool, token: &str) -> Result<(), Error> {
    let link = sqlx::query("SELECT 1 FROM account_links WHERE token_hash = $1 AND expires_at > $2 AND user_id IS NULL");
    link.bind(secret::hash(token)).bind(time::wall().0).fetch_optional(db).await?.map(drop).ok_or(SPENT)
}

/// Whose password a link would reset, without using it up.
pub(super) async fn holder(db: &sqlx::AnyPool, token: &str) -> Result<UserId, Error> {
    let holder = sqlx::query_scalar("SELECT user_id FROM account_links WHERE token_hash = $1 AND expires_at > $2");
    let holder = holder.bind(secret::hash(token)).bind(time::wall().0).fetch_optional(db);
    holder.await?.flatten().map(UserId).ok_or(SPENT)
}
