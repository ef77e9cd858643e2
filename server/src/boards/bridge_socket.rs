//! A bridge's connection to its board.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::Extension;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use kempelen_club::boards::{BridgeConnection, BridgePass};
use kempelen_club::{Club, Error};
use kempelen_game::bridge::{BoardState, BridgeMessage, PROTOCOL_VERSION, ServerMessage};
use kempelen_game::protocol::Cause;

use crate::web::admission::Admission;
use crate::web::error::HttpError;
use crate::web::guards::bearer_token;
use crate::web::peer::{self, Event, Gone, Limits, Peer};

/// A real robot reports a few legs a second, and a simulator at top speed some hundreds.
const LIMITS: Limits =
    Limits { message_bytes: 16 * 1024, messages_per_second: NonZeroU32::new(2000).expect("above zero") };
/// A player's clock may be running, so a bridge that has frozen has to be noticed long before its socket is given up.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const SILENCE_THAT_IS_AN_OUTAGE: Duration = Duration::from_secs(3);

pub async fn connect(
    State(club): State<Club>,
    headers: HeaderMap,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let pass = club.boards().bridge_pass(bearer_token(&headers).ok_or(Error::BadToken)?).await?;
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LIMITS, admission).pinging_every(PING_INTERVAL);
        converse(&mut peer, pass).await.ok();
        peer.close().await;
    }))
}

async fn converse(peer: &mut Peer, pass: BridgePass) -> Result<(), Gone> {
    let hello = loop {
        match understand(peer.next().await?, peer).await? {
            Some(hello @ BridgeMessage::Hello { version: PROTOCOL_VERSION, .. }) => break hello,
            Some(_) => {
                let reason = format!("This server needs a hello in version {PROTOCOL_VERSION} of the bridge protocol.");
                return peer.send(&ServerMessage::Refused { reason }).await;
            }
            None => {}
        }
    };
    let mut link = pass.connect().await;
    link.report(hello).await;
    let mut watchdog = Watchdog::default();
    loop {
        tokio::select! {
            message = link.next() => peer.send(&message.ok_or(Gone)?).await?,
            event = peer.next() => {
                watchdog.check(peer.silence(), &link).await;
                if let Some(message) = understand(event?, peer).await? {
                    watchdog.overhear(&message);
                    link.report(message).await;
                }
            }
        }
    }
}

/// Speaks for a bridge that has fallen silent, and takes that back when it is heard again.
#[derive(Default)]
struct Watchdog {
    /// As the bridge last reported it.
    state: Option<BoardState>,
    is_silent: bool,
}

impl Watchdog {
    fn overhear(&mut self, message: &BridgeMessage) {
        if let BridgeMessage::State { state } = message {
            self.state = Some(state.clone());
        }
    }

    async fn check(&mut self, silence: Duration, link: &BridgeConnection) {
        let is_silent = silence >= SILENCE_THAT_IS_AN_OUTAGE;
        match (std::mem::replace(&mut self.is_silent, is_silent), is_silent, &self.state) {
            (false, true, _) => {
                link.report(BridgeMessage::Outage { lasted: (silence + PING_INTERVAL).into() }).await;
                let state = BoardState::RobotOffline { reason: "The board has stopped answering the site.".to_owned() };
                link.report(BridgeMessage::State { state }).await;
            }
            (true, false, Some(state)) => link.report(BridgeMessage::State { state: state.clone() }).await,
            _ => {}
        }
    }
}

async fn understand(event: Event<BridgeMessage>, peer: &mut Peer) -> Result<Option<BridgeMessage>, Gone> {
    match event {
        Event::Message(message) => Ok(Some(message)),
        Event::Quiet => peer.ping().await.map(|()| None),
        Event::Refused(cause, reason) => {
            tracing::warn!(reason, "refused a bridge's message");
            // A newer bridge may say things that this server does not know. Any other loss calls for a fresh start.
            if cause == Cause::Malformed { Ok(None) } else { Err(Gone) }
        }
    }
}
