use std::sync::Arc;

use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{Actor, Handle, Location, Mailbox, proxy};
use crate::Error;
use crate::cluster::{Cluster, Holder, LeaseKey, RETRY_PAUSE};
use crate::tasks::{Tasks, contain};

/// Whoever sends a command waits for its answer, so a longer queue would only hide a stall.
const INBOX: usize = 16;

struct Supervisor<A: Actor> {
    id: A::Id,
    actor: A,
    mailbox: Mailbox<A>,
    cluster: Arc<Cluster>,
    lease_key: LeaseKey,
}

/// `state` stands in until the handle is [ready](Handle::ready).
pub fn spawn<A: Actor>(
    tasks: &Tasks,
    cluster: &Arc<Cluster>,
    lease_key: LeaseKey,
    id: A::Id,
    actor: A,
    state: A::State,
) -> Arc<Handle<A>> {
    let (state, location) = (watch::Sender::new(Arc::new(state)), watch::Sender::new(Location::Undecided));
    let (whole_audience, (inbox, requests)) = (watch::Sender::default(), mpsc::channel(INBOX));
    let handle = Arc::new(Handle {
        requests: inbox,
        state: state.subscribe(),
        location: location.subscribe(),
        audience: watch::Sender::default(),
        whole_audience: whole_audience.subscribe(),
        retired: CancellationToken::new(),
    });
    let mailbox = Mailbox {
        requests,
        audience: handle.audience.subscribe(),
        retired: handle.retired.clone(),
        state,
        location,
        whole_audience,
        handle: Arc::downgrade(&handle),
        own_handle: Some(handle.clone()),
    };
    tasks.spawn(Supervisor { id, actor, mailbox, cluster: cluster.clone(), lease_key }.run());
    handle
}

impl<A: Actor> Supervisor<A> {
    async fn run(mut self) {
        while !self.mailbox.requests.is_closed() {
            let waiting = self.mailbox.requests.len();
            // After any failure, a panic too, the actor starts afresh from what is stored.
            let Err(error) = contain(self.attempt()).await.flatten() else { break };
            if *self.mailbox.location.borrow() == Location::Stalled {
                // These have waited through a whole attempt, so their senders are told to try again.
                (0..waiting).for_each(|_| drop(self.mailbox.requests.try_recv()));
            } else {
                tracing::warn!(id = %self.id, ?error, "the {} waits until it can be taken up again", A::KIND);
                self.mailbox.keep_loaded(true);
                self.mailbox.publish_from(Location::Stalled, A::stalled(&self.mailbox.state()));
            }
            if self.mailbox.retired.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await.is_none() {
                break;
            }
        }
    }

    /// Succeeds when this node no longer needs the actor.
    async fn attempt(&mut self) -> Result<(), Error> {
        match self.cluster.claim(&self.lease_key).await? {
            // Boxed, so that a site with one server does not carry its state for every actor.
            Holder::Other(node) => Box::pin(proxy::run(&self.cluster, node, self.id, &mut self.mailbox)).await,
            Holder::Us(lease) => {
                lease
                    .ended
                    .run_until_cancelled(self.actor.run(&mut self.mailbox, &lease))
                    .await
                    .ok_or(Error::Busy)??;
                self.cluster.give_back(&self.lease_key, lease).await;
                Ok(())
            }
        }
    }
}
