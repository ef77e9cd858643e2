//! The application: accounts, live games, ratings, boards, the archive and analysis.
//!
//! All SQL is here, and so are the checks of who may do what, so that pages, API and command line share them.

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
pub mod limits;
mod notices;
mod paging;
pub mod pools;
mod profiles;
mod ratings;
mod secret;
mod store;
mod tasks;
mod time;

use std::sync::Arc;
use std::time::Duration;

pub use crate::accounts::{Caller, Device, Member, Peer, SESSION_LIFETIME};
pub use crate::admin::Authority;
pub use crate::analysis::{DEFAULT_STORE_LIMIT, Review};
pub use crate::boards::{BoardWatch, BridgeLink, BridgePass, Simulation};
pub use crate::cluster::Parcel;
pub use crate::error::{Error, ErrorKind, OpenError};
pub use crate::fair_play::Refit;
pub use crate::games::{GameCursor, GameFilter, StoredGame, Visit};
pub use crate::notices::{Listener, Notice};
pub use crate::store::{Contents, Storage};
use crate::store::{Store, schema};
use crate::tasks::Tasks;
pub use crate::tasks::contain;

/// How often expired sessions are cleared away.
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
    challenges: challenges::Challenges,
    cluster: cluster::Cluster,
    fair_play: fair_play::FairPlay,
    games: games::Games,
    notices: notices::Notices,
    opened_at: kempelen_game::Timestamp,
    tasks: Tasks,
}

impl Club {
    /// What [`Club::open`] would find.
    pub async fn inspect(storage: &Storage) -> Result<Contents, OpenError> {
        storage.contents(&backup::SCHEMAS).await
    }

    /// Opens the database, creating or migrating it as needed. Commands may do so beside a running server.
    pub async fn open(storage: &Storage) -> Result<Club, OpenError> {
        let store = Store::open(storage, &schema::MAIN).await?;
        let tasks = Tasks::default();
        Ok(Club(Arc::new(Parts {
            accounts: accounts::Accounts::new(),
            analysis: analysis::Analysis::open(storage).await?,
            archive: archive::Archive::open(storage).await?,
            boards: boards::Boards::new(),
            challenges: challenges::Challenges::new(),
            cluster: cluster::Cluster::default(),
            fair_play: fair_play::FairPlay::new(),
            games: games::Games::new(&store, &tasks),
            notices: notices::Notices::default(),
            opened_at: time::steady(),
            store,
            tasks,
        })))
    }

    /// Takes up the unfinished games and the periodic work. Only a server does this.
    pub async fn start(&self) -> Result<(), Error> {
        self.0.tasks.spawn(time::keep_pulse());
        self.guard_unguarded_games().await?;
        // One of several servers takes up those that have no owner, whenever it finds any.
        if !self.is_one_of_several() {
            self.resume_games().await?;
        }
        self.start_boards().await?;
        self.start_archive().await?;
        self.start_analysis().await?;
        self.start_fair_play().await?;
        self.0.tasks.keep_running(self, Club::relay_access_changes);
        self.0.tasks.keep_running(self, Club::expire_challenges);
        self.0.tasks.keep_running(self, async |club: Club| {
            loop {
                tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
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
        self.0.tasks.stop().await;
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
