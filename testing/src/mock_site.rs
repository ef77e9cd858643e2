//! The server's end of a bridge's socket, on loopback.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use kempelen_game::bridge::{BridgeMessage, PATH, ServerMessage, ShowRequest};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async};

pub const TOKEN: &str = "the-right-token";

/// Only a hung test waits this long, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Site {
    listener: TcpListener,
    pub url: String,
}

pub struct Connection(pub WebSocketStream<TcpStream>);

impl Site {
    pub async fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        Self { url: format!("http://{}/", listener.local_addr().unwrap()), listener }
    }

    /// The next bridge to dial, or `None` if it was refused for its token.
    #[allow(clippy::result_large_err, reason = "the handshake's callback has this type")]
    pub async fn accept(&self) -> Option<Connection> {
        let (stream, _) = timeout(PATIENCE, self.listener.accept()).await.unwrap().unwrap();
        stream.set_nodelay(true).unwrap();
        let check = |request: &Request, response: Response| {
            assert_eq!(request.uri(), PATH);
            if request.headers()["authorization"] == format!("Bearer {TOKEN}") {
                Ok(response)
            } else {
                Err(Response::builder().status(401).body(None).unwrap())
            }
        };
        accept_hdr_async(stream, check).await.ok().map(Connection)
    }
}

impl Connection {
    pub async fn send(&mut self, message: ServerMessage) {
        self.0.send(Message::text(serde_json::to_string(&message).unwrap())).await.unwrap();
    }

    pub async fn next(&mut self) -> BridgeMessage {
        loop {
            if let Message::Text(text) = timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap() {
                return serde_json::from_str(&text).unwrap();
            }
        }
    }

    /// Every message up to and including the first that is `wanted`.
    pub async fn until(&mut self, wanted: impl Fn(&BridgeMessage) -> bool) -> Vec<BridgeMessage> {
        let mut messages = vec![self.next().await];
        while !messages.last().is_some_and(&wanted) {
            messages.push(self.next().await);
        }
        messages
    }

    /// Returns what the bridge said on the way to showing the request.
    pub async fn show(&mut self, request: ShowRequest) -> Vec<BridgeMessage> {
        let shown = BridgeMessage::Shown { id: request.id };
        self.send(ServerMessage::Show(request)).await;
        self.until(|message| *message == shown).await
    }
}
