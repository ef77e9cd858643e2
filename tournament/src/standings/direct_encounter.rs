//! The table among those who are tied.

use super::separate;
use super::values::{Table, mean, rounded};

impl Table<'_> {
    /// Each player's place in their group, or 0 if the games among them separate nobody.
    pub fn direct_encounter(&self, groups: &[Vec<usize>]) -> Vec<Option<f64>> {
        let mut places = vec![Some(0.0); self.points.len()];
        for group in groups {
            let mut parts = vec![group.clone()];
            loop {
                let finer: Vec<Vec<usize>> = parts.iter().flat_map(|part| self.split(part)).collect();
                if finer.len() == parts.len() {
                    break;
                }
                parts = finer;
            }
            let mut place = 1;
            for part in parts.iter().filter(|_| parts.len() > 1) {
                part.iter().for_each(|&player| places[player] = Some(place as f64));
                place += part.len();
            }
        }
        places
    }

    /// If not all have met, only those are set apart who would stay ahead whatever the missing games gave.
    fn split(&self, tied: &[usize]) -> Vec<Vec<usize>> {
        let (mut scores, mut missing) = (vec![0.0; self.points.len()], vec![0; self.points.len()]);
        for &player in tied {
            let games = self.entries(player).filter_map(|entry| Some((self.met(entry)?, self.worth(entry))));
            let mut games: Vec<(usize, f64)> = games.filter(|(opponent, _)| tied.contains(opponent)).collect();
            games.sort_by_key(|&(opponent, _)| opponent);
            let meetings = games.chunk_by(|a, b| a.0 == b.0);
            let means: Vec<f64> =
                meetings.filter_map(|games| mean(&games.iter().map(|it| it.1).collect::<Vec<_>>())).collect();
            (scores[player], missing[player]) = (rounded(means.iter().sum(), 5), tied.len() - 1 - means.len());
        }
        let by_score = separate(vec![tied.to_vec()], |player| Some(scores[player]));
        if self.tournament.system.is_round_robin() || missing.iter().all(|&games| games == 0) {
            return by_score;
        }
        let best_case = |player: usize| scores[player] + missing[player] as f64 * self.tournament.scoring.win.to_f64();
        let order = by_score.concat();
        let is_safe = |&place: &usize| order[place + 1..].iter().all(|&other| scores[order[place]] > best_case(other));
        let (ahead, rest) = order.split_at((0..order.len() - 1).take_while(is_safe).count());
        ahead.chunks(1).chain([rest]).map(<[usize]>::to_vec).collect()
    }
}
