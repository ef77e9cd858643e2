//! A backup each night, of which the last few are kept.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use kempelen_game::Millis;
use kempelen_game::club::Duty;
use tempfile::NamedTempFile;

use super::{Backup, BackupError};
use crate::{ClubRule, Error, time};

/// A server that has just started has other work.
const FIRST_CHECK: Duration = Duration::from_secs(300);
const CHECK_INTERVAL: Duration = Duration::from_secs(1_800);
/// A day's backup is due from this hour by the club's clock.
const HOUR: Millis = Millis::minutes(3 * 60);
/// A backup must not fill the disk that the site runs on.
const SPARE_BYTES: u64 = 256 << 20;
const PREFIX: &str = "daily-";
const UNFINISHED: &str = ".unfinished-backup-";

pub struct Schedule {
    pub folder: PathBuf,
    pub kept: usize,
}

impl Backup {
    /// A server does this once. Without a schedule it makes none.
    pub async fn start(self: &Arc<Self>, schedule: Option<Schedule>) -> Result<(), Error> {
        let Some(schedule) = schedule else { return self.health.forget(Duty::Backup).await };
        self.schedule.get_or_init(|| schedule);
        self.tasks.keep_running(self, async |backup: Arc<Backup>| {
            tokio::time::sleep(FIRST_CHECK).await;
            loop {
                // A failure is on the admin's page.
                backup.clone().save_daily(false).await.ok();
                tokio::time::sleep(CHECK_INTERVAL).await;
            }
        });
        Ok(())
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.schedule.get().map(|schedule| schedule.folder.as_path())
    }

    /// Makes today's, unless there is one and it is not to be replaced.
    pub(crate) async fn save_daily(self: Arc<Self>, replaces: bool) -> Result<(), Error> {
        let folder = self.folder().ok_or(ClubRule::BackupsOff)?.to_owned();
        let night = jiff::Timestamp::from_millisecond(time::wall().0 - HOUR.0).unwrap_or_default();
        let path = folder.join(format!("{PREFIX}{}.backup", night.to_zoned(self.identity.time_zone().await?).date()));
        let alone = self.saving.clone().lock_owned().await;
        if path.exists() && !replaces {
            return Ok(());
        }
        // Compressing takes a thread for a while, and it goes on if whoever asked for it leaves.
        let runtime = tokio::runtime::Handle::current();
        let saving = tokio::task::spawn_blocking(move || {
            let _alone = alone;
            let outcome = runtime
                .block_on(self.replace(&folder, &path))
                .map_err(|cause| format!("{cause} (in {})", folder.display()));
            runtime.block_on(self.health.note(Duty::Backup, outcome.clone()));
            outcome
        });
        Ok(saving.await.map_err(|_| Error::Panicked)?.map_err(ClubRule::BackupFailed)?)
    }

    /// Older ones go only once the new one is whole on the disk. It has the password hashes, so only its owner may read it.
    async fn replace(&self, folder: &Path, path: &Path) -> Result<(), BackupError> {
        fs::create_dir_all(folder)?;
        for left_by_a_crash in files(folder, |name| name.starts_with(UNFINISHED))? {
            fs::remove_file(left_by_a_crash)?;
        }
        let last_size = dailies(folder)?.last().map(fs::metadata).transpose()?.map_or(0, |last| last.len());
        if fs4::available_space(folder)? < last_size + SPARE_BYTES {
            return Err(BackupError::DiskFull);
        }
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
        self.save(&mut file).await?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(|failure| failure.error)?;
        let kept = self.schedule.get().map_or(usize::MAX, |schedule| schedule.kept);
        // After the clock has been set back, the new one is not the last by name.
        for old in dailies(folder)?.iter().rev().filter(|other| *other != path).skip(kept.saturating_sub(1)) {
            fs::remove_file(old)?;
        }
        Ok(())
    }
}

/// Oldest first. Any other file in the folder is left alone.
fn dailies(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let date = |name: &str| name.strip_prefix(PREFIX)?.strip_suffix(".backup")?.parse::<Date>().ok();
    files(folder, |name| date(name).is_some())
}

fn files(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(&is_wanted));
    paths.sort_unstable();
    Ok(paths)
}
