//! Games won, drawn and lost.

use kempelen_game::club::{Results, Tally};
use kempelen_game::{Side, UserId};
use sqlx::AnyPool;

use crate::Error;

const RIVALS: i64 = 6;

pub async fn count(db: &AnyPool, user: UserId, viewer: Option<UserId>) -> Result<Results, Error> {
    let rows: Vec<(String, String, i64, i64, i64, i64)> = sqlx::query_as(
        "SELECT 'white', result, COUNT(*), COUNT(black_engine), COUNT(board_id), COUNT(checkers_start) FROM games
         WHERE white_user = $1 AND result <> 'void' GROUP BY result, checkers_start IS NULL
         UNION ALL SELECT 'black', result, COUNT(*), COUNT(white_engine), COUNT(board_id), COUNT(checkers_start) FROM games
         WHERE black_user = $1 AND result <> 'void' GROUP BY result, checkers_start IS NULL",
    )
    .bind(user.0)
    .fetch_all(db)
    .await?;
    let mut results = Results { head_to_head: head_to_head(db, user, viewer).await?, ..Results::default() };
    for (side, result, games, engine_games, robot_games, checkers_games) in rows {
        let Results { overall, as_white, as_black, against_engine, on_robot, checkers, .. } = &mut results;
        let by_colour = if side == Side::White.key() { as_white } else { as_black };
        let tallies = match checkers_games {
            0 => vec![(overall, games), (by_colour, games), (against_engine, engine_games), (on_robot, robot_games)],
            _ => vec![(checkers, games)],
        };
        for (tally, count) in tallies {
            *match result.as_str() {
                "draw" => &mut tally.drawn,
                result if result.starts_with(&side) => &mut tally.won,
                _ => &mut tally.lost,
            } += count;
        }
    }
    Ok(results)
}

async fn head_to_head(db: &AnyPool, user: UserId, viewer: Option<UserId>) -> sqlx::Result<Vec<(String, Tally)>> {
    let rows: Vec<(String, i64, i64, i64)> = sqlx::query_as(
        "SELECT name, games, won, drawn FROM (
            SELECT rival, COUNT(*) AS games, COUNT(CASE WHEN result = win THEN 1 END) AS won,
                   COUNT(CASE WHEN result = 'draw' THEN 1 END) AS drawn
            FROM (SELECT black_user AS rival, result, 'white_wins' AS win FROM games
                  WHERE white_user = $1 AND checkers_start IS NULL
                  UNION ALL SELECT white_user, result, 'black_wins' FROM games
                  WHERE black_user = $1 AND checkers_start IS NULL) played
            WHERE result <> 'void' AND rival IS NOT NULL GROUP BY rival
         ) rivals JOIN users ON users.id = rival WHERE deleted = 0 ORDER BY rival = $2 DESC, games DESC, name LIMIT $3",
    )
    .bind(user.0)
    .bind(viewer.map_or(0, |viewer| viewer.0))
    .bind(RIVALS)
    .fetch_all(db)
    .await?;
    Ok(rows
        .into_iter()
        .map(|(name, games, won, drawn)| (name, Tally { won, drawn, lost: games - won - drawn }))
        .collect())
}
