//! Work that must follow a change but cannot share its transaction: it is in another database, in an actor's memory,
//! or in a higher service.
//!
//! The change writes a row for each subscriber, and the row stays until that subscriber has handled it. So a closed
//! tab, a busy database or a crash only delays the work. A row names what has changed and says no more. Subscribers
//! look at how things stand now, so rows may be handled twice and in any order.

use std::fmt::Display;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use kempelen_game::Millis;
use sqlx::AssertSqlSafe;
use tokio::sync::Notify;

use crate::store::{self, Store, Transaction, from_row};
use crate::tasks::{Callback, Tasks};
use crate::{Error, time};

/// How soon a server notices the rows that other processes write.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const BATCH_ROWS: i64 = 100;
/// A row that has failed this often is tried alone, so that it holds up no other.
const FAILURES_TOGETHER: i64 = 2;
/// The wait doubles with each failure, up to the longest.
const FIRST_RETRY: Millis = Millis(250);
const LONGEST_RETRY: Millis = Millis::seconds(30);

/// A kind of change, to things whose ids are of type `Id`.
pub struct Topic<Id>(&'static str, PhantomData<Id>);

impl<Id> Topic<Id> {
    pub const fn new(name: &'static str) -> Topic<Id> {
        Topic(name, PhantomData)
    }
}

/// Which processes can do a subscriber's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Anywhere,
    /// It concerns actors or open connections.
    InServer,
}

struct Subscriber {
    /// Its rows are stored under this, so changing it takes a migration.
    name: &'static str,
    topic: &'static str,
    runs: Runs,
    handle: Callback<Vec<String>>,
    has_work: Notify,
}

struct Delivery {
    id: i64,
    subject: String,
    failures: i64,
}

from_row!(Delivery { id, subject, failures });

pub struct Outbox {
    store: Store,
    subscribers: RwLock<Vec<Arc<Subscriber>>>,
    has_new_rows: Notify,
}

impl Outbox {
    pub(crate) fn new(store: Store) -> Arc<Outbox> {
        Arc::new(Outbox { store, subscribers: RwLock::default(), has_new_rows: Notify::new() })
    }

