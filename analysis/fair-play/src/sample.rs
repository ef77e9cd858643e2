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

/// A game's day and time of day, as text that sorts. What is unknown comes first.
type Played = [String; 2];

fn played(game: &Game) -> Played {
    let tag = |name| game.tags.get(name).unwrap_or_default().replace('?', "0");
    // The time is in UTC, so it goes with that day.
    [tag(if game.tags.get("UTCDate").is_some() { "UTCDate" } else { "Date" }), tag("UTCTime")]
}

/// The latest games of some players.
pub struct Sample {
    places: HashMap<String, usize>,
    /// Each player's, newest first.
    sheets: Vec<Vec<(Played, Scoresheet)>>,
}

impl Sample {
    pub fn of<'a>(players: impl IntoIterator<Item = &'a str>) -> Sample {
        let places: HashMap<String, usize> = players.into_iter().map(str::to_owned).zip(0..).collect();
        Sample { sheets: vec![Vec::new(); places.len()], places }
    }

    pub fn has(&self, player: &str) -> bool {
        self.places.contains_key(player)
    }

    /// Games may come in any order. Of two that the tags do not tell apart, the one offered last counts as newer.
    pub fn offer(&mut self, game: &Game) {
        for (side, player, _) in usable_sides(game) {
            if let Some(sheets) = self.places.get(player).and_then(|&place| self.sheets.get_mut(place)) {
                let played = played(game);
                let newer = sheets.partition_point(|(other, _)| *other > played);
                sheets.insert(newer, (played, Scoresheet::new(game, side)));
                sheets.truncate(GAMES_PER_PLAYER);
            }
        }
    }

    /// In the order in which the players were named, each with their newest game first.
    pub fn into_sheets(self) -> Vec<Vec<Scoresheet>> {
        self.sheets.into_iter().map(|own| own.into_iter().map(|(_, sheet)| sheet).collect()).collect()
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

    #[test]
    fn a_player_gives_their_newest_games_however_the_file_is_ordered() {
        let by_day = |step: usize| vec![("Date", format!("2024.03.{:02}", step + 1))];
        let by_hour = |step: usize| vec![("UTCDate", "2024.03.09".to_owned()), ("UTCTime", format!("{step:02}:00:00"))];
        for dated in [&by_day as &dyn Fn(usize) -> Vec<(&'static str, String)>, &by_hour] {
            let mut sample = Sample::of(["Vera"]);
            for step in [11, 10, 3, 9, 8, 7, 0, 6, 5, 4, 2, 1] {
                let mut game = game(&[("White", "Vera"), ("WhiteElo", "1800"), ("Event", &step.to_string())]);
                dated(step).iter().for_each(|(name, value)| game.tags.set(name, value));
                sample.offer(&game);
            }
            let steps: Vec<String> =
                sample.into_sheets().concat().into_iter().map(|sheet| sheet.heading.event).collect();
            assert_eq!(steps, ["11", "10", "9", "8", "7", "6", "5", "4", "3", "2"]);
        }
    }
}
