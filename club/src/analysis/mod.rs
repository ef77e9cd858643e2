//! The shared store of evaluations, the queue of jobs that fills it, and game reviews.

mod annotation;
mod contributions;
mod crew;
mod jobs;
mod lookup;
mod popular;
mod report;
mod results;
mod review_turns;
mod reviews;
mod sender;
mod upkeep;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use kempelen_analysis::Analyst;
use rand::SeedableRng;
use rand::rngs::StdRng;
use tokio::sync::watch;

pub use self::reviews::Review;
use crate::limits::{Rate, RateLimit, Source};
use crate::pools::{self, Class, Pool, Priority};
use crate::store::Store;
use crate::store::schema::{Schema, step};
use crate::{Club, Error, OpenError, Storage};

/// On SQLite it is a file of its own, so that a flood of results never holds the lock that a move needs.
pub const SCHEMA: Schema = Schema {
    sqlite_file: "analysis.db",
    version_table: "analysis_migrations",
    steps: &[
        step!(1, "analysis/0001_store_and_jobs"),
        step!(2, "analysis/0002_fair_play"),
        step!(3, "analysis/0003_turns"),
    ],
};

pub const DEFAULT_STORE_LIMIT: u32 = 500_000;
/// Each thread keeps its own hash table.
const MAX_THREADS: usize = 4;

pub(crate) struct Analysis {
    store: Store,
    limit: AtomicU32,
    threads: usize,
    /// Their queue is the table of jobs, which outlasts a restart.
    analysts: Pool<Analyst>,
    contributions: RateLimit<Source>,
    reviews: RateLimit<Source>,
    review_turns: review_turns::ReviewTurns,
    /// Wakes the server's own analysts.
    new_jobs: watch::Sender<()>,
    /// Decides which results are recomputed.
    lots: Mutex<StdRng>,
    usage: Mutex<upkeep::Usage>,
    popular: tokio::sync::Mutex<popular::Walk>,
    report: tokio::sync::Mutex<Option<report::Cached>>,
}

impl Analysis {
    pub async fn open(storage: &Storage) -> Result<Analysis, OpenError> {
        let threads = pools::spare_cores().min(MAX_THREADS);
        let class = Class { work: "positions", at_once: threads, waiting: threads, waiting_each: threads };
        Ok(Analysis {
            store: Store::open(storage, &SCHEMA).await?,
            limit: AtomicU32::new(DEFAULT_STORE_LIMIT),
            threads,
            analysts: Pool::new(Priority::Background, class),
            contributions: RateLimit::new("results for the store", Rate::a_second(5, 200)),
            reviews: RateLimit::new("reviews", Rate::one_in(15, 20)),
            review_turns: review_turns::ReviewTurns::default(),
            new_jobs: watch::Sender::new(()),
            lots: Mutex::new(StdRng::from_os_rng()),
            usage: Mutex::default(),
            popular: tokio::sync::Mutex::default(),
            report: tokio::sync::Mutex::default(),
        })
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn db(&self) -> &sqlx::AnyPool {
        self.store.pool()
    }
}

impl Club {
    /// Sets how many evaluations the store keeps. Those unused for longest go first.
    pub fn limit_store(&self, results: u32) {
        self.0.analysis.limit.store(results, Ordering::Relaxed);
        self.0.analysis.note_change();
    }

    pub(crate) async fn start_analysis(&self) -> Result<(), Error> {
        jobs::drop_audits_of_other_builds(&mut *self.0.analysis.store.writer().await?).await?;
        for _ in 0..self.0.analysis.threads {
            self.0.tasks.keep_running(self, async |club: Club| club.0.analysis.keep_working().await);
        }
        self.0.tasks.keep_running(self, async |club: Club| club.0.analysis.keep_tidy().await);
        Ok(())
    }
}
