//! The `kempelen` program on a free loopback port, and clients for it.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, HandshakeError, Message, WebSocket};
use ureq::http;

pub const PASSWORD: &str = "correct horse";
/// Fails a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn kempelen(words: &[&str], data: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kempelen"));
    command.args(words).arg("--data").arg(data).env_remove("KEMPELEN_DATABASE_URL").env("KEMPELEN_LOG", "error");
    command
}

pub struct Server {
    pub address: String,
    pub data: TempDir,
    process: Child,
}

impl Server {
    pub fn start() -> Server {
        let data = TempDir::new().unwrap();
        let (process, address) = launch(data.path());
        Server { address, data, process }
    }

    /// As by `kill -9`. It comes back on another port.
    pub fn crash_and_restart(&mut self) {
        self.kill();
        (self.process, self.address) = launch(self.data.path());
    }

    pub fn visitor(&self) -> Client {
        Client { address: self.address.clone(), headers: Vec::new() }
    }

    pub fn member(&self, name: &str) -> Client {
        let reply = self.visitor().post("/form/sign-up", &format!("name={name}&password={PASSWORD}"));
        self.visitor().with("cookie", reply.header("set-cookie").split(';').next().unwrap())
    }

    fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(data: &Path) -> (Child, String) {
    let mut process = kempelen(&["serve", "--listen", "127.0.0.1:0"], data).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| Some(line.split_once("running at http://")?.1.to_owned()));
    (process, address.expect("the server prints its address"))
}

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

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{} is not JSON: {}", self.status, self.body))
    }
}

impl Client {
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
        let (parts, mut body) = self.begin(method, path, body).into_parts();
        let body = String::from_utf8_lossy(&body.with_config().read_to_vec().unwrap()).into_owned();
        Reply { status: parts.status.as_u16(), body, headers: parts.headers }
    }

    /// Returns as soon as the headers have come.
    pub fn begin(&self, method: &str, path: &str, body: &str) -> http::Response<ureq::Body> {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let mut request = http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
        match method {
            "GET" => agent.run(request.body(()).unwrap()).unwrap(),
            _ => agent.run(request.body(body).unwrap()).unwrap(),
        }
    }

    /// Starts a game against the weakest level, as White, and returns its id.
    pub fn play_engine(&self, clock: &str) -> String {
        let form = format!("level=1&side=white&clock={}", clock.replace('+', "%2B"));
        self.post("/form/play-engine", &form).json().as_str().unwrap().to_owned()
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
        self.0.send(Message::text(message.to_string())).unwrap();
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
