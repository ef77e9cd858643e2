//! The game archive: its tables, who may see and change what, and the index that is kept beside them.

mod blocks;
mod checkers;
mod collections;
mod deduplicator;
mod enrichment;
mod event_games;
mod games;
mod import;
mod indexer;
mod jobs;
mod lookalikes;
mod search;
mod single;
mod site_games;
mod spellings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kempelen_archive::{Game, ReadError, Reader};
use kempelen_game::UserId;

pub use self::checkers::CheckersExport;
pub use self::import::{Destination, Import, Progress, Reading};
use self::indexer::Indexer;
pub use self::jobs::Upload;
pub use self::search::Export;
use crate::accounts::{self, Accounts, MEMBER_DELETED};
use crate::games::{ENGINE_REVEALED, GAME_ENDED, Games};
use crate::limits::Source;
use crate::outbox::Runs;
use crate::platform::Platform;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::{Download, MemberColumn, OnDeletion, Store};
use crate::tasks::Tasks;
use crate::{Error, Invalid, Principal, Resource, audit};

pub(crate) const INDEX_FOLDER: &str = "archive-index";

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("archive_collections", "owner", OnDeletion::ByOutbox, Download::Key("imported_games")),
    MemberColumn::new("archive_imports", "owner", OnDeletion::ByOutbox, Download::Key("imports")),
];

/// A search takes milliseconds, so the last in a full queue still has its answer within a second or two.
const WAITING_READS: usize = 128;
const WAITING_READS_EACH: usize = 32;
/// Each may hold a block of games, unpacked.
const MAX_READERS: usize = 8;
/// Changes take turns at the archive's lock, and imports before it, so no more than this ever wait.
const CHANGES: Class = Class { work: Resource::ArchiveChanges, at_once: 2, waiting: 128, waiting_each: 128 };

pub struct Archive {
    store: Store,
    /// Has the members and the audit log.
    main_store: Store,
    tasks: Tasks,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    indexer: Arc<Indexer>,
    /// For searching, and for unpacking and parsing games.
    readers: Pool,
    /// Apart from them, since it works while the archive's lock is held.
    packers: Pool,
    jobs: jobs::Jobs,
    /// Uploads and unpacked databases wait here, in files with no names.
    folder: PathBuf,
}

impl Archive {
    pub(crate) fn new(
        platform: &Platform,
        store: &Store,
        folder: &Path,
        accounts: &Arc<Accounts>,
        games: &Arc<Games>,
    ) -> Arc<Archive> {
        let at_once = pools::shared_threads(MAX_READERS);
        let reads =
            Class { work: Resource::Searches, at_once, waiting: WAITING_READS, waiting_each: WAITING_READS_EACH };
        let archive = Arc::new(Archive {
            store: store.clone(),
            main_store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            indexer: Arc::new(Indexer::new(store.clone(), folder.join(INDEX_FOLDER))),
            readers: Pool::new(Priority::Awaited, reads),
            packers: Pool::new(Priority::Awaited, CHANGES),
            jobs: jobs::Jobs::new(),
            folder: folder.to_owned(),
        });
        platform.outbox.subscribe(GAME_ENDED, "archive game", Runs::Anywhere, &archive, Archive::copy_site_games);
        platform.outbox.subscribe(ENGINE_REVEALED, "name in archive", Runs::Anywhere, &archive, Archive::name_engines);
        platform.outbox.subscribe(MEMBER_DELETED, "erase from archive", Runs::Anywhere, &archive, Archive::erase);
        archive
    }

    pub(crate) fn start(&self) {
        self.indexer.give_way_to_play();
        let indexer = self.indexer.clone();
        self.tasks.spawn(async move { indexer.catch_up_or_log().await });
    }

    /// Keeps everyone from changing the archive until the answer is dropped.
    pub(crate) async fn lock(&self) -> sqlx::Result<impl Send + use<>> {
        self.change().await
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        source: Source,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.readers.run(source, |()| work()).await
    }

    async fn pack<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
        self.packers.run(Source::Site, |()| work()).await
    }

    /// The audit log may be in another file, so an admin's change is logged just before it is committed. After a
    /// crash the log may then have an entry too many, but never one too few.
    async fn log_and_commit(&self, change: blocks::Change, principal: &Principal, deed: &str) -> Result<(), Error> {
        if principal.is_admin() {
            audit::record(&mut *self.main_store.writer().await?, principal.user(), deed).await?;
        }
        Ok(change.commit().await?)
    }

    /// Takes the archive's lock, and fails if the member has been shut out. Erasing a member takes that lock too, so
    /// nothing of theirs can be written after it.
    async fn change_for(&self, user: Option<UserId>) -> Result<blocks::Change, Error> {
        let change = self.change().await?;
        if let Some(user) = user {
            accounts::require_active(self.main_store.pool(), user).await?;
        }
        Ok(change)
    }

    /// Removes deleted members' collections and import records, and their names from the games played here.
    async fn erase(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        for user in users {
            let mut change = self.change().await?;
            sqlx::query("DELETE FROM archive_imports WHERE owner = $1").bind(user.0).execute(change.db()).await?;
            let owned = sqlx::query_scalar("SELECT id FROM archive_collections WHERE owner = $1").bind(user.0);
            for collection in owned.fetch_all(change.db()).await? {
                change.remove_collection(collection).await?;
            }
            change.commit().await?;
            self.anonymise_site_games(user).await?;
        }
        // The index's files hold their games too.
        self.indexer.catch_up().await.map(drop)
    }

    fn db(&self) -> &sqlx::AnyPool {
        self.store.pool()
    }
}

/// Of a text that is all in memory.
pub(crate) fn first_game(pgn: &[u8]) -> Result<Option<Game>, Error> {
    Reader::new(pgn).next().transpose().map_err(|error| match error {
        ReadError::Rejected(rejection) => Error::invalid(rejection),
        ReadError::Io(_) => Invalid::NoGameInText.into(),
    })
}

/// For work that waits for a disk or another thread, and computes little.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Panicked)
}
