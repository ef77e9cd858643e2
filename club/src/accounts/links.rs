//! The links that work once: invitations and password resets.

use kempelen_game::club::Invitation;
use kempelen_game::{Millis, UserId};

use crate::store::Transaction;
use crate::{Error, Forbidden, secret, time};

const INVITATION_LIFETIME: Millis = Millis::days(14);
/// A slip of paper may wait some club nights for its owner.
const PERSONAL_INVITATION_LIFETIME: Millis = Millis::days(60);
const RESET_LIFETIME: Millis = Millis::days(2);
const SIGN_UP: &str = "/signup?invitation";
pub(super) const SPENT: Error = Error::Forbidden(Forbidden::SpentLink);

/// Returns the path of a link that lets anyone sign up.
pub async fn invite_anyone(transaction: &mut Transaction) -> sqlx::Result<String> {
    Ok(add(transaction, None, SIGN_UP, INVITATION_LIFETIME).await?.path)
}

/// A link by which the user sets a password: their first if they have only been invited. Earlier ones go on working.
pub async fn issue(transaction: &mut Transaction, user: UserId) -> Result<Invitation, Error> {
    super::lock_existing(transaction, user).await?;
    let account = sqlx::query_as("SELECT real_name, password_hash FROM users WHERE id = $1").bind(user.0);
    let (real_name, password_hash): (String, String) = account.fetch_one(&mut **transaction).await?;
    let (page, lifetime) = if password_hash.is_empty() {
        (SIGN_UP, PERSONAL_INVITATION_LIFETIME)
    } else {
        ("/reset?token", RESET_LIFETIME)
    };
    Ok(Invitation { real_name, ..add(transaction, Some(user), page, lifetime).await? })
}

async fn add(
    transaction: &mut Transaction,
    user: Option<UserId>,
    page: &str,
    lifetime: Millis,
) -> sqlx::Result<Invitation> {
    let (token, expires_at) = (secret::generate(), time::wall() + lifetime);
    sqlx::query("INSERT INTO account_links (token_hash, user_id, expires_at) VALUES ($1, $2, $3)")
        .bind(secret::hash(&token))
        .bind(user.map(|user| user.0))
        .bind(expires_at.0)
        .execute(&mut **transaction)
        .await?;
    Ok(Invitation { real_name: String::new(), path: format!("{page}={token}"), expires_at })
}

/// Ends all of the user's links.
pub(super) async fn withdraw(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    super::lock(transaction, [user]).await?;
    sqlx::query("DELETE FROM account_links WHERE user_id = $1").bind(user.0).execute(&mut **transaction).await?;
    Ok(())
}

/// Uses a link up, unless the transaction is rolled back.
pub(super) async fn redeem(transaction: &mut Transaction, token: &str) -> Result<(), Error> {
    let query = sqlx::query("DELETE FROM account_links WHERE token_hash = $1 AND expires_at > $2");
    let used = query.bind(secret::hash(token)).bind(time::wall().0).execute(&mut **transaction).await?;
    if used.rows_affected() == 0 { Err(SPENT) } else { Ok(()) }
}

pub(super) enum Link {
    ForAnyone,
    Invitation(UserId),
    Reset(UserId),
}

/// What a link is for, without using it up.
pub(super) async fn look_up(db: &sqlx::AnyPool, token: &str) -> Result<Link, Error> {
    let link = sqlx::query_as(
        "SELECT user_id, password_hash FROM account_links LEFT JOIN users ON users.id = user_id
         WHERE token_hash = $1 AND expires_at > $2",
    );
    let link: (Option<i64>, Option<String>) =
        link.bind(secret::hash(token)).bind(time::wall().0).fetch_optional(db).await?.ok_or(SPENT)?;
    Ok(match link {
        (Some(user), Some(password_hash)) if password_hash.is_empty() => Link::Invitation(UserId(user)),
        (Some(user), _) => Link::Reset(UserId(user)),
        (None, _) => Link::ForAnyone,
    })
}

/// Whose password a link would reset.
pub(super) async fn holder(db: &sqlx::AnyPool, token: &str) -> Result<UserId, Error> {
    if let Link::Reset(user) = look_up(db, token).await? { Ok(user) } else { Err(SPENT) }
}
