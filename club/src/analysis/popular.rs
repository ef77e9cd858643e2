//! Finds the archive's most played positions that the cache lacks.

use std::collections::{BinaryHeap, HashSet};
use std::time::Duration;

use kempelen_analysis::cache::Trust;
use kempelen_analysis::{Effort, Key, Task};
use kempelen_archive::view::Search;
use shakmaty::{Chess, Position};
use tokio::time::Instant;

use super::{Analysis, jobs, results};
use crate::{Error, Principal};

/// A position of one game alone is not popular.
const LEAST_GAMES: u64 = 2;
/// One request for a job queues this many, or looks at this many positions, before it answers.
const JOBS_AT_ONCE: usize = 16;
const STEPS_AT_ONCE: usize = 200;
/// A walk ends here, which bounds its memory and leaves most of the cache to what people ask for.
const MAX_POSITIONS: usize = 50_000;
/// A walk that has ended starts again after this, to find the games added since.
const REST: Duration = Duration::from_secs(60);

/// A walk through the opening tree, the most played positions first. It holds nothing that a restart cannot find again.
#[derive(Default)]
pub struct Walk {
    frontier: BinaryHeap<(u64, Key)>,
    visited: HashSet<Key>,
    ended_at: Option<Instant>,
}

impl Analysis {
    /// Says whether it queued any.
    pub(super) async fn queue_popular_positions(&self) -> Result<bool, Error> {
        let mut walk = self.popular.lock().await;
        if walk.frontier.is_empty() {
            if walk.ended_at.is_some_and(|ended_at| ended_at.elapsed() < REST) {
                return Ok(false);
            }
            walk.frontier.push((0, Key::of(&Chess::new()).map_err(Error::invalid)?));
        }
        let (most, mut queued) = (MAX_POSITIONS.min(self.limit() as usize / 4), 0);
        for _ in 0..STEPS_AT_ONCE {
            let Some((_, position)) = walk.frontier.pop() else { break };
            if !walk.visited.insert(position.clone()) || position.position().is_game_over() {
                continue;
            }
            let search = Search { fen: position.to_string(), ..Search::default() };
            // As a visitor, so that no private game shows in the jobs.
            let explored = self.archive.explore(&Principal::Site, &search).await?;
            let next = explored.moves.into_iter().filter(|next| next.tally.games >= LEAST_GAMES);
            walk.frontier.extend(next.filter_map(|next| Some((next.tally.games, Key::try_from(next.fen).ok()?))));

            let known = results::of(self.db(), &position).await?;
            if !known.iter().any(|entry| entry.satisfies(Effort::POPULAR, Trust::Sampled)) {
                let task = Task { position, effort: Effort::POPULAR };
                jobs::add_popular(&mut *self.store.writer().await?, &task).await?;
                queued += 1;
            }
            if queued == JOBS_AT_ONCE {
                break;
            }
        }
        if walk.frontier.is_empty() || walk.visited.len() >= most {
            *walk = Walk { ended_at: Some(Instant::now()), ..Walk::default() };
        }
        Ok(queued > 0)
    }
}
