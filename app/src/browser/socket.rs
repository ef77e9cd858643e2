//! A WebSocket of JSON messages that notices when it has died, and reconnects.

use std::time::Duration;

use kempelen_game::{Millis, Timestamp};
use leptos::ev;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{MessageEvent, WebSocket};

use super::now;

const TICK: Duration = Duration::from_millis(250);
const PING: &str = r#"{"type":"ping"}"#;
/// The quiet after which a ping is sent.
const PING_AFTER: Millis = Millis(2500);
/// With the quiet before the ping, nine seconds of silence.
const ANSWER_LIMIT: Millis = Millis(6500);
const FIRST_RETRY: Millis = Millis(500);
const SLOWEST_RETRY: Millis = Millis(3500);

/// Whether what the page shows can be trusted to be current.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    Connecting,
    /// The server has spoken on this connection, and its first message is always the whole state.
    Live,
    Reconnecting,
}

impl Connectivity {
    /// For styles, which dim what may be out of date.
    pub fn key(self) -> &'static str {
        match self {
            Connectivity::Connecting => "connecting",
            Connectivity::Live => "live",
            Connectivity::Reconnecting => "reconnecting",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Socket {
    pub link: RwSignal<Connectivity>,
    state: StoredValue<State>,
}

#[derive(Default)]
struct State {
    connection: Option<SendWrapper<Connection>>,
    /// When the unanswered ping, or the attempt to connect, began.
    asked_at: Option<Timestamp>,
    next_ping: Timestamp,
    retry_at: Timestamp,
    failures: i64,
    is_closed: bool,
}

struct Connection {
    socket: WebSocket,
    _on_message: Closure<dyn Fn(MessageEvent)>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.socket.set_onmessage(None);
        self.socket.close().ok();
    }
}

impl Socket {
    pub fn new() -> Socket {
        Socket { link: RwSignal::new(Connectivity::Connecting), state: StoredValue::default() }
    }

    /// Keeps a connection to `path` for as long as the calling component is shown.
    pub fn keep_open<M: DeserializeOwned>(self, path: String, receive: impl Fn(M) + Copy + 'static) {
        let path = StoredValue::new(path);
        let tend = move || self.tend(&path.read_value(), receive);
        // A phone's socket can die unnoticed while the screen is off, so waking starts afresh.
        let restart = move || {
            if !document().hidden() {
                self.hang_up();
                self.state.write_value().retry_at = now();
                tend();
            }
        };
        Effect::new(move || untrack(tend));
        super::every(TICK, tend);
        super::listen(ev::Custom::<ev::Event>::new("visibilitychange"), move |_| restart());
        super::listen(ev::online, move |_| restart());
        super::listen(ev::offline, move |_| self.hang_up());
    }

    /// For good. The connection is dropped at the next tick, since this may be called from its own handler.
    pub fn close(self) {
        self.state.write_value().is_closed = true;
    }

    /// Returns whether there was a connection to send on.
    pub fn send(self, message: &impl Serialize) -> bool {
        serde_json::to_string(message).is_ok_and(|text| self.state.read_value().send(&text))
    }

    fn tend<M: DeserializeOwned>(self, path: &str, receive: impl Fn(M) + 'static) {
        let now = now();
        let mut state = self.state.write_value();
        if state.is_closed {
            state.connection = None;
            return;
        }
        let Some(connection) = &state.connection else {
            if now >= state.retry_at {
                state.connection = self.dial(path, receive).map(SendWrapper::new);
                state.asked_at = Some(now);
            }
            return;
        };
        let is_closed = connection.socket.ready_state() >= WebSocket::CLOSING;
        if is_closed || state.asked_at.is_some_and(|asked| now - asked > ANSWER_LIMIT) {
            drop(state);
            self.hang_up();
        } else if state.asked_at.is_none() && now >= state.next_ping && state.send(PING) {
            state.asked_at = Some(now);
            state.next_ping = now + PING_AFTER;
        }
    }

    fn dial<M: DeserializeOwned>(self, path: &str, receive: impl Fn(M) + 'static) -> Option<Connection> {
        let origin = window().location().origin().ok()?;
        let socket = WebSocket::new(&format!("{}{path}", origin.replacen("http", "ws", 1))).ok()?;
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            self.state.update_value(|state| (state.asked_at, state.failures) = (None, 0));
            if self.link.get_untracked() != Connectivity::Live {
                self.link.set(Connectivity::Live);
            }
            // A newer server may send kinds of message that this page does not know.
            if let Some(Ok(message)) = event.data().as_string().map(|text| serde_json::from_str(&text)) {
                receive(message);
            }
        });
        socket.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        Some(Connection { socket, _on_message: on_message })
    }

    fn hang_up(self) {
        self.state.update_value(|state| {
            state.connection = None;
            state.failures += 1;
            // The jitter keeps a restarted server from getting every client back at once.
            let wait = (FIRST_RETRY * state.failures).min(SLOWEST_RETRY);
            state.retry_at = now() + Millis((wait.0 as f64 * (1.0 + js_sys::Math::random()) / 2.0) as i64);
        });
        self.link.set(Connectivity::Reconnecting);
    }
}

impl State {
    fn send(&self, text: &str) -> bool {
        let socket = self.connection.as_ref().map(|connection| &connection.socket);
        socket.is_some_and(|socket| socket.ready_state() == WebSocket::OPEN && socket.send_with_str(text).is_ok())
    }
}
