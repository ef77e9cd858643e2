//! Keeps this machine's index files in step with the stored blocks.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use kempelen_archive::index::{BlockInfo, BuildError, Index, Segment, file_name, plan};
use tokio::sync::Mutex;

use super::blocking;
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::{Store, damaged};
use crate::{Error, Resource};

/// Each builder takes some 60 MB.
const BUILDERS: Class = Class { work: Resource::IndexBuilds, at_once: 4, waiting: 4, waiting_each: 4 };

/// A server's search waits for the index to catch up, which takes moments. During a large import it does not, and says
/// how many games it has done without.
const SEARCH_PATIENCE: Duration = Duration::from_secs(10);
const LARGE_BACKLOG_GAMES: u64 = 100_000;
const PATIENCE_WITH_BACKLOG: Duration = Duration::from_millis(200);

const LOCK_FILE: &str = "lock";
const LOCK_RETRY: Duration = Duration::from_millis(20);

pub struct Indexer {
    store: Store,
    folder: PathBuf,
    builders: Pool,
    in_server: AtomicBool,
    /// The index and the revision that it has reached.
    current: RwLock<Option<(i64, Index)>>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    revision: i64,
    /// By collection and id.
    blocks: BTreeMap<i64, BTreeMap<i64, BlockInfo>>,
    /// By file name.
    segments: HashMap<String, Arc<Segment>>,
}

impl Indexer {
    pub fn new(store: Store, folder: PathBuf) -> Indexer {
        let builders = Pool::new(Priority::Background, BUILDERS);
        Indexer { store, folder, builders, in_server: false.into(), current: None.into(), known: Mutex::default() }
    }

    /// From now on, importing and indexing leave a core free, and a search does not wait long for them.
    pub fn give_way_to_play(&self) {
        self.in_server.store(true, Ordering::Relaxed);
    }

    /// A command may have a server beside it, so its threads have a low priority too, but it uses every core.
    pub fn threads(&self) -> usize {
        if self.in_server.load(Ordering::Relaxed) { pools::spare_cores() } else { pools::cores() }
    }

    /// The index for a search, and whether it has every game.
    pub async fn index(self: &Arc<Self>) -> Result<(Index, bool), Error> {
        let revision = self.latest_revision().await?;
        match self.current() {
            Some((reached, index)) if reached >= revision => Ok((index, true)),
            Some((_, behind)) if self.in_server.load(Ordering::Relaxed) => {
                let stored =
                    sqlx::query_scalar("SELECT CAST(COALESCE(SUM(games), 0) AS BIGINT) FROM archive_collections");
                let stored: i64 = stored.fetch_one(self.store.pool()).await?;
                let has_backlog = stored as u64 > behind.games() + LARGE_BACKLOG_GAMES;
                let patience = if has_backlog { PATIENCE_WITH_BACKLOG } else { SEARCH_PATIENCE };
                let caught_up = tokio::time::timeout(patience, self.reach(revision)).await.ok();
                Ok(caught_up
                    .and_then(|index| index.inspect_err(log).ok())
                    .map_or((behind, false), |index| (index, true)))
            }
            _ => Ok((self.reach(revision).await?, true)),
        }
    }

    pub async fn catch_up(self: &Arc<Self>) -> Result<Index, Error> {
        let revision = self.latest_revision().await?;
        match self.current() {
            Some((reached, index)) if reached >= revision => Ok(index),
            _ => self.reach(revision).await,
        }
    }

    /// For changes that stand whether or not they can be indexed now. The next search tries again.
    pub async fn catch_up_or_log(self: &Arc<Self>) {
        self.catch_up().await.inspect_err(log).ok();
    }

    fn current(&self) -> Option<(i64, Index)> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    async fn latest_revision(&self) -> sqlx::Result<i64> {
        sqlx::query_scalar("SELECT revision FROM archive_log").fetch_one(self.store.pool()).await
    }

    /// The work is a task of its own, so that it goes on when a search gives up waiting.
    async fn reach(self: &Arc<Self>, revision: i64) -> Result<Index, Error> {
        let indexer = self.clone();
        let work = async move {
            let mut known = indexer.known.lock().await;
            loop {
                match indexer.current() {
                    Some((reached, index)) if reached >= revision => return Ok(index),
                    _ => indexer.refresh(&mut known).await?,
                }
            }
        };
        tokio::spawn(work).await.map_err(|_| Error::Panicked)?
    }

