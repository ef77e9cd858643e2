//! Shares the analysts out among those who wait for reviews.
//!
//! Each position to be searched gets a turn, and the lowest turn is served first. An asker's turns count up from the one
//! being served, or from their own last. So everyone's reviews advance side by side, however many one of them asks for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::jobs::Backlog;
use crate::limits::Source;
use crate::{Error, Resource};

/// Some twenty games.
const MAX_WAITING_EACH: i64 = 2_000;
/// About half an hour of one core. Past it, nobody gets a second review into the queue.
const CROWDED: i64 = 20_000;
const MAX_WAITING: i64 = 2 * CROWDED;

/// The turn after each waiting source's last. Like rates, it is one server's own count.
#[derive(Default)]
pub struct ReviewTurns(Mutex<HashMap<Source, i64>>);

impl ReviewTurns {
    pub fn take(&self, source: Source, positions: i64, backlog: Backlog) -> Result<Range<i64>, Error> {
        let mut next_turns = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        next_turns.retain(|_, next| backlog.first_turn.is_some_and(|serving| *next > serving));
        let serving = backlog.first_turn.unwrap_or(0);
        let first = next_turns.get(&source).copied().unwrap_or(serving);
        if first + positions - serving > MAX_WAITING_EACH {
            return Err(Error::Full(MAX_WAITING_EACH, Resource::ReviewPositions));
        }
        if backlog.jobs + positions > if first > serving { CROWDED } else { MAX_WAITING } {
            return Err(Error::Busy);
        }
        next_turns.insert(source, first + positions);
        Ok(first..first + positions)
    }
}

#[cfg(test)]
mod tests {
    use kempelen_game::UserId;

    use super::*;

    #[test]
    fn a_greedy_source_uses_up_only_its_own_room() {
        let (turns, [greedy, other]) = (ReviewTurns::default(), [1, 2].map(|id| Source::Member(UserId(id))));
        let backlog = |jobs, first_turn| Backlog { jobs, first_turn };
        assert_eq!(turns.take(greedy, 1_900, backlog(0, None)).unwrap(), 0..1_900);
        assert!(matches!(turns.take(greedy, 200, backlog(1_900, Some(0))), Err(Error::Full(..))));
        assert!(matches!(turns.take(greedy, 50, backlog(CROWDED, Some(7))), Err(Error::Busy)));
        assert_eq!(turns.take(other, 80, backlog(CROWDED, Some(7))).unwrap(), 7..87);
        assert_eq!(turns.take(greedy, 200, backlog(0, None)).unwrap(), 0..200);
    }
}
