//! How much of something may be held at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::source::Source;
use crate::{Error, Resource};

/// An amount for all sources together, of which each may hold a share. Clones share what is held.
#[derive(Clone)]
pub struct Quota {
    what: Resource,
    total: usize,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    in_all: usize,
    by_source: HashMap<Source, usize>,
}

/// It is given back when this is dropped.
pub struct Reservation {
    quota: Quota,
    source: Source,
    amount: usize,
}

impl Quota {
    pub fn new(what: Resource, total: usize) -> Quota {
        Quota { what, total, held: Arc::default() }
    }

    /// Refuses at once if the source would then hold more than `share`, or all of them more than the total.
    pub fn reserve(&self, source: Source, amount: usize, share: usize) -> Result<Reservation, Error> {
        let mut held = self.held();
        if held.by_source.get(&source).unwrap_or(&0) + amount > share {
            return Err(Error::Full(share as i64, self.what));
        }
        if held.in_all + amount > self.total {
            return Err(Error::Busy);
        }
        held.in_all += amount;
        *held.by_source.entry(source).or_default() += amount;
        Ok(Reservation { quota: self.clone(), source, amount })
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut held = self.quota.held();
        held.in_all -= self.amount;
        let left = held.by_source.remove(&self.source).unwrap_or(0) - self.amount;
        if left > 0 {
            held.by_source.insert(self.source, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use kempelen_game::UserId;

    use super::*;

    #[test]
    fn the_share_and_the_total_both_hold_until_something_is_given_back() {
        let (quota, [vera, judit]) = (Quota::new(Resource::Sockets, 5), [1, 2].map(|id| Source::Member(UserId(id))));
        let first = quota.reserve(vera, 3, 3).unwrap();
        assert!(matches!(quota.reserve(vera, 1, 3), Err(Error::Full(3, Resource::Sockets))));
        assert!(matches!(quota.reserve(judit, 3, 3), Err(Error::Busy)));
        drop(first);
        drop(quota.reserve(judit, 3, 3).unwrap());
        assert!(quota.held().by_source.is_empty());
    }
}
