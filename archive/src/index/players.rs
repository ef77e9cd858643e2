//! The players that a typed name finds, and what one of them plays.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{
    Index, explorer::Sum, headers::date_text, names::TypedName, openings::CATALOGUE, query::Query, rows, texts::Texts,
};
use crate::view::{PlayedOpening, PlayerName, PlayerReport, Repertoire, Spelling};

const COMPLETIONS: usize = 10;
const LISTED_PLAYERS: usize = 30;
const LISTED_OPENINGS: usize = 20;

impl Index {
    /// The players that the typed text may be the start of, those with the most games first.
    pub fn players(&self, typed: &str) -> Vec<PlayerName> {
        let mut name = TypedName::new(typed.trim());
        name.is_unfinished = true;
        self.settle(&mut name);
        self.named(&name, COMPLETIONS).0
    }

    /// The first of the players that the name matches, and how many there are.
    fn named(&self, name: &TypedName, most: usize) -> (Vec<PlayerName>, usize) {
        let mut games = HashMap::<&str, u64>::default();
        for columns in self.columns() {
            let names = Texts::new(columns.player_texts);
            let hidden = columns.ids.first().and_then(|first| self.hidden.get(first));
            let is_found = |&(place, matches): &(usize, bool)| matches && hidden.is_none_or(|hidden| !hidden[place]);
            for (place, _) in name.among(&names).into_iter().enumerate().filter(is_found) {
                *games.entry(names.get(place as u16)).or_default() += u64::from(columns.player_games[place]);
            }
        }
        let mut players = HashMap::<&str, Vec<(&str, u64)>>::default();
        for (spelling, games) in games {
            players
                .entry(self.merges.get(spelling).map_or(spelling, String::as_str))
                .or_default()
                .push((spelling, games));
        }
        let total = |spellings: &[(&str, u64)]| spellings.iter().map(|&(_, games)| games).sum::<u64>();
        let mut players: Vec<_> = players.into_iter().collect();
        players.sort_unstable_by_key(|(name, spellings)| (Reverse(total(spellings)), *name));
        let count = players.len();
        let player = |(name, mut spellings): (&str, Vec<(&str, u64)>)| {
            let games = total(&spellings);
            if spellings == [(name, games)] {
                spellings.clear();
            }
            spellings.sort_unstable_by_key(|&(spelling, games)| (Reverse(games), spelling));
            let spellings = spellings.into_iter().map(|(name, games)| Spelling { name: name.to_owned(), games });
            PlayerName { name: name.to_owned(), games, spellings: spellings.collect() }
        };
        (players.into_iter().take(most).map(player).collect(), count)
    }

    /// The results and openings of the query's player, in the games that meet its other conditions.
    pub fn report(&self, query: &Query) -> PlayerReport {
        let query = self.settled(query);
        let Some(name) = query.player() else { return PlayerReport::default() };
        let mut sides: [(Sum, HashMap<&str, Sum>); 2] = Default::default();
        let (mut first_date, mut last_date, mut best_rating) = (u32::MAX, 0, 0);
        for columns in self.columns() {
            let is_player = name.among(&Texts::new(columns.player_texts));
            let ratings = [columns.white_ratings, columns.black_ratings];
            for row in rows(&columns, &query).iter().map(|&row| usize::from(row)) {
                let opening = CATALOGUE.get(columns.openings[row]).map(|listed| listed.variation());
                let players = [columns.whites[row], columns.blacks[row]];
                for side in (0..2).filter(|&side| is_player[usize::from(players[side])]) {
                    let (all, by_opening) = &mut sides[side];
                    for sum in opening.map(|opening| by_opening.entry(opening).or_default()).into_iter().chain([all]) {
                        sum.add_game(columns.results[row], ratings[1 - side][row]);
                    }
                    best_rating = best_rating.max(ratings[side][row]);
                }
                if let date @ 1.. = columns.dates[row] {
                    (first_date, last_date) = (first_date.min(date), last_date.max(date));
                }
            }
        }
        let [white, black] = sides.map(|(all, by_opening)| {
            let played = |(name, sum): (&str, Sum)| PlayedOpening { name: name.to_owned(), tally: sum.tally() };
            let mut openings: Vec<_> = by_opening.into_iter().map(played).collect();
            openings.sort_unstable_by(|one, other| (other.tally.games, &one.name).cmp(&(one.tally.games, &other.name)));
            openings.truncate(LISTED_OPENINGS);
            Repertoire { tally: all.tally(), openings }
        });
        let (players, count) = self.named(name, LISTED_PLAYERS);
        PlayerReport {
            more_players: (count - players.len()) as u64,
            players,
            white,
            black,
            first_date: date_text(first_date.min(last_date)),
            last_date: date_text(last_date),
            best_rating: Some(best_rating).filter(|&rating| rating > 0),
        }
    }
}
