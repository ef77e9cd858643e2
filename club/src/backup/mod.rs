//! The whole site as one file, which either database can write and either can read.

pub mod format;
mod restore;
mod save;

use std::io;
use std::sync::Arc;

pub use self::format::{Unreadable, is_backup};
pub use self::restore::restore;
use crate::OpenError;
use crate::archive::Archive;
use crate::store::Store;

pub struct Backup {
    /// In the order of [`crate::store::schema::ALL`].
    stores: [Store; 3],
    archive: Arc<Archive>,
}

impl Backup {
    pub(crate) fn new(stores: [&Store; 3], archive: &Arc<Archive>) -> Arc<Backup> {
        Arc::new(Backup { stores: stores.map(Store::clone), archive: archive.clone() })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("the database already holds a site; create an empty one to restore into")]
    Occupied,
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}
