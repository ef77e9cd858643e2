//! The whole site as one file, which either database can write and either can read.

mod daily;
pub mod format;
mod restore;
mod save;

use std::io;
use std::sync::{Arc, OnceLock};

pub use self::daily::Schedule;
pub use self::format::{Unreadable, is_backup};
pub use self::restore::restore;
use crate::OpenError;
use crate::archive::Archive;
use crate::health::Health;
use crate::identity::Identity;
use crate::platform::Platform;
use crate::store::Store;
use crate::tasks::Tasks;

pub struct Backup {
    /// In the order of [`crate::store::schema::ALL`].
    stores: [Store; 3],
    tasks: Tasks,
    identity: Arc<Identity>,
    health: Arc<Health>,
    archive: Arc<Archive>,
    schedule: OnceLock<Schedule>,
    saving: Arc<tokio::sync::Mutex<()>>,
}

impl Backup {
    pub(crate) fn new(
        platform: &Platform,
        stores: [&Store; 3],
        identity: &Arc<Identity>,
        health: &Arc<Health>,
        archive: &Arc<Archive>,
    ) -> Arc<Backup> {
        Arc::new(Backup {
            stores: stores.map(Store::clone),
            tasks: platform.tasks.clone(),
            identity: identity.clone(),
            health: health.clone(),
            archive: archive.clone(),
            schedule: OnceLock::new(),
            saving: Arc::default(),
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("the database already holds a site; create an empty one to restore into")]
    Occupied,
    #[error("the disk is nearly full")]
    DiskFull,
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}
