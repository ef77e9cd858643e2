//! Reports that nobody asked for: one on each run of a member's rated games.

use kempelen_fair_play::{Origin, SCREENED_GAMES};
use kempelen_game::UserId;

use super::FairPlay;
use super::request::{Request, Subject};
use crate::Error;

impl FairPlay {
    /// Queues a case for one member who is due, and says whether there was one. Bots are engines by right.
    pub(super) async fn screen_someone(&self) -> Result<bool, Error> {
        let due: Option<(i64, i64)> = sqlx::query_as(
            "SELECT ratings.user_id, CAST(SUM(ratings.games) AS BIGINT) FROM ratings
             JOIN users ON users.id = ratings.user_id
             LEFT JOIN fair_play_screenings screened ON screened.user_id = ratings.user_id
             WHERE users.bot = 0 AND users.suspended = 0 AND ratings.speed NOT IN ('correspondence', 'checkers')
             GROUP BY ratings.user_id HAVING SUM(ratings.games) >= COALESCE(MAX(screened.games), 0) + $1 LIMIT 1",
        )
        .bind(i64::from(SCREENED_GAMES))
        .fetch_optional(self.db())
        .await?;
        let Some((user, games)) = due else { return Ok(false) };
        // Without a working referee, every member's turn would be spent on a failed case.
        if let Err(error) = self.check_referee().await {
            tracing::warn!(%error, "nobody is being screened for fair play");
            return Ok(false);
        }
        let subject = Subject::Member(UserId(user));
        let request =
            Request { subject, rating: None, games: SCREENED_GAMES, with_casual: false, origin: Origin::Screening };
        let mut transaction = self.store.begin_write().await?;
        request.insert(&mut transaction).await?;
        sqlx::query(
            "INSERT INTO fair_play_screenings (user_id, games) VALUES ($1, $2)
             ON CONFLICT (user_id) DO UPDATE SET games = excluded.games",
        )
        .bind(user)
        .bind(games)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(true)
    }

    async fn check_referee(&self) -> Result<(), Error> {
        let terms = self.baseline().await?.provenance().referee.clone();
        self.with_referee(terms, |_| Ok(())).await
    }
}
