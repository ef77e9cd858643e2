//! Who plays a rated game, and in which position, so that the site gives no help with it.
//!
//! Each game stores its position with every move. So any server finds it by an index, whichever servers are up.

use kempelen_game::{GameId, Ply, Rules, Timestamp, UserId};
use shakmaty::Chess;
use sqlx::AnyExecutor;

use super::Games;
use super::record::{GameRecord, Guard, OPENING, select_games};
use crate::store::Columns;
use crate::{Error, Forbidden, Member, Principal};

const EVER: Timestamp = Timestamp(i64::MIN);

impl Games {
    /// The member's newest rated game in progress. Bots have none here, since they may use engines. Nor does a slow game
    /// count, which would shut its players out for weeks: only its position is guarded.
    pub async fn rated_game_of(&self, member: &Member) -> Result<Option<GameId>, Error> {
        self.rated_game_since(member.id, EVER).await
    }

    pub(crate) async fn require_no_rated_game(&self, principal: &Principal) -> Result<(), Error> {
        match principal.user() {
            Some(user) => require_no_rated_game(self.db(), user).await,
            None => Ok(()),
        }
    }

    pub(super) async fn rated_game_since(&self, user: UserId, since: Timestamp) -> Result<Option<GameId>, Error> {
        newest_rated_game(self.db(), user, since).await
    }

    /// The latest ply at which a rated game in progress stands in this position.
    pub(crate) async fn rated_game_at(&self, position: &Chess) -> Result<Option<Ply>, Error> {
        self.latest_guarded_ply(Guard::hash(position)).await
    }

    pub(crate) async fn rated_checkers_at(&self, position: &kempelen_checkers::Position) -> Result<Option<Ply>, Error> {
        self.latest_guarded_ply(Guard::checkers_hash(position)).await
    }

    /// Or the engine could be asked for its move in a slow game.
    pub(super) async fn require_unguarded_start(&self, rules: &Rules) -> Result<(), Error> {
        if rules.start.fen.is_none() && rules.kind().is_chess() {
            return Ok(());
        }
        let line = rules.line(&[]).map_err(Error::invalid)?;
        match self.latest_guarded_ply(Guard::hash_of(&line)).await? {
            Some(ply) if ply >= OPENING => Err(Forbidden::PositionInRatedGame.into()),
            _ => Ok(()),
        }
    }

    async fn latest_guarded_ply(&self, hash: i64) -> Result<Option<Ply>, Error> {
        let latest = sqlx::query_scalar("SELECT MAX(guarded_ply) FROM games WHERE guarded_position = $1");
        let latest: Option<i64> = latest.bind(hash).fetch_one(self.db()).await?;
        Ok(latest.map(|ply| Ply(ply as usize)))
    }

    /// A migration cannot replay moves, so the games that an earlier release left are guarded here.
    pub(crate) async fn renew_guards(&self) -> Result<(), Error> {
        let games = sqlx::query(select_games!("WHERE finished_at IS NULL AND days IS NULL AND rated = 1"));
        for row in games.fetch_all(self.db()).await? {
            // A damaged game is reported when it is resumed.
            let Ok(record) = <GameRecord as sqlx::FromRow<_>>::from_row(&row) else { continue };
            let Some(guard) = record.line().ok().and_then(|line| Guard::of(&record.info.rules, &line)) else {
                continue;
            };
            if record.guard.is_some_and(|stored| stored.position == guard.position) {
                continue;
            }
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

pub(super) async fn require_no_rated_game(db: impl AnyExecutor<'_>, user: UserId) -> Result<(), Error> {
    newest_rated_game(db, user, EVER).await?.map_or(Ok(()), |_| Err(Forbidden::InRatedGame.into()))
}

async fn newest_rated_game(db: impl AnyExecutor<'_>, user: UserId, after: Timestamp) -> Result<Option<GameId>, Error> {
    let query = sqlx::query(
        "SELECT id FROM games
         WHERE id IN (SELECT id FROM games WHERE white_user = $1 AND finished_at IS NULL
                      UNION ALL SELECT id FROM games WHERE black_user = $1 AND finished_at IS NULL)
           AND rated = 1 AND days IS NULL AND created_at > $2 AND EXISTS (SELECT 1 FROM users WHERE users.id = $1 AND bot = 0)
         ORDER BY created_at DESC LIMIT 1",
    );
    let row = query.bind(user.0).bind(after.0).fetch_optional(db).await?;
    Ok(row.map(|row| row.parsed("id")).transpose()?.flatten())
}
