//! The `backup` and `restore` commands.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kempelen_club::{Storage, backup};
use tempfile::NamedTempFile;

use crate::site::{self, IfMissing};

/// The file appears whole or not at all, and only its owner can read it, since it holds the password hashes.
pub async fn save(storage: &Storage, path: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    if path.metadata().is_ok_and(|existing| existing.len() > 0 || !existing.is_file()) {
        let is_backup = path.is_file() && File::open(path).and_then(backup::is_backup).with_context(cannot_write)?;
        ensure!(is_backup, "{} exists and is not a backup, so it was left alone", path.display());
    }
    let folder = std::path::absolute(path)?.parent().with_context(cannot_write)?.to_owned();
    let mut file = NamedTempFile::new_in(folder).with_context(cannot_write)?;

    let club = site::open(storage, IfMissing::Refuse).await?;
    let rows = club.backup().save(&mut file).await;
    club.close().await;
    let rows = rows.with_context(cannot_write)?;
    file.as_file().sync_all().with_context(cannot_write)?;
    file.persist(path).with_context(cannot_write)?;
    eprintln!("Saved {rows} rows to {}", path.display());
    Ok(())
}

pub async fn restore(storage: &Storage, path: &Path) -> Result<()> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let _lock = site::lock(&storage.folder)?;
    let replaced =
        backup::restore(storage, file).await.with_context(|| format!("cannot restore {}", path.display()))?;
    eprintln!("Restored {}", path.display());
    if let Some(folder) = replaced {
        eprintln!("The site that was here is now in {}", folder.display());
    }
    Ok(())
}
