use kempelen_game::view::Lobby;

use super::engine;
use super::history::summaries;
use super::record::select_games;
use crate::{Club, Error, Member, ratings};

/// As many as fit on the home page.
const LISTED_GAMES: i64 = 8;

impl Club {
    pub async fn lobby(&self, viewer: Option<&Member>) -> Result<Lobby, Error> {
        let (standings, yours) = match viewer {
            Some(member) => (ratings::standings(self.db(), member.id).await?, self.unfinished_games(member).await?),
            None => Default::default(),
        };
        let mut live = self.live_games(LISTED_GAMES).await?;
        live.retain(|game| yours.iter().all(|own| own.info.id != game.info.id));
        let finished = sqlx::query_as(select_games!(
            "WHERE finished_at IS NOT NULL AND result <> 'void' ORDER BY finished_at DESC LIMIT $1"
        ));
        Ok(Lobby {
            standings,
            boards: self.boards(),
            seeks: self.seeks().await?,
            yours,
            live,
            finished: summaries(finished.bind(LISTED_GAMES).fetch_all(self.db()).await?, viewer)?,
            engine_ratings: engine::ratings(),
        })
    }
}
