//! The record of moves that were made after the player's tab had lost focus.

use kempelen_game::{GameId, Ply, UserId};

use super::FairPlay;
use crate::{Error, Member};

impl FairPlay {
    /// Marks a move that the member has just made. Nothing is kept of a casual or slow game, or of someone else's.
    pub async fn note_lost_focus(&self, member: &Member, game: GameId, ply: Ply) -> Result<(), Error> {
        sqlx::query(
            "INSERT INTO focus_losses (user_id, game_id, ply)
             SELECT $1, id, $2 FROM games WHERE id = $3 AND rated = 1 AND days IS NULL AND (white_user = $1 OR black_user = $1)
             AND EXISTS (SELECT 1 FROM users WHERE id = $1 AND deleted = 0)
             ON CONFLICT DO NOTHING",
        )
        .bind(member.id.0)
        .bind(ply.0 as i64)
        .bind(game.as_str())
        .execute(&mut *self.store.writer().await?)
        .await?;
        Ok(())
    }

    pub(super) async fn focus_losses(&self, user: UserId, game: GameId) -> Result<Vec<Ply>, Error> {
        let query = sqlx::query_scalar("SELECT ply FROM focus_losses WHERE user_id = $1 AND game_id = $2");
        let plies: Vec<i64> = query.bind(user.0).bind(game.as_str()).fetch_all(self.db()).await?;
        Ok(plies.into_iter().filter_map(|ply| usize::try_from(ply).ok()).map(Ply).collect())
    }
}
