//! The shared cache of evaluations, the queue of jobs that fills it, and game reviews.

mod annotation;
mod checks;
mod contributions;
mod jobs;
mod lookup;
mod popular;
mod report;
mod results;
mod retries;
mod review_turns;
mod reviews;
mod sender;
mod tables;
mod upkeep;
mod workers;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use kempelen_analysis::Analyst;
use rand::SeedableRng;
use rand::rngs::StdRng;
use tokio::sync::watch;

pub use self::reviews::Review;
use crate::accounts::MEMBER_DELETED;
use crate::archive::Archive;
use crate::games::Games;
use crate::limits::{Rate, RateLimit, Source};
use crate::outbox::Runs;
use crate::platform::Platform;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::{Download, MemberColumn, OnDeletion, Store};
use crate::tasks::Tasks;
use crate::{Error, Resource};

const COUNTED: Download = Download::Key("contributions");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("contributors", "sender", OnDeletion::ByOutbox, COUNTED),
    MemberColumn::new("evaluations", "sender", OnDeletion::ByOutbox, COUNTED),
    MemberColumn::new("review_positions", "sender", OnDeletion::ByOutbox, COUNTED),
    MemberColumn::new("analysis_jobs", "sender", OnDeletion::ByOutbox, COUNTED),
    MemberColumn::new("analysis_jobs", "holder", OnDeletion::ByOutbox, Download::Withheld("it lasts for seconds")),
];

pub const DEFAULT_CACHE_LIMIT: u32 = 500_000;
/// Each thread keeps its own hash table.
const MAX_THREADS: usize = 4;

/// A second try takes about a second, and its player waits for it.
const RETRIES: Class = Class { work: Resource::Positions, at_once: 1, waiting: 20, waiting_each: 2 };

pub struct Analysis {
    store: Store,
    /// Has the members.
    main_store: Store,
    tasks: Tasks,
    games: Arc<Games>,
    archive: Arc<Archive>,
    limit: AtomicU32,
    threads: usize,
    /// Their queue is the table of jobs, which outlasts a restart.
    analysts: Pool<Analyst>,
    retries: Pool<Analyst>,
    tables: RwLock<Arc<tables::Tables>>,
    contributions: RateLimit<Source>,
    reviews: RateLimit<Source>,
    review_turns: review_turns::ReviewTurns,
    /// Wakes the server's own analysts.
    new_jobs: watch::Sender<()>,
    /// Decides which results are recomputed.
    lots: Mutex<StdRng>,
    usage: Mutex<upkeep::Usage>,
    popular: tokio::sync::Mutex<popular::Walk>,
    report: tokio::sync::Mutex<Option<report::RecentReport>>,
}

impl Analysis {
    pub(crate) fn new(platform: &Platform, store: &Store, games: &Arc<Games>, archive: &Arc<Archive>) -> Arc<Analysis> {
        let threads = pools::spare_cores().min(MAX_THREADS);
        let class = Class { work: Resource::Positions, at_once: threads, waiting: threads, waiting_each: threads };
        let analysis = Arc::new(Analysis {
            store: store.clone(),
            main_store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            games: games.clone(),
            archive: archive.clone(),
            limit: AtomicU32::new(DEFAULT_CACHE_LIMIT),
            threads,
            analysts: Pool::new(Priority::Background, class),
            retries: Pool::new(Priority::Awaited, RETRIES),
            tables: RwLock::default(),
            contributions: RateLimit::new(Resource::Contributions, Rate::a_second(5, 200)),
            reviews: RateLimit::new(Resource::Reviews, Rate::one_in(15, 20)),
            review_turns: review_turns::ReviewTurns::default(),
            new_jobs: watch::Sender::new(()),
            lots: Mutex::new(StdRng::from_os_rng()),
            usage: Mutex::default(),
            popular: tokio::sync::Mutex::default(),
            report: tokio::sync::Mutex::default(),
        });
        platform.outbox.subscribe(MEMBER_DELETED, "erase from analysis", Runs::Anywhere, &analysis, Analysis::erase);
        games.use_cache(Arc::<Analysis>::downgrade(&analysis));
        analysis
    }

    pub(crate) async fn start(self: &Arc<Self>) -> Result<(), Error> {
        jobs::drop_audits_of_other_builds(&mut *self.store.writer().await?).await?;
        for _ in 0..self.threads {
            self.tasks.keep_running(self, Analysis::keep_working);
        }
        self.tasks.every(upkeep::INTERVAL, "tidy the evaluation cache", self, |analysis| async move {
            Ok(analysis.tidy().await?)
        });
        Ok(())
    }

    /// Sets how many evaluations the cache keeps. Those unused for longest go first.
    pub fn limit_cache(&self, results: u32) {
        self.limit.store(results, Ordering::Relaxed);
        self.note_change();
    }

    fn db(&self) -> &sqlx::AnyPool {
        self.store.pool()
    }
}
