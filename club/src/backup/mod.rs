//! The whole site as one file, which either database can write and either can read.

mod format;
mod restore;
mod save;

use std::io;

pub use self::format::{Unreadable, is_backup};
pub use self::restore::restore;
use crate::OpenError;
use crate::store::schema::{self, Schema};

/// The main one is last, so that its snapshot has every member whom the others name.
pub(crate) const SCHEMAS: [&Schema; 3] = [&crate::archive::SCHEMA, &crate::analysis::SCHEMA, &schema::MAIN];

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
