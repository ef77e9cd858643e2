//! What the site's evaluation cache tells pages and workers.

use serde::{Deserialize, Serialize};

use crate::{Build, Effort, Evaluation, Task};

/// How far a stored result can be trusted, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// Sent by a visitor, and not yet recomputed.
    Unverified,
    /// Sent by a member, a share of whose results the server recomputes.
    Sampled,
    /// Computed or recomputed by the server.
    Verified,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cached {
    pub effort: Effort,
    pub evaluation: Evaluation,
    pub trust: Trust,
}

/// A job that is one worker's for a while.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub token: String,
    pub task: Task,
    /// An answer after this may find the job given to another.
    pub seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub token: String,
    pub build: Build,
    pub evaluation: Evaluation,
}

/// What became of a result that was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receipt {
    Accepted,
    /// It came late or twice, the cache has a better one, or the sender's earlier results are still being checked.
    NotNeeded,
}

/// The public account of the cache.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CacheReport {
    /// A position can have several, with different numbers of lines.
    pub results: u64,
    pub verified: u64,
    pub limit: u64,
    pub waiting_jobs: u64,
    /// The latest days on which the cache was used, oldest first.
    pub days: Vec<Day>,
    /// Each depth with its number of results, the shallowest first.
    pub depths: Vec<(u32, u64)>,
    /// Those who have searched the most nodes first.
    pub contributors: Vec<Contributor>,
    pub branching: Option<Branching>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Day {
    /// Midnight UTC, in milliseconds since the Unix epoch.
    pub start: i64,
    /// In the cache at the day's end.
    pub results: u64,
    pub mean_depth: f64,
    pub asked: u64,
    pub hits: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contributor {
    /// None stands for all visitors together.
    pub name: Option<String>,
    pub results: u64,
    pub nodes: u64,
}

/// How many moves of a position are within 30 centipawns of the best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branching {
    /// The results with more than one line, which are all that say anything of it.
    pub results: u64,
    /// A lower bound, since no search has more than five lines.
    pub mean: f64,
    /// The shares of positions with one strong move, with two, and so on. The last stands for that many or more.
    pub shares: Vec<f64>,
}

/// Some results that were searched for the same number of lines, and have the same number of strong moves.
#[derive(Clone, Copy, Debug)]
pub struct BranchingCount {
    pub lines: u8,
    pub strong_moves: u8,
    pub results: u64,
}

impl Branching {
    /// A search whose every line is strong tells only "at least so many", so this is Kaplan and Meier's estimate.
    pub fn estimate(counts: &[BranchingCount]) -> Option<Branching> {
        let with = |lines: u8, strong_moves: u8| -> u64 {
            let counted = counts.iter().filter(|count| count.lines >= lines && count.strong_moves >= strong_moves);
            counted.map(|count| count.results).sum()
        };
        let mut at_least = vec![1.0];
        for moves in (1..Effort::MAX_LINES).take_while(|&moves| with(moves + 1, moves) > 0) {
            let share_with_more = with(moves + 1, moves + 1) as f64 / with(moves + 1, moves) as f64;
            at_least.push(at_least[at_least.len() - 1] * share_with_more);
        }
        let more = at_least.iter().skip(1).chain(&[0.0]);
        (at_least.len() > 1).then(|| Branching {
            results: with(2, 1),
            mean: at_least.iter().sum(),
            shares: at_least.iter().zip(more).map(|(share, more)| share - more).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_with_few_lines_do_not_drag_the_branching_factor_down() {
        let count = |lines, strong_moves, results| BranchingCount { lines, strong_moves, results };
        // Half of all positions have one strong move and half have four.
        let counts = [count(1, 1, 500), count(2, 1, 50), count(2, 2, 50), count(5, 1, 5), count(5, 4, 5)];
        let expected = Branching { results: 110, mean: 2.5, shares: vec![0.5, 0.0, 0.0, 0.5, 0.0] };
        assert_eq!(Branching::estimate(&counts), Some(expected));
        assert_eq!(Branching::estimate(&counts[..1]), None);
    }
}
