//! The archive's place in the club. It holds no games yet; finished ones wait in `archive_outbox`.

use crate::{Club, Error, OpenError, Storage};

pub(crate) struct Archive;

impl Archive {
    pub async fn open(_storage: &Storage) -> Result<Archive, OpenError> {
        Ok(Archive)
    }

    pub async fn close(&self) {}
}

impl Club {
    pub(crate) async fn start_archive(&self) -> Result<(), Error> {
        Ok(())
    }
}
