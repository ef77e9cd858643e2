//! Works the whole ledger out again, after a migration has moved games from one pool to another.

use std::collections::HashMap;

use kempelen_game::elo::{Rating, RatingPool, Standing};
use kempelen_game::{BySide, GameResult, Side};
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::store::{Columns, Store, Transaction, damaged};

/// By member and pool.
type Standings = HashMap<(i64, &'static str), Standing>;

pub async fn replay_if_stale(store: &Store) -> sqlx::Result<()> {
    if sqlx::query("SELECT 1 FROM stale_ratings").fetch_optional(store.pool()).await?.is_none() {
        return Ok(());
    }
    let mut transaction = store.begin_write().await?;
    let moved = sqlx::query_scalar("DELETE FROM stale_ratings RETURNING entries");
    let moved: Vec<i64> = moved.fetch_all(&mut *transaction).await?;
    if moved.iter().any(|&entries| entries > 0) {
        replay(&mut transaction).await?;
    }
    transaction.commit().await
}

async fn replay(transaction: &mut Transaction) -> sqlx::Result<()> {
    let games = sqlx::query(
        "SELECT id, speed, result, white_user, black_user, white_rating, black_rating
         FROM (SELECT game_id, speed, MAX(created_at) AS entered FROM rating_changes GROUP BY game_id, speed) entries
         JOIN games ON games.id = game_id ORDER BY entered, id",
    );
    let mut standings = Standings::new();
    for game in games.fetch_all(&mut **transaction).await? {
        replay_game(transaction, &game, &mut standings).await?;
    }
    sqlx::query("DELETE FROM ratings").execute(&mut **transaction).await?;
    for ((user, pool), Standing { rating, peak, games }) in standings {
        let insert = sqlx::query(
            "INSERT INTO ratings (user_id, speed, rating, peak, games)
             SELECT id, $2, $3, $4, $5 FROM users WHERE id = $1 AND deleted = 0",
        );
        let insert = insert.bind(user).bind(pool).bind(i64::from(rating.0)).bind(i64::from(peak.0));
        insert.bind(i64::from(games)).execute(&mut **transaction).await?;
    }
    Ok(())
}

async fn replay_game(transaction: &mut Transaction, game: &AnyRow, standings: &mut Standings) -> sqlx::Result<()> {
    let (id, key): (String, String) = (game.try_get("id")?, game.try_get("speed")?);
    let pool = RatingPool::all().find(|pool| pool.key() == key).ok_or_else(|| damaged("a rating has no known pool"))?;
    let result: GameResult = game.variant("result")?.ok_or_else(|| damaged("a rated game has no result"))?;
    let (mut users, mut before) = (BySide::<Option<i64>>::default(), BySide::<Standing>::default());
    for side in Side::BOTH {
        users[side] = game.number(&format!("{}_user", side.key()))?;
        match (users[side], game.number(&format!("{}_rating", side.key()))?) {
            (Some(user), _) => before[side] = standings.get(&(user, pool.key())).copied().unwrap_or_default(),
            (None, Some(fixed)) => before[side].rating = Rating(fixed),
            (None, None) => return Err(damaged("an engine in a rated game has no rating")),
        }
    }
    for side in Side::BOTH {
        let Some((user, score)) = users[side].zip(result.score(side)) else { continue };
        let after = before[side].after(pool, before[!side].rating, score);
        standings.insert((user, pool.key()), after);
        sqlx::query("UPDATE rating_changes SET rating_before = $1, change = $2 WHERE game_id = $3 AND user_id = $4")
            .bind(i64::from(before[side].rating.0))
            .bind(i64::from(after.rating.0 - before[side].rating.0))
            .bind(&id)
            .bind(user)
            .execute(&mut **transaction)
            .await?;
    }
    Ok(())
}
