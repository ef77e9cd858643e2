//! When a search stops.

use crate::board::Move;

/// With no move count from the clock, the time is spread as if this many moves were left.
const ASSUMED_MOVES_LEFT: u64 = 22;
/// One move may take this many times its share.
const MAX_OVERRUN: u64 = 5;
/// No move takes more than this percentage of what is on the clock.
const MAX_PERCENT_OF_CLOCK: u64 = 70;
/// The percentage that is left of an unsettled move's extra time, by the iterations for which the best move has stood.
const UNSETTLED_PERCENT: [i32; 6] = [100, 56, 35, 18, 8, 2];

/// Longer mates are looked for by the usual search.
const MAX_PROVED_MATE: u32 = 5;

/// A search ends at the first limit that it reaches. With none, only the stop flag ends it.
#[derive(Clone, Debug)]
pub struct Limits<M = Move> {
    pub depth: Option<u32>,
    /// Stops at exactly this count.
    pub nodes: Option<u64>,
    /// Starts no new iteration after this count.
    pub soft_nodes: Option<u64>,
    pub time_ms: Option<u64>,
    pub clock: Option<Clock>,
    /// Stops on finding a mate in this many moves or fewer. Up to five moves the search prunes nothing, so it also
    /// stops once it has proved that there is none.
    pub mate: Option<u32>,
    /// The moves to choose from; all, if none of these is legal.
    pub root_moves: Vec<M>,
    /// How many best moves get a line and an exact score; at least one.
    pub lines: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub remaining_ms: u64,
    pub increment_ms: u64,
    pub moves_to_go: Option<u64>,
    /// Kept back for what a move loses outside the search.
    pub overhead_ms: u64,
}

/// How settled the choice is after an iteration.
#[derive(Clone, Copy)]
pub struct Confidence {
    pub stable_iterations: usize,
    /// The percentage of all nodes spent on the best move.
    pub best_move_percent: u64,
    /// How far the score fell since the last iteration.
    pub score_drop: i32,
}

/// A move's time, as percentages of its even share of the clock.
#[derive(Clone, Copy)]
pub struct Pacing {
    /// While the best move keeps changing.
    pub unsettled: i32,
    /// What that tends to as the best move stands.
    pub settled: i32,
    /// If the best move took none of the nodes.
    pub contested: i32,
    /// If it took all.
    pub uncontested: i32,
    /// Added for each 100 units that the score has fallen.
    pub falling: i32,
}

impl Clock {
    /// A long game is played on the increment with little more than the overhead left, so this has to outlast a stall
    /// of the process, which on a busy machine is some tens of milliseconds.
    pub const DEFAULT_OVERHEAD_MS: u64 = 100;

    fn usable_ms(&self) -> u64 {
        // The cap of a year keeps the arithmetic from overflowing.
        self.remaining_ms.saturating_sub(self.overhead_ms).min(365 * 24 * 3_600_000)
    }

    fn share_ms(&self) -> u64 {
        let moves = self.moves_to_go.map_or(ASSUMED_MOVES_LEFT, |moves| moves.clamp(1, ASSUMED_MOVES_LEFT));
        self.usable_ms() / moves + self.increment_ms.min(self.usable_ms()) * 3 / 4
    }

    fn hard_limit_ms(&self) -> u64 {
        (self.share_ms() * MAX_OVERRUN).min(self.usable_ms() * MAX_PERCENT_OF_CLOCK / 100)
    }

    /// No new iteration starts after this.
    pub fn soft_limit_ms(&self, confidence: Confidence, pacing: Pacing) -> u64 {
        let between = |from: i32, to: i32, percent: i32| (from + (to - from) * percent / 100) as u64;
        let unsettled = UNSETTLED_PERCENT[confidence.stable_iterations.min(UNSETTLED_PERCENT.len() - 1)];
        let stability = between(pacing.settled, pacing.unsettled, unsettled);
        let rivalry = between(pacing.contested, pacing.uncontested, confidence.best_move_percent as i32);
        let worry = (100 + confidence.score_drop * pacing.falling / 100).clamp(85, 160) as u64;
        (self.share_ms() * stability * rivalry * worry / 1_000_000).min(self.hard_limit_ms())
    }
}

impl<M> Default for Limits<M> {
    fn default() -> Limits<M> {
        Limits {
            depth: None,
            nodes: None,
            soft_nodes: None,
            time_ms: None,
            clock: None,
            mate: None,
            root_moves: Vec::new(),
            lines: 0,
        }
    }
}

impl<M> Limits<M> {
    /// The depth at which a search with no pruning settles whether the mate exists, if that is within reach.
    pub fn proof_depth(&self) -> Option<u32> {
        self.mate.filter(|moves| (1..=MAX_PROVED_MATE).contains(moves)).map(|moves| 2 * moves - 1)
    }

    /// The time at which the search is cut off.
    pub fn deadline_ms(&self) -> Option<u64> {
        self.time_ms.into_iter().chain(self.clock.map(|clock| clock.hard_limit_ms())).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACING: Pacing = Pacing { unsettled: 280, settled: 80, contested: 300, uncontested: 50, falling: 150 };

    #[test]
    fn no_clock_is_ever_overspent() {
        let unsure = Confidence { stable_iterations: 0, best_move_percent: 0, score_drop: 30_000 };
        for remaining_ms in [0, 1, 10, 11, 50, 1_000, 3_600_000, u64::MAX] {
            for (increment_ms, moves_to_go) in [(0, None), (u64::MAX, None), (0, Some(0)), (30_000, Some(1))] {
                let clock = Clock { remaining_ms, increment_ms, moves_to_go, overhead_ms: 10 };
                assert!(clock.hard_limit_ms() <= remaining_ms.saturating_sub(10), "{clock:?}");
                assert!(clock.soft_limit_ms(unsure, PACING) <= clock.hard_limit_ms(), "{clock:?}");
            }
        }
    }

    #[test]
    fn a_settled_choice_takes_less_time() {
        let clock = Clock { remaining_ms: 60_000, ..Clock::default() };
        let settled = Confidence { stable_iterations: 9, best_move_percent: 95, score_drop: 0 };
        let open = Confidence { stable_iterations: 0, best_move_percent: 30, score_drop: 60 };
        let [settled, open] = [settled, open].map(|confidence| clock.soft_limit_ms(confidence, PACING));
        assert!(3 * settled < open);
    }
}
