//! The other nodes: who is there, who is connected to them, and clearing up after those that have gone.

use std::sync::Arc;

use tokio::time::{Instant, sleep};

use super::{BEAT, Cluster, Joined, promptly};
use crate::Error;
use crate::tasks::Callback;

/// Another server of the site.
#[derive(Clone, PartialEq, Eq)]
pub struct Node {
    pub(super) id: i64,
    pub(super) address: String,
    pub(super) key: String,
    pub(super) certificate: Vec<u8>,
}

#[derive(Default)]
pub struct Membership {
    /// With this node's own.
    ids: Vec<i64>,
    /// It lists everyone who had joined by then.
    asked_at: Option<Instant>,
}

impl Joined {
    async fn refresh_membership(&self) -> Result<(), Error> {
        self.session()?;
        promptly(self.remove_lapsed()).await?;
        let asked_at = Some(Instant::now());
        let ids = promptly(sqlx::query_scalar("SELECT id FROM servers ORDER BY id").fetch_all(&self.db)).await?;
        self.membership.send_replace(Membership { ids, asked_at });
        Ok(())
    }

    /// A frozen node may be in mid-transaction, with rows locked that its successor needs.
    async fn remove_lapsed(&self) -> sqlx::Result<()> {
        let disconnect = sqlx::query(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
             WHERE datname = current_database() AND usename = current_user AND application_name <> $1
             AND application_name IN (SELECT process FROM servers WHERE expires_at <= clock_timestamp())",
        );
        disconnect.bind(crate::store::process_name()).execute(&self.db).await?;
        let remove = sqlx::query_scalar("DELETE FROM servers WHERE expires_at <= clock_timestamp() RETURNING address");
        for address in remove.fetch_all(&self.db).await? {
            let address: String = address;
            tracing::warn!(address, "a server has stopped answering, and its games and boards are being taken over");
        }
        Ok(())
    }
}

impl Cluster {
    /// Does the work once this node has joined, and again whenever one comes or goes, each time until it succeeds.
    pub(crate) fn on_membership_change<Service, Work>(&self, service: &Arc<Service>, work: fn(Arc<Service>) -> Work)
    where
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let Some(joined) = self.joined.get() else { return };
        let (mut membership, work) =
            (joined.membership.subscribe(), Callback::new(service, move |service, ()| work(service)));
        self.tasks.spawn(async move {
            let mut done_for = Vec::new();
            while let Ok(ids) = membership.wait_for(|now| now.ids != done_for).await.map(|now| now.ids.clone()) {
                match work.call(()).await {
                    Ok(()) => done_for = ids,
                    Err(error) => {
                        tracing::debug!(?error, "could not take over from another server");
                        sleep(BEAT).await;
                    }
                }
            }
        });
    }

    /// Tells the other nodes who is connected here, and returns who is connected to them.
    pub(crate) async fn exchange_online(&self, here: Vec<i64>) -> Result<Vec<i64>, Error> {
        let Some(joined) = self.joined.get() else { return Ok(Vec::new()) };
        let exchange = sqlx::query_scalar(
            "WITH told AS (UPDATE servers SET online = $2 WHERE key = $1 AND online <> $2)
             SELECT online FROM servers WHERE key <> $1",
        );
        let lists: Vec<Vec<i64>> = promptly(exchange.bind(&joined.key).bind(here).fetch_all(&joined.db)).await?;
        Ok(lists.concat())
    }

    /// Waits until a node that is there now has gone.
    pub(super) async fn departure(&self, node: i64) {
        let Some(joined) = self.joined.get() else { return };
        let (since, mut membership) = (Some(Instant::now()), joined.membership.subscribe());
        membership.wait_for(|now| now.asked_at > since && !now.ids.contains(&node)).await.ok();
    }

    pub(super) async fn keep_membership(self: Arc<Self>) {
        loop {
            if let Err(error) = self.joined().refresh_membership().await {
                tracing::debug!(?error, "could not look after the other servers");
            }
            sleep(BEAT).await;
        }
    }
}
