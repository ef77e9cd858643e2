//! A browser or a program, as the server sees it.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, HandshakeError, Message, WebSocket};
use ureq::http;

use crate::PASSWORD;

pub const ALL_SCOPES: &[&str] = &["board:play", "bot:play", "challenge:read", "challenge:write", "tournament:write"];
/// Fails a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Client {
    pub address: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Reply {
    pub status: u16,
    pub body: String,
    headers: http::HeaderMap,
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// As a browser would send it back.
    pub fn cookie(&self, name: &str) -> &str {
        let mut cookies = self.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap());
        cookies.find(|cookie| cookie.starts_with(name)).unwrap().split(';').next().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{} is not JSON: {}", self.status, self.body))
    }
}

impl Client {
    pub fn new(address: &str) -> Client {
        Client { address: address.to_owned(), headers: Vec::new() }
    }

    pub fn sign_up(&self, name: &str) -> Client {
        let reply = self.post("/form/sign-up", &format!("name={name}&password={PASSWORD}"));
        self.with("cookie", reply.cookie("kempelen_session"))
    }

    /// The same member at another server of the site.
    pub fn at(&self, address: &str) -> Client {
        Client { address: address.to_owned(), ..self.clone() }
    }

    pub fn post_json(&self, path: &str, body: &Value) -> Reply {
        self.with("content-type", "application/json").request("POST", path, &body.to_string())
    }

    /// Adds a new API token with these scopes.
    pub fn with_token(&self, scopes: &[&str]) -> Client {
        let request = json!({"request": {"type": "create_token", "description": "test", "scopes": scopes}});
        self.with(
            "authorization",
            &format!("Bearer {}", self.post_json("/form/account", &request).json().as_str().unwrap()),
        )
    }

    pub fn with(&self, name: &'static str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn get(&self, path: &str) -> Reply {
        self.request("GET", path, "")
    }

    pub fn post(&self, path: &str, form: &str) -> Reply {
        self.with("content-type", "application/x-www-form-urlencoded").request("POST", path, form)
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> Reply {
        self.try_request(method, path, body).unwrap()
    }

    pub fn try_request(&self, method: &str, path: &str, body: &str) -> Result<Reply, ureq::Error> {
        let (parts, mut body) = self.try_begin(method, path, body)?.into_parts();
        let body = String::from_utf8_lossy(&body.with_config().read_to_vec()?).into_owned();
        Ok(Reply { status: parts.status.as_u16(), body, headers: parts.headers })
    }

    /// Returns as soon as the headers have come.
    pub fn begin(&self, method: &str, path: &str, body: &str) -> http::Response<ureq::Body> {
        self.try_begin(method, path, body).unwrap()
    }

    fn try_begin(&self, method: &str, path: &str, body: &str) -> Result<http::Response<ureq::Body>, ureq::Error> {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let mut request = http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
        match method {
            "GET" | "OPTIONS" | "DELETE" | "TRACE" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        }
    }

    /// Starts a game against the weakest level, as White, and returns its id.
    pub fn play_engine(&self, clock: &str) -> String {
        let form = format!("opponent=engine&level=1&side=white&clock={}", clock.replace('+', "%2B"));
        self.post("/form/new-game", &form).json().as_str().unwrap()[1..].to_owned()
    }

    /// Fails with the status of a refused handshake.
    pub fn socket(&self, path: &str) -> Result<Socket, u16> {
        let mut request = format!("ws://{}{path}", self.address).into_client_request().unwrap();
        for (name, value) in &self.headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Socket(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Also returns the game from the first snapshot.
    pub fn join(&self, game: &str) -> (Socket, Value) {
        let mut socket = self.socket(&format!("/socket/game/{game}")).unwrap();
        let snapshot = socket.receive().unwrap();
        assert_eq!(snapshot["type"], "snapshot");
        (socket, snapshot["game"].clone())
    }
}

pub struct Socket(WebSocket<TcpStream>);

impl Socket {
    pub fn send(&mut self, message: impl ToString) {
        self.try_send(message).unwrap();
    }

    pub fn try_send(&mut self, message: impl ToString) -> Result<(), Box<tungstenite::Error>> {
        self.0.send(Message::text(message.to_string())).map_err(Box::new)
    }

    /// Nothing, once the server has closed the socket.
    pub fn receive(&mut self) -> Option<Value> {
        let began = std::time::Instant::now();
        loop {
            assert!(began.elapsed() < PATIENCE, "nothing came but pings");
            match self.0.read() {
                Ok(Message::Text(text)) => return Some(serde_json::from_str(&text).unwrap()),
                Ok(Message::Close(_)) | Err(_) => return None,
                Ok(_) => {}
            }
        }
    }

    pub fn until(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.receive()).find(is_it).expect("the socket closed first")
    }

    /// Sends a message, and returns the acknowledgement, refusal or pong that answers it.
    pub fn ask(&mut self, message: impl ToString) -> Value {
        self.send(message);
        self.until(|reply| ["ack", "refused", "pong"].iter().any(|kind| reply["type"] == *kind))
    }
}
