//! A server on a fresh data folder, and its members.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kempelen_game::GameId;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use ureq::http::{Request, Response};

pub const PASSWORD: &str = "correct horse";
pub const FORM: &str = "application/x-www-form-urlencoded";

/// How long a client waits for an answer.
pub const PATIENCE: Duration = Duration::from_secs(10);
const BUFFER_BYTES: usize = 16 << 10;

pub type Socket = WebSocketStream<TcpStream>;

pub struct Server {
    pub address: String,
    process: Child,
    data: TempDir,
}

impl Server {
    pub async fn kempelen(program: &Path) -> Result<Server> {
        let mut command = Command::new(program);
        // As a trusted proxy, the generator can give each request an address of its own.
        command.args(["serve", "--listen", "127.0.0.1:0", "--trusted-proxy", "127.0.0.1", "--log", "error"]);
        Server::start(command).await.with_context(|| format!("cannot start {}", program.display()))
    }

    pub async fn start(mut command: Command) -> Result<Server> {
        let data = TempDir::new()?;
        command.env_clear().env("KEMPELEN_DATA", data.path()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn()?;
        let mut lines = BufReader::new(process.stdout.take().context("no output")?).lines();
        loop {
            let line = lines.next_line().await?.context("the server stopped")?;
            if let Some((_, address)) = line.split_once("running at http://") {
                return Ok(Server { address: address.to_owned(), process, data });
            }
        }
    }

    /// Puts a file's games into a public collection, with ids that follow those already there.
    pub async fn import(&self, program: &Path, pgn: &Path) -> Result<()> {
        self.command(program, &["import", &pgn.to_string_lossy()]).await
    }

    pub async fn command(&self, program: &Path, words: &[&str]) -> Result<()> {
        let output = Command::new(program).args(words).arg("--data").arg(self.data.path()).output().await?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Returns only with an error, once the server has held more than this.
    pub async fn keep_within(&self, megabytes: u64) -> Result<()> {
        loop {
            let [_, peak] = self.memory()?;
            ensure!(peak <= megabytes, "the server reached {peak} MB, and the cap is {megabytes}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub fn visitor(&self) -> Client {
        let settings = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        // The usual buffers cost the generator more than a refusal costs the server.
        let settings = settings.input_buffer_size(BUFFER_BYTES).output_buffer_size(BUFFER_BYTES);
        let agent = settings.timeout_recv_response(Some(PATIENCE)).build().new_agent();
        Client { address: self.address.clone(), agent, name: String::new(), headers: Vec::new() }
    }

    /// The resident megabytes now, and the most that there have been.
    pub fn memory(&self) -> Result<[u64; 2]> {
        let status = self.read_proc("status")?;
        let megabytes = |field| {
            let line = status.lines().find_map(|line| line.strip_prefix(field))?;
            Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024 / 1_000_000)
        };
        megabytes("VmRSS:").zip(megabytes("VmHWM:")).map(Into::into).context("the server has stopped")
    }

    pub fn processor_seconds(&self) -> Result<f64> {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = self.read_proc("stat")?;
        let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        Ok(ticks / TICKS_A_SECOND)
    }

    fn read_proc(&self, file: &str) -> Result<String> {
        Ok(std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id().context("the server has stopped")?))?)
    }
}

#[derive(Clone)]
pub struct Client {
    pub name: String,
    address: String,
    agent: ureq::Agent,
    headers: Vec<(&'static str, String)>,
}

impl Client {
    /// A new member, with a session and a token.
    pub async fn sign_up(&self, name: String) -> Result<Client> {
        let reply = self.post("/form/sign-up", FORM, format!("name={name}&password={PASSWORD}")).await?;
        let cookie = reply.headers().get("set-cookie").with_context(|| reply.body().clone())?.to_str()?;
        let mut member = Client { name, ..self.clone() };
        member.headers.extend(cookie.split(';').next().map(|cookie| ("cookie", cookie.to_owned())));
        let scopes = ["board:play", "challenge:read", "challenge:write", "tournament:write"];
        let request = json!({"request": {"type": "create_token", "description": "load", "scopes": scopes}});
        let token: String = serde_json::from_value(member.ask("/form/account", request).await?)?;
        member.headers.push(("authorization", format!("Bearer {token}")));
        Ok(member)
    }

    pub async fn play_white_against(&self, black: &Client) -> Result<GameId> {
        let terms = json!({"rated": true, "color": "white", "clock.limit": 600, "clock.increment": 2});
        let challenge = self.ask(&format!("/api/challenge/{}", black.name), terms).await?;
        let id: GameId = serde_json::from_value(challenge["id"].clone())?;
        black.ask(&format!("/api/challenge/{id}/accept"), json!({})).await?;
        Ok(id)
    }

    pub async fn ask(&self, path: &str, body: Value) -> Result<Value> {
        let reply = self.post(path, "application/json", body.to_string()).await?;
        ensure!(reply.status().is_success(), "{path}: {} {}", reply.status(), reply.body());
        Ok(serde_json::from_str(reply.body())?)
    }

    pub async fn post(
        &self,
        path: &str,
        kind: &str,
        body: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Response<String>> {
        let request = Request::post(format!("http://{}{path}", self.address))
            .header("content-type", kind)
            .header("x-forwarded-for", new_address());
        // As curl does. Otherwise refused uploads would keep this machine's kernel copying, faster than any network.
        let request = if body.as_ref().len() > 1 << 20 { request.header("expect", "100-continue") } else { request };
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let agent = self.agent.clone();
        let exchange = move || {
            let (head, mut body) = agent.run(request.body(body.as_ref())?)?.into_parts();
            Ok(Response::from_parts(head, body.read_to_string()?))
        };
        tokio::task::spawn_blocking(exchange).await?
    }

    /// Takes the answer compressed, as a browser does, and returns its status.
    pub async fn fetch(&self, path: &str) -> Result<u16> {
        let request = Request::get(format!("http://{}{path}", self.address)).header("accept-encoding", "gzip");
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let agent = self.agent.clone();
        let exchange = move || {
            let (head, body) = agent.run(request.body(())?)?.into_parts();
            std::io::copy(&mut body.into_reader(), &mut std::io::sink())?;
            Ok(head.status.as_u16())
        };
        tokio::task::spawn_blocking(exchange).await?
    }

    pub async fn socket(&self, path: &str) -> Result<Socket> {
        let mut request = format!("ws://{}{path}", self.address).into_client_request()?;
        request.headers_mut().insert("x-forwarded-for", new_address().parse()?);
        for (name, value) in &self.headers {
            request.headers_mut().insert(*name, value.parse()?);
        }
        let stream = TcpStream::connect(&self.address).await.context("cannot connect; is `ulimit -n` high enough?")?;
        stream.set_nodelay(true)?;
        Ok(tokio_tungstenite::client_async_with_config(request, stream, Some(small_buffers())).await?.0)
    }
}

fn new_address() -> String {
    static ADDRESSES: AtomicU32 = AtomicU32::new(0);
    Ipv4Addr::from_bits(10 << 24 | ADDRESSES.fetch_add(1, Ordering::Relaxed) & 0xff_ffff).to_string()
}

pub fn small_buffers() -> WebSocketConfig {
    WebSocketConfig::default().read_buffer_size(1024)
}
