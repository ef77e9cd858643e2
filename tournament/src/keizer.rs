//! The Keizer ladder, for a season in which people skip evenings.
//!
//! Each place on the ladder has a value, and the top is worth about three times the bottom. A player has their own
//! value, and for each round a share of the opponent's. After a round all earlier ones are counted again at the new values.

use crate::colors::{ColorHistory, seat};
use crate::{Entry, Matchings, Pairing, Score, Tournament};

/// Two who have played do not meet again for so many rounds, if it can be helped.
const ROUNDS_BEFORE_A_REMATCH: usize = 6;
/// Of one's own value.
const SHARE_FOR_A_BYE: f64 = 2.0 / 3.0;
const SHARE_FOR_AN_EXCUSED_ABSENCE: f64 = 1.0 / 3.0;

fn order(scores: &[f64]) -> Vec<usize> {
    let mut ladder: Vec<usize> = (0..scores.len()).collect();
    ladder.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    ladder
}

/// By player, to a tenth.
pub fn scores(tournament: &Tournament, rounds: usize) -> Vec<f64> {
    let players = tournament.players.len();
    let mut scores = vec![0.0; players];
    for played in 0..=rounds {
        let mut values = vec![0.0; players];
        order(&scores)
            .into_iter()
            .enumerate()
            .for_each(|(place, player)| values[player] = (players * 3 / 2 - place) as f64);
        for (index, player) in tournament.players.iter().enumerate() {
            let earned = player.entries(played).map(|entry| match entry {
                Entry::Game { opponent, score, .. } => score.map_or(0.0, Score::share) * values[opponent],
                Entry::Absent(Score::Draw) => SHARE_FOR_AN_EXCUSED_ABSENCE * values[index],
                unplayed if unplayed.score() == Some(Score::Win) => SHARE_FOR_A_BYE * values[index],
                _ => 0.0,
            });
            scores[index] = ((values[index] + earned.sum::<f64>()) * 10.0).round() / 10.0;
        }
    }
    scores
}

/// Those who have come meet their nearest neighbours on the ladder. The bye goes to the lowest who has had fewest.
pub fn pair(tournament: &Tournament, round: usize) -> Pairing {
    let present = tournament.present(round);
    let mut ladder = order(&scores(tournament, round));
    ladder.retain(|player| present.contains(player));
    let byes_of =
        |player: usize| tournament.players[player].entries(round).filter(|&it| it == Entry::PairingBye).count();
    let bye = ladder.iter().copied().rev().min_by_key(|&player| byes_of(player)).filter(|_| ladder.len() % 2 == 1);
    ladder.retain(|&player| Some(player) != bye);

    let mut pairings = Matchings::new(ladder.len(), |_, _| true).expect("an even number can be paired");
    pairings.minimise(|a, b| {
        let mut latest = tournament.players[ladder[a]].entries(round).rev().take(ROUNDS_BEFORE_A_REMATCH);
        let rounds_ago = latest.position(|entry| entry.played().is_some_and(|(opponent, _)| opponent == ladder[b]));
        rounds_ago.map_or(0, |ago| (ROUNDS_BEFORE_A_REMATCH - ago).pow(2) as u32)
    });
    pairings.minimise(|a, b| (b - a - 1).pow(2) as u32);
    let seat = |(board, pair): (usize, [usize; 2])| {
        let [higher, lower] = pair.map(|place| ladder[place]);
        let [ours, theirs] = [higher, lower].map(|it| ColorHistory::before(round, &tournament.players[it]));
        let drawn = if board % 2 == 0 { tournament.initial_color } else { !tournament.initial_color };
        seat(higher, ours.against(&theirs).unwrap_or(drawn), lower)
    };
    Pairing { games: pairings.pairs().enumerate().map(seat).collect(), byes: bye.into_iter().collect() }
}
