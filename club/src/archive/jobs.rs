//! Imports from the browser. The upload goes to files with no names, and a background job then imports those.

use std::collections::HashSet;
use std::io::{self, SeekFrom};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use kempelen_archive::import::{Input, MAX_UNSYNCED_BYTES, Note};
use kempelen_archive::view::{ImportCounts, ImportJob, JobState};
use kempelen_game::{Millis, Timestamp, UserId};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Archive;
use super::import::{Destination, Import, Progress, Reading};
use crate::limits::Source;
use crate::pools::{Class, Turns};
use crate::store::damaged;
use crate::tasks::contain;
use crate::{Error, Invalid, Member, Missing, Resource, time};

/// A member's whole quota as plain text. An admin's is some five million games; the command line has no limit.
const MEMBER_UPLOAD_MIB: u64 = 128;
const ADMIN_UPLOAD_MIB: u64 = 4096;

/// Bounds the disk that members' uploads take while they wait.
const MAX_MEMBER_UPLOADS: usize = 8;

/// So that a member's paste need not wait for an admin's millions. Each account has one upload at a time.
const IMPORTS: Class = Class { work: Resource::Imports, at_once: 2, waiting: 64, waiting_each: 1 };

/// How often a job saves its progress and looks for a cancellation.
const HEARTBEAT: Duration = Duration::from_millis(300);

/// A job that has not saved for this long has lost its server.
const PRESUMED_DEAD: Millis = Millis(30_000);

const KEPT_JOBS: i64 = 5;
const KEPT_NOTES: usize = 100;
const MAX_NOTE_CHARS: usize = 500;
/// A ChessBase database has about twenty.
const MAX_FILES: usize = 64;
const MAX_FILE_NAME_CHARS: usize = 100;

pub(super) struct Jobs {
    /// The users with an upload or a job under way.
    busy: Arc<Mutex<HashSet<i64>>>,
    turns: Turns,
}

impl Jobs {
    pub fn new() -> Jobs {
        Jobs { busy: Arc::default(), turns: Turns::new(IMPORTS) }
    }

    fn claim(&self, member: &Member) -> Result<Claim, Error> {
        let mut busy = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        if busy.len() >= MAX_MEMBER_UPLOADS && !member.admin {
            return Err(Error::Busy);
        }
        if !busy.insert(member.id.0) {
            return Err(Error::Invalid(Invalid::ImportUnderWay));
        }
        Ok(Claim { busy: self.busy.clone(), user: member.id.0 })
    }
}

struct Claim {
    busy: Arc<Mutex<HashSet<i64>>>,
    user: i64,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.busy.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.user);
    }
}

/// Files on their way in. Dropping this, or a crash, leaves none of them on the disk.
pub struct Upload {
    archive: Arc<Archive>,
    claim: Claim,
    import: Import,
    files: Vec<(String, tokio::fs::File)>,
    bytes: u64,
    limit_mib: u64,
}

fn check_size(bytes: u64, limit_mib: u64) -> Result<(), Error> {
    if bytes > limit_mib << 20 {
        return Err(Invalid::UploadSize { mib: limit_mib }.into());
    }
    Ok(())
}

fn unwritable(error: io::Error) -> Error {
    sqlx::Error::Io(error).into()
}

impl Archive {
    /// Refuses at once what `declared_bytes`, the destination or the member's other imports rule out.
    pub async fn begin_upload(
        self: &Arc<Self>,
        member: &Member,
        destination: &Destination,
        declared_bytes: u64,
    ) -> Result<Upload, Error> {
        let limit_mib = if member.admin { ADMIN_UPLOAD_MIB } else { MEMBER_UPLOAD_MIB };
        check_size(declared_bytes, limit_mib)?;
        let claim = self.jobs.claim(member)?;
        let mut import = self.begin_import(&member.into(), destination).await?;
        import.most_notes = KEPT_NOTES;
        Ok(Upload { archive: self.clone(), claim, import, files: Vec::new(), bytes: 0, limit_mib })
    }

