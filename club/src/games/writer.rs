//! Saves games. All that queue up during one commit share the next, so syncing does not cap the moves a second.

use kempelen_game::{BySide, Reason};
use tokio::sync::{mpsc, oneshot};

use super::record::Record;
use crate::accounts;
use crate::cluster::{self, Lease};
use crate::ratings::{self, Settlement};
use crate::store::{Store, Transaction};
use crate::{Error, Tasks, contain};

/// Each game has at most one save waiting, so this only bounds the length of a transaction.
const MAX_BATCH: usize = 512;
/// Each length is a statement of its own to prepare and keep.
const GAMES_A_STATEMENT: usize = 16;

struct Save {
    record: Record,
    settlement: Option<Settlement>,
    lease: Lease,
    reply: oneshot::Sender<Result<Record, Error>>,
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
        saved.await.map_err(|_| Error::Busy)?
    }
}

/// A batch that fails is halved until the save at fault stands alone, so that it fails no other game.
async fn write(store: &Store, batch: Vec<Save>) {
    let mut parts = vec![batch];
    while let Some(mut part) = parts.pop() {
        let transaction = match store.begin_urgent_write().await {
            Ok(transaction) => transaction,
            // The database is away, which is no game's fault.
            Err(error) => {
                for save in parts.into_iter().flatten().chain(part) {
                    save.reply.send(Err(sqlx::Error::Protocol(error.to_string()).into())).ok();
                }
                return;
            }
        };
        match contain(commit(transaction, &part)).await.flatten() {
            Ok(records) => part.into_iter().zip(records).for_each(|(save, record)| _ = save.reply.send(Ok(record))),
            Err(error) if part.len() == 1 => _ = part.remove(0).reply.send(Err(error)),
            Err(_) => parts.extend([part.split_off(part.len() / 2), part]),
        }
    }
}

/// Trying it again is safe even if a failed commit went through, since each save names the revision that it follows.
async fn commit(mut transaction: Transaction, batch: &[Save]) -> Result<Vec<Record>, Error> {
    const OVERTAKEN: Error = Error::Database(sqlx::Error::RowNotFound);
    let leases: Vec<&Lease> = batch.iter().map(|save| &save.lease).collect();
    if cluster::find_lost(&mut transaction, &leases).await?.is_some() {
        return Err(OVERTAKEN);
    }
    let mut records: Vec<Record> = batch.iter().map(|save| save.record.clone()).collect();
    let over = records.iter().filter(|record| record.progress.ending.is_some());
    let rated_players: Vec<_> = over.filter(|record| record.info.rules.rated).flat_map(Record::members).collect();
    accounts::lock(&mut transaction, rated_players).await?;
    for games in records.chunks_mut(GAMES_A_STATEMENT) {
        if Record::store_progress(games, &mut transaction).await? < games.len() as u64 {
            return Err(OVERTAKEN);
        }
    }
    for (record, save) in records.iter_mut().zip(batch) {
        let Some(ending) = record.progress.ending else { continue };
        record.store_ending(ending, &mut transaction).await?;
        if let Some(settlement) = &save.settlement {
            record.rating_changes = settlement.enter(&mut transaction).await?;
        }
        if ending.reason == Reason::Voided {
            ratings::refund(&mut transaction, record.info.id).await?;
            record.rating_changes = BySide::default();
        }
    }
    transaction.commit().await?;
    Ok(records)
}
