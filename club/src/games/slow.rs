//! The deadlines of games with days for each move, as they are stored.

use std::collections::HashMap;

use kempelen_game::view::GameSummary;
use kempelen_game::{AFTER_HOLIDAY, GameId, Millis, Timestamp, UserId};
use sqlx::AnyExecutor;

use super::{Games, PATIENCE};
use crate::time;

/// Of the member's latest holiday, whether it is over or not.
pub async fn holiday_end(db: impl AnyExecutor<'_>, user: UserId) -> sqlx::Result<Option<Timestamp>> {
    let end = sqlx::query_scalar("SELECT MAX(ends_at) FROM holidays WHERE user_id = $1").bind(user.0);
    Ok(Option::map(end.fetch_one(db).await?, Timestamp))
}

fn left_until(due_at: Timestamp, holiday_end: Option<Timestamp>) -> Millis {
    holiday_end.map_or(due_at, |end| due_at.max(end + AFTER_HOLIDAY)) - time::wall()
}

impl Games {
    /// For `mover`, whose turn it is. None once the game is over.
    pub(crate) async fn time_left(&self, game: GameId, mover: UserId) -> sqlx::Result<Option<Millis>> {
        let Some(left) = self.timers.left(PATIENCE, game.as_str()).await? else { return Ok(None) };
        Ok(Some(left_until(time::wall() + left, holiday_end(self.db(), mover).await?)))
    }

    /// Gives the slow games in which it is the member's turn their time, and puts them in order of it, after the live ones.
    pub(super) async fn add_hours_left(&self, user: UserId, games: &mut [GameSummary]) -> sqlx::Result<()> {
        if games.iter().all(|game| game.info.rules.days.is_none()) {
            return Ok(());
        }
        let deadlines = sqlx::query_as(
            "SELECT subject, due_at FROM timers WHERE kind = $2 AND subject IN (
                SELECT id FROM games WHERE white_user = $1 AND finished_at IS NULL
                UNION ALL SELECT id FROM games WHERE black_user = $1 AND finished_at IS NULL)",
        );
        let deadlines: Vec<(String, i64)> = deadlines.bind(user.0).bind(PATIENCE.0).fetch_all(self.db()).await?;
        let (deadlines, holiday_end) = (HashMap::<_, _>::from_iter(deadlines), holiday_end(self.db(), user).await?);
        for game in
            games.iter_mut().filter(|game| game.info.rules.days.is_some() && game.you == Some(game.picture.turn()))
        {
            let left = deadlines.get(game.info.id.as_str()).map(|&due_at| left_until(Timestamp(due_at), holiday_end));
            game.hours_left = left.map(|left| left.0.max(0) / Millis::minutes(60).0);
        }
        games.sort_by_key(|game| game.info.rules.days.map(|_| game.hours_left.unwrap_or(i64::MAX)));
        Ok(())
    }
}
