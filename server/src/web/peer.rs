//! The server's end of a WebSocket of JSON messages, with its limits and heartbeat.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use kempelen_game::Millis;
use kempelen_game::protocol::Cause;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::time::{Instant, Interval, MissedTickBehavior, timeout};
use tokio_tungstenite::tungstenite;

use super::admission::Admission;

/// Anything larger is not even read, so the connection cannot go on after it.
const MAX_FRAME_BYTES: usize = 32 * 1024;
/// The library's default of 128 KiB would dwarf everything else that a spectator costs.
const READ_BUFFER_BYTES: usize = 1024;
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// A peer that says or takes nothing for this long is gone.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// Refusing costs something too, so a peer that sends this many times its rate is hung up on.
const FLOOD: NonZeroU32 = NonZeroU32::new(10).expect("above zero");

pub struct Limits {
    pub message_bytes: usize,
    pub messages_per_second: NonZeroU32,
}

/// For a page that only listens, and sends nothing but pings.
pub const LISTENER_LIMITS: Limits =
    Limits { message_bytes: 64, messages_per_second: NonZeroU32::new(10).expect("above zero") };

/// The connection has ended.
pub struct Gone;

pub enum Event<M> {
    Message(M),
    /// The peer should be told, and the message ignored.
    Refused(Cause, String),
    /// The heartbeat is due: call [`Peer::ping`].
    Quiet,
}

pub struct Peer {
    socket: WebSocket,
    message_bytes: usize,
    pace: DefaultDirectRateLimiter,
    flood: DefaultDirectRateLimiter,
    pub admission: Admission,
    heartbeat: Interval,
    unanswered_pings: u32,
    pinged_at: Option<Instant>,
    round_trip: Option<Millis>,
    overflowed: bool,
}

pub fn configure(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_frame_size(MAX_FRAME_BYTES).max_message_size(MAX_FRAME_BYTES).read_buffer_size(READ_BUFFER_BYTES)
}

fn heartbeat(interval: Duration) -> Interval {
    let mut heartbeat = tokio::time::interval(interval);
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    heartbeat
}

impl Peer {
    pub fn new(socket: WebSocket, limits: &Limits, admission: Admission) -> Peer {
        Peer {
            socket,
            message_bytes: limits.message_bytes,
            pace: RateLimiter::direct(Quota::per_second(limits.messages_per_second)),
            flood: RateLimiter::direct(Quota::per_second(limits.messages_per_second.saturating_mul(FLOOD))),
            admission,
            heartbeat: heartbeat(PING_INTERVAL),
            unanswered_pings: 0,
            pinged_at: None,
            round_trip: None,
            overflowed: false,
        }
    }

    pub fn pinging_every(self, interval: Duration) -> Peer {
        Peer { heartbeat: heartbeat(interval), ..self }
    }

    /// How long the peer has said nothing, to within one ping.
    ///
    /// It is counted in pings, so that a stall of the server's own is not held against the peer.
    pub fn silence(&self) -> Duration {
        self.heartbeat.period() * self.unanswered_pings
    }

    /// A running average, as measured by the server's own pings.
    pub fn round_trip(&self) -> Option<Millis> {
        self.round_trip
    }

    /// Waits for something to happen. It is safe to cancel.
    pub async fn next<M: DeserializeOwned>(&mut self) -> Result<Event<M>, Gone> {
        while !self.overflowed {
            let frame = tokio::select! {
                frame = self.socket.recv() => frame.ok_or(Gone)?,
                _ = self.heartbeat.tick() => return Ok(Event::Quiet),
            };
            self.unanswered_pings = 0;
            self.flood.check().map_err(|_| Gone)?;
            match frame {
                Ok(Message::Text(text)) => return Ok(self.read(text.as_bytes())),
                Ok(Message::Binary(bytes)) => return Ok(self.read(&bytes)),
                Ok(Message::Pong(_)) => self.measure(),
                Ok(Message::Ping(_) | Message::Close(_)) => {}
                Err(error) => {
                    self.overflowed =
                        matches!(error.into_inner().downcast_ref(), Some(tungstenite::Error::Capacity(_)));
                    return if self.overflowed { Ok(self.too_large()) } else { Err(Gone) };
                }
            }
        }
        Err(Gone)
    }

    pub async fn answer_listener(&mut self, event: Event<IgnoredAny>, pong: &impl Serialize) -> Result<(), Gone> {
        match event {
            Event::Message(IgnoredAny) => self.send(pong).await,
            Event::Quiet => self.ping().await,
            Event::Refused(..) => Err(Gone),
        }
    }

    pub async fn ping(&mut self) -> Result<(), Gone> {
        self.unanswered_pings += 1;
        if self.silence() > SILENCE_LIMIT || self.admission.has_lapsed().await {
            return Err(Gone);
        }
        self.pinged_at.get_or_insert_with(Instant::now);
        self.send_frame(Message::Ping(Default::default())).await
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Gone> {
        self.send_frame(Message::text(serde_json::to_string(message).map_err(|_| Gone)?)).await
    }

    pub async fn close(mut self) {
        let code = if self.overflowed { close_code::SIZE } else { close_code::NORMAL };
        self.send_frame(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await.ok();
    }

    async fn send_frame(&mut self, frame: Message) -> Result<(), Gone> {
        timeout(SILENCE_LIMIT, self.socket.send(frame)).await.ok().and_then(Result::ok).ok_or(Gone)
    }

    fn read<M: DeserializeOwned>(&self, json: &[u8]) -> Event<M> {
        if self.pace.check().is_err() || self.admission.spend_message().is_err() {
            Event::Refused(Cause::TooFast, "Too many messages a second. Slow down.".to_owned())
        } else if json.len() > self.message_bytes {
            self.too_large()
        } else {
            let malformed = |error| Event::Refused(Cause::Malformed, format!("The message cannot be read: {error}."));
            serde_json::from_slice(json).map_or_else(malformed, Event::Message)
        }
    }

    fn too_large<M>(&self) -> Event<M> {
        Event::Refused(Cause::TooLarge, format!("A message may hold {} bytes.", self.message_bytes))
    }

    fn measure(&mut self) {
        if let Some(Millis(latest)) = self.pinged_at.take().map(|pinged_at| pinged_at.elapsed().into()) {
            self.round_trip = Some(Millis(self.round_trip.map_or(latest, |average| (3 * average.0 + latest) / 4)));
        }
    }
}