    /// The member's latest imports, newest first.
    pub async fn imports(&self, member: &Member) -> Result<Vec<ImportJob>, Error> {
        let rows =
            sqlx::query_as("SELECT report, counts, updated_at FROM archive_imports WHERE owner = $1 ORDER BY id DESC");
        let rows: Vec<(String, Option<String>, i64)> = rows.bind(member.id.0).fetch_all(self.db()).await?;
        let read = |(report, counts, updated_at): (String, Option<String>, i64)| {
            let mut job: ImportJob = serde_json::from_str(&report).map_err(damaged)?;
            if let Some(counts) = counts.filter(|_| job.state == JobState::Running) {
                job.counts = serde_json::from_str(&counts).map_err(damaged)?;
            }
            if job.state == JobState::Running && time::wall() - Timestamp(updated_at) > PRESUMED_DEAD {
                job.state = JobState::Failed;
                job.failure =
                    Some("The server stopped during this import. Import the file again to finish.".to_owned());
            }
            Ok(job)
        };
        rows.into_iter().map(read).collect()
    }

    /// The games that are already in stay in.
    pub async fn cancel_import(&self, member: &Member, id: i64) -> Result<(), Error> {
        let cancel = sqlx::query("UPDATE archive_imports SET cancelled = 1 WHERE id = $1 AND owner = $2");
        let cancelled = cancel.bind(id).bind(member.id.0).execute(&mut *self.store.writer().await?).await?;
        if cancelled.rows_affected() == 0 { Err(Error::NotFound(Missing::Import)) } else { Ok(()) }
    }

    /// Says whether the job has been cancelled.
    async fn save_job(&self, job: &ImportJob) -> sqlx::Result<bool> {
        let save = sqlx::query_scalar(
            "UPDATE archive_imports SET report = $1, updated_at = $2 WHERE id = $3 RETURNING cancelled",
        );
        let save = save.bind(report(job)).bind(time::wall().0).bind(job.id);
        let cancelled: Vec<i64> = save.fetch_all(&mut *self.store.writer().await?).await?;
        Ok(cancelled != [0])
    }
}

fn report(job: &ImportJob) -> String {
    serde_json::to_string(job).expect("a job is plain data")
}

impl Upload {
    /// What is written from now on is another file.
    pub fn begin_file(&mut self, name: &str) -> Result<(), Error> {
        if self.files.len() == MAX_FILES {
            return Err(Invalid::UploadFiles { most: MAX_FILES }.into());
        }
        // The end of a long name says what kind of file it is.
        let name: Vec<char> = name.chars().filter(|c| !c.is_control()).collect();
        let name = name[name.len().saturating_sub(MAX_FILE_NAME_CHARS)..].iter().collect();
        self.files.push((name, tempfile::tempfile_in(&self.archive.folder).map_err(unwritable)?.into()));
        Ok(())
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (_, file) = self.files.last_mut().expect("a file is begun before it is written");
        if self.bytes % MAX_UNSYNCED_BYTES as u64 + bytes.len() as u64 >= MAX_UNSYNCED_BYTES as u64 {
            file.flush().await.and(file.sync_data().await).map_err(unwritable)?;
        }
        self.bytes += bytes.len() as u64;
        check_size(self.bytes, self.limit_mib)?;
        file.write_all(bytes).await.map_err(unwritable)
    }

    /// Starts the job, and returns it as it stands.
    pub async fn start(mut self, reading: Reading) -> Result<ImportJob, Error> {
        let mut inputs = Vec::new();
        for (name, mut file) in std::mem::take(&mut self.files) {
            file.flush().await.and(file.seek(SeekFrom::Start(0)).await).map_err(unwritable)?;
            inputs.push(Input::new(&name, file.into_std().await));
        }
        let mut change = self.archive.change_for(Some(UserId(self.claim.user))).await?;
        let job = ImportJob {
            id: change.revision,
            file: match &inputs[..] {
                [] => return Err(Invalid::NoGameInText.into()),
                [only] => only.name.clone(),
                [first, others @ ..] => format!("{} and {} more", first.name, others.len()),
            },
            collection: self.import.collection,
            state: JobState::Running,
            percent: 0,
            counts: ImportCounts::default(),
            rejections: Vec::new(),
            notes: Vec::new(),
            lookalikes: 0,
            failure: None,
        };
        let insert = sqlx::query("INSERT INTO archive_imports (id, owner, report, updated_at) VALUES ($1, $2, $3, $4)");
        insert.bind(job.id).bind(self.claim.user).bind(report(&job)).bind(time::wall().0).execute(change.db()).await?;
        let forget_old = sqlx::query(
            "DELETE FROM archive_imports WHERE owner = $1
             AND id NOT IN (SELECT id FROM archive_imports WHERE owner = $1 ORDER BY id DESC LIMIT $2)",
        );
        forget_old.bind(self.claim.user).bind(KEPT_JOBS).execute(change.db()).await?;
        change.commit().await?;
        self.import.job = Some(job.id);
        self.archive.clone().tasks.spawn(self.run(job.clone(), inputs, reading));
        Ok(job)
    }

