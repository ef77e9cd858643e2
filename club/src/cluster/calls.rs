//! What one server asks of another. Each call has a connection of its own, which opens with the callee's key.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::FutureExt;
use kempelen_game::Refusal;
use kempelen_game::boards::BoardId;
use kempelen_game::view::GameId;
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_util::bytes::Bytes;

use super::{Cluster, Link, RETRY_PAUSE, Server, promptly};
use crate::{Club, Error, ErrorKind, secret};

/// Longer than a request waits for a camera's still.
const PARCEL_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// These two last for as long as the caller mirrors the game or board.
    Game(GameId),
    Board(BoardId),
    Parcel,
}

#[derive(Serialize, Deserialize)]
struct Greeting {
    key: String,
    from: i64,
    call: Call,
}

/// A request to a board's server, or its answer, that means nothing to the club. Video uses it.
pub struct Parcel {
    pub label: String,
    pub contents: Bytes,
}

/// The outcome of a command, on its way back to the server that forwarded it.
#[derive(Serialize, Deserialize)]
pub enum Verdict<T> {
    Done(T),
    Refused(Refusal),
    Denied(ErrorKind, String),
    Unavailable,
}

impl<T> From<Result<T, Error>> for Verdict<T> {
    fn from(outcome: Result<T, Error>) -> Verdict<T> {
        match outcome {
            Ok(done) => Verdict::Done(done),
            Err(Error::Refused(refusal)) => Verdict::Refused(refusal),
            Err(Error::Busy | Error::Database(_)) => Verdict::Unavailable,
            Err(error) => Verdict::Denied(error.kind(), error.to_string()),
        }
    }
}

/// Those who wait for forwarded commands, which are answered in order.
pub struct Replies<T>(VecDeque<oneshot::Sender<Result<T, Error>>>);

impl<T> Replies<T> {
    pub fn new() -> Replies<T> {
        Replies(VecDeque::new())
    }

    pub fn push(&mut self, reply: oneshot::Sender<Result<T, Error>>) {
        self.0.push_back(reply);
    }

    pub fn answer(&mut self, verdict: Verdict<T>) {
        let outcome = match verdict {
            Verdict::Done(done) => Ok(done),
            Verdict::Refused(refusal) => Err(refusal.into()),
            Verdict::Denied(kind, text) => Err(Error::Relayed(kind, text)),
            Verdict::Unavailable => Err(Error::Busy),
        };
        self.0.pop_front().map(|reply| reply.send(outcome));
    }
}

impl Cluster {
    pub async fn call(&self, server: &Server, call: Call) -> Result<Link, Error> {
        let from = self.joined.get().ok_or(Error::Busy)?.term()?.server;
        let stream = promptly(async { TcpStream::connect(&server.address).await.map_err(|_| Error::Busy) }).await?;
        let mut link = Link::new(stream).trust(server.id);
        link.send(&Greeting { key: server.key.clone(), from, call }).await?;
        Ok(link)
    }

    /// Waits until the server at the other end has left the site. A frozen one never hangs up.
    pub fn desertion(&self, link: &Link) -> impl Future<Output = ()> + use<'_> {
        self.departure(link.peer)
    }

    pub async fn deliver(&self, server: &Server, parcel: Parcel) -> Result<Parcel, Error> {
        let mut link = self.call(server, Call::Parcel).await?;
        link.send(&parcel.label).await?;
        link.send_bytes(parcel.contents).await?;
        let label = tokio::time::timeout(PARCEL_WAIT, link.receive()).await.map_err(|_| Error::Busy)??;
        Ok(Parcel { label, contents: promptly(link.receive_bytes()).await? })
    }
}

impl Club {
    /// Sets what answers the parcels that other servers send to this one's boards.
    pub fn take_parcels<Answer>(&self, courier: impl Fn(Parcel) -> Answer + Send + Sync + 'static)
    where
        Answer: Future<Output = Parcel> + Send + 'static,
    {
        self.0.cluster.courier.get_or_init(|| Box::new(move |parcel| courier(parcel).boxed()));
    }

    pub(super) async fn keep_answering(self, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.0.tasks.spawn(self.clone().answer(Link::new(stream)).map(drop)),
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    }

    async fn answer(self, mut link: Link) -> Result<(), Error> {
        let Greeting { key, from, call } = link.expect().await?;
        // Comparing hashes tells a guesser nothing by the time it takes.
        if secret::hash(&key) != secret::hash(&self.joined().key) {
            return Err(Error::BadToken);
        }
        let mut link = link.trust(from);
        let talk = async {
            match call {
                Call::Game(id) => self.serve_game_mirror(id, &mut link).await,
                Call::Board(id) => self.serve_board_mirror(id, &mut link).await,
                Call::Parcel => {
                    let parcel =
                        Parcel { label: link.expect().await?, contents: promptly(link.receive_bytes()).await? };
                    let answer = self.0.cluster.courier.get().ok_or(Error::Busy)?(parcel).await;
                    link.send(&answer.label).await?;
                    link.send_bytes(answer.contents).await
                }
            }
        };
        tokio::select! {
            () = self.0.cluster.departure(from) => Err(Error::Busy),
            outcome = talk => outcome,
        }
    }
}
