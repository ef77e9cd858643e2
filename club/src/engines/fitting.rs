//! How strong an opponent a member should be offered. Casual and untimed games count too, so this is not their rating.

use kempelen_game::elo::{Rating, RatingPool};
use kempelen_game::{GameResult, Side, UserId};
use sqlx::AnyConnection;

use crate::ratings;
use crate::store::Columns;

/// Most who come to a club's engine are weaker than the 1500 that ratings start from, and a first game should be fun.
const NEWCOMER: Rating = Rating(1000);
const LATEST_GAMES: i64 = 24;
/// An upset in the first game moves the estimate by this much, and later games by ever less, down to the second.
const STEPS: [f64; 2] = [400.0, 100.0];

pub async fn strength(db: &mut AnyConnection, user: Option<UserId>) -> sqlx::Result<Rating> {
    let Some(user) = user else { return Ok(NEWCOMER) };
    let games = sqlx::query(
        "SELECT * FROM (
             SELECT * FROM (
                 SELECT created_at, result, 'white' AS side, black_rating AS opponent FROM games
                 WHERE white_user = $1 AND black_engine IS NOT NULL AND result <> 'void' AND start_fen IS NULL
                   AND checkers_start IS NULL
                 ORDER BY created_at DESC LIMIT $2
             ) as_white UNION ALL SELECT * FROM (
                 SELECT created_at, result, 'black' AS side, white_rating AS opponent FROM games
                 WHERE black_user = $1 AND white_engine IS NOT NULL AND result <> 'void' AND start_fen IS NULL
                   AND checkers_start IS NULL
                 ORDER BY created_at DESC LIMIT $2
             ) as_black
         ) latest ORDER BY created_at DESC LIMIT $2",
    );
    let games = games.bind(user.0).bind(LATEST_GAMES).fetch_all(&mut *db).await?;
    let mut results = Vec::new();
    for game in games.iter().rev() {
        let (result, side) = (game.variant::<GameResult>("result")?, game.variant::<Side>("side")?);
        let score = result.zip(side).and_then(|(result, side)| result.score(side));
        results.extend(game.number("opponent")?.map(Rating).zip(score));
    }
    let standings = ratings::standings(db, user).await?.into_iter();
    let among_people =
        standings.filter(|(pool, standing)| matches!(pool, RatingPool::Online(_)) && !standing.shown().provisional);
    let start =
        among_people.max_by_key(|(_, standing)| standing.games).map_or(NEWCOMER, |(_, standing)| standing.rating);
    Ok(estimate(start, &results))
}

/// `results` are opponents and scores, oldest first.
fn estimate(start: Rating, results: &[(Rating, f64)]) -> Rating {
    results.iter().zip(0..).fold(start, |rating, (&(opponent, score), earlier)| {
        let step = (STEPS[0] / (1.0 + f64::from(earlier) / 5.0)).max(STEPS[1]);
        Rating(rating.0 + (step * (score - rating.expected_score(opponent))).round() as i32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_a_beginner_and_an_expert_within_a_dozen_games() {
        for truth in [Rating(450), Rating(2000)] {
            let mut results = Vec::new();
            for _ in 0..12 {
                let offered = estimate(NEWCOMER, &results);
                results.push((offered, truth.expected_score(offered)));
            }
            assert!(estimate(NEWCOMER, &results).0.abs_diff(truth.0) < 100, "{truth:?}: {results:?}");
        }
    }
}
