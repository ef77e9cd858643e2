use kempelen_game::club::Challenge;
use kempelen_game::{Timestamp, UserId};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, FromRow, Row};

use crate::store::{Columns, damaged, variant_name};

/// A query for the challenges that are still open at the time `$1`, oldest first.
macro_rules! select_pending {
    ($condition:literal) => {
        concat!("SELECT * FROM challenges WHERE expires_at > $1 ", $condition, " ORDER BY expires_at")
    };
}
pub(super) use select_pending;

use crate::{Error, Missing};

/// A challenge that waits for an answer.
pub struct Pending {
    pub challenge: Challenge,
    pub from: UserId,
    pub to: Option<UserId>,
}

impl Pending {
    pub fn parties(&self) -> impl Iterator<Item = UserId> + use<> {
        [self.from].into_iter().chain(self.to)
    }

    pub async fn insert(&self, db: impl AnyExecutor<'_>, expires_at: Timestamp) -> sqlx::Result<()> {
        sqlx::query("INSERT INTO challenges (id, kind, from_user, to_user, details, expires_at) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(self.challenge.id.as_str())
            .bind(variant_name(self.challenge.kind))
            .bind(self.from.0)
            .bind(self.to.map(|user| user.0))
            .bind(serde_json::to_string(&self.challenge).map_err(damaged)?)
            .bind(expires_at.0)
            .execute(db)
            .await?;
        Ok(())
    }

    /// Fails if someone else has answered it first.
    pub async fn delete(&self, db: impl AnyExecutor<'_>) -> Result<(), Error> {
        let delete = sqlx::query("DELETE FROM challenges WHERE id = $1 AND kind = $2");
        let deleted =
            delete.bind(self.challenge.id.as_str()).bind(variant_name(self.challenge.kind)).execute(db).await?;
        if deleted.rows_affected() == 1 { Ok(()) } else { Err(Error::NotFound(Missing::Challenge)) }
    }
}

impl FromRow<'_, AnyRow> for Pending {
    fn from_row(row: &AnyRow) -> sqlx::Result<Pending> {
        Ok(Pending {
            challenge: serde_json::from_str(row.try_get("details")?).map_err(damaged)?,
            from: UserId(row.try_get("from_user")?),
            to: row.number("to_user")?.map(UserId),
        })
    }
}
