//! Carries a request to the server on which a board's actor runs. Video uses it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kempelen_game::BoardId;
use tokio_util::bytes::Bytes;

use super::Boards;
use crate::Error;
use crate::actors::Location;
use crate::cluster::NodeConnection;

pub const FORWARDING_CALL: &str = "forwarded request";
/// Longer than a request waits for a camera's still.
const ANSWER_WAIT: Duration = Duration::from_secs(10);

/// A request or its answer. Neither means anything to the club.
pub struct Forwarded {
    pub head: String,
    pub body: Bytes,
}

pub type Handler = Box<dyn Fn(Forwarded) -> BoxFuture<'static, Forwarded> + Send + Sync>;

impl Boards {
    /// Sets what answers the requests that other servers forward to this one.
    pub fn on_forwarded<Answer>(&self, handler: impl Fn(Forwarded) -> Answer + Send + Sync + 'static)
    where
        Answer: Future<Output = Forwarded> + Send + 'static,
    {
        self.forwarded_handler.get_or_init(|| Box::new(move |request| handler(request).boxed()));
    }

    pub fn runs_elsewhere(&self, id: BoardId) -> bool {
        self.in_use(id).is_ok_and(|board| matches!(*board.actor.location().borrow(), Location::Elsewhere(_)))
    }

    pub async fn forward(&self, id: BoardId, request: Forwarded) -> Result<Forwarded, Error> {
        let Location::Elsewhere(node) = self.in_use(id)?.actor.location().borrow().clone() else {
            return Err(Error::Busy);
        };
        let mut connection = self.cluster.call(&node, FORWARDING_CALL).await?;
        connection.send(&request.head).await?;
        connection.send_bytes(request.body).await?;
        let head = tokio::time::timeout(ANSWER_WAIT, connection.receive()).await.map_err(|_| Error::Busy)??;
        Ok(Forwarded { head, body: connection.expect_bytes().await? })
    }

    pub(super) async fn answer_forwarded(self: Arc<Self>, mut connection: NodeConnection) -> Result<(), Error> {
        let request = Forwarded { head: connection.expect().await?, body: connection.expect_bytes().await? };
        let answer = self.forwarded_handler.get().ok_or(Error::Busy)?(request).await;
        connection.send(&answer.head).await?;
        connection.send_bytes(answer.body).await
    }
}
