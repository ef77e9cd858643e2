//! Adds the games of PGN files to a collection, a group at a time, each group in one transaction.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kempelen_archive::import::{Batch, Batches, Options};
use kempelen_archive::storage::{Block, Fingerprint, Packed};
use kempelen_archive::view::ImportCounts;
use kempelen_archive::{Encoding, Rejection};
use sqlx::AnyExecutor;

use super::collections::{CollectionRecord, checked_name};
use super::{Archive, blocking};
use crate::pools::Priority;
use crate::store::damaged;
use crate::{Error, Forbidden, Invalid, Principal};

const DEFAULT_COLLECTION: &str = "Imported games";

/// A member's own collection holds a lifetime of online blitz, with its clocks.
const QUOTA_GAMES: u64 = 50_000;
const QUOTA_MIB: u64 = 32;

/// The games of this much text make a commit of a megabyte or two: few syncs, and none that keeps a move's sync waiting for long.
const GROUP_TEXT_BYTES: usize = 8 << 20;
/// A slow input is committed, and its progress shown, at least this often.
const GROUP_WAIT: Duration = Duration::from_millis(300);

/// Where an admin's import goes. A member's always goes into their own collection.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The admin's own collection, or else one of the club's, which is made if it is new.
    pub collection: Option<String>,
    pub private: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The games before the fault are in, and other files can follow.
    #[error(transparent)]
    File(io::Error),
    #[error(transparent)]
    Club(#[from] Error),
}

/// Told after each commit.
pub struct Progress<'a> {
    /// Of the current file.
    pub bytes_read: u64,
    /// Of the whole import.
    pub counts: ImportCounts,
    /// The games skipped since the last report, each with its text's name if the file is a zip.
    pub rejections: &'a [(Option<String>, Rejection)],
}

pub struct Import {
    archive: Arc<Archive>,
    collection: i64,
    /// The games that the collection held at `revision`.
    known: HashSet<Fingerprint>,
    revision: i64,
    counts: ImportCounts,
    /// For each stretch of a file. Those beyond it are only counted.
    pub(super) most_rejections: usize,
}

impl CollectionRecord {
    pub fn is_out_of_bytes(&self) -> bool {
        self.owner.is_some() && self.bytes >= QUOTA_MIB << 20
    }

    /// How many more games and bytes it may take.
    fn room(&self) -> (u64, u64) {
        let left = (QUOTA_GAMES.saturating_sub(self.games), (QUOTA_MIB << 20).saturating_sub(self.bytes));
        if self.owner.is_some() { left } else { (u64::MAX, u64::MAX) }
    }
}

pub fn over_quota() -> Error {
    Invalid::CollectionFull { games: QUOTA_GAMES, mib: QUOTA_MIB }.into()
}

impl Archive {
    pub async fn begin_import(
        self: &Arc<Self>,
        principal: &Principal,
        destination: &Destination,
    ) -> Result<Import, Error> {
        principal.require_login()?;
        let named = destination.collection.as_deref().filter(|name| !name.trim().is_empty());
        let (name, owner) = match principal.member() {
            Some(_) if !principal.is_admin() && named.is_some() => {
                return Err(Error::Forbidden(Forbidden::ClubCollection));
            }
            Some(member) if !principal.is_admin() => (format!("{}'s games", member.name), principal.user()),
            _ => (checked_name(named.unwrap_or(DEFAULT_COLLECTION))?, None),
        };
        let mut change = self.change_for(principal.user()).await?;
        let known = CollectionRecord::known_to(change.db(), principal).await?;
        // An admin may have a collection from before they were one. Games meant for it must not go into a public one.
        let is_own = |record: &&CollectionRecord| record.owner.is_some() && record.owner == principal.user();
        let own = known.iter().find(is_own).filter(|own| owner.is_some() || (named.is_some() && own.is_named(&name)));
        let clubs = known.iter().find(|record| owner.is_none() && record.owner.is_none() && record.is_named(&name));
        let deed = format!("began an import into {}", if own.is_some() { "their own collection" } else { &name });
        let collection = match own.or(clubs) {
            Some(record) if record.public && destination.private => {
                return Err(Invalid::CollectionIsPublic(record.name.clone()).into());
            }
            Some(record) => record.id,
            None => change.create_collection(&name, owner, owner.is_none() && !destination.private, false).await?,
        };
        self.log_and_commit(change, principal, &deed).await?;
        Ok(Import {
            archive: self.clone(),
            collection,
            known: HashSet::new(),
            revision: 0,
            counts: ImportCounts::default(),
            most_rejections: usize::MAX,
        })
    }
}

impl Import {
    pub(super) fn collection(&self) -> i64 {
        self.collection
    }

    pub fn counts(&self) -> ImportCounts {
        self.counts
    }

