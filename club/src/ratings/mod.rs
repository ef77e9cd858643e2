//! Members' ratings in each pool, and the ledger of their changes. Whoever changes them locks the members first.

mod replay;

use kempelen_game::elo::{Rating, RatingPool, Standing};
use kempelen_game::{BySide, GameId, GameResult, Side, UserId};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, AnyPool, Row};

pub use self::replay::replay_if_stale;
use crate::store::{Columns, Download, MemberColumn, OnDeletion, Transaction, damaged, from_row};
use crate::time;

pub const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("ratings", "user_id", OnDeletion::DeleteRows, Download::Key("profile")),
    MemberColumn::new(
        "rating_changes",
        "user_id",
        OnDeletion::Keep("it is part of a game, which the opponent keeps"),
        Download::Key("rating_changes"),
    ),
];

/// One line of the ledger.
#[derive(serde::Serialize)]
pub struct LedgerEntry {
    game: String,
    speed: String,
    before: i64,
    change: i64,
    at: i64,
}

from_row!(LedgerEntry { game, speed, before, change, at });

/// One side of a rated game.
#[derive(Clone, Copy, Debug)]
pub enum Contender {
    Member(UserId),
    /// An engine, whose rating never changes.
    Fixed(Rating),
}

/// A rated game's result, to be entered in the transaction that ends the game.
#[derive(Clone, Copy, Debug)]
pub struct RatingUpdate {
    pub game: GameId,
    pub pool: RatingPool,
    pub contenders: BySide<Contender>,
    pub result: GameResult,
}

pub async fn standings(db: impl AnyExecutor<'_>, user: UserId) -> sqlx::Result<Vec<(RatingPool, Standing)>> {
    let rows = sqlx::query(
        "SELECT starting_rating, speed, rating, peak, games FROM users LEFT JOIN ratings ON user_id = id AND games > 0
         WHERE id = $1",
    );
    let rows = rows.bind(user.0).fetch_all(db).await?;
    let starting_rating = rows.first().map(|row| row.number("starting_rating")).transpose()?.flatten();
    let standing = |pool: RatingPool| {
        let row = rows.iter().find(|row| row.try_get::<&str, _>("speed").is_ok_and(|key| key == pool.key()));
        let first =
            starting_rating.filter(|_| pool.kind().is_chess()).map(|rating| Standing::starting_at(Rating(rating)));
        Ok((pool, row.map_or(Ok(first.unwrap_or_default()), read_standing)?))
    };
    RatingPool::all().map(standing).collect()
}

/// The member's next entries, by speed and then by time.
pub async fn ledger(
    db: &AnyPool,
    user: UserId,
    after: Option<&LedgerEntry>,
    most: i64,
) -> sqlx::Result<Vec<LedgerEntry>> {
    let (speed, at, game) = after.map_or(("", 0, ""), |entry| (&entry.speed, entry.at, &entry.game));
    let entries = sqlx::query_as(
        "SELECT game_id AS game, speed, rating_before AS before, change, created_at AS at FROM rating_changes
         WHERE user_id = $1 AND (speed, created_at, game_id) > ($2, $3, $4)
         ORDER BY speed, created_at, game_id LIMIT $5",
    );
    entries.bind(user.0).bind(speed).bind(at).bind(game).bind(most).fetch_all(db).await
}

/// Takes a game out of the ledger, and out of its players' ratings and peaks. Doing it twice changes nothing more.
pub async fn refund(transaction: &mut Transaction, game: GameId) -> sqlx::Result<()> {
    let entries = sqlx::query_as("DELETE FROM rating_changes WHERE game_id = $1 RETURNING user_id, speed, change");
    let entries: Vec<(i64, String, i64)> = entries.bind(game.as_str()).fetch_all(&mut **transaction).await?;
    for (user, speed, change) in entries {
        sqlx::query(
            "UPDATE ratings SET rating = rating - $3, games = games - 1, peak = rating - $3 - (
                SELECT COALESCE(SUM(change), 0) FROM rating_changes WHERE user_id = $1 AND speed = $2
             ) + (
                 SELECT COALESCE(MAX(gain), 0) FROM (
                     SELECT SUM(change) OVER (ORDER BY created_at) AS gain FROM rating_changes
                     WHERE user_id = $1 AND speed = $2
                 ) gains WHERE gain > 0
             ) WHERE user_id = $1 AND speed = $2",
        )
        .bind(user)
        .bind(speed)
        .bind(change)
        .execute(&mut **transaction)
        .await?;
    }
    Ok(())
}

impl RatingUpdate {
    /// Returns each member's change. Ratings count as they are now: another game may have ended since this began.
    pub async fn enter(&self, transaction: &mut Transaction) -> sqlx::Result<BySide<Option<i32>>> {
        let mut before = BySide::<Standing>::default();
        for side in Side::BOTH {
            match self.contenders[side] {
                Contender::Member(user) => before[side] = self.standing(transaction, user).await?,
                Contender::Fixed(rating) => before[side].rating = rating,
            }
        }
        let mut changes = BySide::default();
        for side in Side::BOTH {
            if let (Contender::Member(user), Some(score)) = (self.contenders[side], self.result.score(side)) {
                let after = before[side].after(self.pool, before[!side].rating, score);
                changes[side] = Some(self.record(transaction, user, before[side], after).await?);
            }
        }
        Ok(changes)
    }

    async fn standing(&self, transaction: &mut Transaction, user: UserId) -> sqlx::Result<Standing> {
        let standings = standings(&mut **transaction, user).await?;
        Ok(standings.into_iter().find(|(pool, _)| *pool == self.pool).map(|(_, standing)| standing).unwrap_or_default())
    }

    async fn record(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        before: Standing,
        after: Standing,
    ) -> sqlx::Result<i32> {
        let change = after.rating.0 - before.rating.0;
        sqlx::query(
            "INSERT INTO ratings (rating, peak, games, user_id, speed) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (user_id, speed) DO UPDATE SET rating = $1, peak = $2, games = $3",
        )
        .bind(i64::from(after.rating.0))
        .bind(i64::from(after.peak.0))
        .bind(i64::from(after.games))
        .bind(user.0)
        .bind(self.pool.key())
        .execute(&mut **transaction)
        .await?;
        // Its time is after the member's last entry, whatever the clock says, since that is the ledger's order.
        sqlx::query(
            "INSERT INTO rating_changes (game_id, user_id, speed, rating_before, change, created_at)
             SELECT $1, $2, $3, $4, $5, COALESCE(MAX(created_at) + 1, $6) FROM rating_changes
             WHERE user_id = $2 AND speed = $3 AND created_at >= $6",
        )
        .bind(self.game.as_str())
        .bind(user.0)
        .bind(self.pool.key())
        .bind(i64::from(before.rating.0))
        .bind(i64::from(change))
        .bind(time::wall().0)
        .execute(&mut **transaction)
        .await?;
        Ok(change)
    }
}

fn read_standing(row: &AnyRow) -> sqlx::Result<Standing> {
    let rating = |column| row.try_get::<i64, _>(column)?.try_into().map(Rating).map_err(damaged);
    let games = row.try_get::<i64, _>("games")?.try_into().map_err(damaged)?;
    Ok(Standing { rating: rating("rating")?, peak: rating("peak")?, games })
}
