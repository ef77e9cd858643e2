//! Whether the club offers checkers, and which members want it.

use kempelen_game::UserId;
use kempelen_game::club::Preferences;
use sqlx::AnyExecutor;

use crate::store::Transaction;
use crate::{Error, Forbidden};

pub async fn offers_checkers(db: impl AnyExecutor<'_>) -> sqlx::Result<bool> {
    Ok(sqlx::query_scalar::<_, i64>("SELECT checkers FROM site").fetch_one(db).await? != 0)
}

pub async fn require_checkers(db: impl AnyExecutor<'_>) -> Result<(), Error> {
    if offers_checkers(db).await? { Ok(()) } else { Err(Forbidden::CheckersOff.into()) }
}

pub async fn set_offers_checkers(transaction: &mut Transaction, is_offered: bool) -> sqlx::Result<()> {
    sqlx::query("UPDATE site SET checkers = $1").bind(i64::from(is_offered)).execute(&mut **transaction).await.map(drop)
}

/// Bots do not, since their API is one for chess.
pub async fn takes_checkers(db: impl AnyExecutor<'_>, user: UserId) -> sqlx::Result<bool> {
    let stored = sqlx::query_scalar("SELECT preferences FROM users WHERE id = $1 AND bot = 0").bind(user.0);
    let stored: Option<String> = stored.fetch_optional(db).await?;
    Ok(stored.and_then(|json| serde_json::from_str::<Preferences>(&json).ok()).is_some_and(|wanted| wanted.checkers))
}
