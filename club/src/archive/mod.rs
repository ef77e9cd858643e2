//! The game archive: its tables, who may see and change what, and the index that is kept beside them.

mod blocks;
mod collections;
mod games;
mod import;
mod indexer;
mod jobs;
mod outbox;
mod search;
mod single;

use std::sync::Arc;

pub use self::import::{Destination, Import, ImportError, Progress};
use self::indexer::Indexer;
pub use self::jobs::Upload;
pub use self::search::Export;
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::Store;
use crate::store::schema::{Schema, step};
use crate::{Caller, Club, Error, Member, OpenError, Storage};

/// On SQLite the archive is a file of its own, so that an import never holds the lock that a move needs.
pub(crate) const SCHEMA: Schema = Schema {
    sqlite_file: "archive.db",
    version_table: "archive_migrations",
    steps: &[step!(1, "archive/0001_collections_and_blocks")],
};

pub(crate) const INDEX_FOLDER: &str = "archive-index";

/// A search takes milliseconds, so the last in a full queue still has its answer within a second or two.
const WAITING_READS: usize = 128;
const WAITING_READS_EACH: usize = 32;
/// Each may hold a block of games, unpacked.
const MAX_READERS: usize = 8;
/// Changes take turns at the archive's lock, and imports before it, so no more than this ever wait.
const CHANGES: Class = Class { work: "archive changes", at_once: 2, waiting: 128, waiting_each: 128 };

/// On whose behalf the archive is read or changed.
#[derive(Clone, Debug)]
pub struct Actor {
    member: Option<Member>,
    admin: bool,
    source: Source,
}

impl Actor {
    /// Whoever runs the command line: an admin without an account.
    pub const OPERATOR: Actor = Actor { member: None, admin: true, source: Source::Site };
    /// The site itself, seeing only what any visitor may.
    pub const PUBLIC: Actor = Actor { member: None, admin: false, source: Source::Site };

    fn user(&self) -> Option<i64> {
        self.member.as_ref().map(|member| member.id.0)
    }

    fn require_login(&self) -> Result<(), Error> {
        if self.admin || self.member.is_some() { Ok(()) } else { Err(Error::NotLoggedIn) }
    }
}

impl From<&Member> for Actor {
    fn from(member: &Member) -> Actor {
        Actor { member: Some(member.clone()), admin: member.admin, source: member.into() }
    }
}

impl From<&Caller> for Actor {
    fn from(caller: &Caller) -> Actor {
        caller.member.as_ref().map_or(Actor { source: caller.into(), ..Actor::PUBLIC }, Actor::from)
    }
}

pub(crate) struct Archive {
    store: Store,
    indexer: Arc<Indexer>,
    /// For searching, and for unpacking and parsing games.
    readers: Pool,
    /// Apart from them, since it works while the archive's lock is held.
    packers: Pool,
    jobs: jobs::Jobs,
}

impl Archive {
    pub async fn open(storage: &Storage) -> Result<Archive, OpenError> {
        let store = Store::open(storage, &SCHEMA).await?;
        let at_once = pools::shared_threads(MAX_READERS);
        let reads = Class { work: "searches", at_once, waiting: WAITING_READS, waiting_each: WAITING_READS_EACH };
        Ok(Archive {
            indexer: Arc::new(Indexer::new(store.clone(), storage.folder.join(INDEX_FOLDER))),
            readers: Pool::new(Priority::Awaited, reads),
            packers: Pool::new(Priority::Awaited, CHANGES),
            jobs: jobs::Jobs::new(storage.folder.clone()),
            store,
        })
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Keeps everyone from changing the archive until the answer is dropped.
    pub async fn lock(&self) -> sqlx::Result<impl Send + use<>> {
        self.change().await
    }

    fn db(&self) -> &sqlx::AnyPool {
        self.store.pool()
    }

    pub async fn read<T: Send + 'static>(
        &self,
        source: Source,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.readers.run(source, |()| work()).await
    }

    async fn pack<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
        self.packers.run(Source::Site, |()| work()).await
    }
}

impl Club {
    /// Puts what an admin does to the archive into the audit log.
    async fn audit_archive(&self, actor: &Actor, action: &str) -> Result<(), Error> {
        if actor.admin {
            crate::admin::audit::record(&mut *self.writer().await?, actor.member.as_ref(), action).await?;
        }
        Ok(())
    }

    pub(crate) async fn start_archive(&self) -> Result<(), Error> {
        self.0.archive.indexer.give_way_to_play();
        self.0.tasks.keep_running(self, async |club: Club| club.keep_draining_outbox().await);
        let indexer = self.0.archive.indexer.clone();
        self.0.tasks.spawn(async move { indexer.catch_up_or_log().await });
        Ok(())
    }
}

/// For work that waits for a disk or another thread, and computes little.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Panicked)
}
