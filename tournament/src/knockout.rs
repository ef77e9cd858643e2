//! A knockout. A drawn game is replayed with the colours swapped, and a second draw leads to an Armageddon game, in
//! which a draw takes Black through. Replays are rounds of their own.

use crate::colors::{ColorHistory, seat};
use crate::{Entry, NoPairing, Pairing, Score, Tournament};

const DRAWS_BEFORE_ARMAGEDDON: usize = 2;

/// The draw, after some rounds.
pub struct Bracket {
    /// Neighbours meet. A place is empty if the field is short, or if both before it forfeited.
    places: Vec<Option<usize>>,
    /// For each pair of places, who goes through, once that is known.
    winners: Vec<Option<Option<usize>>>,
    replays: usize,
    /// How many stages each player has come through.
    pub stages_won: Vec<usize>,
}

impl Bracket {
    pub fn after(tournament: &Tournament, rounds: usize) -> Bracket {
        let players = tournament.players.len();
        let mut seeds = vec![0];
        while seeds.len() < players {
            seeds = seeds.iter().flat_map(|&seed| [seed, 2 * seeds.len() - 1 - seed]).collect();
        }
        let places: Vec<Option<usize>> = seeds.into_iter().map(|seed| (seed < players).then_some(seed)).collect();
        let mut bracket =
            Bracket { winners: vec![None; places.len() / 2], places, replays: 0, stages_won: vec![0; players] };
        (0..rounds).for_each(|round| bracket.play(tournament, round));
        bracket
    }

    pub fn is_over(&self) -> bool {
        self.places.len() <= 1
    }

    /// How many players the stage that is under way has room for.
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// Of the stage that is under way.
    pub fn replays(&self) -> usize {
        self.replays
    }

    pub fn is_armageddon(&self) -> bool {
        self.replays >= DRAWS_BEFORE_ARMAGEDDON
    }

    fn play(&mut self, tournament: &Tournament, round: usize) {
        let is_armageddon = self.is_armageddon();
        for (pair, winner) in self.places.chunks(2).zip(&mut self.winners).filter(|(_, winner)| winner.is_none()) {
            let entries = pair.iter().flatten().map(|&player| (player, tournament.players[player].entry(round)));
            let goes_through = |&(_, entry): &(usize, Entry)| match entry {
                Entry::Game { score: Some(Score::Draw), color, .. } => is_armageddon && color == crate::Color::Black,
                _ => entry.score() == Some(Score::Win),
            };
            let is_open =
                entries.clone().any(|(_, entry)| entry.played().is_some() && entry.score() != Some(Score::Loss));
            let through = entries.clone().find(goes_through).map(|(player, _)| player);
            through.iter().for_each(|&player| self.stages_won[player] += 1);
            *winner = (through.is_some() || !is_open).then_some(through);
        }
        self.replays += 1;
        if let Some(places) = self.winners.iter().copied().collect::<Option<Vec<_>>>().filter(|_| !self.is_over()) {
            (self.winners, self.places, self.replays) = (vec![None; places.len() / 2], places, 0);
        }
    }
}

pub(crate) fn pair(tournament: &Tournament, round: usize) -> Result<Pairing, NoPairing> {
    if tournament.players.iter().any(|player| player.entries(round).any(Entry::is_pending)) {
        return Err(NoPairing::ResultMissing);
    }
    let (bracket, mut pairing) = (Bracket::after(tournament, round), Pairing::default());
    for (pair, _) in bracket.places.chunks(2).zip(&bracket.winners).filter(|(_, winner)| winner.is_none()) {
        match *pair {
            [Some(a), Some(b)] => {
                let (higher, lower) = (a.min(b), a.max(b));
                let [ours, theirs] = [higher, lower].map(|it| ColorHistory::before(round, &tournament.players[it]));
                let last_game =
                    (bracket.replays > 0).then(|| tournament.players[higher].entry(round - 1).played()).flatten();
                let color = last_game.map(|(_, color)| !color).or_else(|| ours.against(&theirs));
                pairing.games.push(seat(higher, color.unwrap_or(tournament.initial_color), lower));
            }
            _ => pairing.byes.extend(pair.iter().flatten()),
        }
    }
    match pairing == Pairing::default() {
        true if round == 0 => Err(NoPairing::TooFewPlayers),
        true => Err(NoPairing::NoMoreRounds),
        false => Ok(pairing),
    }
}
