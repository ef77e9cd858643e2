//! Opening a site's data, without making a site by mistake or changing one under its server.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kempelen_club::{Club, Contents, Storage};

const STOP_FIRST: &str = "the site is being served by an earlier version; stop that before using this one";

/// What to do where there is no site.
#[derive(Clone, Copy, PartialEq)]
pub enum IfMissing {
    Create,
    /// A mistyped folder must not pass for an empty site.
    Refuse,
}

pub async fn open(storage: &Storage, if_missing: IfMissing) -> Result<Club> {
    match storage.contents().await? {
        Contents::Site => Ok(Club::open(storage).await?),
        Contents::Nothing => {
            let (place, flag) = match storage.postgres_url {
                Some(_) => ("the PostgreSQL database".to_owned(), "--database-url"),
                None => (storage.folder.display().to_string(), "--data"),
            };
            ensure!(if_missing == IfMissing::Create, "there is no site in {place}; say where it is with {flag}");
            let club = Club::open(storage).await?;
            eprintln!("Made a new site in {place}");
            Ok(club)
        }
        Contents::EarlierVersion { has_servers } => {
            ensure!(!has_servers, STOP_FIRST);
            let _lock = try_lock(&storage.folder)?.context(STOP_FIRST)?;
            Ok(Club::open(storage).await?)
        }
    }
}

/// Two servers on one folder would both think that they own its games and files.
pub fn lock(folder: &Path) -> Result<File> {
    try_lock(folder)?.with_context(|| format!("another server is using {}", folder.display()))
}

fn try_lock(folder: &Path) -> Result<Option<File>> {
    let path = folder.join("server.lock");
    let file = fs::create_dir_all(folder)
        .and_then(|()| File::create(&path))
        .with_context(|| format!("cannot write to {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => bail!("cannot lock {}: {cause}", path.display()),
    }
}
