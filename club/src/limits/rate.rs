//! How often something may be done.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use governor::clock::Clock;
use governor::middleware::NoOpMiddleware;
use governor::state::keyed::DefaultKeyedStateStore;
use tokio::time::Instant;

use crate::{Error, Resource};

/// Keys that have their whole burst back are forgotten once there are this many, and again whenever they have doubled.
const FEW_KEYS: usize = 1024;

/// `burst` at once, and then one each `interval`.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub burst: u32,
    pub interval: Duration,
}

impl Rate {
    pub const fn one_in(seconds: u64, burst: u32) -> Rate {
        Rate { burst, interval: Duration::from_secs(seconds) }
    }

    pub const fn a_second(count: u64, burst: u32) -> Rate {
        Rate { burst, interval: Duration::from_micros(1_000_000 / count) }
    }

    pub fn times(self, factor: u32) -> Rate {
        Rate { burst: self.burst * factor, interval: self.interval / factor }
    }
}

/// So that rates follow a simulation that winds the time forward.
struct RuntimeClock;

impl Clock for RuntimeClock {
    type Instant = std::time::Instant;

    fn now(&self) -> std::time::Instant {
        Instant::now().into_std()
    }
}

/// Refuses whoever is over the rate.
pub struct RateLimit<Key: Hash + Eq + Clone> {
    what: Resource,
    limiter: governor::RateLimiter<Key, DefaultKeyedStateStore<Key>, RuntimeClock, NoOpMiddleware<std::time::Instant>>,
    spent_since_tidying: AtomicUsize,
    keys_after_tidying: AtomicUsize,
}

impl<Key: Hash + Eq + Clone> RateLimit<Key> {
    pub fn new(what: Resource, Rate { burst, interval }: Rate) -> RateLimit<Key> {
        let quota = governor::Quota::with_period(interval).zip(NonZeroU32::new(burst));
        let quota = quota.map(|(quota, burst)| quota.allow_burst(burst)).expect("rates are above zero");
        let limiter = governor::RateLimiter::new(quota, DefaultKeyedStateStore::default(), RuntimeClock);
        RateLimit { what, limiter, spent_since_tidying: 0.into(), keys_after_tidying: 0.into() }
    }

    pub fn spend(&self, key: &Key) -> Result<(), Error> {
        let most_new_keys = self.keys_after_tidying.load(Ordering::Relaxed).max(FEW_KEYS);
        if self.spent_since_tidying.fetch_add(1, Ordering::Relaxed) >= most_new_keys {
            self.spent_since_tidying.store(0, Ordering::Relaxed);
            self.limiter.retain_recent();
            self.keys_after_tidying.store(self.limiter.len(), Ordering::Relaxed);
        }
        self.limiter.check_key(key).map_err(|denied| Error::TooMany {
            what: self.what,
            wait_seconds: denied.wait_time_from(RuntimeClock.now()).as_secs() + 1,
        })
    }
}

/// Has whoever is over the rate wait, in order of arrival. It is for a key that strangers may share, where a refusal
/// would let one of them shut the others out.
pub struct Pace<Key> {
    what: Resource,
    rate: Rate,
    longest_wait: Duration,
    /// When each key will have its whole burst back.
    rested_at: Mutex<HashMap<Key, Instant>>,
}

impl<Key: Hash + Eq> Pace<Key> {
    pub fn new(what: Resource, rate: Rate, longest_wait: Duration) -> Pace<Key> {
        Pace { what, rate, longest_wait, rested_at: Mutex::default() }
    }

    pub async fn wait(&self, key: Key) -> Result<(), Error> {
        tokio::time::sleep(self.book(key)?).await;
        Ok(())
    }

    /// Returns how long it is until the key's next free moment, which is then taken.
    fn book(&self, key: Key) -> Result<Duration, Error> {
        let (mut keys, now) = (self.rested_at.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if keys.len() >= FEW_KEYS && keys.len() == keys.capacity() {
            keys.retain(|_, rested_at| *rested_at > now);
        }
        let rested_at = keys.entry(key).or_insert(now);
        let owed = rested_at.saturating_duration_since(now) + self.rate.interval;
        let wait = owed.saturating_sub(self.rate.interval * self.rate.burst);
        if wait > self.longest_wait {
            return Err(Error::TooMany { what: self.what, wait_seconds: (wait - self.longest_wait).as_secs() + 1 });
        }
        *rested_at = now + owed;
        Ok(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_pace_spaces_out_what_is_past_the_burst_and_refuses_only_a_long_line() {
        let pace = Pace::new(Resource::PasswordGuesses, Rate::one_in(5, 2), Duration::from_secs(10));
        let waits: Vec<_> = (0..5).map(|_| pace.book("Vera").ok().map(|wait| wait.as_secs())).collect();
        assert_eq!(waits, [Some(0), Some(0), Some(5), Some(10), None]);
        assert_eq!(pace.book("Judit").unwrap(), Duration::ZERO);
        tokio::time::advance(Duration::from_secs(15)).await;
        assert_eq!(pace.book("Vera").unwrap(), Duration::ZERO);
    }

    #[test]
    fn keys_that_have_rested_are_forgotten() {
        let limit = RateLimit::new(Resource::Requests, Rate { burst: 1, interval: Duration::from_nanos(1) });
        (0..10 * FEW_KEYS).for_each(|key| limit.spend(&key).unwrap());
        assert!(limit.limiter.len() <= 2 * FEW_KEYS);
    }
}
