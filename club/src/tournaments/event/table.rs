//! A section as the pairing and tie-break rules see it.

use std::cmp::Reverse;
use std::collections::HashMap;

use kempelen_game::Side;
use kempelen_game::tournaments::{Attendance, Format, Outcome, PersonId};
use kempelen_tournament::{Color, Entry, Player, Points, Score, Scoring, Standing, System, TieBreak, Tournament};
use rand::seq::SliceRandom;

use super::{Entrant, Event, Pairing};

pub struct Table {
    pub tournament: Tournament,
    /// By their index in it.
    pub people: Vec<PersonId>,
}

pub fn color(side: Side) -> Color {
    if side == Side::White { Color::White } else { Color::Black }
}

pub fn score(outcome: Outcome, side: Side) -> Score {
    match outcome {
        Outcome::Draw | Outcome::HalfBye => Score::Draw,
        Outcome::FullBye | Outcome::PairingBye => Score::Win,
        _ if outcome.winner() == Some(side) => Score::Win,
        _ => Score::Loss,
    }
}

fn entry(pairing: &Pairing, side: Side, opponent: Option<usize>) -> Entry {
    match (opponent, pairing.outcome) {
        (Some(opponent), Some(outcome)) if outcome.played().is_none() => {
            Entry::Forfeit { opponent, color: Some(color(side)), is_won: outcome.winner() == Some(side) }
        }
        (Some(opponent), outcome) => Entry::Game {
            opponent,
            color: color(side),
            score: outcome.map(|it| score(it, side)),
            is_rated: pairing.is_rated,
        },
        (None, Some(Outcome::PairingBye)) => Entry::PairingBye,
        (None, bye) => Entry::Absent(bye.map_or(Score::Loss, |bye| score(bye, side))),
    }
}

impl Event {
    fn seeded(&self, section: usize) -> Vec<&Entrant> {
        let mut seeded: Vec<&Entrant> =
            self.entrants.iter().filter(|it| it.section == section && it.seed.is_some()).collect();
        seeded.sort_by_key(|entrant| entrant.seed);
        seeded
    }

    /// Gives starting numbers to those who are there: by lot in a round robin, and otherwise by rating and name.
    pub fn seed(&mut self, section: usize) {
        let is_new = |it: &&Entrant| it.section == section && it.seed.is_none() && it.attendance == Attendance::Present;
        let (mut order, mut new) = (self.seeded(section), self.entrants.iter().filter(is_new).collect::<Vec<_>>());
        if new.is_empty() {
            return;
        }
        new.sort_by_cached_key(|it| (Reverse(it.rating), it.person.name.to_lowercase()));
        for entrant in new {
            order.insert(order.iter().position(|other| other.rating < entrant.rating).unwrap_or(order.len()), entrant);
        }
        if self.settings.format.is_round_robin() {
            order.shuffle(&mut rand::rng());
        }
        let seeds: HashMap<PersonId, usize> = order.iter().map(|entrant| entrant.person.id).zip(0..).collect();
        for entrant in self.entrants.iter_mut().filter(|entrant| entrant.section == section) {
            entrant.seed = seeds.get(&entrant.person.id).copied();
        }
    }

    pub(super) fn renew_seeds(&mut self, section: usize) {
        if self.paired_rounds(section) == 0 {
            self.entrants
                .iter_mut()
                .filter(|entrant| entrant.section == section)
                .for_each(|entrant| entrant.seed = None);
        } else if self.settings.format.has_chosen_rounds() {
            self.seed(section);
        }
    }

    /// Of those who have a starting number.
    pub fn table(&self, section: usize) -> Table {
        let (seeded, settings) = (self.seeded(section), &self.settings);
        let player = |(entrant, number): (&&Entrant, u16)| {
            let (person, fide) = (&entrant.person, entrant.person.fide.clone());
            let year = person.birth_year.map(|year| year.to_string()).unwrap_or_default();
            Player {
                rating: entrant.rating,
                sex: fide.sex,
                title: fide.title,
                federation: fide.federation,
                fide_id: fide.id,
                birth_date: if fide.birth_date.contains(&year) { fide.birth_date } else { year },
                ..Player::new(number, self.shown_name(person))
            }
        };
        let system = match settings.format {
            Format::RoundRobin => System::RoundRobin,
            Format::DoubleRoundRobin => System::DoubleRoundRobin,
            Format::Knockout => System::Knockout,
            Format::Keizer => System::Keizer,
            Format::Swiss | Format::Arena => System::Swiss,
        };
        let mut tournament = Tournament::new(system, seeded.iter().zip(1..).map(player).collect());
        tournament.name = format!("{} {}", settings.name, settings.sections.get(section).map_or("", |it| &it.name));
        tournament.planned_rounds = settings.format.has_chosen_rounds().then_some(settings.rounds);
        tournament.initial_color = self.initial_color;
        if let Some(chosen) = TieBreak::list(&settings.tie_breaks).ok().filter(|chosen| !chosen.is_empty()) {
            tournament.tie_breaks = chosen;
        }
        if settings.has_three_for_a_win {
            tournament.scoring = Table::THREE_FOR_A_WIN;
        }
        let people: Vec<PersonId> = seeded.iter().map(|entrant| entrant.person.id).collect();
        let indexes: HashMap<PersonId, usize> = people.iter().copied().zip(0..).collect();
        for pairing in self.pairings_of(section) {
            let [white, black] = [Some(pairing.white), pairing.black].map(|person| indexes.get(&person?).copied());
            for (side, player, opponent) in [(Side::White, white, black), (Side::Black, black, white)] {
                player
                    .into_iter()
                    .for_each(|it| tournament.players[it].set(pairing.round, entry(pairing, side, opponent)));
            }
        }
        Table { tournament, people }
    }

    /// From the top. Whoever has left a round robin with under half of their games played is not in it, and their games
    /// do not count for the others.
    pub fn standings(&self, section: usize) -> Vec<(PersonId, Standing)> {
        let (Table { mut tournament, people }, rounds) = (self.table(section), self.paired_rounds(section));
        let all_games =
            people.len().saturating_sub(1) * if self.settings.format == Format::DoubleRoundRobin { 2 } else { 1 };
        let has_left = |&player: &usize| {
            let played = tournament.players[player].entries(rounds).filter(|entry| entry.played().is_some()).count();
            self.settings.format.is_round_robin()
                && 2 * played < all_games
                && self.entrant(people[player]).is_ok_and(|entrant| entrant.attendance == Attendance::Withdrawn)
        };
        let left: Vec<usize> = (0..people.len()).filter(has_left).collect();
        for (index, player) in tournament.players.iter_mut().enumerate() {
            let is_annulled =
                |entry: &Entry| left.contains(&index) || entry.opponent().is_some_and(|it| left.contains(&it));
            player.rounds.iter_mut().for_each(|round| *round = round.filter(|entry| !is_annulled(entry)));
        }
        let standings = tournament.standings(rounds).into_iter().filter(|standing| !left.contains(&standing.player));
        standings.map(|standing| (people[standing.player], standing)).collect()
    }

    pub(super) fn ranks(&self, section: usize) -> HashMap<PersonId, usize> {
        match self.settings.format {
            Format::Arena => self.arena_table().iter().map(|(entrant, _)| entrant.person.id).zip(1..).collect(),
            _ => self.standings(section).into_iter().map(|(person, standing)| (person, standing.rank)).collect(),
        }
    }
}

impl Table {
    pub const THREE_FOR_A_WIN: Scoring =
        Scoring { win: Points(30), draw: Points(10), loss: Points(0), absence: Points(0), pairing_bye: Points(30) };
}
