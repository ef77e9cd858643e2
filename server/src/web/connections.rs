//! Takes connections, up to a ceiling, and closes those that are held open for nothing.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use kempelen_club::Resource;
use kempelen_club::limits::{Quota, Reservation};
use tokio::net::{TcpListener, TcpStream};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use super::reach;

/// Room for a hall of several hundred behind one router, each with a few tabs.
const MOST_FROM_AN_ADDRESS: usize = 4_000;
/// For a request's line and headers together, which is also all that a connection buffers.
const MAX_HEAD_BYTES: usize = 32 << 10;
/// The system refuses connections for a moment when it has run out of something.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);
const NO_ROOM: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 5\r\n\
    content-type: text/plain\r\n\r\nThe server has too many connections. Try again in a moment.\n";

#[derive(Clone)]
pub struct Limits {
    /// All of the server's ports share them.
    places: Quota,
    most: usize,
    most_from_an_address: usize,
    /// For a whole head to arrive, and so also for an idle connection to be used again.
    head_wait: Duration,
    /// For the client to take any more of a response.
    write_wait: Duration,
    reach: reach::Options,
}

/// A connection's place under the ceiling. Each request has it, so that a socket can keep it.
#[derive(Clone)]
pub struct Place {
    _reservation: Arc<Reservation>,
}

impl Limits {
    /// Raises the process's limit on open files as far as the ceiling needs, or lowers the ceiling to fit it.
    pub fn new(wanted: usize, reach: reach::Options) -> Limits {
        // Databases, indexes, uploads and other servers need an eighth of them.
        let needed = (wanted + wanted / 7).max(wanted + 256);
        let files = rlimit::increase_nofile_limit(needed as u64).map_or(needed, |files| files as usize);
        let most = wanted.min(files - (files / 8).max(256).min(files / 2));
        if most < wanted {
            tracing::info!("the system allows {files} open files, so the server takes up to {most} connections");
        }
        Limits {
            places: Quota::new(Resource::Connections, most),
            most,
            most_from_an_address: MOST_FROM_AN_ADDRESS.min(most.div_ceil(2)),
            head_wait: Duration::from_secs(20),
            write_wait: Duration::from_secs(30),
            reach,
        }
    }

    /// A proxy has everyone behind it, and one on this machine is likely to be there whether it is listed or not.
    fn share_of(&self, peer: SocketAddr) -> usize {
        let is_proxy = self.reach.trusts(peer.ip()) || peer.ip().to_canonical().is_loopback();
        if is_proxy { self.most } else { self.most_from_an_address }
    }
}

/// Returns once `stop` is cancelled and the requests under way have been answered.
pub async fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    site: Router,
    limits: Limits,
    stop: CancellationToken,
) {
    let connections = TaskTracker::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((stream, peer)) = accepted else {
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            continue;
        };
        match limits.places.reserve(peer.ip().into(), 1, limits.share_of(peer)) {
            Ok(place) => {
                let place = Place { _reservation: Arc::new(place) };
                connections.spawn(converse(
                    stream,
                    tls.clone(),
                    peer,
                    place,
                    site.clone(),
                    limits.clone(),
                    stop.clone(),
                ));
            }
            Err(_) if tls.is_some() => {}
            Err(_) => _ = stream.into_std().and_then(|mut stream| std::io::Write::write(&mut stream, NO_ROOM)),
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    peer: SocketAddr,
    place: Place,
    site: Router,
    limits: Limits,
    stop: CancellationToken,
) {
    // A move is a small packet that must not wait for another.
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(limits.write_wait));
    let (stream, is_secure) = (Box::pin(stream), tls.is_some());
    let stream = match tls {
        None => Either::Left(stream),
        Some(tls) => match stop.run_until_cancelled(tokio::time::timeout(limits.head_wait, tls.accept(stream))).await {
            Some(Ok(Ok(stream))) => Either::Right(Box::new(stream)),
            _ => return,
        },
    };
    let answer = hyper::service::service_fn(move |mut request: Request<Incoming>| {
        if is_secure {
            request.extensions_mut().insert(reach::OverTls);
        }
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(place.clone());
        site.clone().oneshot(request)
    });
    let mut http = http1::Builder::new();
    // With vectored writes a response is not copied, so its memory stays counted until it has been sent.
    http.timer(TokioTimer::new()).header_read_timeout(limits.head_wait).max_buf_size(MAX_HEAD_BYTES).writev(true);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), answer).with_upgrades());
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::body::Body;
    use axum::routing::get;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    const BRIEF: Duration = Duration::from_millis(100);
    const ASK: &str = "GET / HTTP/1.1\r\nconnection: close\r\n\r\n";

    fn one_place() -> Limits {
        Limits::new(1, reach::Options::default())
    }

    async fn start(limits: Limits) -> SocketAddr {
        let endless = async || Body::from_stream(futures_util::stream::repeat(Ok::<_, Infallible>(&[0; 4096][..])));
        let site = Router::new().route("/", get("ok")).route("/endless", get(endless));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(serve(listener, None, site, limits, CancellationToken::new()));
        address
    }

    async fn send(address: SocketAddr, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(text.as_bytes()).await.unwrap();
        stream
    }

    async fn answer(address: SocketAddr, text: &str) -> String {
        let mut answer = Vec::new();
        send(address, text).await.read_to_end(&mut answer).await.ok();
        String::from_utf8_lossy(&answer).into_owned()
    }

    async fn until_served(address: SocketAddr) {
        let asking = async {
            while !answer(address, ASK).await.ends_with("ok") {
                tokio::time::sleep(BRIEF).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(15), asking).await.expect("the one place was never freed");
    }

    #[tokio::test]
    async fn past_the_ceiling_a_connection_is_told_so_until_there_is_room() {
        let address = start(one_place()).await;
        let holder = send(address, "").await;
        assert!(answer(address, "").await.contains("too many connections"));
        drop(holder);
        until_served(address).await;
    }

    #[tokio::test]
    async fn silence_half_a_head_and_never_reading_each_lose_the_connection() {
        let address = start(Limits { head_wait: BRIEF, write_wait: BRIEF, ..one_place() }).await;
        for sent in ["", "GET / HTTP/1.1\r\nhost:", "GET / HTTP/1.1\r\n\r\n", "GET /endless HTTP/1.1\r\n\r\n"] {
            let _holder = send(address, sent).await;
            until_served(address).await;
        }
    }

    #[test]
    fn one_address_cannot_take_every_place_unless_it_is_a_proxys() {
        let limits = Limits::new(100, reach::Options::default());
        assert_eq!(["192.0.2.7:1", "127.0.0.1:1"].map(|peer| limits.share_of(peer.parse().unwrap())), [50, 100]);
    }
}
