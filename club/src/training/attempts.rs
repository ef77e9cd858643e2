//! What follows from a try at a puzzle: ratings, and when it comes again.

use std::collections::HashMap;

use kempelen_game::elo::Rating;
use kempelen_game::{Millis, UserId};
use kempelen_learning::puzzles::Attempt;
use sqlx::{AnyExecutor, AssertSqlSafe, Row};

use super::Training;
use super::record::PuzzleRecord;
use crate::store::{Columns, Transaction, id_list, variant_name};
use crate::{Error, Member, Missing, accounts, time};

pub const FIRST_RATING: i64 = 1_200;
/// A failed puzzle comes back after the first of these, and after the next each time that it is solved.
const REPEAT_DAYS: [i64; 4] = [1, 3, 7, 21];

impl Training {
    /// Only the first attempt at a puzzle is rated, and a later one counts only when it is due. Returns the rating.
    pub async fn attempt(&self, member: &Member, id: i64, attempt: Attempt) -> Result<i32, Error> {
        let puzzle = self.visible_puzzle(&member.into(), id).await?.ok_or(Error::NotFound(Missing::Puzzle))?;
        let mut transaction = self.begin_for_members().await?;
        accounts::require_active(self.main_store.pool(), member.id).await?;
        let earlier = sqlx::query_as("SELECT streak, due_at FROM puzzle_attempts WHERE user_id = $1 AND puzzle = $2");
        let earlier: Option<(i64, Option<i64>)> =
            earlier.bind(member.id.0).bind(id).fetch_optional(&mut *transaction).await?;
        let streak = match (earlier, attempt) {
            (Some((_, due_at)), _) if due_at.is_none_or(|due_at| due_at > time::wall().0) => None,
            (Some((streak, _)), Attempt::Solved) => Some(streak + 1),
            (None, Attempt::Solved) => Some(REPEAT_DAYS.len() as i64),
            (_, Attempt::Hinted | Attempt::Failed) => Some(0),
        };
        if let Some(streak) = streak {
            let due_at = REPEAT_DAYS.get(streak as usize).map(|&days| (time::wall() + Millis::days(days)).0);
            let record = sqlx::query(
                "INSERT INTO puzzle_attempts (user_id, puzzle, first_attempt, streak, due_at) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (user_id, puzzle) DO UPDATE SET streak = excluded.streak, due_at = excluded.due_at",
            );
            let record = record.bind(member.id.0).bind(id).bind(variant_name(attempt)).bind(streak).bind(due_at);
            record.execute(&mut *transaction).await?;
        }
        if earlier.is_none() && attempt != Attempt::Hinted {
            rate(&mut transaction, member.id, &puzzle, attempt == Attempt::Solved).await?;
        }
        let (rating, _) = standing(&mut *transaction, member.id).await?;
        transaction.commit().await?;
        Ok(rating as i32)
    }

    /// By member and puzzle.
    pub(crate) async fn first_attempts(&self, puzzles: &[i64]) -> sqlx::Result<HashMap<(i64, i64), Attempt>> {
        let query = format!("SELECT * FROM puzzle_attempts WHERE puzzle IN ({})", id_list(puzzles.iter().copied()));
        let mut attempts = HashMap::new();
        for row in sqlx::query(AssertSqlSafe(query)).fetch_all(self.db()).await? {
            let key = (row.try_get("user_id")?, row.try_get("puzzle")?);
            attempts.extend(row.variant("first_attempt")?.map(|attempt| (key, attempt)));
        }
        Ok(attempts)
    }
}

/// The member's puzzle rating, and the number of attempts behind it.
pub async fn standing(db: impl AnyExecutor<'_>, user: UserId) -> sqlx::Result<(i64, i64)> {
    let standing = sqlx::query_as("SELECT rating, attempts FROM puzzle_ratings WHERE user_id = $1").bind(user.0);
    Ok(standing.fetch_optional(db).await?.unwrap_or((FIRST_RATING, 0)))
}

/// Elo, in steps that shrink as a solver or a puzzle becomes known.
async fn rate(transaction: &mut Transaction, user: UserId, puzzle: &PuzzleRecord, is_solved: bool) -> sqlx::Result<()> {
    let (rating, attempts) = standing(&mut **transaction, user).await?;
    let surprise = f64::from(u8::from(is_solved)) - Rating(rating as i32).expected_score(Rating(puzzle.rating as i32));
    let change = |least: f64, count: i64| (surprise * (least + 400.0 / (count + 4) as f64)).round() as i64;
    let solver = sqlx::query(
        "INSERT INTO puzzle_ratings (user_id, rating, attempts) VALUES ($1, $2, $3)
         ON CONFLICT (user_id) DO UPDATE SET rating = excluded.rating, attempts = excluded.attempts",
    );
    solver.bind(user.0).bind(rating + change(16.0, attempts)).bind(attempts + 1).execute(&mut **transaction).await?;
    let solved = sqlx::query("UPDATE puzzles SET rating = rating - $1, plays = plays + 1 WHERE id = $2");
    solved.bind(change(0.0, puzzle.plays)).bind(puzzle.id).execute(&mut **transaction).await?;
    Ok(())
}
