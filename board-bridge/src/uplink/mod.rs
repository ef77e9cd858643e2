//! The bridge's WebSocket to the server. It dials out, so it works from behind a home router.

mod http;
mod outbox;

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use kempelen_game::bridge::{
    BridgeMessage, Demand, PATH, PING_INTERVAL, PROTOCOL_VERSION, SILENCE_LIMIT, ServerMessage,
};
use tokio::{
    net::TcpStream,
    sync::{broadcast::error::RecvError, mpsc, watch},
    time::{Instant, interval_at, sleep, sleep_until, timeout},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{
        self, Message,
        client::IntoClientRequest,
        handshake::client::Request,
        http::{HeaderValue, StatusCode, header::AUTHORIZATION},
        protocol::WebSocketConfig,
    },
};

pub use self::{http::Http, outbox::Outbox};
use crate::{ControllerCommand, Settings, backoff};

/// For the name look-up and the TCP, TLS and WebSocket handshakes together, on a poor line.
const CONNECT_LIMIT: Duration = Duration::from_secs(20);

/// The server's messages are a few hundred bytes.
const LARGEST_MESSAGE_BYTES: usize = 64 * 1024;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// A failure that trying again cannot cure.
#[derive(Debug, thiserror::Error)]
pub enum UplinkError {
    #[error("{0:?} is not a server's address; it should look like https://chess.example.org")]
    Address(String),
    #[error("the board's token is empty or has characters that no token has")]
    MalformedToken,
    #[error("the server refused the board's token; it is wrong or has been revoked")]
    Unauthorized,
    #[error("the server refused this bridge: {0}")]
    Refused(String),
}

/// What the person beside the board may want to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Connected,
    /// Given once for each cause in a row, not for each attempt.
    Disconnected(String),
    /// A line from the server.
    Said(String),
}

enum Ending {
    Fatal(UplinkError),
    Lost(String),
}

impl From<tungstenite::Error> for Ending {
    fn from(error: tungstenite::Error) -> Self {
        match error {
            tungstenite::Error::Http(response) if response.status() == StatusCode::UNAUTHORIZED => {
                Self::Fatal(UplinkError::Unauthorized)
            }
            error => Self::Lost(error.to_string()),
        }
    }
}

pub struct Uplink {
    request: Request,
    hello: BridgeMessage,
    http: Http,
    demand: watch::Sender<Demand>,
}

