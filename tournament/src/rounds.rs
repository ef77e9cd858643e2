//! Pairs a round by the tournament's system, and checks one that was paired by hand.

use crate::colors::ColorHistory;
use crate::{Breach, Color, NoPairing, Pairing, Player, System, Tournament, dutch, keizer, knockout, round_robin};

impl Tournament {
    /// From the rounds before it. Of the round itself, only who is absent counts.
    pub fn pair(&self, round: usize) -> Result<Pairing, NoPairing> {
        if round > self.paired_rounds() && !self.system.is_round_robin() {
            return Err(NoPairing::RoundMissing(self.paired_rounds() + 1));
        }
        match self.system {
            System::RoundRobin | System::DoubleRoundRobin => round_robin::pair(self, round),
            System::Knockout => knockout::pair(self, round),
            _ if self.planned_rounds.is_some_and(|planned| round >= planned) => Err(NoPairing::NoMoreRounds),
            _ if self.present(round).len() < 2 => Err(NoPairing::TooFewPlayers),
            System::Swiss => dutch::pair(self, round).ok_or(NoPairing::NoneIsLegal),
            System::Keizer => Ok(keizer::pair(self, round)),
        }
    }

    /// Only a Swiss has such rules.
    pub fn breaches(&self, round: usize, pairing: &Pairing) -> Vec<Breach> {
        if self.system != System::Swiss {
            return Vec::new();
        }
        let mut breaches = Vec::new();
        for &[white, black] in &pairing.games {
            breaches.extend(self.players[white].has_played(black, round).then_some(Breach::Rematch([white, black])));
            for (player, color) in [(white, Color::White), (black, Color::Black)] {
                let colors = ColorHistory::before(round, &self.players[player]);
                breaches.extend(colors.would_be_a_third(color).then_some(Breach::ThirdInARow(player, color)));
                breaches.extend(colors.would_pass_two(color).then_some(Breach::ColorDifference(player, color)));
            }
        }
        let barred = pairing.byes.iter().filter(|&&player| self.players[player].has_had_a_free_win(round));
        breaches.extend(barred.map(|&player| Breach::SecondBye(player)));
        breaches
    }
}

impl Player {
    fn has_played(&self, other: usize, rounds: usize) -> bool {
        self.entries(rounds).any(|entry| entry.played().is_some_and(|(opponent, _)| opponent == other))
    }

    pub(crate) fn has_had_a_free_win(&self, rounds: usize) -> bool {
        self.entries(rounds).any(|entry| entry.played().is_none() && entry.score() == Some(crate::Score::Win))
    }
}
