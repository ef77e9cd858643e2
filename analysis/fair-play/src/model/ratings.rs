//! The rating that a player is held to in each game.

use kempelen_game::elo::{Rating, Standing};

use super::JudgedGame;
use crate::RatingSource;

/// One for each game, and the games are newest first. A rating lags its player, so a game is held to the latest at its
/// pace if that is higher. A game without a settled rating borrows the latest that there is.
pub fn of_games(games: &[&JudgedGame], given: Option<Rating>) -> (Vec<Rating>, RatingSource) {
    let settled = |game: &&JudgedGame| game.sheet.rating.filter(|shown| !shown.provisional).map(|shown| shown.rating);
    let (stand_in, source) =
        match (given, games.iter().find_map(settled), games.iter().find_map(|game| game.sheet.rating)) {
            (Some(given), ..) => return (vec![given; games.len()], RatingSource::Given),
            (None, Some(latest), _) => (latest, RatingSource::Games),
            (None, None, Some(shown)) => (shown.rating, RatingSource::Provisional),
            (None, None, None) => (Standing::default().rating, RatingSource::Assumed),
        };
    let held_to = |game: &&JudgedGame| {
        let latest = games.iter().filter(|other| other.sheet.pace == game.sheet.pace).find_map(settled);
        settled(game).max(latest).unwrap_or(stand_in)
    };
    (games.iter().map(held_to).collect(), source)
}
