//! One end of a stream, on its socket.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use bytes::BytesMut;
use tokio::{
    net::UdpSocket,
    time::{Instant, timeout_at},
};

use crate::{
    Codec, DescriptionError, Event, Flow, Packet,
    description::Description,
    peer::Peer,
    port::{DATAGRAM_BYTES, Line},
};

/// Browsers check a path about every five seconds at the least, so this is two missed checks. It is also the time that
/// a connection has to come about.
const SILENCE_LIMIT: Duration = Duration::from_secs(12);

/// `rtc` may name a deadline that has passed, and nothing that it times needs to be finer than this.
const SHORTEST_WAIT: Duration = Duration::from_millis(2);

pub enum Wire {
    Own(UdpSocket),
    Shared(Line),
}

impl Wire {
    fn route(&self, to: SocketAddr) -> (&UdpSocket, SocketAddr) {
        match self {
            Self::Own(socket) => (socket, to),
            Self::Shared(line) => line.route(to),
        }
    }

    async fn receive(&mut self) -> Option<(SocketAddr, BytesMut)> {
        match self {
            Self::Shared(line) => line.inbox.recv().await,
            Self::Own(socket) => loop {
                let mut datagram = BytesMut::with_capacity(DATAGRAM_BYTES);
                if let Ok((_, from)) = socket.recv_buf_from(&mut datagram).await {
                    return Some((from, datagram));
                }
            },
        }
    }
}

/// A client that waits for a server's answer. It names no address of its own, since the server sees where its checks
/// come from.
pub struct Offer {
    peer: Peer,
    pub text: String,
}

impl Offer {
    pub fn new(flow: Flow, codec: Codec) -> Result<Self, DescriptionError> {
        Peer::offer(flow, codec).map(|(peer, text)| Self { peer, text })
    }

    pub async fn connect(mut self, answer: &str) -> io::Result<Connection> {
        let unusable = |error| io::Error::other(format!("the answer is unusable, because {error}"));
        self.peer.accept(answer).map_err(unusable)?;
        let is_ipv4 = Description::parse(answer).map_err(unusable)?.has_ipv4_candidate();
        let any: IpAddr = if is_ipv4 { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        Ok(Connection::new(self.peer, Wire::Own(UdpSocket::bind((any, 0)).await?)))
    }
}

/// It works only while [`Connection::next`] is awaited. Dropping it tells the other end.
pub struct Connection {
    peer: Peer,
    wire: Wire,
    /// Kept here while the socket is full, so that a cancelled wait loses nothing.
    unsent: Option<(SocketAddr, BytesMut)>,
    is_connected: bool,
    give_up_at: Instant,
}

impl Connection {
    pub(crate) fn new(peer: Peer, wire: Wire) -> Self {
        Self { peer, wire, unsent: None, is_connected: false, give_up_at: Instant::now() + SILENCE_LIMIT }
    }

    pub fn codec(&self) -> Codec {
        self.peer.codec
    }

    /// The next event, or `None` once the other end has closed or fallen silent. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            let deadline = self.peer.keep_time().map_or(self.give_up_at, Instant::from_std);
            self.flush().await;
            if let Some(event) = self.peer.next_event() {
                self.is_connected |= matches!(event, Event::Connected);
                return Some(event);
            }
            // Looking for events is what begins the handshake.
            self.flush().await;
            if self.peer.has_ended {
                return None;
            }
            let deadline = deadline.max(Instant::now() + SHORTEST_WAIT).min(self.give_up_at);
            if let Ok(received) = timeout_at(deadline, self.wire.receive()).await {
                let (from, datagram) = received?;
                self.peer.receive(from, datagram);
                if self.is_connected {
                    self.give_up_at = Instant::now() + SILENCE_LIMIT;
                }
            }
            if Instant::now() >= self.give_up_at {
                return None;
            }
        }
    }

    /// Waits for the handshake, and tells whether it succeeded.
    pub async fn establish(&mut self) -> bool {
        while !self.is_connected && self.next().await.is_some() {}
        self.is_connected
    }

    /// Sends a packet's payload, marker, number and time, as part of this connection's own stream.
    pub async fn send(&mut self, packet: Packet) {
        self.peer.send(packet);
        self.flush().await;
    }

    pub fn ask_for_key_frame(&mut self) {
        self.peer.ask_for_key_frame();
    }

    async fn flush(&mut self) {
        loop {
            self.unsent = self.unsent.take().or_else(|| self.peer.next_datagram());
            let Some((to, datagram)) = &self.unsent else { return };
            let (socket, to) = self.wire.route(*to);
            // An address that cannot be reached is one more way to lose a packet.
            _ = socket.send_to(datagram, to).await;
            self.unsent = None;
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        self.peer.close();
        while let Some((to, datagram)) = self.peer.next_datagram() {
            let (socket, to) = self.wire.route(to);
            _ = socket.try_send_to(&datagram, to);
        }
    }
}
