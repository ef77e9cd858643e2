//! How the site's own duties last went, for the admin's page.

use std::sync::Arc;

use kempelen_game::Timestamp;
use kempelen_game::club::{Concern, Duty};
use sqlx::Row;

use crate::platform::Platform;
use crate::store::{Columns, Store, variant_name};
use crate::time;

pub struct Health {
    store: Store,
}

impl Health {
    pub(crate) fn new(platform: &Platform) -> Arc<Health> {
        Arc::new(Health { store: platform.store.clone() })
    }

    /// A problem stays until the duty next succeeds. It is logged too, since the database may be its cause.
    pub async fn note(&self, duty: Duty, outcome: Result<(), String>) {
        if let Err(problem) = &outcome {
            tracing::warn!(?duty, "{problem}");
        }
        let note = sqlx::query(
            "INSERT INTO health (duty, succeeded_at, problem) VALUES ($1, $2, $3)
             ON CONFLICT (duty) DO UPDATE SET succeeded_at = COALESCE($2, health.succeeded_at), problem = $3",
        );
        let note = note.bind(variant_name(duty)).bind(outcome.is_ok().then(|| time::wall().0)).bind(outcome.err());
        if let Err(error) = async { note.execute(&mut *self.store.writer().await?).await }.await {
            tracing::warn!(%error, ?duty, "could not record how a duty went");
        }
    }

    /// For a duty that this site no longer has.
    pub async fn forget(&self, duty: Duty) -> Result<(), crate::Error> {
        let forget = sqlx::query("DELETE FROM health WHERE duty = $1").bind(variant_name(duty));
        Ok(forget.execute(&mut *self.store.writer().await?).await.map(drop)?)
    }

    pub(crate) async fn last_success(&self, duty: Duty) -> sqlx::Result<Option<Timestamp>> {
        let at = sqlx::query_scalar("SELECT succeeded_at FROM health WHERE duty = $1").bind(variant_name(duty));
        let at: Option<Option<i64>> = at.fetch_optional(self.store.pool()).await?;
        Ok(at.flatten().map(Timestamp))
    }

    pub(crate) async fn failures(&self) -> sqlx::Result<Vec<Concern>> {
        let (rows, mut failures) =
            (sqlx::query("SELECT * FROM health WHERE problem IS NOT NULL ORDER BY duty"), Vec::new());
        for row in rows.fetch_all(self.store.pool()).await? {
            let problem = row.try_get("problem")?;
            failures.extend(row.variant("duty")?.map(|duty| Concern::Failure(duty, problem)));
        }
        Ok(failures)
    }
}
