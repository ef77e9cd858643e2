//! News that every node must hear, carried by LISTEN and NOTIFY. Moves never go this way, since PostgreSQL commits
//! only one notifying transaction at a time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::postgres::PgListener;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::{Cluster, Joined, RETRY_PAUSE, promptly};
use crate::Error;
use crate::store::process_name;

const CHANNEL: &str = "kempelen";
/// PostgreSQL's limit.
const MAX_PAYLOAD_BYTES: usize = 7999;
const BACKLOG: usize = 4096;

/// It is not stored, so a listener also has to listen for [`EventsMissed`].
pub trait ClusterEvent: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
}

/// Whatever is kept up to date by events has to be read afresh.
#[derive(Serialize, Deserialize)]
pub struct EventsMissed;

impl ClusterEvent for EventsMissed {
    const NAME: &'static str = "events missed";
}

pub struct Listener {
    name: &'static str,
    hear: Box<dyn Fn(&Value) + Send + Sync>,
}

pub struct Unsent {
    queue: mpsc::Sender<String>,
    has_lost_one: AtomicBool,
}

impl Unsent {
    pub fn new() -> (Unsent, mpsc::Receiver<String>) {
        let (queue, to_send) = mpsc::channel(BACKLOG);
        (Unsent { queue, has_lost_one: AtomicBool::new(false) }, to_send)
    }
}

fn payload(name: &str, event: &Value) -> String {
    let json = serde_json::json!([process_name(), name, event]).to_string();
    if json.len() <= MAX_PAYLOAD_BYTES { json } else { payload(EventsMissed::NAME, &Value::Null) }
}

impl Joined {
    pub async fn subscribe(&self) -> sqlx::Result<PgListener> {
        let mut listener = PgListener::connect_with(&self.db).await?;
        listener.listen(CHANNEL).await?;
        Ok(listener)
    }
}

impl Cluster {
    pub(crate) fn on_event<Service: Send + Sync + 'static, Event: ClusterEvent>(
        &self,
        service: &Arc<Service>,
        hear: fn(&Arc<Service>, Event),
    ) {
        let service = Arc::downgrade(service);
        let hear = move |event: &Value| match (service.upgrade(), Event::deserialize(event)) {
            (Some(service), Ok(event)) => hear(&service, event),
            (None, _) => {}
            (_, Err(error)) => warn_of_other_version(&error),
        };
        let listener = Listener { name: Event::NAME, hear: Box::new(hear) };
        self.listeners.write().unwrap_or_else(PoisonError::into_inner).push(listener);
    }

    /// This node's listeners hear it at once, and the others' soon after.
    pub(crate) fn announce<Event: ClusterEvent>(&self, event: Event) {
        let event = serde_json::to_value(event).expect("an event is plain data");
        if let Some(Joined { unsent, .. }) = self.joined.get()
            && unsent.queue.try_send(payload(Event::NAME, &event)).is_err()
        {
            unsent.has_lost_one.store(true, Ordering::Relaxed);
        }
        self.tell_listeners(Event::NAME, &event);
    }

    fn tell_listeners(&self, name: &str, event: &Value) {
        let listeners = self.listeners.read().unwrap_or_else(PoisonError::into_inner);
        listeners.iter().filter(|listener| listener.name == name).for_each(|listener| (listener.hear)(event));
    }

    pub(super) async fn keep_sending(self: Arc<Self>, mut to_send: mpsc::Receiver<String>) {
        let (Joined { db, unsent, .. }, mut batch) = (self.joined(), Vec::new());
        while to_send.recv_many(&mut batch, BACKLOG).await > 0 {
            if unsent.has_lost_one.swap(false, Ordering::Relaxed) {
                batch.push(payload(EventsMissed::NAME, &Value::Null));
            }
            let notify = || sqlx::query("SELECT pg_notify($1, payload) FROM unnest($2) payload").bind(CHANNEL);
            while promptly(notify().bind(&batch).execute(db)).await.is_err() {
                sleep(RETRY_PAUSE).await;
            }
            batch.clear();
        }
    }

    pub(super) async fn keep_hearing(self: Arc<Self>, mut listener: PgListener) {
        loop {
            crate::tasks::contain(self.hear(listener)).await.ok();
            listener = loop {
                sleep(RETRY_PAUSE).await;
                if let (Ok(listener), Ok(_)) = (promptly(self.joined().subscribe()).await, self.joined().session()) {
                    break listener;
                }
            };
            self.tell_listeners(EventsMissed::NAME, &Value::Null);
        }
    }

    /// Returns when something may have been missed. A connection that died in silence shows by the session's ending.
    async fn hear(&self, mut listener: PgListener) -> Result<(), Error> {
        let session = self.joined().session()?;
        while let Some(Ok(Some(notification))) = session.ended.run_until_cancelled(listener.try_recv()).await {
            match serde_json::from_str::<(&str, &str, Value)>(notification.payload()) {
                Ok((from, ..)) if from == process_name() => {}
                Ok((_, name, event)) => self.tell_listeners(name, &event),
                Err(error) => warn_of_other_version(&error),
            }
        }
        Ok(())
    }
}

fn warn_of_other_version(error: &serde_json::Error) {
    tracing::warn!(%error, "cannot read another server's news; is it of another version?");
}
