//! Which positions are on the board in rated games, so that the site does not evaluate them.
//!
//! Each game stores its own with every move. So any server finds them by an index, whichever servers are up.

use kempelen_game::Ply;
use shakmaty::Chess;

use super::Games;
use super::record::{GameRecord, Guard, select_games};
use crate::Error;

impl Games {
    /// The latest ply at which a rated game in progress stands in this position.
    pub(crate) async fn rated_game_at(&self, position: &Chess) -> Result<Option<Ply>, Error> {
        let latest = sqlx::query_scalar("SELECT MAX(guarded_ply) FROM games WHERE guarded_position = $1");
        let latest: Option<i64> = latest.bind(Guard::hash(position)).fetch_one(self.db()).await?;
        Ok(latest.map(|ply| Ply(ply as usize)))
    }

    /// A migration cannot replay moves, so games from before there were guards get theirs here.
    pub(crate) async fn guard_unguarded_games(&self) -> Result<(), Error> {
        let games = sqlx::query(select_games!("WHERE finished_at IS NULL AND rated = 1 AND guarded_position IS NULL"));
        for row in games.fetch_all(self.db()).await? {
            // A damaged game is reported when it is resumed.
            let Ok(record) = <GameRecord as sqlx::FromRow<_>>::from_row(&row) else { continue };
            let Some(guard) = record.line().ok().and_then(|line| Guard::of(&record.info.rules, &line)) else {
                continue;
            };
            sqlx::query("UPDATE games SET guarded_position = $1, guarded_ply = $2 WHERE id = $3 AND revision = $4")
                .bind(guard.position)
                .bind(guard.ply)
                .bind(record.info.id.as_str())
                .bind(record.revision)
                .execute(&mut *self.store.writer().await?)
                .await?;
        }
        Ok(())
    }
}
