//! A connection between two nodes: frames of JSON or of plain bytes, each with its length before it.

use std::io;

use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_util::bytes::Bytes;
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use super::promptly;
use crate::Error;

/// All that a stranger can make us hold.
const MAX_GREETING_BYTES: usize = 1024;
/// Room for a still from a camera.
const MAX_FRAME_BYTES: usize = 2 << 20;

pub struct NodeConnection {
    frames: Framed<TlsStream<TcpStream>, LengthDelimitedCodec>,
    /// The node at the other end.
    pub(super) peer: i64,
}

impl NodeConnection {
    pub(super) fn new(stream: TlsStream<TcpStream>) -> NodeConnection {
        let codec = LengthDelimitedCodec::builder().max_frame_length(MAX_GREETING_BYTES).new_codec();
        NodeConnection { frames: Framed::with_capacity(stream, codec, MAX_GREETING_BYTES), peer: 0 }
    }

    pub(super) fn trust(mut self, peer: i64) -> NodeConnection {
        self.frames.codec_mut().set_max_frame_length(MAX_FRAME_BYTES);
        NodeConnection { peer, ..self }
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Error> {
        self.send_bytes(serde_json::to_vec(message).map_err(broken)?.into()).await
    }

    /// It is safe to cancel.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        serde_json::from_slice(&self.receive_bytes().await?).map_err(broken)
    }

    /// For an answer that should come at once.
    pub async fn expect<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        promptly(self.receive()).await
    }

    pub async fn send_bytes(&mut self, bytes: Bytes) -> Result<(), Error> {
        promptly(async { self.frames.send(bytes).await.map_err(broken) }).await
    }

    pub async fn expect_bytes(&mut self) -> Result<Bytes, Error> {
        promptly(self.receive_bytes()).await
    }

    async fn receive_bytes(&mut self) -> Result<Bytes, Error> {
        Ok(self.frames.next().await.ok_or(Error::Busy)?.map_err(broken)?.freeze())
    }
}

pub(super) fn broken(cause: impl Into<io::Error>) -> Error {
    tracing::debug!(cause = %cause.into(), "a connection to another server broke");
    Error::Busy
}
