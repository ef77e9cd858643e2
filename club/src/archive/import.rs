//! Adds the games of some files to a collection, a group at a time, each group in one transaction.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use kempelen_archive::Encoding;
use kempelen_archive::import::{Batch, Batches, Input, Note, Options};
use kempelen_archive::storage::{Fingerprint, Packed};
use kempelen_archive::view::ImportCounts;
use kempelen_checkers::pdn::Record;
use kempelen_game::UserId;
use sqlx::AnyConnection;

use super::blocks::Change;
use super::checkers::CheckersRow;
use super::collections::{CollectionRecord, checked_name, over_quota};
use super::deduplicator::{Deduplicator, Known, Sorted};
use super::enrichment::Enrichment;
use super::{Archive, blocking};
use crate::pools::Priority;
use crate::{Error, Forbidden, Invalid, Principal, accounts};

const DEFAULT_COLLECTION: &str = "Imported games";

/// The games of this much text make a commit of a megabyte or two: few syncs, and none that keeps a move's sync waiting for long.
const GROUP_TEXT_BYTES: usize = 8 << 20;
/// A slow input is committed, and its progress shown, at least this often.
const GROUP_WAIT: Duration = Duration::from_millis(300);

/// Twice a member's largest upload.
const MEMBER_SCRATCH_BYTES: u64 = 256 << 20;

/// Looking for copies reads every game's moves, so in a larger collection it waits until someone asks.
const MOST_GAMES_TO_COMPARE: u64 = 100_000;

/// Where an admin's import goes. A member's always goes into their own collection.
#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The admin's own collection, or else one of the club's, which is made if it is new.
    pub collection: Option<String>,
    pub private: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// Detected if `None`.
    pub encoding: Option<&'static Encoding>,
    /// Games that were deleted from the collection come back.
    pub restores_deleted: bool,
}

/// Told after each commit.
pub struct Progress<'a> {
    pub bytes_read: u64,
    /// Of the whole import.
    pub counts: ImportCounts,
    /// `None` until a new collection has its first game.
    pub collection: Option<i64>,
    /// Those since the last report, each with the name of its file.
    pub notes: &'a [(String, Note)],
}

pub struct Import {
    archive: Arc<Archive>,
    principal: Principal,
    destination: Destination,
    /// A new one is made only with its first game, so that a failed import leaves nothing behind.
    pub(super) collection: Option<i64>,
    known: Known,
    counts: ImportCounts,
    /// For each stretch of a file. Rejections beyond it are only counted.
    pub(super) most_notes: usize,
    /// The job whose counts are saved with each commit.
    pub(super) job: Option<i64>,
}

enum Target {
    Existing(CollectionRecord),
    New { name: String, owner: Option<UserId> },
}

impl Destination {
    async fn target(&self, db: &mut AnyConnection, principal: &Principal) -> Result<Target, Error> {
        let named = self.collection.as_deref().filter(|name| !name.trim().is_empty());
        let (name, owner) = match principal.member() {
            Some(_) if !principal.is_admin() && named.is_some() => {
                return Err(Error::Forbidden(Forbidden::ClubCollection));
            }
            Some(member) if !principal.is_admin() => (format!("{}'s games", member.name), principal.user()),
            _ => (checked_name(named.unwrap_or(DEFAULT_COLLECTION))?, None),
        };
        let known = CollectionRecord::known_to(db, principal).await?;
        // An admin may have a collection from before they were one. Games meant for it must not go into a public one.
        let is_own = |record: &&CollectionRecord| record.owner.is_some() && record.owner == principal.user();
        let own = known.iter().find(is_own).filter(|own| owner.is_some() || (named.is_some() && own.is_named(&name)));
        let clubs = known.iter().find(|record| owner.is_none() && record.owner.is_none() && record.is_named(&name));
        match own.or(clubs) {
            Some(record) if record.public && self.private => {
                Err(Invalid::CollectionIsPublic(record.name.clone()).into())
            }
            Some(record) => Ok(Target::Existing(record.clone())),
            None => Ok(Target::New { name, owner }),
        }
    }
}

impl Archive {
    pub async fn begin_import(
        self: &Arc<Self>,
        principal: &Principal,
        destination: &Destination,
    ) -> Result<Import, Error> {
        principal.require_login()?;
        let mut change = self.change_for(principal.user()).await?;
        let (collection, name) = match destination.target(change.db(), principal).await? {
            Target::Existing(record) => (Some(record.id), record.owner.is_none().then_some(record.name)),
            Target::New { name, .. } => (None, Some(name)),
        };
        let deed = format!("began an import into {}", name.as_deref().unwrap_or("their own collection"));
        self.log_and_commit(change, principal, &deed).await?;
        Ok(Import {
            archive: self.clone(),
            principal: principal.clone(),
            destination: destination.clone(),
            collection,
            known: Known::default(),
            counts: ImportCounts::default(),
            most_notes: usize::MAX,
            job: None,
        })
    }
}

