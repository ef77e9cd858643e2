//! Saves games. All that queue up during one commit share the next, so syncing does not cap the moves a second.

use kempelen_game::{BySide, GameId, Reason, Timestamp, UserId};
use tokio::sync::{mpsc, oneshot};

use super::record::GameRecord;
use super::{GAME_ENDED, PATIENCE, SLOW_GAME_CHANGED};
use crate::cluster::{self, Lease};
use crate::outbox::Outbox;
use crate::platform::Platform;
use crate::ratings::RatingUpdate;
use crate::store::{Store, Transaction};
use crate::tasks::contain;
use crate::{Error, accounts, audit, ratings};

/// Each game has at most one save waiting, so this only bounds the length of a transaction.
const MAX_BATCH: usize = 512;
/// Each length is a statement of its own to prepare and keep.
const GAMES_A_STATEMENT: usize = 16;

/// All that one change of a game writes, in one transaction.
pub struct Save {
    pub game: GameId,
    /// Absent if only the timer has changed.
    pub record: Option<GameRecord>,
    pub rating_update: Option<RatingUpdate>,
    pub deed: Option<Deed>,
    pub timer: TimerChange,
}

/// For the audit log.
pub struct Deed {
    pub admin: Option<UserId>,
    pub action: String,
}

pub enum TimerChange {
    Keep,
    Set(Timestamp),
    Clear,
}

impl Save {
    /// One that writes nothing yet.
    pub fn of(game: GameId) -> Save {
        Save { game, record: None, rating_update: None, deed: None, timer: TimerChange::Keep }
    }
}

struct Queued {
    save: Save,
    lease: Lease,
    reply: oneshot::Sender<Result<Option<GameRecord>, Error>>,
}

pub struct Writer(mpsc::Sender<Queued>);

impl Writer {
    pub fn spawn(platform: &Platform) -> Writer {
        let (store, outbox, (queue, mut saves)) =
            (platform.store.clone(), platform.outbox.clone(), mpsc::channel(MAX_BATCH));
        platform.tasks.spawn(async move {
            let mut batch = Vec::new();
            while saves.recv_many(&mut batch, MAX_BATCH).await > 0 {
                write(&store, &outbox, std::mem::take(&mut batch)).await;
            }
        });
        Writer(queue)
    }

    /// Returns once all of it is synced, with the record as it is now stored.
    pub async fn save(&self, save: Save, lease: Lease) -> Result<Option<GameRecord>, Error> {
        let (reply, saved) = oneshot::channel();
        self.0.send(Queued { save, lease, reply }).await.map_err(|_| Error::Busy)?;
        saved.await.map_err(|_| Error::Busy)?
    }
}

/// A batch that fails is halved until the save at fault stands alone, so that it fails no other game.
async fn write(store: &Store, outbox: &Outbox, batch: Vec<Queued>) {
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
        match contain(commit(transaction, outbox, &part)).await.flatten() {
            Ok(records) => part.into_iter().zip(records).for_each(|(save, record)| _ = save.reply.send(Ok(record))),
            Err(error) if part.len() == 1 => _ = part.remove(0).reply.send(Err(error)),
            Err(_) => parts.extend([part.split_off(part.len() / 2), part]),
        }
    }
}

/// Trying it again is safe even if a failed commit went through, since each save names the revision that it follows.
async fn commit(
    mut transaction: Transaction,
    outbox: &Outbox,
    batch: &[Queued],
) -> Result<Vec<Option<GameRecord>>, Error> {
    const OVERTAKEN: Error = Error::Database(sqlx::Error::RowNotFound);
    let leases: Vec<&Lease> = batch.iter().map(|queued| &queued.lease).collect();
    if !cluster::holds_all(&mut transaction, &leases).await? {
        return Err(OVERTAKEN);
    }
    let mut records: Vec<Option<GameRecord>> = batch.iter().map(|queued| queued.save.record.clone()).collect();
    let mut changed: Vec<&mut GameRecord> = records.iter_mut().flatten().collect();
    let mut rated_players = Vec::new();
    for record in changed.iter().filter(|record| record.progress.ending.is_some() && record.info.rules.rated) {
        rated_players.extend(record.members());
    }
    accounts::lock(&mut transaction, rated_players).await?;
    for games in changed.chunks_mut(GAMES_A_STATEMENT) {
        if GameRecord::store_progress(games, &mut transaction).await? < games.len() as u64 {
            return Err(OVERTAKEN);
        }
    }
    for (record, Queued { save, .. }) in records.iter_mut().zip(batch) {
        match save.timer {
            TimerChange::Keep => {}
            TimerChange::Set(due_at) => PATIENCE.set(&mut transaction, save.game.as_str(), due_at).await?,
            TimerChange::Clear => PATIENCE.clear(&mut transaction, save.game.as_str()).await?,
        }
        if let Some(record) = record {
            store_any_ending(&mut transaction, outbox, record, save).await?;
            if record.info.rules.days.is_some() {
                outbox.publish(&mut transaction, SLOW_GAME_CHANGED, save.game).await?;
            }
        }
    }
    transaction.commit().await?;
    Ok(records)
}

async fn store_any_ending(
    transaction: &mut Transaction,
    outbox: &Outbox,
    record: &mut GameRecord,
    save: &Save,
) -> sqlx::Result<()> {
    let Some(ending) = record.progress.ending else { return Ok(()) };
    record.store_ending(ending, transaction).await?;
    if let Some(update) = &save.rating_update {
        record.rating_changes = update.enter(transaction).await?;
    }
    if ending.reason == Reason::Voided {
        ratings::refund(transaction, save.game).await?;
        record.rating_changes = BySide::default();
    }
    if let Some(Deed { admin, action }) = &save.deed {
        audit::record(&mut **transaction, *admin, action).await?;
    }
    outbox.publish(transaction, GAME_ENDED, save.game).await
}
