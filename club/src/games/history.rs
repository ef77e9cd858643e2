//! Lists of stored games.

use kempelen_game::boards::BoardId;
use kempelen_game::club::Page;
use kempelen_game::view::{GameId, GameSummary, GameView};
use kempelen_game::{Side, Timestamp};

use super::record::{Record, select_games};
use crate::accounts::UserId;
use crate::paging::Paging;
use crate::{Club, Error, Member};

/// Games are read this many at a time, so an export of any length takes little memory.
const EXPORT_BATCH: i64 = 100;

/// A game as it was last stored.
pub struct StoredGame(pub(super) Record);

impl StoredGame {
    pub fn view(&self) -> GameView {
        self.0.view()
    }

    pub fn changed_at(&self) -> Timestamp {
        self.0.saved_at
    }
}

/// Which of a member's games to list. The default is all of them, newest first.
#[derive(Clone, Debug, Default)]
pub struct GameFilter {
    pub opponent: Option<String>,
    pub side: Option<Side>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub oldest_first: bool,
}

/// A member's games, read from the database as they are wanted.
pub struct GameCursor {
    club: Club,
    user: UserId,
    opponent: Option<UserId>,
    filter: GameFilter,
    /// How many games it has given that began at the very time which the filter now starts from.
    tied: i64,
}

macro_rules! games_of_member {
    ($order:literal) => {
        select_games!(concat!(
            "WHERE games.id IN (SELECT id FROM (
                SELECT created_at, id FROM games
                WHERE white_user = $1 AND created_at BETWEEN $3 AND $4 AND ($5 = 0 OR black_user = $5)
                UNION ALL SELECT created_at, id FROM games
                WHERE black_user = $2 AND created_at BETWEEN $3 AND $4 AND ($5 = 0 OR white_user = $5)
                ORDER BY created_at ",
            $order,
            ", id ",
            $order,
            " LIMIT $6 OFFSET $7) page)
             ORDER BY games.created_at ",
            $order,
            ", games.id ",
            $order
        ))
    };
}

impl GameCursor {
    /// Empty at the end.
    pub async fn next_batch(&mut self) -> Result<Vec<StoredGame>, Error> {
        let records = self.read(EXPORT_BATCH, self.tied).await?;
        // Narrowing the filter saves each batch from counting its way past all the earlier ones.
        let bound = if self.filter.oldest_first { &mut self.filter.since } else { &mut self.filter.until };
        for began in records.iter().map(|record| record.info.created_at) {
            self.tied = if bound.replace(began) == Some(began) { self.tied + 1 } else { 1 };
        }
        Ok(records.into_iter().map(StoredGame).collect())
    }

    /// Each game's `you` is the side of the member whose games these are.
    pub(crate) async fn page(&self, paging: Paging) -> Result<Page<GameSummary>, Error> {
        let records = self.read(paging.limit(), paging.offset()).await?;
        Ok(paging.page(records.into_iter().map(|record| record.summary(Some(self.user))).collect::<Result<_, _>>()?))
    }

    async fn read(&self, limit: i64, offset: i64) -> sqlx::Result<Vec<Record>> {
        let playing = |side| if self.filter.side.is_none_or(|wanted| wanted == side) { self.user.0 } else { 0 };
        sqlx::query_as(if self.filter.oldest_first { games_of_member!("ASC") } else { games_of_member!("DESC") })
            .bind(playing(Side::White))
            .bind(playing(Side::Black))
            .bind(self.filter.since.unwrap_or_default().0)
            .bind(self.filter.until.unwrap_or_default().0)
            .bind(self.opponent.map_or(0, |opponent| opponent.0))
            .bind(limit)
            .bind(offset)
            .fetch_all(self.club.db())
            .await
    }
}

impl Club {
    pub async fn stored_game(&self, id: GameId) -> Result<StoredGame, Error> {
        Ok(StoredGame(Record::load(self.db(), id).await?.ok_or(Error::NotFound("game"))?))
    }

    pub async fn games_of(&self, name: &str, mut filter: GameFilter) -> Result<GameCursor, Error> {
        let opponent = match &filter.opponent {
            Some(opponent) => Some(self.user_named(opponent).await?),
            None => None,
        };
        // A game that begins during an export must not shift the rest.
        filter.until.get_or_insert_with(crate::time::wall);
        Ok(GameCursor { club: self.clone(), user: self.user_named(name).await?, opponent, filter, tied: 0 })
    }

    pub async fn unfinished_games(&self, member: &Member) -> Result<Vec<GameSummary>, Error> {
        let query = sqlx::query_as(select_games!(
            "WHERE games.id IN (SELECT id FROM games WHERE white_user = $1 AND finished_at IS NULL
                                UNION ALL SELECT id FROM games WHERE black_user = $1 AND finished_at IS NULL)
             ORDER BY games.created_at DESC"
        ));
        Ok(summaries(query.bind(member.id.0).fetch_all(self.db()).await?, Some(member))?)
    }

    /// A board's latest games, oldest first.
    pub async fn games_on_board(&self, board: BoardId) -> Result<Vec<StoredGame>, Error> {
        let query = sqlx::query_as(select_games!("WHERE board_id = $1 ORDER BY games.created_at DESC LIMIT $2"));
        Ok(query
            .bind(board.0)
            .bind(EXPORT_BATCH)
            .fetch_all(self.db())
            .await?
            .into_iter()
            .rev()
            .map(StoredGame)
            .collect())
    }

    /// The newest games in progress.
    pub async fn live_games(&self, most: i64) -> Result<Vec<GameSummary>, Error> {
        let query = sqlx::query_as(select_games!("WHERE finished_at IS NULL ORDER BY games.created_at DESC LIMIT $1"));
        Ok(summaries(query.bind(most).fetch_all(self.db()).await?, None)?)
    }

    /// A member's games, or the one game whose id or link this is, or with no search the live and the latest games.
    pub(crate) async fn find_games(&self, search: &str, paging: Paging) -> Result<Page<GameSummary>, Error> {
        let records = match (search.trim(), self.games_of(search, GameFilter::default()).await) {
            (_, Ok(games)) => return games.page(paging).await,
            ("", _) => sqlx::query_as(select_games!(
                "WHERE games.id IN (SELECT id FROM games WHERE finished_at IS NULL UNION ALL
                    SELECT id FROM (SELECT id FROM games WHERE finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT $1 + $2) latest)
                 ORDER BY COALESCE(finished_at, 2 * games.created_at) DESC LIMIT $1 OFFSET $2"
            ))
            .bind(paging.limit())
            .bind(paging.offset())
            .fetch_all(self.db())
            .await?,
            (link, _) => match link.rsplit('/').next().and_then(|id| id.parse().ok()) {
                Some(id) => Record::load(self.db(), id).await?.into_iter().collect(),
                None => Vec::new(),
            },
        };
        Ok(paging.page(summaries(records, None)?))
    }
}

pub(super) fn summaries(records: Vec<Record>, viewer: Option<&Member>) -> sqlx::Result<Vec<GameSummary>> {
    records.into_iter().map(|record| record.summary(viewer.map(|member| member.id))).collect()
}

pub async fn count_unfinished<'a>(
    db: impl sqlx::Executor<'a, Database = sqlx::Any>,
    user: UserId,
) -> sqlx::Result<i64> {
    sqlx::query_scalar(
        "SELECT (SELECT COUNT(*) FROM games WHERE white_user = $1 AND finished_at IS NULL)
              + (SELECT COUNT(*) FROM games WHERE black_user = $1 AND finished_at IS NULL)",
    )
    .bind(user.0)
    .fetch_one(db)
    .await
}
