//! Lists of stored games.

use kempelen_game::club::Page;
use kempelen_game::view::{GameInfo, GameSummary, GameView};
use kempelen_game::{BoardId, BySide, GameId, GameKind, Ply, Side, Timestamp, UserId};

use super::Games;
use super::record::{GameRecord, select_games};
use crate::accounts::Hidden;
use crate::paging::Paging;
use crate::{Error, Member, time};

/// Games are read this many at a time, so an export of any length takes little memory.
const EXPORT_BATCH: i64 = 100;

/// A game as it was last stored.
pub struct StoredGame(pub(super) GameRecord);

impl StoredGame {
    pub fn view(&self) -> GameView {
        self.0.view()
    }

    pub(crate) fn masked(mut self, hidden: &Hidden) -> StoredGame {
        hidden.mask_game(&mut self.0.info);
        self
    }

    pub(crate) fn summary(self, viewer: Option<&Member>) -> sqlx::Result<GameSummary> {
        self.0.summary(viewer.map(Member::id))
    }

    pub(crate) fn users(&self) -> BySide<Option<UserId>> {
        self.0.users
    }

    pub(crate) fn was_blind(&self) -> bool {
        self.0.was_blind
    }

    pub fn kind(&self) -> GameKind {
        self.0.info.rules.kind()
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
    db: sqlx::AnyPool,
    user: UserId,
    opponent: Option<UserId>,
    filter: GameFilter,
    hidden: Hidden,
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

    async fn read(&self, limit: i64, offset: i64) -> sqlx::Result<Vec<GameRecord>> {
        let playing = |side| if self.filter.side.is_none_or(|wanted| wanted == side) { self.user.0 } else { 0 };
        let mut records: Vec<GameRecord> =
            sqlx::query_as(if self.filter.oldest_first { games_of_member!("ASC") } else { games_of_member!("DESC") })
                .bind(playing(Side::White))
                .bind(playing(Side::Black))
                .bind(self.filter.since.unwrap_or_default().0)
                .bind(self.filter.until.unwrap_or_default().0)
                .bind(self.opponent.map_or(0, |opponent| opponent.0))
                .bind(limit)
                .bind(offset)
                .fetch_all(&self.db)
                .await?;
        records.iter_mut().for_each(|record| self.hidden.mask_game(&mut record.info));
        Ok(records)
    }
}

impl Games {
    /// With everyone's name. What goes to a viewer comes from [`Games::stored_for`].
    pub async fn stored(&self, id: GameId) -> Result<StoredGame, Error> {
        Ok(StoredGame(GameRecord::load(self.db(), id).await?))
    }

    pub async fn stored_for(&self, id: GameId, viewer: Option<&Member>) -> Result<StoredGame, Error> {
        Ok(self.stored(id).await?.masked(&self.accounts.hidden_from(viewer).await?))
    }

    pub async fn of_member(
        &self,
        name: &str,
        filter: GameFilter,
        viewer: Option<&Member>,
    ) -> Result<GameCursor, Error> {
        if let Some(opponent) = &filter.opponent {
            self.accounts.visible_user(opponent, viewer).await?;
        }
        let cursor = self.of_user(self.accounts.visible_user(name, viewer).await?, filter).await?;
        Ok(GameCursor { hidden: self.accounts.hidden_from(viewer).await?, ..cursor })
    }

    pub(crate) async fn of_user(&self, user: UserId, mut filter: GameFilter) -> Result<GameCursor, Error> {
        let opponent = match &filter.opponent {
            Some(opponent) => Some(self.accounts.user_named(opponent).await?),
            None => None,
        };
        // A game that begins during an export must not shift the rest.
        filter.until.get_or_insert_with(time::wall);
        Ok(GameCursor { db: self.db().clone(), user, opponent, filter, hidden: Hidden::default(), tied: 0 })
    }

    /// The member's games against other members, on screen, in which they have yet to move.
    pub async fn starting(&self, member: &Member) -> Result<Vec<GameInfo>, Error> {
        let is_starting = |record: &GameRecord| {
            let moves_first = record.line().is_ok_and(|line| record.users[line.mover_at(Ply(0))] == Some(member.id));
            let plies_before_own = usize::from(!moves_first);
            record.members().count() == 2
                && record.info.venue.is_none()
                && record.progress.moves.len() <= plies_before_own
        };
        Ok(self.unfinished_records(member).await?.into_iter().filter(is_starting).map(|record| record.info).collect())
    }

    pub async fn unfinished(&self, member: &Member) -> Result<Vec<GameSummary>, Error> {
        let mut games = summaries(self.unfinished_records(member).await?, Some(member), &Hidden::default())?;
        self.add_hours_left(member.id, &mut games).await?;
        Ok(games)
    }

