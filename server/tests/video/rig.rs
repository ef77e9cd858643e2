//! A server with one board, and the clients that publish to it and watch it.

use std::process::Stdio;
use std::time::Duration;

use kempelen_game::bridge::WHIP_PATH;
use kempelen_webrtc::{Codec, Connection, Event, Flow, Offer, Packet, Packetizer};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use ureq::http::{Request, Response};

/// Fails a test that would otherwise hang.
pub const PATIENCE: Duration = Duration::from_secs(90);
pub const WHEP: &str = "/video/1/whep";
pub const SDP: (&str, &str) = ("content-type", "application/sdp");

pub fn kempelen(words: &str, data: &TempDir) -> Command {
    let mut command =
        Command::from(kempelen_testing::kempelen(&words.split_whitespace().collect::<Vec<_>>(), data.path()));
    command.kill_on_drop(true).stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

pub struct Site {
    pub address: String,
    pub bearer: String,
    server: Child,
    data: TempDir,
}

impl Site {
    pub async fn start(flags: &str) -> Site {
        let data = TempDir::new().unwrap();
        let database = flags.find("--database-url").map_or("", |at| &flags[at..]);
        let token = kempelen(&format!("board add Hall {database}"), &data).output().await.unwrap().stdout;
        let (server, address) = serve(flags, &data).await;
        Site { address, bearer: format!("Bearer {}", String::from_utf8(token).unwrap().trim()), server, data }
    }

    /// Another server of the same site.
    pub async fn beside(&self, flags: &str) -> Site {
        let data = TempDir::new().unwrap();
        let (server, address) = serve(flags, &data).await;
        Site { address, bearer: self.bearer.clone(), server, data }
    }

    pub async fn restart(&mut self) {
        self.server.kill().await.unwrap();
        (self.server, self.address) = serve("", &self.data).await;
    }

    pub async fn ask(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Response<String> {
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (request, has_body) = (request.body(body.to_vec()).unwrap(), method == "POST");
        let exchange = move || {
            let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
            let response = if has_body { agent.run(request) } else { agent.run(request.map(drop)) };
            response.unwrap().map(|mut body| String::from_utf8_lossy(&body.read_to_vec().unwrap()).into_owned())
        };
        timeout(PATIENCE, tokio::task::spawn_blocking(exchange)).await.unwrap().unwrap()
    }

    /// The session cookie of a new account. `words` are its name and flags.
    pub async fn log_in(&self, words: &str) -> String {
        let mut adding = kempelen(&format!("user add {words} --password-stdin"), &self.data).spawn().unwrap();
        adding.stdin.take().unwrap().write_all(b"correct horse").await.unwrap();
        assert!(adding.wait_with_output().await.unwrap().status.success());
        let form = format!("name={}&password=correct horse", words.split(' ').next().unwrap());
        let kind = ("content-type", "application/x-www-form-urlencoded");
        let response = self.ask("POST", "/form/log-in", &[kind], form.as_bytes()).await;
        response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
    }

    /// Posts a viewer's offer, again and again until the relay has a picture and a place for it.
    pub async fn admit(&self, offer: &str) -> Response<String> {
        let retry = async {
            loop {
                let response = self.ask("POST", WHEP, &[SDP], offer.as_bytes()).await;
                match response.status().as_u16() {
                    201 => return response,
                    403 | 429 | 503 => sleep(Duration::from_millis(100)).await,
                    _ => panic!("{response:?}"),
                }
            }
        };
        timeout(PATIENCE, retry).await.unwrap()
    }

    pub async fn watch(&self) -> Connection {
        self.watch_by(|answer| answer).await
    }

    /// `edit` sees the answer before the viewer does.
    pub async fn watch_by(&self, edit: impl Fn(String) -> String) -> Connection {
        let offer = Offer::new(Flow::Receive, Codec::H264).unwrap();
        let answer = self.admit(&offer.text).await.into_body();
        connect(offer, &edit(answer)).await
    }

    pub async fn publish(&self) -> Publisher {
        self.publish_by(|answer| answer).await
    }

    pub async fn publish_by(&self, edit: impl Fn(String) -> String) -> Publisher {
        let offer = Offer::new(Flow::Send, Codec::H264).unwrap();
        let headers = [SDP, ("authorization", &self.bearer)];
        let response = self.ask("POST", WHIP_PATH, &headers, offer.text.as_bytes()).await;
        assert_eq!(response.status(), 201, "{response:?}");
        let mut connection = connect(offer, &edit(response.into_body())).await;
        let ((packets, mut outbox), (news, events)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    packet = outbox.recv() => match packet {
                        Some(packet) => connection.send(packet).await,
                        None => return,
                    },
                    event = connection.next() => match event {
                        Some(event) => _ = news.send(event),
                        None => return,
                    },
                }
            }
        });
        Publisher { packets, events, packetizer: Packetizer::new(Codec::H264), frames: 0 }
    }
}

async fn serve(flags: &str, data: &TempDir) -> (Child, String) {
    let listen = if flags.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
    let mut server = kempelen(&format!("serve {listen} {flags}"), data).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    loop {
        if let Some((_, address)) = lines.next_line().await.unwrap().unwrap().split_once("running at http://") {
            return (server, address.to_owned());
        }
    }
}

async fn connect(offer: Offer, answer: &str) -> Connection {
    let mut connection = offer.connect(answer).await.unwrap();
    assert!(connection.establish().await);
    connection
}

/// Hangs up when dropped.
pub struct Publisher {
    packets: mpsc::UnboundedSender<Packet>,
    pub events: mpsc::UnboundedReceiver<Event>,
    packetizer: Packetizer,
    frames: u32,
}

impl Publisher {
    /// Sends one packet, which begins a key frame or not, and ends in `mark`.
    pub fn send(&mut self, is_key_frame: bool, mark: u8) {
        self.frames += 1;
        let mut packet = self.packetizer.packets(vec![0x41], Duration::from_millis(40) * self.frames).remove(0);
        packet.payload = vec![if is_key_frame { 0x67 } else { 0x41 }, mark].into();
        self.packets.send(packet).unwrap();
    }
}

pub async fn next_packet(viewer: &mut Connection) -> Packet {
    loop {
        if let Event::Video(packet) = timeout(PATIENCE, viewer.next()).await.unwrap().unwrap() {
            return packet;
        }
    }
}
