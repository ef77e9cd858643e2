use kempelen_game::Speed;
use kempelen_game::view::{GameSummary, Lobby};

use super::engine;
use super::record::{Record, select_games};
use crate::{Club, Error, Member, ratings};

/// As many as fit on the home page.
const LISTED_GAMES: i64 = 8;

impl Club {
    pub async fn lobby(&self, viewer: Option<&Member>) -> Result<Lobby, Error> {
        let viewer_id = viewer.map_or(0, |member| member.id.0);
        let yours = sqlx::query_as(select_games!(
            "WHERE finished_at IS NULL AND (white_user = $1 OR black_user = $1) ORDER BY games.created_at DESC"
        ))
        .bind(viewer_id);
        let live = sqlx::query_as(select_games!(
            "WHERE finished_at IS NULL AND COALESCE(white_user, -1) <> $1 AND COALESCE(black_user, -1) <> $1
             ORDER BY games.created_at DESC LIMIT $2"
        ))
        .bind(viewer_id)
        .bind(LISTED_GAMES);
        let finished = sqlx::query_as(select_games!(
            "WHERE finished_at IS NOT NULL AND result <> 'void' ORDER BY finished_at DESC LIMIT $1"
        ))
        .bind(LISTED_GAMES);

        let mut standings = Vec::new();
        if let Some(member) = viewer {
            for speed in Speed::ALL {
                standings.push((speed, ratings::standing(self.db(), member.id, speed).await?));
            }
        }
        let summaries = |records: Vec<Record>| -> sqlx::Result<Vec<GameSummary>> {
            records.into_iter().map(|record| record.summary(viewer)).collect()
        };
        Ok(Lobby {
            standings,
            boards: self.boards(),
            yours: summaries(yours.fetch_all(self.db()).await?)?,
            live: summaries(live.fetch_all(self.db()).await?)?,
            finished: summaries(finished.fetch_all(self.db()).await?)?,
            engine_ratings: engine::ratings(),
        })
    }
}
