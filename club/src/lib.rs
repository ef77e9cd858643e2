//! The application: accounts, live games, ratings, boards, the archive and analysis.
//!
//! All SQL is here, and so are all permission checks, so that pages, API and command line share them.

mod accounts;
mod admin;
mod analysis;
pub mod archive;
pub mod backup;
mod boards;
mod challenges;
mod cluster;
mod error;
mod fair_play;
mod games;
mod limits;
mod notices;
mod paging;
mod profiles;
mod ratings;
mod secret;
mod store;
mod time;
mod workers;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use crate::accounts::{Device, Member, SESSION_LIFETIME};
pub use crate::admin::Authority;
pub use crate::analysis::{Caller, DEFAULT_STORE_LIMIT, Review};
pub use crate::boards::{BoardWatch, BridgeLink, BridgePass, Simulation};
pub use crate::cluster::Parcel;
pub use crate::error::{Error, ErrorKind, OpenError};
pub use crate::fair_play::Refit;
pub use crate::games::{GameCursor, GameFilter, StoredGame, Visit};
pub use crate::notices::{Listener, Notice};
pub use crate::store::Storage;
use crate::store::{Store, schema};

/// How often expired sessions and idle rate limits are cleared away.
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(600);

/// A handle to the running application. Clones share it.
#[derive(Clone)]
pub struct Club(Arc<Parts>);

struct Parts {
    store: Store,
    accounts: accounts::Accounts,
    analysis: analysis::Analysis,
    archive: archive::Archive,
    boards: boards::Boards,
    cluster: cluster::Cluster,
    fair_play: fair_play::FairPlay,
    games: games::Games,
    limits: limits::Limits,
    notices: notices::Notices,
    seeking: tokio::sync::Mutex<()>,
    opened_at: kempelen_game::Timestamp,
    tasks: Tasks,
}

impl Club {
    /// Opens the database, creating or migrating it as needed. Commands may do so beside a running server.
    pub async fn open(storage: &Storage) -> Result<Club, OpenError> {
        let store = Store::open(storage, &schema::MAIN).await?;
        let tasks = Tasks::default();
        // One core is left to live play, however much hashing and searching there is to do.
        let workers = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).saturating_sub(1).max(1);
        Ok(Club(Arc::new(Parts {
            accounts: accounts::Accounts::new(workers),
            analysis: analysis::Analysis::open(storage, workers).await?,
            archive: archive::Archive::open(storage).await?,
            boards: boards::Boards::default(),
            cluster: cluster::Cluster::default(),
            fair_play: fair_play::FairPlay::new(workers),
            games: games::Games::new(&store, &tasks, workers),
            limits: limits::Limits::default(),
            notices: notices::Notices::default(),
            seeking: tokio::sync::Mutex::default(),
            opened_at: time::steady(),
            store,
            tasks,
        })))
    }

    /// Takes up the unfinished games and the periodic work. Only a server does this.
    pub async fn start(&self) -> Result<(), Error> {
        // One of several servers takes up those that have no owner, whenever it finds any.
        if !self.is_one_of_several() {
            self.resume_games().await?;
        }
        self.start_boards().await?;
        self.start_archive().await?;
        self.start_analysis().await?;
        self.start_fair_play().await?;
        self.0.tasks.spawn(self.clone().relay_access_changes());
        self.0.tasks.spawn(self.clone().expire_challenges());
        let club = self.clone();
        self.0.tasks.spawn(async move {
            loop {
                tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
                club.0.limits.forget_idle();
                if let Err(error) = club.delete_expired_sessions().await {
                    tracing::warn!(?error, "could not delete expired sessions");
                }
            }
        });
        Ok(())
    }

    /// Succeeds if the database answers.
    pub async fn check_health(&self) -> Result<(), Error> {
        sqlx::query("SELECT 1").execute(self.db()).await?;
        Ok(())
    }

    /// Stops all background work. Whatever was acknowledged is already on disk.
    pub async fn close(&self) {
        self.0.tasks.stop.cancel();
        self.0.tasks.tracker.close();
        self.0.tasks.tracker.wait().await;
        self.0.cluster.leave().await;
        self.0.analysis.close().await;
        self.0.archive.close().await;
        self.0.store.close().await;
    }

    fn db(&self) -> &sqlx::AnyPool {
        self.0.store.pool()
    }

    async fn writer(&self) -> sqlx::Result<sqlx::pool::PoolConnection<sqlx::Any>> {
        self.0.store.writer().await
    }
}

/// Background work that ends when the club closes.
#[derive(Default)]
struct Tasks {
    tracker: TaskTracker,
    stop: CancellationToken,
}

impl Tasks {
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stop.clone().run_until_cancelled_owned(work));
    }
}