impl Uplink {
    /// `server` is the site's address, with the scheme `http`, `https`, `ws` or `wss`.
    pub fn new(server: &str, token: &str, settings: &Settings, simulated: bool) -> Result<Self, UplinkError> {
        let bad_address = || UplinkError::Address(server.into());
        let (scheme, site) = server.trim().split_once("://").ok_or_else(bad_address)?;
        let (scheme, http_scheme) = match scheme.to_ascii_lowercase().as_str() {
            "http" | "ws" => ("ws", "http"),
            "https" | "wss" => ("wss", "https"),
            _ => return Err(bad_address()),
        };
        let site = site.trim_end_matches('/').trim_end_matches(PATH);
        let mut request = format!("{scheme}://{site}{PATH}").into_client_request().map_err(|_| bad_address())?;

        let token = token.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(UplinkError::MalformedToken);
        }
        let mut bearer = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| UplinkError::MalformedToken)?;
        bearer.set_sensitive(true);
        request.headers_mut().insert(AUTHORIZATION, bearer.clone());
        Ok(Self {
            request,
            hello: BridgeMessage::Hello {
                version: PROTOCOL_VERSION,
                simulated,
                layout: settings.layout(),
                equipment: settings.equipment(),
            },
            http: Http::new(format!("{http_scheme}://{site}"), bearer),
            demand: watch::Sender::default(),
        })
    }

    /// The pictures that the site wants: none while it is out of reach.
    pub(crate) fn demand(&self) -> watch::Receiver<Demand> {
        self.demand.subscribe()
    }

    pub(crate) fn http(&self) -> &Http {
        &self.http
    }

    /// Stays connected, through any number of outages, until the server turns this bridge away.
    pub async fn run(
        &self,
        outbox: &Outbox,
        commands: mpsc::Sender<ControllerCommand>,
        mut notify: impl FnMut(Notice),
    ) -> UplinkError {
        // This fails only if the program has chosen a provider already, and then that one serves.
        let _ = cryptography().install_default();
        let mut waits = backoff::waits();
        let mut last_cause = None;
        loop {
            let ending = match self.connect().await {
                Ok(mut socket) => {
                    let opened = Instant::now();
                    notify(Notice::Connected);
                    last_cause = None;
                    let Err(ending) = self.converse(&mut socket, outbox, &commands, &mut notify).await;
                    self.demand.send_replace(Demand::default());
                    // A server that accepts and at once hangs up must not be hammered.
                    if opened.elapsed() > PING_INTERVAL {
                        waits = backoff::waits();
                    }
                    ending
                }
                Err(ending) => ending,
            };
            match ending {
                Ending::Fatal(error) => return error,
                Ending::Lost(cause) if last_cause.as_ref() == Some(&cause) => {}
                Ending::Lost(cause) => notify(Notice::Disconnected(last_cause.insert(cause).clone())),
            }
            sleep(waits.next().unwrap_or_default()).await;
        }
    }

    async fn connect(&self) -> Result<Socket, Ending> {
        let config = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE_BYTES));
        let connecting = connect_async_with_config(self.request.clone(), Some(config), true);
        let connected = timeout(CONNECT_LIMIT, connecting).await.map_err(|_| Ending::Lost("no answer".into()))?;
        Ok(connected?.0)
    }

    async fn converse(
        &self,
        socket: &mut Socket,
        outbox: &Outbox,
        commands: &mpsc::Sender<ControllerCommand>,
        notify: &mut impl FnMut(Notice),
    ) -> Result<std::convert::Infallible, Ending> {
        // The server repeats its request on a new socket, and only an answer to that one counts.
        outbox.forget_shown();
        let (present, mut news) = outbox.subscribe();
        send(socket, [self.hello.clone()].into_iter().chain(present)).await?;

        let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        let mut heard = Instant::now();
        loop {
            tokio::select! {
                frame = socket.next() => {
                    heard = Instant::now();
                    match frame.transpose()? {
                        Some(Message::Text(text)) => receive(&text, outbox, commands, &self.demand, notify).await?,
                        Some(Message::Close(_)) | None => return Err(Ending::Lost("the server hung up".into())),
                        Some(_) => {}
                    }
                }
                message = news.recv() => match message {
                    Ok(message) => send(socket, [message]).await?,
                    Err(RecvError::Lagged(_) | RecvError::Closed) => {
                        let present;
                        (present, news) = outbox.subscribe();
                        send(socket, present).await?;
                    }
                },
                _ = pings.tick() => send_frame(socket, Message::Ping(Default::default())).await?,
                () = sleep_until(heard + SILENCE_LIMIT) => return Err(Ending::Lost("the server fell silent".into())),
            }
        }
    }
}

#[allow(deprecated, reason = "the other provider is a large C library to build on a Raspberry Pi")]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

async fn receive(
    text: &str,
    outbox: &Outbox,
    commands: &mpsc::Sender<ControllerCommand>,
    demand: &watch::Sender<Demand>,
    notify: &mut impl FnMut(Notice),
) -> Result<(), Ending> {
    let command = match serde_json::from_str(text) {
        Ok(ServerMessage::Show(request)) => {
            outbox.forget_shown();
            ControllerCommand::Show(Box::new(request))
        }
        Ok(ServerMessage::Operate { command }) => ControllerCommand::Operate(command),
        Ok(ServerMessage::Grid { grid }) => ControllerCommand::Mark(grid),
        Ok(ServerMessage::Refused { reason }) => return Err(Ending::Fatal(UplinkError::Refused(reason))),
        Ok(ServerMessage::Say { text }) => {
            notify(Notice::Said(text));
            return Ok(());
        }
        Ok(ServerMessage::Demand(wanted)) => {
            demand.send_replace(wanted);
            return Ok(());
        }
        Err(error) => {
            tracing::warn!("skipped a message from the server: {error}");
            return Ok(());
        }
    };
    commands.send(command).await.map_err(|_| Ending::Lost("the bridge is stopping".into()))
}

async fn send(socket: &mut Socket, messages: impl IntoIterator<Item = BridgeMessage>) -> Result<(), Ending> {
    for message in messages {
        let json = serde_json::to_string(&message).expect("bridge messages have only string keys");
        send_frame(socket, Message::text(json)).await?;
    }
    Ok(())
}

async fn send_frame(socket: &mut Socket, frame: Message) -> Result<(), Ending> {
    let sent = timeout(SILENCE_LIMIT, socket.send(frame)).await;
    Ok(sent.map_err(|_| Ending::Lost("the server stopped reading".into()))??)
}