impl Import {
    pub fn counts(&self) -> ImportCounts {
        self.counts
    }

    /// Reads the files, until they end or `report` says to stop. What is wrong with a file is a note, not an error.
    pub async fn add(
        &mut self,
        inputs: Vec<Input>,
        reading: Reading,
        mut report: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Error> {
        let options = Options {
            encoding: reading.encoding,
            threads: self.archive.indexer.threads(),
            most_notes: self.most_notes,
            scratch: self.archive.folder.clone(),
            most_scratch_bytes: if self.principal.is_admin() { u64::MAX } else { MEMBER_SCRATCH_BYTES },
            spawn: |work| Priority::Background.spawn("import", work),
        };
        let mut batches = Batches::new(inputs, options);
        // A large collection is learnt now, and not while holding the write lock.
        self.learn(&mut *self.archive.db().acquire().await?).await?;
        loop {
            let group;
            (group, batches) = blocking(move || (Group::gather(&mut batches), batches)).await?;
            let Group { blocks, checkers, mut notes, left_out, bytes_read, is_last } = group.ok_or(Error::Panicked)?;
            self.counts += left_out;
            let mut stored = self.store(blocks, reading.restores_deleted, &mut notes).await;
            if stored.is_ok() && !checkers.is_empty() {
                stored = self.store_checkers(checkers).await;
            }
            let flow = report(Progress { bytes_read, counts: self.counts, collection: self.collection, notes: &notes });
            stored?;
            if is_last || flow.is_break() {
                return Ok(if is_last { ControlFlow::Continue(()) } else { flow });
            }
        }
    }

    /// Indexes the new games, and counts the collection's games that look like copies of others, unless it is large.
    /// If this is left out or cut short, the next search does the indexing.
    pub async fn finish(self) -> Result<u64, Error> {
        drop(self.known);
        self.archive.indexer.catch_up().await?;
        let Some(collection) = self.collection.filter(|_| self.counts.imported > 0) else { return Ok(0) };
        match CollectionRecord::by_id(self.archive.db(), collection).await? {
            Some(record) if !record.site && record.games <= MOST_GAMES_TO_COMPARE => Ok(self
                .archive
                .find_lookalikes(self.principal.source(), collection, 0)
                .await
                .map_or(0, |found| found.total)),
            _ => Ok(0),
        }
    }

    /// Takes note of what others have done to the collection.
    async fn learn(&mut self, db: &mut AnyConnection) -> Result<(), Error> {
        let Some(collection) = self.collection else { return Ok(()) };
        let (since, mut known) = (self.known.revision, std::mem::take(&mut self.known));
        known.revision = sqlx::query_scalar("SELECT revision FROM archive_log").fetch_one(&mut *db).await?;
        let withdrawn = sqlx::query_as(
            "SELECT fingerprint, successor FROM archive_withdrawn WHERE collection = $1 AND revision > $2",
        );
        let withdrawn: Vec<(Vec<u8>, Option<i64>)> = withdrawn.bind(collection).bind(since).fetch_all(&mut *db).await?;
        let withdrawn = withdrawn
            .into_iter()
            .filter_map(|(bytes, successor)| Some((Fingerprint::try_from(bytes).ok()?, successor)));
        known.withdrawn.extend(withdrawn);
        let blocks =
            sqlx::query_as("SELECT id, fingerprints FROM archive_blocks WHERE collection = $1 AND revision > $2");
        let mut blocks = blocks.bind(collection).bind(since).fetch(db);
        while let Some::<(i64, Vec<u8>)>((id, fingerprints)) = blocks.try_next().await? {
            fingerprints.as_chunks().0.iter().for_each(|&fingerprint| known.stored.insert(fingerprint, id));
        }
        self.known = known;
        Ok(())
    }

    async fn collection_in(&self, change: &mut Change) -> Result<CollectionRecord, Error> {
        let id = match self.collection {
            Some(id) => id,
            None => match self.destination.target(change.db(), &self.principal).await? {
                Target::Existing(record) => record.id,
                Target::New { name, owner } => {
                    change.create_collection(&name, owner, owner.is_none() && !self.destination.private, false).await?
                }
            },
        };
        Ok(CollectionRecord::by_id(change.db(), id).await?.ok_or(Invalid::CollectionDeleted)?)
    }

    async fn store_checkers(&mut self, games: Vec<Record>) -> Result<(), Error> {
        let archive = self.archive.clone();
        accounts::require_checkers(archive.main_store.pool()).await?;
        let rows: Vec<CheckersRow> = archive.pack(move || games.iter().map(CheckersRow::new).collect()).await?;
        let mut change = archive.change_for(self.principal.user()).await?;
        let (record, mut counts, mut is_full) = (self.collection_in(&mut change).await?, self.counts, false);
        let (mut games_left, mut bytes_left) = record.room();
        for row in rows {
            if change.checkers_with(record.id, &row.fingerprint).await?.is_some() {
                counts.duplicates += 1;
            } else if games_left > 0 && row.bytes() <= bytes_left {
                (games_left, bytes_left) = (games_left - 1, bytes_left - row.bytes());
                change.add_checkers(record.id, row).await?;
                (counts.imported, counts.checkers) = (counts.imported + 1, counts.checkers + 1);
            } else {
                is_full = true;
                break;
            }
        }
        self.save_counts(&mut change, counts).await?;
        change.commit().await?;
        (self.collection, self.counts) = (Some(record.id), counts);
        if is_full { Err(over_quota()) } else { Ok(()) }
    }

    async fn save_counts(&self, change: &mut Change, counts: ImportCounts) -> sqlx::Result<()> {
        let Some(job) = self.job else { return Ok(()) };
        let save = sqlx::query("UPDATE archive_imports SET counts = $1 WHERE id = $2");
        save.bind(serde_json::json!(counts).to_string()).bind(job).execute(change.db()).await.map(drop)
    }

    pub(super) async fn store(
        &mut self,
        blocks: Vec<Packed>,
        restores_deleted: bool,
        notes: &mut Vec<(String, Note)>,
    ) -> Result<(), Error> {
        if blocks.is_empty() {
            return Ok(());
        }
        let archive = self.archive.clone();
        let mut change = archive.change_for(self.principal.user().filter(|_| self.collection.is_none())).await?;
        let record = self.collection_in(&mut change).await?;
        let before = self.collection.replace(record.id);
        let learnt = self.learn(change.db()).await;
        // If the change fails, what is known is forgotten with it, and so is a new collection.
        let known = std::mem::take(&mut self.known);
        self.collection = before;
        learnt?;
        let mut deduplicator = Deduplicator {
            known,
            room: record.room(),
            restores_deleted,
            next_game: change.next_game,
            sorted: Sorted::default(),
        };
        let sort = move || blocks.into_iter().try_for_each(|block| deduplicator.sort(block)).map(|()| deduplicator);
        let Deduplicator { mut known, sorted, .. } = archive.pack(sort).await??;

        for block in sorted.fresh {
            change.append(record.id, block).await?;
        }
        let mut enrichment = Enrichment::default();
        for (block, repeats) in sorted.repeats {
            change.enrich_block(&archive, (&record, block), repeats, &mut known.stored, &mut enrichment).await?;
        }
        for outdated in sorted.outdated {
            change.enrich_corrected(&archive, outdated, &mut enrichment).await?;
        }
        if enrichment.counts.enriched > 0 && record.is_out_of_bytes() {
            return Err(over_quota());
        }
        let mut counts = self.counts;
        counts += sorted.counts;
        counts += enrichment.counts;
        self.save_counts(&mut change, counts).await?;
        change.commit().await?;
        (self.collection, self.known, self.counts) = (Some(record.id), known, counts);
        notes.extend(enrichment.too_large.into_iter().map(|game| (record.name.clone(), Note::NotJoined { game })));
        if sorted.is_full { Err(over_quota()) } else { Ok(()) }
    }
}

#[derive(Default)]
struct Group {
    blocks: Vec<Packed>,
    checkers: Vec<Record>,
    notes: Vec<(String, Note)>,
    left_out: ImportCounts,
    bytes_read: u64,
    is_last: bool,
}

impl Group {
    /// `None` if a thread of the import has failed.
    fn gather(batches: &mut Batches) -> Option<Group> {
        let (mut group, mut text, began) = (Group::default(), 0, Instant::now());
        while text < GROUP_TEXT_BYTES && (text == 0 || began.elapsed() < GROUP_WAIT) {
            let Some(batch) = batches.next() else { return Some(Group { is_last: true, ..group }) };
            let Batch { origin, blocks, checkers, notes, left_out, bytes_read, text_bytes } = batch.ok()?;
            // A note counts for something, so that a zip of nothing but pictures is reported as it goes.
            text += text_bytes.max(1);
            group.left_out += left_out;
            group.blocks.extend(blocks);
            group.checkers.extend(checkers);
            group.notes.extend(notes.into_iter().map(|note| (origin.clone(), note)));
            group.bytes_read = bytes_read;
        }
        Some(group)
    }
}
