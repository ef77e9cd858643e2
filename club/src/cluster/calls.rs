//! What one node asks of another. Each call has an encrypted connection of its own, which opens with the callee's key.

use std::sync::{Arc, PoisonError};

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, TcpStream};

use super::connection::{NodeConnection, broken};
use super::membership::Node;
use super::{Cluster, RETRY_PAUSE, promptly, tls};
use crate::tasks::Callback;
use crate::{Error, secret};

#[derive(Serialize, Deserialize)]
struct Greeting {
    key: String,
    from: i64,
    purpose: String,
}

pub struct Answerer {
    purpose: &'static str,
    answer: Callback<NodeConnection>,
}

impl Cluster {
    /// `answer` is cut short if the caller leaves the site.
    pub(crate) fn on_call<Service, Work>(
        &self,
        purpose: &'static str,
        service: &Arc<Service>,
        answer: impl Fn(Arc<Service>, NodeConnection) -> Work + Send + Sync + 'static,
    ) where
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let answerer = Answerer { purpose, answer: Callback::new(service, answer) };
        self.answerers.write().unwrap_or_else(PoisonError::into_inner).push(answerer);
    }

    pub(crate) async fn call(&self, node: &Node, purpose: &str) -> Result<NodeConnection, Error> {
        let from = self.joined.get().ok_or(Error::Busy)?.session()?.node;
        let stream = promptly(async { tls::connect(&node.address, &node.certificate).await.map_err(broken) }).await?;
        let mut connection = NodeConnection::new(stream).trust(node.id);
        connection.send(&Greeting { key: node.key.clone(), from, purpose: purpose.to_owned() }).await?;
        Ok(connection)
    }

    /// Waits until the node at the other end has left the site. A frozen one never hangs up.
    pub(crate) fn peer_left(&self, connection: &NodeConnection) -> impl Future<Output = ()> + use<'_> {
        self.departure(connection.peer)
    }

    pub(super) async fn keep_answering(self: Arc<Self>, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.tasks.spawn(self.clone().answer(stream).map(drop)),
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    async fn answer(self: Arc<Self>, stream: TcpStream) -> Result<(), Error> {
        let stream = promptly(async { self.joined().identity.accept(stream).await.map_err(broken) }).await?;
        let mut connection = NodeConnection::new(stream);
        let Greeting { key, from, purpose } = connection.expect().await?;
        // Comparing hashes tells a guesser nothing by the time it takes.
        if secret::hash(&key) != secret::hash(&self.joined().key) {
            return Err(Error::BadToken);
        }
        let talk = {
            let answerers = self.answerers.read().unwrap_or_else(PoisonError::into_inner);
            let answerer = answerers.iter().find(|answerer| answerer.purpose == purpose).ok_or(Error::Busy)?;
            answerer.answer.call(connection.trust(from))
        };
        tokio::select! {
            () = self.departure(from) => Err(Error::Busy),
            outcome = talk => outcome,
        }
    }
}
