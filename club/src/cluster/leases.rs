//! Which node runs what.

use std::collections::HashSet;

use tokio_util::sync::CancellationToken;

use super::membership::Node;
use super::{BEAT, Cluster, Joined, promptly};
use crate::Error;
use crate::store::Transaction;

/// What a lease is for.
#[derive(Clone, Debug)]
pub struct LeaseKey {
    name: String,
    is_given_back: bool,
}

impl LeaseKey {
    /// The holder gives it back when its work is done.
    pub fn while_needed(name: String) -> LeaseKey {
        LeaseKey { name, is_given_back: true }
    }

    /// It lasts for the holder's whole session, and the holder may claim it again for other work.
    pub fn for_the_session(name: String) -> LeaseKey {
        LeaseKey { name, is_given_back: false }
    }
}

#[derive(Clone, Default)]
pub struct Lease {
    /// A node that is alone has none, and its lease never ends.
    epoch: Option<i64>,
    pub ended: CancellationToken,
}

impl Lease {
    pub fn is_contested(&self) -> bool {
        self.epoch.is_some()
    }
}

pub enum Holder {
    Us(Lease),
    Other(Node),
}

impl Cluster {
    /// Takes the lease if it is free.
    pub(crate) async fn claim(&self, key: &LeaseKey) -> Result<Holder, Error> {
        match self.joined.get() {
            None => Ok(Holder::Us(Lease::default())),
            Some(joined) => promptly(joined.claim(key)).await,
        }
    }

    pub(crate) async fn wait_for(&self, key: &LeaseKey) -> Lease {
        loop {
            if let Ok(Holder::Us(lease)) = self.claim(key).await {
                return lease;
            }
            tokio::time::sleep(BEAT).await;
        }
    }

    /// If this fails the lease stays ours, and whoever wants it is sent here.
    pub(crate) async fn give_back(&self, key: &LeaseKey, lease: Lease) {
        if let Some(joined) = self.joined.get().filter(|_| key.is_given_back) {
            let release = sqlx::query("DELETE FROM leases WHERE epoch = $1").bind(lease.epoch);
            promptly(release.execute(&joined.db)).await.ok();
        }
    }
}

impl Joined {
    async fn claim(&self, key: &LeaseKey) -> Result<Holder, Error> {
        let session = self.session()?;
        let ours = |epoch| Holder::Us(Lease { epoch: Some(epoch), ended: session.ended.clone() });
        loop {
            let held = sqlx::query_as(
                "SELECT epoch, id, address, key, certificate FROM leases JOIN servers ON id = server WHERE subject = $1",
            );
            match held.bind(&key.name).fetch_optional(&self.db).await? {
                Some((_, id, address, key, certificate)) if id != session.node => {
                    return Ok(Holder::Other(Node { id, address, key, certificate }));
                }
                Some((epoch, ..)) if !key.is_given_back => return Ok(ours(epoch)),
                _ => {}
            }
            // A lease that was ours a moment ago gets a new epoch, so that giving the old one back leaves it alone.
            let take = sqlx::query_scalar(
                "INSERT INTO leases (subject, server) VALUES ($1, $2) ON CONFLICT (subject)
                 DO UPDATE SET epoch = excluded.epoch WHERE leases.server = $2 AND $3 RETURNING epoch",
            );
            let take = take.bind(&key.name).bind(session.node).bind(key.is_given_back);
            if let Some(epoch) = take.fetch_optional(&self.db).await? {
                return Ok(ours(epoch));
            }
        }
    }
}

/// Whether none of the leases has ended. They then cannot change hands until the transaction is over.
pub async fn holds_all(transaction: &mut Transaction, leases: &[&Lease]) -> sqlx::Result<bool> {
    let epochs: Vec<String> = leases.iter().filter_map(|lease| Some(lease.epoch?.to_string())).collect();
    if epochs.is_empty() {
        return Ok(true);
    }
    let held = sqlx::query_scalar(
        "SELECT epoch FROM leases JOIN servers ON id = server
         WHERE epoch = ANY (CAST(string_to_array($1, ',') AS BIGINT[])) AND expires_at > clock_timestamp()
         FOR KEY SHARE OF leases",
    );
    let held: HashSet<i64> = held.bind(epochs.join(",")).fetch_all(&mut **transaction).await?.into_iter().collect();
    Ok(leases.iter().all(|lease| lease.epoch.is_none_or(|epoch| held.contains(&epoch))))
}
