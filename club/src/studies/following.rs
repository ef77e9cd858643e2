//! Tells a study's open pages of each change, on whichever server they are.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use kempelen_learning::edit::Edit;
use kempelen_learning::study::{Right, Spot, StudyNews};
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout_at};

use super::{Studies, access};
use crate::cluster::ClusterEvent;
use crate::store::{self, Transaction, to_json};
use crate::{Error, Member, Principal, time};

const BACKLOG: usize = 64;
/// A follower reads the state again this often. So it notices a lost event, a rated game, or its leaving a group.
const REFRESH: Duration = Duration::from_secs(10);
/// An event between servers has to stay under 8,000 bytes. For a larger change, pages fetch the chapter.
const MAX_SIGNAL_BYTES: usize = 7_000;

#[derive(Clone, Serialize, Deserialize)]
pub enum Signal {
    Edited {
        chapter: i64,
        revision: i64,
        edit: Edit,
    },
    Led(Option<Spot>),
    /// It is time to read the state again.
    Changed,
}

#[derive(Serialize, Deserialize)]
struct StudyEvent(i64, Signal);

impl ClusterEvent for StudyEvent {
    const NAME: &'static str = "study";
}

pub struct Follower {
    studies: Arc<Studies>,
    principal: Principal,
    id: i64,
    signals: broadcast::Receiver<Signal>,
    refresh_at: Instant,
}

impl Studies {
    /// Whether they may follow it shows in the first news.
    pub fn follow(self: &Arc<Self>, principal: Principal, id: i64) -> Follower {
        let mut channels = self.channels();
        channels.retain(|_, channel| channel.receiver_count() > 0);
        let signals = channels.entry(id).or_insert_with(|| broadcast::Sender::new(BACKLOG)).subscribe();
        Follower { studies: self.clone(), principal, id, signals, refresh_at: Instant::now() }
    }

    /// Shows followers where the member's board stands, or with no spot stops leading.
    pub async fn lead(&self, member: &Member, id: i64, spot: Option<Spot>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        access::require(&mut *transaction, Some(member.id), id, Right::Edit).await?;
        let set = sqlx::query("UPDATE studies SET spot = $1, led_at = $2 WHERE id = $3");
        set.bind(spot.as_ref().map(to_json)).bind(time::wall().0).bind(id).execute(&mut *transaction).await?;
        Ok(self.commit_and_tell(transaction, id, vec![Signal::Led(spot)]).await?)
    }

    pub(super) async fn commit_and_tell(
        &self,
        transaction: Transaction,
        id: i64,
        signals: Vec<Signal>,
    ) -> sqlx::Result<()> {
        let cluster = self.cluster.clone();
        let fitting = |signal: Signal| if to_json(&signal).len() > MAX_SIGNAL_BYTES { Signal::Changed } else { signal };
        store::commit_then(transaction, move || {
            signals.into_iter().for_each(|signal| cluster.announce(StudyEvent(id, fitting(signal))))
        })
        .await
    }

    pub(super) fn listen_to_other_servers(self: &Arc<Self>) {
        self.cluster.on_event(self, |studies, StudyEvent(id, signal)| {
            studies.channels().get(&id).map(|channel| channel.send(signal));
        });
    }

    fn channels(&self) -> MutexGuard<'_, HashMap<i64, broadcast::Sender<Signal>>> {
        self.channels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Follower {
    /// The state comes first. After an error the follower may hear no more. It is safe to cancel.
    pub async fn next(&mut self) -> Result<StudyNews, Error> {
        if Instant::now() < self.refresh_at {
            match timeout_at(self.refresh_at, self.signals.recv()).await {
                Ok(Ok(Signal::Edited { chapter, revision, edit })) => {
                    return Ok(StudyNews::Edited { chapter, revision, edit });
                }
                Ok(Ok(Signal::Led(spot))) => return Ok(StudyNews::Led { spot }),
                _ => self.refresh_at = Instant::now(),
            }
        }
        let study = Box::new(self.studies.view(&self.principal, self.id).await?);
        self.refresh_at = Instant::now() + REFRESH;
        Ok(StudyNews::State { study })
    }
}
