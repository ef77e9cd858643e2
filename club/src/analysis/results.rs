//! The table of evaluations, in which deeper replaces shallower.

use kempelen_analysis::cache::{Cached, Trust};
use kempelen_analysis::{Analyst, Effort, Evaluation, Key, Task};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, FromRow, Row};

use super::sender::Sender;
use crate::store::{Columns, Transaction, damaged, from_json, to_json};
use crate::time;

pub struct Entry {
    pub id: i64,
    pub task: Task,
    pub evaluation: Evaluation,
    pub sender: Sender,
}

impl FromRow<'_, AnyRow> for Entry {
    fn from_row(row: &AnyRow) -> sqlx::Result<Entry> {
        Ok(Entry {
            id: row.try_get("id")?,
            task: read_task(row)?,
            evaluation: from_json(row.try_get("evaluation")?)?,
            sender: Sender(row.try_get("sender")?),
        })
    }
}

impl Entry {
    /// Whether it is at least so deep, and at least so well trusted.
    pub fn satisfies(&self, effort: Effort, trust: Trust) -> bool {
        self.task.effort.covers(effort) && self.sender.trust() >= trust
    }

    pub fn into_cached(self) -> Cached {
        Cached { effort: self.task.effort, evaluation: self.evaluation, trust: self.sender.trust() }
    }
}

pub fn read_task(row: &AnyRow) -> sqlx::Result<Task> {
    let effort = Effort { nodes: row.number("nodes")?.unwrap_or(0), lines: row.number("lines")?.unwrap_or(0) };
    Ok(Task { position: Key::try_from(row.try_get::<String, _>("position")?).map_err(damaged)?, effort })
}

/// The position's results by this build of the engine, the deepest first.
pub async fn of(db: impl AnyExecutor<'_>, position: &Key) -> sqlx::Result<Vec<Entry>> {
    sqlx::query_as(
        "SELECT * FROM evaluations WHERE position = $1 AND build = $2 ORDER BY nodes / lines DESC, lines DESC",
    )
    .bind(position.as_str())
    .bind(Analyst::build().to_string())
    .fetch_all(db)
    .await
}

/// Stores a result unless one as good is there, and says whether it did. It never replaces one that is better trusted.
pub async fn put(
    transaction: &mut Transaction,
    task: &Task,
    evaluation: &Evaluation,
    sender: Sender,
) -> sqlx::Result<bool> {
    let known = of(&mut **transaction, &task.position).await?;
    if known.iter().any(|entry| entry.satisfies(task.effort, sender.trust())) {
        return Ok(false);
    }
    for entry in known {
        if task.effort.covers(entry.task.effort) && sender.trust() >= entry.sender.trust() {
            sqlx::query("DELETE FROM evaluations WHERE id = $1").bind(entry.id).execute(&mut **transaction).await?;
        }
    }
    sqlx::query(
        "INSERT INTO evaluations (position, build, nodes, lines, sender, evaluation, depth, strong_moves, used_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
    )
    .bind(task.position.as_str())
    .bind(Analyst::build().to_string())
    .bind(i64::from(task.effort.nodes))
    .bind(i64::from(task.effort.lines))
    .bind(sender.0)
    .bind(to_json(evaluation))
    .bind(i64::from(evaluation.depth))
    .bind(evaluation.strong_moves() as i64)
    .bind(time::wall().0)
    .execute(&mut **transaction)
    .await?;
    Ok(true)
}
