//! What the rules ask about a player before a round.

use std::cmp::Ordering;

use crate::colors::{ColorHistory, Strength};
use crate::{Entry, Points, Tournament};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Float {
    Down,
    Up,
}

pub struct Card {
    pub player: usize,
    pub score: Points,
    pub colors: ColorHistory,
    /// In the last round, and in the one before.
    pub floats: [Option<Float>; 2],
    pub may_have_bye: bool,
    pub unplayed_games: u32,
    /// Has over half the possible points, before the last round.
    pub is_top_scorer: bool,
    /// By player.
    is_barred: Vec<bool>,
}

fn score_before(tournament: &Tournament, player: usize, round: usize) -> Points {
    let earned = tournament.players[player].entries(round).map(|entry| tournament.scoring.for_pairing(entry));
    let lent = tournament.accelerations.iter().filter(|it| it.rounds.contains(&round) && it.players.contains(&player));
    earned.chain(lent.map(|it| it.points).next_back()).sum()
}

fn float(tournament: &Tournament, player: usize, round: usize) -> Option<Float> {
    match tournament.players[player].entry(round) {
        Entry::Game { opponent, .. } => {
            match score_before(tournament, player, round).cmp(&score_before(tournament, opponent, round)) {
                Ordering::Greater => Some(Float::Down),
                Ordering::Less => Some(Float::Up),
                Ordering::Equal => None,
            }
        }
        Entry::PairingBye => Some(Float::Down),
        unplayed => (tournament.scoring.of(unplayed) > tournament.scoring.loss).then_some(Float::Down),
    }
}

impl Card {
    pub fn new(tournament: &Tournament, player: usize, round: usize) -> Card {
        let (record, score) = (&tournament.players[player], score_before(tournament, player, round));
        let mut is_barred = vec![false; tournament.players.len()];
        let met = record.entries(round).filter_map(|entry| Some(entry.played()?.0));
        let groups =
            tournament.forbidden.iter().filter(|it| it.rounds.contains(&round) && it.players.contains(&player));
        met.chain(groups.flat_map(|group| group.players.iter().copied())).for_each(|other| is_barred[other] = true);
        let is_last_round = tournament.planned_rounds == Some(round + 1);
        Card {
            player,
            score,
            colors: ColorHistory::before(round, record),
            floats: [1, 2].map(|back| float(tournament, player, round.checked_sub(back)?)),
            may_have_bye: !record.has_had_a_free_win(round),
            unplayed_games: record.entries(round).filter(|entry| entry.played().is_none()).count() as u32,
            is_top_scorer: is_last_round && 2 * score.0 > tournament.scoring.win.0 * round as i32,
            is_barred,
        }
    }

    /// C1 and C3.
    pub fn may_meet(&self, other: &Card) -> bool {
        !self.is_barred[other.player]
            && (self.is_top_scorer
                || other.is_top_scorer
                || self.colors.clash(&other.colors) != Some(Strength::Absolute))
    }
}