    /// A service does this as it is made, so that a command writes the same rows as a server.
    pub(crate) fn subscribe<Id, Service, Work>(
        &self,
        topic: Topic<Id>,
        name: &'static str,
        runs: Runs,
        service: &Arc<Service>,
        handle: fn(Arc<Service>, Vec<Id>) -> Work,
    ) where
        Id: FromStr + 'static,
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let handle = Callback::new(service, move |service, subjects: Vec<String>| {
            handle(service, subjects.iter().filter_map(|subject| subject.parse().ok()).collect())
        });
        let subscriber = Subscriber { name, topic: topic.0, runs, handle, has_work: Notify::new() };
        self.subscribers.write().unwrap_or_else(PoisonError::into_inner).push(Arc::new(subscriber));
    }

    pub(crate) async fn publish<Id: Display>(
        &self,
        transaction: &mut Transaction,
        topic: Topic<Id>,
        id: Id,
    ) -> sqlx::Result<()> {
        let subject = id.to_string();
        for subscriber in self.subscribers().iter().filter(|subscriber| subscriber.topic == topic.0) {
            let insert = sqlx::query("INSERT INTO outbox (subscriber, subject) VALUES ($1, $2)");
            insert.bind(subscriber.name).bind(&subject).execute(&mut **transaction).await?;
        }
        Ok(())
    }

    /// Commits a transaction whose rows someone is waiting for. After a plain commit they wait for the next poll.
    pub(crate) async fn commit(self: &Arc<Self>, transaction: Transaction) -> sqlx::Result<()> {
        let outbox = self.clone();
        store::commit_then(transaction, move || outbox.wake()).await
    }

    /// Has a server look for rows now.
    pub fn wake(&self) {
        self.has_new_rows.notify_one();
    }

    /// How many rows wait.
    pub async fn backlog(&self) -> Result<i64, Error> {
        Ok(sqlx::query_scalar("SELECT COUNT(*) FROM outbox").fetch_one(self.store.pool()).await?)
    }

    /// For a command, which may have no server beside it. What needs a server is left for one.
    pub async fn deliver_without_server(&self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for subscriber in self.subscribers().iter().filter(|subscriber| subscriber.runs == Runs::Anywhere) {
            outcome = outcome.and(self.deliver(subscriber).await);
        }
        outcome
    }

    /// Each subscriber has a task of its own, so that one which is stuck holds up no other.
    pub(crate) fn start(self: &Arc<Self>, tasks: &Tasks) {
        for subscriber in self.subscribers() {
            tasks.keep_running(
                &(self.clone(), subscriber),
                async |(outbox, subscriber): (Arc<Outbox>, Arc<Subscriber>)| {
                    loop {
                        subscriber.has_work.notified().await;
                        if let Err(error) = outbox.deliver(&subscriber).await {
                            tracing::warn!(?error, "could not {}; it will be tried again", subscriber.name);
                        }
                    }
                },
            );
        }
        tasks.keep_running(self, Outbox::keep_polling);
    }

    async fn keep_polling(self: Arc<Self>) {
        loop {
            let due = sqlx::query_scalar("SELECT DISTINCT subscriber FROM outbox WHERE retry_at <= $1");
            let due: Vec<String> = due.bind(time::wall().0).fetch_all(self.store.pool()).await.unwrap_or_default();
            for subscriber in
                self.subscribers().iter().filter(|subscriber| due.iter().any(|name| name == subscriber.name))
            {
                subscriber.has_work.notify_one();
            }
            tokio::time::timeout(POLL_INTERVAL, self.has_new_rows.notified()).await.ok();
        }
    }

    /// Hands over the subscriber's rows that are due, until none is left or a batch fails.
    async fn deliver(&self, subscriber: &Subscriber) -> Result<(), Error> {
        loop {
            let batch = self.next_batch(subscriber).await?;
            let Some(failures) = batch.iter().map(|delivery| delivery.failures).max() else { return Ok(()) };
            // Ids are not given out in commit order, so a range might take in rows that were not read.
            let ids = store::id_list(batch.iter().map(|delivery| delivery.id));
            let outcome = subscriber.handle.call(batch.into_iter().map(|delivery| delivery.subject).collect()).await;
            let statement = match outcome {
                Ok(()) => format!("DELETE FROM outbox WHERE id IN ({ids})"),
                Err(_) => {
                    let retry_at = time::wall() + (FIRST_RETRY * (1 << failures.min(16))).min(LONGEST_RETRY);
                    format!("UPDATE outbox SET failures = failures + 1, retry_at = {} WHERE id IN ({ids})", retry_at.0)
                }
            };
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut *self.store.writer().await?).await?;
            outcome?;
        }
    }

    async fn next_batch(&self, subscriber: &Subscriber) -> sqlx::Result<Vec<Delivery>> {
        let due = sqlx::query_as("SELECT * FROM outbox WHERE subscriber = $1 AND retry_at <= $2 ORDER BY id LIMIT $3");
        let due = due.bind(subscriber.name).bind(time::wall().0).bind(BATCH_ROWS).fetch_all(self.store.pool());
        let (fresh, mut suspect): (Vec<Delivery>, _) =
            due.await?.into_iter().partition(|delivery: &Delivery| delivery.failures < FAILURES_TOGETHER);
        suspect.truncate(1);
        Ok(if fresh.is_empty() { suspect } else { fresh })
    }

    fn subscribers(&self) -> Vec<Arc<Subscriber>> {
        self.subscribers.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;

    use super::*;
    use crate::store::{Storage, schema};

    const NUMBERS: Topic<u32> = Topic::new("numbers");
    const UNLUCKY: u32 = 13;

    async fn note(seen: Arc<watch::Sender<Vec<u32>>>, numbers: Vec<u32>) -> Result<(), Error> {
        assert!(!numbers.contains(&UNLUCKY), "expected by the test");
        seen.send_modify(|seen| seen.extend(numbers));
        Ok(())
    }

    #[tokio::test]
    async fn a_row_that_always_fails_is_kept_and_holds_up_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let storage = Storage { folder: folder.path().to_owned(), postgres_url: None };
        let store = Store::open(&storage, &schema::MAIN).await.unwrap();
        let (outbox, tasks, seen) = (Outbox::new(store.clone()), Tasks::default(), Arc::new(watch::Sender::default()));
        outbox.subscribe(NUMBERS, "note numbers", Runs::Anywhere, &seen, note);
        for (number, is_committed) in [(UNLUCKY, true), (1, true), (2, false), (3, true)] {
            let mut transaction = store.begin_write().await.unwrap();
            outbox.publish(&mut transaction, NUMBERS, number).await.unwrap();
            if is_committed {
                transaction.commit().await.unwrap();
            }
        }
        outbox.start(&tasks);
        while outbox.backlog().await.unwrap() > 1 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        assert_eq!((seen.borrow().clone(), outbox.backlog().await.unwrap()), (vec![1, 3], 1));
        tasks.stop().await;
    }
}
