//! An arena's table, and who plays next.

use std::cmp::Reverse;
use std::collections::HashMap;

use kempelen_game::tournaments::{Attendance, Outcome, PersonId};
use kempelen_game::{Millis, Side};
use kempelen_tournament::arena::{self, Sheet, Waiting};

use super::table::{color, score};
use super::{Entrant, Event, Observed, Pairing};
use crate::games::new_game_id;

/// Time to see the result, and to pause.
const REST: Millis = Millis::seconds(8);
/// A game that began later could not end in time.
const LAST_PAIRING: Millis = Millis::seconds(15);
const UNRATED: u16 = 1500;

fn rating(entrant: &Entrant) -> i32 {
    entrant.rating.unwrap_or(UNRATED).into()
}

impl Event {
    /// From the top.
    pub fn arena_table(&self) -> Vec<(&Entrant, Sheet)> {
        let mut rows: HashMap<PersonId, (&Entrant, Sheet)> =
            self.entrants.iter().map(|entrant| (entrant.person.id, (entrant, Sheet::default()))).collect();
        for pairing in &self.pairings {
            let Some((players, outcome)) = pairing.players().zip(pairing.outcome.filter(|&it| it != Outcome::Void))
            else {
                continue;
            };
            for side in Side::BOTH {
                let game = arena::Outcome {
                    score: score(outcome, side),
                    moves: pairing.played.map_or(0, |played| (played.plies + usize::from(side == Side::White)) / 2),
                    went_berserk: pairing.played.is_some_and(|played| played.berserk[side]),
                    color: color(side),
                    opponents_rating: rows.get(&players[!side]).map_or(0, |(opponent, _)| rating(opponent)),
                };
                rows.entry(players[side]).and_modify(|(_, sheet)| sheet.add(game));
            }
        }
        let mut rows: Vec<(&Entrant, Sheet)> = rows.into_values().collect();
        rows.sort_by_cached_key(|(entrant, sheet)| {
            (Reverse((sheet.total(), sheet.performance(), entrant.rating)), entrant.person.id)
        });
        rows
    }

    /// Only those who have the site open are paired.
    pub(super) fn advance_arena(&mut self, Observed { now, online, .. }: &Observed) {
        if *now >= self.settings.arena_ends() {
            return self.finish();
        } else if *now + LAST_PAIRING >= self.settings.arena_ends() {
            return;
        }
        let mut latest: HashMap<PersonId, &Pairing> = HashMap::new();
        for pairing in &self.pairings {
            latest.extend([Some(pairing.white), pairing.black].into_iter().flatten().map(|person| (person, pairing)));
        }
        let (table, mut active, mut waiting) = (self.arena_table(), 0, Vec::new());
        for (rank, (entrant, sheet)) in table.iter().enumerate() {
            let (person, last) = (entrant.person.id, latest.get(&entrant.person.id));
            let is_playing = last.is_some_and(|pairing| pairing.is_pending());
            let is_there = entrant.attendance == Attendance::Present
                && entrant.person.user().is_some_and(|it| online.contains(&it));
            let free_since = last.and_then(|pairing| pairing.played).map(|played| played.ended_at + REST);
            active += usize::from(is_there || is_playing);
            if is_there && !is_playing && free_since <= Some(*now) {
                let opponent = last.and_then(|it| if it.white == person { it.black } else { Some(it.white) });
                let (player, last_opponent) = (person.0 as usize, opponent.map(|it| it.0 as usize));
                waiting.push((free_since, Waiting { player, rank, rating: rating(entrant), last_opponent, sheet }));
            }
        }
        waiting.sort_by_key(|(free_since, _)| *free_since);
        let games = arena::pair(&waiting.into_iter().map(|(_, waiting)| waiting).collect::<Vec<_>>(), active);
        let pairing = |(game, board): ([usize; 2], usize)| Pairing {
            game: Some(new_game_id()),
            ..Pairing::game(0, 0, board, game.map(|player| PersonId(player as i64)))
        };
        let first_board = self.pairings.len() + 1;
        self.pairings.extend(games.into_iter().zip(first_board..).map(pairing));
    }
}
