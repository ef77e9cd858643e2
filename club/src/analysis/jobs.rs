//! The queue that the server's analysts and lent machines both take from.

use kempelen_analysis::{Analyst, Effort, Evaluation, Key, Task};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, FromRow, Row};

use super::results::read_task;
use super::sender::Sender;
use crate::store::{Store, Transaction, from_json, to_json};
use crate::{secret, time};

/// A lease lasts this long, and then as long as the job takes on a slow phone.
const LEASE_MS: i64 = 10_000;
const SLOWEST_NODES_PER_MS: i64 = 50;

/// The order of work. The numbers are stored.
#[derive(Clone, Copy)]
pub enum Urgency {
    /// Each of these lets a worker do about ten more of a review's positions.
    ShortAudit = 0,
    Review = 1,
    LongAudit = 2,
    /// These never run out, so the server leaves them to lent machines.
    Popular = 3,
}

pub struct Job {
    pub task: Task,
    pub token: String,
    /// In an audit, what was sent and by whom.
    pub claim: Option<(Evaluation, Sender)>,
}

impl Job {
    pub fn lease_seconds(&self) -> u32 {
        ((LEASE_MS + i64::from(self.task.effort.nodes) / SLOWEST_NODES_PER_MS) / 1000) as u32
    }
}

impl FromRow<'_, AnyRow> for Job {
    fn from_row(row: &AnyRow) -> sqlx::Result<Job> {
        let claim = row.try_get::<Option<String>, _>("claim")?.as_deref().map(from_json).transpose()?;
        let sender = Sender(row.try_get("sender")?);
        Ok(Job { task: read_task(row)?, token: row.try_get("token")?, claim: claim.map(|claim| (claim, sender)) })
    }
}

pub async fn add_popular(db: impl AnyExecutor<'_>, task: &Task) -> sqlx::Result<()> {
    add(db, Urgency::Popular, task, None).await
}

pub async fn add_audit(db: impl AnyExecutor<'_>, task: &Task, claim: &Evaluation, sender: Sender) -> sqlx::Result<()> {
    let priority = if task.effort.nodes <= Effort::REVIEW.nodes { Urgency::ShortAudit } else { Urgency::LongAudit };
    add(db, priority, task, Some((claim, sender))).await
}

async fn add(
    db: impl AnyExecutor<'_>,
    priority: Urgency,
    task: &Task,
    claim: Option<(&Evaluation, Sender)>,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO analysis_jobs (priority, position, nodes, lines, claim, build, sender)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
    )
    .bind(priority as i64)
    .bind(task.position.as_str())
    .bind(i64::from(task.effort.nodes))
    .bind(i64::from(task.effort.lines))
    .bind(claim.map(|(evaluation, _)| to_json(evaluation)))
    .bind(claim.map(|_| Analyst::build().to_string()))
    .bind(claim.map_or(Sender::SERVER, |(_, sender)| sender).0)
    .execute(db)
    .await?;
    Ok(())
}

/// The jobs that reviews wait for.
#[derive(Clone, Copy)]
pub struct Backlog {
    pub jobs: i64,
    pub first_turn: Option<i64>,
}

pub async fn review_backlog(db: impl AnyExecutor<'_>) -> sqlx::Result<Backlog> {
    let query = sqlx::query_as("SELECT COUNT(*), MIN(turn) FROM analysis_jobs WHERE priority = $1");
    let (jobs, first_turn) = query.bind(Urgency::Review as i64).fetch_one(db).await?;
    Ok(Backlog { jobs, first_turn })
}

/// A position that another review waits for too is searched at the earlier of their turns.
pub async fn add_for_review(db: impl AnyExecutor<'_>, position: &Key, turn: i64) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO analysis_jobs (priority, position, nodes, lines, turn) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (position, nodes, lines, sender) DO UPDATE SET turn = $5 WHERE analysis_jobs.turn > $5",
    )
    .bind(Urgency::Review as i64)
    .bind(position.as_str())
    .bind(i64::from(Effort::REVIEW.nodes))
    .bind(i64::from(Effort::REVIEW.lines))
    .bind(turn)
    .execute(db)
    .await?;
    Ok(())
}