    async fn unfinished_records(&self, member: &Member) -> sqlx::Result<Vec<GameRecord>> {
        let query = sqlx::query_as(select_games!(
            "WHERE games.id IN (SELECT id FROM games WHERE white_user = $1 AND finished_at IS NULL
                                UNION ALL SELECT id FROM games WHERE black_user = $1 AND finished_at IS NULL)
             ORDER BY games.created_at DESC"
        ));
        query.bind(member.id.0).fetch_all(self.db()).await
    }

    /// A board's latest games, oldest first, as any visitor may see them.
    pub async fn on_board(&self, board: BoardId) -> Result<Vec<StoredGame>, Error> {
        let query = sqlx::query_as(select_games!("WHERE board_id = $1 ORDER BY games.created_at DESC LIMIT $2"));
        let records = query.bind(board.0).bind(EXPORT_BATCH).fetch_all(self.db()).await?;
        let hidden = self.accounts.hidden_from(None).await?;
        Ok(records.into_iter().rev().map(|record| StoredGame(record).masked(&hidden)).collect())
    }

    /// The newest games in progress, other than slow ones.
    pub async fn in_progress(&self, kind: GameKind, most: i64, hidden: &Hidden) -> Result<Vec<GameSummary>, Error> {
        let query = sqlx::query_as(select_games!(
            "WHERE finished_at IS NULL AND days IS NULL AND (checkers_start IS NULL) = ($2 = 1)
             ORDER BY games.created_at DESC LIMIT $1"
        ));
        Ok(summaries(query.bind(most).bind(i64::from(kind.is_chess())).fetch_all(self.db()).await?, None, hidden)?)
    }

    /// The latest games that ended with a result.
    pub(crate) async fn latest_results(
        &self,
        kind: GameKind,
        most: i64,
        viewer: Option<&Member>,
        hidden: &Hidden,
    ) -> Result<Vec<GameSummary>, Error> {
        let query = sqlx::query_as(select_games!(
            "WHERE finished_at IS NOT NULL AND result <> 'void' AND (checkers_start IS NULL) = ($2 = 1)
             ORDER BY finished_at DESC LIMIT $1"
        ));
        Ok(summaries(query.bind(most).bind(i64::from(kind.is_chess())).fetch_all(self.db()).await?, viewer, hidden)?)
    }

    /// A member's games, or the one game whose id or link this is, or with no search the live and the latest games.
    pub(crate) async fn search(&self, search: &str, paging: Paging) -> Result<Page<GameSummary>, Error> {
        let records = match (search.trim(), self.accounts.user_named(search).await) {
(_, Ok(user)) => return self.of_user(user, GameFilter::default()).await?.page(paging).await,
            ("", _) => sqlx::query_as(select_games!(
                "WHERE games.id IN (SELECT id FROM games WHERE finished_at IS NULL AND days IS NULL UNION ALL
                    SELECT id FROM (SELECT id FROM games WHERE finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT $1 + $2) latest)
                 ORDER BY COALESCE(finished_at, 2 * games.created_at) DESC LIMIT $1 OFFSET $2"
            ))
            .bind(paging.limit())
            .bind(paging.offset())
            .fetch_all(self.db())
            .await?,
            (link, _) => match link.rsplit('/').next().and_then(|id| id.parse().ok()) {
                Some::<GameId>(id) => {
                    sqlx::query_as(select_games!("WHERE games.id = $1")).bind(id.as_str()).fetch_all(self.db()).await?
                }
                None => Vec::new(),
            },
        };
        Ok(paging.page(summaries(records, None, &Hidden::default())?))
    }
}

fn summaries(records: Vec<GameRecord>, viewer: Option<&Member>, hidden: &Hidden) -> sqlx::Result<Vec<GameSummary>> {
    records.into_iter().map(|record| StoredGame(record).masked(hidden).summary(viewer)).collect()
}

pub async fn count_unfinished<'a>(
    db: impl sqlx::Executor<'a, Database = sqlx::Any>,
    user: UserId,
    are_slow: bool,
) -> sqlx::Result<i64> {
    sqlx::query_scalar(
        "SELECT (SELECT COUNT(*) FROM games WHERE white_user = $1 AND finished_at IS NULL AND (days IS NULL) = ($2 = 0))
              + (SELECT COUNT(*) FROM games WHERE black_user = $1 AND finished_at IS NULL AND (days IS NULL) = ($2 = 0))",
)
.bind(user.0)
.bind(i64::from(are_slow))
    .fetch_one(db)
    .await
}