    /// Publishes nothing if a block changes meanwhile, but keeps the segments that it has built.
    async fn refresh(self: &Arc<Self>, known: &mut Known) -> Result<(), Error> {
        let _lock = self.lock_folder().await.map_err(|error| self.unwritable(error))?;
        // Someone has removed the files. Making them again lets other processes, and the next start, use them.
        known.segments.retain(|name, _| self.folder.join(name).exists());
        self.read_log(known).await?;
        let mut wanted = Vec::new();
        for (&collection, blocks) in &known.blocks {
            let blocks: Vec<BlockInfo> = blocks.values().copied().collect();
            wanted.extend(plan(&blocks).into_iter().map(|blocks| (collection, file_name(blocks), blocks.to_vec())));
        }
        let missing = wanted.iter().filter(|(_, name, _)| !known.segments.contains_key(name)).cloned();
        let loads: Vec<_> =
            missing.map(|(collection, name, blocks)| self.clone().load(collection, name, blocks)).collect();
        let mut loads = stream::iter(loads).buffer_unordered(self.threads().min(BUILDERS.at_once));
        // Every builder is waited for, even after a failure, since none may outlast the folder's lock.
        let mut outcome = Ok(());
        while let Some(loaded) = loads.next().await {
            outcome = outcome.and(loaded.map(|loaded| known.segments.extend(loaded)));
        }
        outcome?;

        let segment = |(collection, name, _): &(i64, String, _)| Some((*collection, known.segments.get(name)?.clone()));
        let Some(index) = wanted.iter().map(segment).collect::<Option<Index>>() else {
            (known.revision, known.blocks) = Default::default();
            return Ok(());
        };
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = Some((known.revision, index));
        known.segments = wanted.into_iter().filter_map(|(_, name, _)| known.segments.remove_entry(&name)).collect();
        let (folder, in_use) = (self.folder.clone(), known.segments.clone());
        blocking(move || {
            for file in fs::read_dir(folder).into_iter().flatten().flatten() {
                if file.file_name().to_str().is_some_and(|name| name != LOCK_FILE && !in_use.contains_key(name)) {
                    fs::remove_file(file.path()).ok();
                }
            }
        })
        .await
    }

    /// Processes that share the folder take turns, so each finds the files that the other has built.
    async fn lock_folder(&self) -> io::Result<File> {
        let mut folder = fs::DirBuilder::new();
        // The files hold private games.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        let file = File::create(self.folder.join(LOCK_FILE))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_RETRY).await,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }

    async fn read_log(&self, known: &mut Known) -> sqlx::Result<()> {
        let (db, revision) = (self.store.pool(), self.latest_revision().await?);
        let changed = sqlx::query_as("SELECT collection, id, weight, digest FROM archive_blocks WHERE revision > $1");
        let changed: Vec<(i64, i64, i64, i64)> = changed.bind(known.revision).fetch_all(db).await?;
        let collections: Vec<i64> =
            sqlx::query_scalar("SELECT id FROM archive_collections ORDER BY id").fetch_all(db).await?;
        for (collection, id, weight, digest) in changed {
            known.blocks.entry(collection).or_default().insert(id, BlockInfo { id, weight: weight as u32, digest });
        }
        known.blocks.retain(|collection, _| collections.binary_search(collection).is_ok());
        known.revision = revision;
        Ok(())
    }

    /// Opens a segment's file, or else builds it. `None` if its blocks have changed since they were listed.
    async fn load(
        self: Arc<Self>,
        collection: i64,
        name: String,
        blocks: Vec<BlockInfo>,
    ) -> Result<Option<(String, Arc<Segment>)>, Error> {
        let (path, existing) = (self.folder.join(&name), self.folder.join(&name));
        if let Ok(segment) = self.builders.run(Source::Site, move |()| Segment::open(&existing)).await? {
            return Ok(Some((name, Arc::new(segment))));
        }
        let rows: Vec<(i64, i64, Vec<u8>)> = sqlx::query_as(
            "SELECT id, digest, data FROM archive_blocks WHERE collection = $1 AND id BETWEEN $2 AND $3 ORDER BY id",
        )
        .bind(collection)
        .bind(blocks[0].id)
        .bind(blocks[blocks.len() - 1].id)
        .fetch_all(self.store.pool())
        .await?;
        if !rows.iter().map(|row| (row.0, row.1)).eq(blocks.iter().map(|block| (block.id, block.digest))) {
            return Ok(None);
        }
        let blocks: Vec<_> = rows.into_iter().map(|(id, _, data)| (id, data)).collect();
        match self.builders.run(Source::Site, move |()| Segment::build(&blocks, &path)).await? {
            Ok(segment) => Ok(Some((name, Arc::new(segment)))),
            Err(BuildError::Write(error)) => Err(self.unwritable(error)),
            Err(BuildError::Unreadable(error)) => Err(damaged(error).into()),
        }
    }

    fn unwritable(&self, error: io::Error) -> Error {
        let message = format!("cannot write the archive's index in {}: {error}", self.folder.display());
        sqlx::Error::Io(io::Error::new(error.kind(), message)).into()
    }
}

fn log(error: &Error) {
    if !matches!(error, Error::Database(sqlx::Error::PoolClosed)) {
        tracing::warn!(?error, "could not bring the archive's index up to date");
    }
}