    /// Reads a plain or compressed file, until it ends or `report` says to stop.
    pub async fn add_file(
        &mut self,
        file: File,
        encoding: Option<&'static Encoding>,
        mut report: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, ImportError> {
        let archive = self.archive.clone();
        let options = Options {
            encoding,
            threads: archive.indexer.threads(),
            most_rejections: self.most_rejections,
            spawn: |work| Priority::Background.spawn("import", work),
        };
        let mut batches = Batches::new(file, options);
        // A large collection is learnt now, and not while holding the write lock.
        self.learn(archive.db()).await?;
        loop {
            let group;
            (group, batches) = blocking(move || (Group::gather(&mut batches), batches)).await?;
            let stored = self.store(group.blocks).await;
            self.counts.rejected += group.rejected;
            let flow =
                report(Progress { bytes_read: group.bytes_read, counts: self.counts, rejections: &group.rejections });
            stored?;
            match group.end {
                Some(end) => return end.map(ControlFlow::Continue).map_err(ImportError::File),
                None if flow.is_break() => return Ok(flow),
                None => {}
            }
        }
    }

    /// Indexes the new games. If this is left out or cut short, the next search does it.
    pub async fn finish(self) -> Result<(), Error> {
        drop(self.known);
        self.archive.indexer.catch_up().await
    }

    /// Takes note of the games that others have added to the collection.
    async fn learn(&mut self, db: impl AnyExecutor<'_>) -> Result<(), Error> {
        let blocks =
            sqlx::query_as("SELECT revision, fingerprints FROM archive_blocks WHERE revision > $1 AND collection = $2");
        let blocks: Vec<(i64, Vec<u8>)> = blocks.bind(self.revision).bind(self.collection).fetch_all(db).await?;
        let Some(revision) = blocks.iter().map(|&(revision, _)| revision).max() else { return Ok(()) };
        let mut known = std::mem::take(&mut self.known);
        let extend = move || {
            known.reserve(blocks.iter().map(|(_, fingerprints)| fingerprints.len() / size_of::<Fingerprint>()).sum());
            blocks.iter().for_each(|(_, fingerprints)| known.extend(fingerprints.as_chunks().0));
            known
        };
        (self.known, self.revision) = (self.archive.pack(extend).await?, revision);
        Ok(())
    }

    pub(super) async fn store(&mut self, blocks: Vec<Packed>) -> Result<(), Error> {
        if blocks.is_empty() {
            return Ok(());
        }
        let mut change = self.archive.change().await?;
        let record = CollectionRecord::by_id(change.db(), self.collection).await?;
        let record = record.ok_or(Error::Invalid(Invalid::CollectionDeleted))?;
        self.learn(change.db()).await?;
        // If the change fails, what is known is forgotten with it.
        let (known, revision) = (std::mem::take(&mut self.known), change.revision);
        self.revision = 0;
        let mut deduplicator = Deduplicator { known, room: record.room(), counts: self.counts, is_full: false };
        let deduplicate = move || {
            let fresh: sqlx::Result<Vec<_>> =
                blocks.into_iter().filter_map(|block| deduplicator.keep_new(block).transpose()).collect();
            (fresh, deduplicator)
        };
        let (fresh, deduplicator) = self.archive.pack(deduplicate).await?;
        let fresh = fresh?;
        if fresh.is_empty() {
            self.revision = revision - 1;
        } else {
            for block in fresh {
                change.append(self.collection, block).await?;
            }
            change.commit().await?;
            self.revision = revision;
        }
        (self.known, self.counts) = (deduplicator.known, deduplicator.counts);
        if deduplicator.is_full { Err(over_quota()) } else { Ok(()) }
    }
}

/// Takes out the games that are duplicates or have no room.
struct Deduplicator {
    known: HashSet<Fingerprint>,
    room: (u64, u64),
    counts: ImportCounts,
    is_full: bool,
}

impl Deduplicator {
    fn keep_new(&mut self, mut packed: Packed) -> sqlx::Result<Option<Packed>> {
        let stays: Vec<bool> = packed.fingerprints.iter().map(|&fingerprint| self.admit(fingerprint)).collect();
        if !stays.contains(&true) {
            return Ok(None);
        }
        if stays.contains(&false) {
            let mut block = Block::unpack(&packed.data).map_err(damaged)?;
            block.retain(&stays);
            packed = block.pack();
        }
        self.room.1 = self.room.1.saturating_sub(packed.data.len() as u64);
        Ok(Some(packed))
    }

    fn admit(&mut self, fingerprint: Fingerprint) -> bool {
        let has_room = self.room.0 > 0 && self.room.1 > 0;
        let is_new = if has_room { self.known.insert(fingerprint) } else { !self.known.contains(&fingerprint) };
        match (is_new, has_room) {
            (false, _) => self.counts.duplicates += 1,
            (true, false) => self.is_full = true,
            (true, true) => {
                self.room.0 -= 1;
                self.counts.imported += 1;
            }
        }
        is_new && has_room
    }
}

#[derive(Default)]
struct Group {
    blocks: Vec<Packed>,
    rejections: Vec<(Option<String>, Rejection)>,
    rejected: u64,
    bytes_read: u64,
    /// How the file ended, if it has.
    end: Option<io::Result<()>>,
}

impl Group {
    fn gather(batches: &mut Batches) -> Group {
        let (mut group, mut text, began) = (Group::default(), 0, Instant::now());
        while group.end.is_none() && text < GROUP_TEXT_BYTES && (text == 0 || began.elapsed() < GROUP_WAIT) {
            match batches.next() {
                Some(Ok(Batch { entry, blocks, rejections, rejected, bytes_read, text_bytes })) => {
                    group.rejected += rejected;
                    text += text_bytes;
                    group.blocks.extend(blocks);
                    group.rejections.extend(rejections.into_iter().map(|rejection| (entry.clone(), rejection)));
                    group.bytes_read = bytes_read;
                }
                Some(Err(error)) => group.end = Some(Err(error)),
                None => group.end = Some(Ok(())),
            }
        }
        group
    }
}
