//! A member's ratings over time. They are sums of the ledger's changes, so a voided game leaves no trace in them.

use kempelen_game::club::RatingHistory;
use kempelen_game::elo::{Rating, RatingPool, Standing};
use kempelen_game::{Millis, Timestamp, UserId};
use sqlx::AnyPool;

use crate::Error;

/// More would not show on a chart.
const CHART_POINTS: i64 = 120;

/// Each line begins with the starting rating, at the start of the first game.
pub async fn for_a_chart(db: &AnyPool, user: UserId) -> Result<Vec<RatingHistory>, Error> {
    let span = sqlx::query_scalar("SELECT MAX(created_at) - MIN(created_at) FROM rating_changes WHERE user_id = $1");
    let span: Option<i64> = span.bind(user.0).fetch_one(db).await?;
    let mut lines = in_steps(db, user, Millis((span.unwrap_or(0) / CHART_POINTS).max(1))).await?;
    for line in lines.iter_mut().filter(|line| !line.points.is_empty()) {
        let first_game = sqlx::query_scalar(
            "SELECT games.created_at FROM rating_changes entry JOIN games ON games.id = game_id
             WHERE user_id = $1 AND speed = $2 ORDER BY entry.created_at LIMIT 1",
        );
        if let Some(began) = first_game.bind(user.0).bind(line.pool.key()).fetch_optional(db).await? {
            line.points.insert(0, (Timestamp(began), Standing::default().rating));
        }
    }
    Ok(lines)
}

/// The last rating in each `step` of time.
pub async fn in_steps(db: &AnyPool, user: UserId, step: Millis) -> Result<Vec<RatingHistory>, Error> {
    let steps = sqlx::query_as(
        "SELECT speed, MAX(created_at) AS latest, CAST(SUM(change) AS BIGINT) FROM rating_changes WHERE user_id = $1
         GROUP BY speed, created_at / $2 ORDER BY latest",
    );
    let steps: Vec<(String, i64, i64)> = steps.bind(user.0).bind(step.0).fetch_all(db).await?;
    let line = |pool: RatingPool| {
        let mut rating = Standing::default().rating;
        let point = |&(_, at, change): &(String, i64, i64)| {
            rating = Rating(rating.0 + change as i32);
            (Timestamp(at), rating)
        };
        RatingHistory { pool, points: steps.iter().filter(|(key, ..)| key == pool.key()).map(point).collect() }
    };
    Ok(RatingPool::all().map(line).collect())
}
