use kempelen_game::Millis;
use tokio::sync::broadcast::error::RecvError;

use super::{Member, UserId};
use crate::store::Transaction;
use crate::{Club, Error, secret, time};

/// Long enough that a member logs in about once a season.
pub const SESSION_LIFETIME: Millis = Millis::days(90);

/// Adds a session, commits, and returns its token.
pub(super) async fn begin(mut transaction: Transaction, user: UserId) -> Result<String, Error> {
    let (token, now) = (secret::generate(), time::wall());
    sqlx::query("INSERT INTO sessions (token_hash, user_id, created_at, expires_at) VALUES ($1, $2, $3, $4)")
        .bind(secret::hash(&token))
        .bind(user.0)
        .bind(now.0)
        .bind((now + SESSION_LIFETIME).0)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(token)
}

impl Club {
    /// The member whose session this is, unless it is unknown or has ended.
    pub async fn member(&self, session_token: &str) -> Result<Option<Member>, Error> {
        self.session_holder(secret::hash(session_token)).await
    }

    pub async fn log_out(&self, member: &Member) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions WHERE token_hash = $1").bind(&member.session_hash).execute(self.db()).await?;
        self.0.accounts.access_changes.send(member.id).ok();
        Ok(())
    }

    /// Waits until the member's session is ended, so that a connection made with it can be closed.
    pub async fn session_ended(&self, member: &Member) {
        let mut changes = self.0.accounts.access_changes.subscribe();
        while !matches!(self.session_holder(member.session_hash.clone()).await, Ok(None)) {
            loop {
                match changes.recv().await {
                    Ok(user) if user != member.id => {}
                    Ok(_) | Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => return,
                }
            }
        }
    }

    pub(crate) async fn delete_expired_sessions(&self) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions WHERE expires_at <= $1").bind(time::wall().0).execute(self.db()).await?;
        Ok(())
    }

    async fn session_holder(&self, session_hash: Vec<u8>) -> Result<Option<Member>, Error> {
        let row: Option<(i64, String, i64)> = sqlx::query_as(
            "SELECT users.id, name, admin FROM sessions JOIN users ON users.id = user_id
             WHERE token_hash = $1 AND expires_at > $2",
        )
        .bind(&session_hash)
        .bind(time::wall().0)
        .fetch_optional(self.db())
        .await?;
        Ok(row.map(|(id, name, admin)| Member { id: UserId(id), name, admin: admin != 0, session_hash }))
    }
}
