//! Deadlines that outlive a restart, and need nothing to be in memory.
//!
//! They run by the wall clock, but only while a server does. Servers leave a heartbeat, and the first to find a gap in
//! it puts every timer back by that much. So neither an outage nor a jump of the system's clock uses anyone's time.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use kempelen_game::{Millis, Timestamp};

use crate::store::{Store, Transaction};
use crate::tasks::{Callback, Tasks};
use crate::{Error, time};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A crash gives back the time since the last heartbeat. They come often enough to keep that to this share of the
/// nearest timer, and otherwise seldom, to spare a memory card.
const BEATS_TO_NEAREST_TIMER: i64 = 20;
const LONGEST_BEAT: Millis = Millis::minutes(10);
/// Shorter gaps come from a busy machine.
const LEAST_OUTAGE: Millis = Millis::seconds(1);

/// A kind of timer, of which each subject has at most one. The name is stored.
#[derive(Clone, Copy)]
pub struct Timer(pub &'static str);

impl Timer {
    /// It stays set, even once it is due, until it is cleared.
    pub async fn set(self, transaction: &mut Transaction, subject: &str, due_at: Timestamp) -> sqlx::Result<()> {
        let set = sqlx::query(
            "INSERT INTO timers (kind, subject, due_at) VALUES ($1, $2, $3)
             ON CONFLICT (kind, subject) DO UPDATE SET due_at = $3",
        );
        set.bind(self.0).bind(subject).bind(due_at.0).execute(&mut **transaction).await.map(drop)
    }

    pub async fn clear(self, transaction: &mut Transaction, subject: &str) -> sqlx::Result<()> {
        let clear = sqlx::query("DELETE FROM timers WHERE kind = $1 AND subject = $2");
        clear.bind(self.0).bind(subject).execute(&mut **transaction).await.map(drop)
    }
}

pub struct Timers {
    store: Store,
    handlers: RwLock<Vec<(Timer, Callback<String>)>>,
}

/// What one server remembers between polls.
#[derive(Default)]
struct Memory {
    /// By the steady clock. It is forgotten when the database fails, since games stand still then.
    beat_at: Option<Timestamp>,
    /// The due timers that have been handled here, by kind, subject and time.
    handled: HashSet<(String, String, i64)>,
}

impl Timers {
    pub fn new(store: Store) -> Arc<Timers> {
        Arc::new(Timers { store, handlers: RwLock::default() })
    }

    /// Each server calls `handle` with the subject of a timer that is due, until that has succeeded once.
    pub fn on_due<Service, Work>(&self, timer: Timer, service: &Arc<Service>, handle: fn(Arc<Service>, String) -> Work)
    where
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.handlers.write().unwrap_or_else(PoisonError::into_inner).push((timer, Callback::new(service, handle)));
    }

    /// Negative once it is overdue, and nothing if it is not set.
    pub async fn left(&self, timer: Timer, subject: &str) -> sqlx::Result<Option<Millis>> {
        let due_at = sqlx::query_scalar("SELECT due_at FROM timers WHERE kind = $1 AND subject = $2");
        let due_at = due_at.bind(timer.0).bind(subject).fetch_optional(self.store.pool()).await?;
        Ok(due_at.map(|due_at| Timestamp(due_at) - time::wall()))
    }

    /// Returns once the outage that has just ended is allowed for.
    pub async fn start(self: &Arc<Self>, tasks: &Tasks) -> Result<(), Error> {
        let beat_at = Some(self.beat(None).await?);
        tasks.keep_running(self, move |timers| timers.keep_polling(Memory { beat_at, ..Memory::default() }));
        Ok(())
    }

    async fn keep_polling(self: Arc<Self>, mut memory: Memory) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Err(error) = self.poll(&mut memory).await {
                tracing::debug!(%error, "could not look at the timers");
                memory.beat_at = None;
            }
        }
    }

    async fn poll(&self, memory: &mut Memory) -> sqlx::Result<()> {
        let nearest = sqlx::query_scalar("SELECT MIN(due_at) FROM timers").fetch_one(self.store.pool()).await?;
        let Some(left) = Option::map(nearest, |due_at| Timestamp(due_at) - time::wall()) else { return Ok(()) };
        let interval = Millis(left.0 / BEATS_TO_NEAREST_TIMER).min(LONGEST_BEAT);
        if memory.beat_at.is_none_or(|beat_at| time::steady() - beat_at >= interval) {
            memory.beat_at = Some(self.beat(memory.beat_at).await?);
        }
        if left <= Millis::ZERO { self.handle_due(&mut memory.handled).await } else { Ok(()) }
    }

    async fn beat(&self, last_beat: Option<Timestamp>) -> sqlx::Result<Timestamp> {
        let mut transaction = self.store.begin_write().await?;
        // The update locks the row, so that two servers do not both allow for one outage.
        let running_at = sqlx::query_scalar("UPDATE heartbeat SET running_at = running_at RETURNING running_at");
        let running_at: Option<i64> = running_at.fetch_one(&mut *transaction).await?;
        let (now, beat_at) = (time::wall(), time::steady());
        let ran_for = last_beat.map_or(Millis::ZERO, |last_beat| beat_at - last_beat);
        let outage = running_at.map_or(Millis::ZERO, |running_at| now - Timestamp(running_at) - ran_for);
        if outage >= LEAST_OUTAGE {
            sqlx::query("UPDATE timers SET due_at = due_at + $1").bind(outage.0).execute(&mut *transaction).await?;
        }
        sqlx::query("UPDATE heartbeat SET running_at = $1").bind(now.0).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(beat_at)
    }

    async fn handle_due(&self, handled: &mut HashSet<(String, String, i64)>) -> sqlx::Result<()> {
        let due = sqlx::query_as("SELECT kind, subject, due_at FROM timers WHERE due_at <= $1").bind(time::wall().0);
        let due: HashSet<(String, String, i64)> = due.fetch_all(self.store.pool()).await?.into_iter().collect();
        handled.retain(|timer| due.contains(timer));
        for timer in &due - handled {
            let (kind, subject, _) = &timer;
            let work = {
                let handlers = self.handlers.read().unwrap_or_else(PoisonError::into_inner);
                handlers.iter().find(|(known, _)| known.0 == kind).map(|(_, handle)| handle.call(subject.clone()))
            };
            let Some(work) = work else { continue };
            match work.await {
                Ok(()) => _ = handled.insert(timer),
                Err(error) => tracing::warn!(?error, kind, subject, "could not act on a timer"),
            }
        }
        Ok(())
    }
}