/// Gives a job to every position that a review waits for and that has none. They go first, having waited already.
pub async fn add_for_reviews(db: impl AnyExecutor<'_>) -> sqlx::Result<()> {
    // Without the `+ 0`, SQLite goes through every job of that priority for each position.
    sqlx::query(
        "INSERT INTO analysis_jobs (priority, position, nodes, lines, turn)
         SELECT $1, position, $2, $3, (SELECT COALESCE(MIN(turn), 0) FROM analysis_jobs WHERE priority = $1)
         FROM review_positions waiting WHERE evaluation IS NULL
         AND NOT EXISTS (SELECT 1 FROM analysis_jobs job WHERE job.position = waiting.position AND job.priority + 0 = $1)
         ON CONFLICT DO NOTHING",
    )
    .bind(Urgency::Review as i64)
    .bind(i64::from(Effort::REVIEW.nodes))
    .bind(i64::from(Effort::REVIEW.lines))
    .execute(db)
    .await?;
    Ok(())
}

/// The server takes over a worker's job once no free one is left, so that no review waits for a closed browser.
pub async fn lease(store: &Store, db: impl AnyExecutor<'_>, holder: Sender) -> sqlx::Result<Option<Job>> {
    let (last, open) = match holder {
        Sender::SERVER => (Urgency::LongAudit, "(leased_until < $3 OR holder <> $1)"),
        _ => (Urgency::Popular, "leased_until < $3 AND claim IS NULL"),
    };
    let statement = format!(
        "UPDATE analysis_jobs SET holder = $1, token = $2, leased_until = $3 + {LEASE_MS} + nodes / {SLOWEST_NODES_PER_MS}
         WHERE id = (SELECT id FROM analysis_jobs WHERE priority <= $4 AND {open}
                     ORDER BY priority, leased_until, turn, id LIMIT 1 {})
         RETURNING *",
        store.skip_locked()
    );
    let query = sqlx::query_as(sqlx::AssertSqlSafe(statement)).bind(holder.0).bind(secret::generate());
    // Read to the end, as SQLite commits only then.
    Ok(query.bind(time::wall().0).bind(last as i64).fetch_all(db).await?.pop())
}

/// Removes the job, unless it is done or has been given to another.
pub async fn take_back(transaction: &mut Transaction, holder: Sender, token: &str) -> sqlx::Result<Option<Job>> {
    let query = sqlx::query_as("DELETE FROM analysis_jobs WHERE holder = $1 AND token = $2 RETURNING *");
    Ok(query.bind(holder.0).bind(token).fetch_all(&mut **transaction).await?.pop())
}

/// Ends a lease early.
pub async fn release(db: impl AnyExecutor<'_>, holder: Sender, token: &str) -> sqlx::Result<()> {
    let statement =
        "UPDATE analysis_jobs SET holder = NULL, token = NULL, leased_until = 0 WHERE holder = $1 AND token = $2";
    sqlx::query(statement).bind(holder.0).bind(token).execute(db).await?;
    Ok(())
}

pub async fn count_leased(db: impl AnyExecutor<'_>, holder: Sender) -> sqlx::Result<i64> {
    let query = sqlx::query_scalar("SELECT COUNT(*) FROM analysis_jobs WHERE holder = $1 AND leased_until >= $2");
    query.bind(holder.0).bind(time::wall().0).fetch_one(db).await
}

pub async fn count_audits(db: impl AnyExecutor<'_>, sender: Sender) -> sqlx::Result<i64> {
    sqlx::query_scalar("SELECT COUNT(*) FROM analysis_jobs WHERE sender = $1").bind(sender.0).fetch_one(db).await
}

/// After an upgrade an honest result could not be repeated, and its sender would be blamed.
pub async fn drop_audits_of_other_builds(db: impl AnyExecutor<'_>) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM analysis_jobs WHERE build <> $1").bind(Analyst::build().to_string()).execute(db).await?;
    Ok(())
}
