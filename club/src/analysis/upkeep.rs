//! Counts the cache's use, keeps it within its limit, and has its popular results recomputed.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use kempelen_game::Millis;

use super::contributions::MAX_WAITING_AUDITS;
use super::results::Entry;
use super::sender::Sender;
use super::{Analysis, jobs};
use crate::store::Transaction;
use crate::time;

pub const INTERVAL: Duration = Duration::from_secs(15);
/// A single lie would usually escape the random audits, so a result that is wanted this often gets one too.
const POPULAR_HITS: i64 = 3;

/// What has happened since the last upkeep. It is kept in memory, so that a hit costs no write.
#[derive(Default)]
pub struct Usage {
    asked: i64,
    hits: i64,
    /// How often each result was wanted, by its id.
    wanted: HashMap<i64, i64>,
    has_changed: bool,
}

impl Analysis {
    pub(super) fn limit(&self) -> u32 {
        self.limit.load(Ordering::Relaxed)
    }

    pub(super) fn note_change(&self) {
        self.usage().has_changed = true;
    }

    pub(super) fn note_question(&self, is_hit: bool, wanted: impl Iterator<Item = i64>) {
        let mut usage = self.usage();
        usage.asked += 1;
        usage.hits += i64::from(is_hit);
        wanted.for_each(|id| *usage.wanted.entry(id).or_default() += 1);
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn tidy(&self) -> sqlx::Result<()> {
        let usage = std::mem::take(&mut *self.usage());
        if usage.asked == 0 && !usage.has_changed {
            return Ok(());
        }
        let mut transaction = self.store.begin_write().await?;
        for (&id, &times) in &usage.wanted {
            mark_wanted(&mut transaction, id, times).await?;
        }
        let held: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM evaluations").fetch_one(&mut *transaction).await?;
        sqlx::query("DELETE FROM evaluations WHERE id IN (SELECT id FROM evaluations ORDER BY used_at, id LIMIT $1)")
            .bind((held - i64::from(self.limit())).max(0))
            .execute(&mut *transaction)
            .await?;
        record_day(&mut transaction, &usage).await?;
        // On PostgreSQL a job can be finished just as another review comes to need it.
        jobs::add_for_reviews(&mut *transaction).await?;
        transaction.commit().await?;
        self.new_jobs.send_replace(());
        Ok(())
    }
}

async fn mark_wanted(transaction: &mut Transaction, id: i64, times: i64) -> sqlx::Result<()> {
    let mark = sqlx::query("UPDATE evaluations SET hits = hits + $2, used_at = $3 WHERE id = $1");
    mark.bind(id).bind(times).bind(time::wall().0).execute(&mut **transaction).await?;
    let popular = sqlx::query_as("SELECT * FROM evaluations WHERE id = $1 AND hits >= $2 AND sender <> $3");
    let popular = popular.bind(id).bind(POPULAR_HITS).bind(Sender::SERVER.0).fetch_optional(&mut **transaction);
    if let Some::<Entry>(entry) = popular.await?
        && jobs::count_audits(&mut **transaction, entry.sender).await? < MAX_WAITING_AUDITS
    {
        jobs::add_audit(&mut **transaction, &entry.task, &entry.evaluation, entry.sender).await?;
    }
    Ok(())
}

async fn record_day(transaction: &mut Transaction, usage: &Usage) -> sqlx::Result<()> {
    let now = time::wall().0;
    sqlx::query(
        "INSERT INTO store_days (start, asked, hits, results, depth_sum)
         SELECT $1, $2, $3, COUNT(*), CAST(COALESCE(SUM(depth), 0) AS BIGINT) FROM evaluations WHERE 1 = 1
         ON CONFLICT (start) DO UPDATE SET asked = store_days.asked + excluded.asked,
             hits = store_days.hits + excluded.hits, results = excluded.results, depth_sum = excluded.depth_sum",
    )
    .bind(now - now % Millis::days(1).0)
    .bind(usage.asked)
    .bind(usage.hits)
    .execute(&mut **transaction)
    .await?;
    Ok(())
}
