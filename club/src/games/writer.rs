//! Saves games. All that queue up during one commit share the next, so syncing does not cap the moves a second.

use std::collections::HashSet;

use kempelen_game::{BySide, Reason};
use tokio::sync::{mpsc, oneshot};

use super::record::Record;
use crate::cluster::{self, Lease};
use crate::ratings::{self, Settlement};
use crate::store::Store;
use crate::{Error, Tasks};

/// Each game has at most one save waiting, so this only bounds the length of a transaction.
const MAX_BATCH: usize = 512;
/// Each length is a statement of its own to prepare and keep.
const GAMES_A_STATEMENT: usize = 16;

struct Save {
    record: Record,
    settlement: Option<Settlement>,
    lease: Lease,
    reply: oneshot::Sender<sqlx::Result<Record>>,
}

pub struct Writer(mpsc::Sender<Save>);

impl Writer {
    pub fn spawn(store: Store, tasks: &Tasks) -> Writer {
        let (queue, mut saves) = mpsc::channel(MAX_BATCH);
        tasks.spawn(async move {
            let mut batch = Vec::new();
            while saves.recv_many(&mut batch, MAX_BATCH).await > 0 {
                write(&store, std::mem::take(&mut batch)).await;
            }
        });
        Writer(queue)
    }

    /// Returns once the game and its rating changes are synced, with the record as it is now stored.
    pub async fn save(&self, record: Record, settlement: Option<Settlement>, lease: Lease) -> Result<Record, Error> {
        let (reply, saved) = oneshot::channel();
        self.0.send(Save { record, settlement, lease, reply }).await.map_err(|_| Error::Busy)?;
        Ok(saved.await.map_err(|_| Error::Busy)??)
    }
}

async fn write(store: &Store, mut batch: Vec<Save>) {
    while !batch.is_empty() {
        match commit(store, &batch).await {
            Ok(records) => {
                for (save, record) in batch.drain(..).zip(records) {
                    save.reply.send(Ok(record)).ok();
                }
            }
            // One game's fault must not fail the others.
            Err((Some(culprit), error)) => drop(batch.remove(culprit).reply.send(Err(error))),
            Err((None, error)) => {
                for save in batch.drain(..) {
                    save.reply.send(Err(sqlx::Error::Protocol(error.to_string()))).ok();
                }
            }
        }
    }
}

/// An error comes with the place of the save that caused it, if one did.
async fn commit(store: &Store, batch: &[Save]) -> Result<Vec<Record>, (Option<usize>, sqlx::Error)> {
    let mut transaction = store.begin_urgent_write().await.map_err(|error| (None, error))?;
    let leases: Vec<&Lease> = batch.iter().map(|save| &save.lease).collect();
    if let Some(place) = cluster::find_lost(&mut transaction, &leases).await.map_err(|error| (None, error))? {
        return Err((Some(place), sqlx::Error::RowNotFound));
    }
    let mut records: Vec<Record> = batch.iter().map(|save| save.record.clone()).collect();
    let mut stored = HashSet::new();
    for games in records.chunks_mut(GAMES_A_STATEMENT) {
        stored.extend(Record::store_progress(games, &mut transaction).await.map_err(|error| (None, error))?);
    }
    for (place, record) in records.iter_mut().enumerate() {
        let blame = |error| (Some(place), error);
        if !stored.remove(record.info.id.as_str()) {
            return Err(blame(sqlx::Error::RowNotFound));
        }
        let Some(ending) = record.progress.ending else { continue };
        record.store_ending(ending, &mut transaction).await.map_err(blame)?;
        if let Some(settlement) = &batch[place].settlement {
            record.rating_changes = settlement.enter(&mut transaction).await.map_err(blame)?;
        }
        if ending.reason == Reason::Voided {
            ratings::refund(&mut transaction, record.info.id).await.map_err(blame)?;
            record.rating_changes = BySide::default();
        }
    }
    transaction.commit().await.map_err(|error| (None, error))?;
    Ok(records)
}
