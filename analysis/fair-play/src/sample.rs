//! Chooses the games to fit on, in two passes over any number of them: a census of the players, and then their games.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use kempelen_archive::Game;
use kempelen_game::Side;
use xxhash_rust::xxh3::xxh3_64;

use crate::scoresheet::tagged_rating;
use crate::{Pace, Scoresheet};

/// Several games of each player show how far people are from their ratings, and many players how ratings differ.
pub const GAMES_PER_PLAYER: usize = 10;
/// Where each band but the first begins. A sample takes from all alike, since archives are mostly of strong players.
pub const RATING_BANDS: [i32; 4] = [1500, 1800, 2100, 2400];
const HUMAN_RATINGS: RangeInclusive<i32> = 400..=2900;
/// Shorter games are forfeits, and draws that were agreed in the opening.
const MIN_PLIES: usize = 24;
const ENGINE_EVENT_WORDS: [&str; 7] = ["tcec", "ccc", "cccc", "computer", "computers", "engine", "engines"];

/// Who played that side: their FIDE number if the game has it, since names are spelt in many ways.
pub fn player_key(game: &Game, side: Side) -> Option<&str> {
    let known = |tag: String| game.tags.get(&tag).filter(|value| !matches!(*value, "" | "?" | "0" | "-1"));
    known(format!("{side}FideId")).or_else(|| known(side.to_string()))
}

fn is_between_people(game: &Game) -> bool {
    let event = game.tags.get("Event").unwrap_or_default().to_lowercase();
    let is_engine = |side: Side| {
        game.tags.get(&format!("{side}Title")) == Some("BOT")
            || game.tags.get(&format!("{side}Type")) == Some("program")
            || game.tags.get(&side.to_string()).is_some_and(|name| name.starts_with("Kempelen level"))
            || tagged_rating(game, side).is_some_and(|rating| rating.0 > *HUMAN_RATINGS.end())
    };
    !event.split(|c: char| !c.is_alphabetic()).any(|word| ENGINE_EVENT_WORDS.contains(&word))
        && !Side::BOTH.into_iter().any(is_engine)
}

/// The sides of a game that can be learnt from, each with its player and rating.
fn usable_sides(game: &Game) -> impl Iterator<Item = (Side, &str, i32)> {
    let is_usable = game.plies().len() >= MIN_PLIES && is_between_people(game);
    Side::BOTH.into_iter().filter(move |&side| is_usable && Pace::of(game, side).is_some()).filter_map(move |side| {
        let rating = tagged_rating(game, side).filter(|rating| HUMAN_RATINGS.contains(&rating.0))?;
        Some((side, player_key(game, side)?, rating.0))
    })
}

#[derive(Default)]
pub struct Census {
    /// Each player's number of games, and the sum of their ratings in them.
    players: HashMap<String, (usize, i64)>,
}

impl Census {
    pub fn count(&mut self, game: &Game) {
        for (_, player, rating) in usable_sides(game) {
            let (games, ratings) = self.players.entry(player.to_owned()).or_default();
            *games += 1;
            *ratings += i64::from(rating);
        }
    }

    /// Everyone with at least `min_games`, and how many of their games a sample takes. The bands take turns. Within
    /// one, those with the most games to give come first, in an order that is arbitrary but always the same.
    pub fn draw(&self, min_games: usize) -> Vec<(&str, usize)> {
        let mut bands = vec![Vec::new(); RATING_BANDS.len() + 1];
        for (player, &(games, ratings)) in self.players.iter().filter(|(_, (games, _))| *games >= min_games) {
            let band = RATING_BANDS.partition_point(|&start| i64::from(start) <= ratings / games as i64);
            bands[band].push((player.as_str(), games.min(GAMES_PER_PLAYER)));
        }
        for band in &mut bands {
            band.sort_by_cached_key(|&(player, games)| (Reverse(games), xxh3_64(player.as_bytes())));
        }
        let longest = bands.iter().map(Vec::len).max().unwrap_or(0);
        (0..longest).flat_map(|place| bands.iter().filter_map(move |band| band.get(place).copied())).collect()
    }
}

/// The last games of some players.
pub struct Sample {
    places: HashMap<String, usize>,
    sheets: Vec<Vec<Scoresheet>>,
}

impl Sample {
    pub fn of<'a>(players: impl IntoIterator<Item = &'a str>) -> Sample {
        let places: HashMap<String, usize> = players.into_iter().map(str::to_owned).zip(0..).collect();
        Sample { sheets: vec![Vec::new(); places.len()], places }
    }

    pub fn has(&self, player: &str) -> bool {
        self.places.contains_key(player)
    }

    pub fn offer(&mut self, game: &Game) {
        for (side, player, _) in usable_sides(game) {
            if let Some(sheets) = self.places.get(player).and_then(|&place| self.sheets.get_mut(place)) {
                sheets.insert(0, Scoresheet::new(game, side));
                sheets.truncate(GAMES_PER_PLAYER);
            }
        }
    }

    /// In the order in which the players were named, each with their last game first.
    pub fn into_sheets(self) -> Vec<Vec<Scoresheet>> {
        self.sheets
    }
}

#[cfg(test)]
mod tests {
    use kempelen_archive::Reader;

    use super::*;

    fn game(tags: &[(&str, &str)]) -> Game {
        let mut game = Reader::new("Nf3 Nf6 Ng1 Ng8 ".repeat(MIN_PLIES / 4).as_bytes()).next().unwrap().unwrap();
        tags.iter().for_each(|(name, value)| game.tags.set(name, value));
        game
    }

    #[test]
    fn engines_and_their_opponents_are_passed_over() {
        for (tag, is_usable) in [
            (("Event", "CCCSA Fall IM 2017"), true),
            (("Event", "TCEC 14 Div 4"), false),
            (("Event", "chess.com Computers RR"), false),
            (("BlackTitle", "BOT"), false),
            (("BlackElo", "3400"), false),
            (("Black", "Kempelen level 3"), false),
            (("WhiteElo", "?"), false),
        ] {
            let game = game(&[("White", "Vera"), ("WhiteElo", "1800"), tag]);
            assert_eq!(usable_sides(&game).count(), usize::from(is_usable), "{tag:?}");
        }
    }

    #[test]
    fn the_bands_take_turns_and_a_player_gives_their_last_games() {
        let (mut census, mut sample) = (Census::default(), Sample::of(["Judit", "Vera"]));
        for (name, rating, games) in
            [("Judit", "2600", 12), ("Nona", "2450", 3), ("Vera", "1200", 2), ("Ida", "1900", 1)]
        {
            for round in 0..games {
                let game = game(&[("White", name), ("WhiteElo", rating), ("Event", &round.to_string())]);
                census.count(&game);
                sample.offer(&game);
            }
        }
        assert_eq!(census.draw(2), [("Vera", 2), ("Judit", 10), ("Nona", 3)]);
        let sheets = sample.into_sheets();
        assert_eq!((sheets[0].len(), sheets[0][0].heading.event.as_str(), sheets[1].len()), (10, "11", 2));
    }
}