    async fn run(self, job: ImportJob, inputs: Vec<Input>, reading: Reading) {
        let Upload { archive, claim, mut import, bytes, .. } = self;
        let (job, cancelled, ended) = (watch::Sender::new(job), CancellationToken::new(), CancellationToken::new());
        let work = async {
            let _ends_heartbeat = ended.clone().drop_guard();
            let turn = archive.jobs.turns.take(Source::Member(UserId(claim.user)));
            let Some(_turn) = cancelled.run_until_cancelled(turn).await.transpose()? else {
                return Ok(ControlFlow::Break(()));
            };
            let report = |progress: Progress<'_>| {
                job.send_modify(|job| note(job, &progress, bytes));
                if cancelled.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let added = import.add(inputs, reading, report).await;
            let indexed = import.finish().await;
            job.send_modify(|job| job.lookalikes = *indexed.as_ref().unwrap_or(&0));
            added.and_then(|flow| indexed.map(|_| flow))
        };
        let heartbeat = async {
            while ended.run_until_cancelled(tokio::time::sleep(HEARTBEAT)).await.is_some() {
                let latest = job.borrow().clone();
                if archive.save_job(&latest).await.is_ok_and(|is_cancelled| is_cancelled) {
                    cancelled.cancel();
                }
            }
        };
        let (outcome, ()) = tokio::join!(contain(work), heartbeat);
        let job = concluded(job.borrow().clone(), outcome.and_then(|outcome| outcome));
        drop(claim);
        if let Err(error) = archive.save_job(&job).await {
            tracing::warn!(%error, "could not record the end of an import");
        }
    }
}

fn note(job: &mut ImportJob, progress: &Progress<'_>, bytes: u64) {
    // The last percent is the indexing.
    job.percent = job.percent.max((99 * progress.bytes_read.min(bytes) / bytes.max(1)) as u8);
    (job.counts, job.collection) = (progress.counts, progress.collection);
    for (origin, note) in progress.notes {
        let text = if *origin == job.file { note.to_string() } else { format!("{origin}: {note}") };
        let text: String = text.chars().take(MAX_NOTE_CHARS).collect();
        if matches!(note, Note::Unreadable(_)) {
            job.failure.get_or_insert_with(|| format!("A file cannot be read to its end: {text}."));
        }
        let kept = if note.is_rejection() { &mut job.rejections } else { &mut job.notes };
        if kept.len() < KEPT_NOTES {
            kept.push(text);
        }
    }
}

fn concluded(job: ImportJob, outcome: Result<ControlFlow<()>, Error>) -> ImportJob {
    let has_no_game = job.counts == ImportCounts { skipped_files: job.counts.skipped_files, ..ImportCounts::default() };
    let failure = match outcome {
        Ok(ControlFlow::Break(())) => return ImportJob { state: JobState::Cancelled, ..job },
        Ok(_) if job.failure.is_some() => return ImportJob { state: JobState::Failed, ..job },
        Ok(_) if has_no_game => "No game was found. Is this PGN or PDN, or a Scid or ChessBase database?".to_owned(),
        Ok(_) => return ImportJob { state: JobState::Done, percent: 100, ..job },
        Err(Error::Database(error)) => {
            tracing::error!(%error, "an import failed");
            "The server could not store the games; its disk may be full. Import the file again to finish.".to_owned()
        }
        Err(error) => error.to_string(),
    };
    ImportJob { state: JobState::Failed, failure: Some(failure), ..job }
}
