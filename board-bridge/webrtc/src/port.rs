//! A server's one UDP port, shared by all its connections.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::BytesMut;
use rtc::stun::{
    attributes::ATTR_USERNAME,
    message::{Message, is_stun_message},
};
use tokio::{net::UdpSocket, sync::mpsc};

pub const DATAGRAM_BYTES: usize = 2048;
/// A large key frame's worth. A connection that falls further behind loses packets, and delays no other.
const INBOX_DATAGRAMS: usize = 512;
/// A browser checks from each of its network interfaces and relays.
const ADDRESSES_A_CONNECTION: usize = 16;
/// A host with many containers has dozens of interfaces, and a browser would try each.
const MOST_INTERFACES: usize = 8;

type Inbox = mpsc::Sender<(SocketAddr, BytesMut)>;

#[derive(Default)]
struct Routes {
    by_name: HashMap<String, (Inbox, Vec<SocketAddr>)>,
    by_address: HashMap<SocketAddr, Inbox>,
    /// If the port is for this machine alone: its addresses, as of the latest connection.
    only_senders: Option<Vec<IpAddr>>,
}

pub struct Port {
    socket: UdpSocket,
    address: SocketAddr,
    routes: Mutex<Routes>,
}

impl Port {
    pub async fn bind(address: SocketAddr) -> io::Result<Arc<Self>> {
        let socket = UdpSocket::bind(address).await?;
        Ok(Arc::new(Self { address: socket.local_addr()?, socket, routes: Mutex::default() }))
    }

    /// From now on, datagrams from other machines are dropped unread.
    pub fn keep_to_this_machine(&self) {
        self.routes().only_senders = Some(self.local_addresses().iter().map(SocketAddr::ip).collect());
    }

    pub fn is_for_this_machine(&self) -> bool {
        self.routes().only_senders.is_some()
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// This machine's addresses that lead to the port, with loopback last.
    pub fn local_addresses(&self) -> Vec<SocketAddr> {
        if !self.address.ip().is_unspecified() {
            return vec![self.address];
        }
        let interfaces = rtc_shared::ifaces::ifaces().unwrap_or_default();
        let mut ips: Vec<IpAddr> = interfaces.iter().filter_map(|interface| Some(interface.addr?.ip())).collect();
        ips.retain(|ip| match ip {
            IpAddr::V4(ip) => !ip.is_loopback() && !ip.is_link_local(),
            IpAddr::V6(ip) => self.address.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
        });
        ips.truncate(MOST_INTERFACES);
        ips.push([127, 0, 0, 1].into());
        ips.into_iter().map(|ip| SocketAddr::new(ip, self.address.port())).collect()
    }

    pub(crate) fn open_line(self: &Arc<Self>, name: &str) -> Line {
        if self.is_for_this_machine() {
            self.keep_to_this_machine();
        }
        let (sender, inbox) = mpsc::channel(INBOX_DATAGRAMS);
        self.routes().by_name.insert(name.to_owned(), (sender, Vec::new()));
        Line { port: self.clone(), name: name.to_owned(), inbox }
    }

    /// Ends the connection of this name, and tells whether there was one.
    pub fn hang_up(&self, name: &str) -> bool {
        let mut routes = self.routes();
        let Some((_, addresses)) = routes.by_name.remove(name) else { return false };
        for address in addresses {
            routes.by_address.remove(&address);
        }
        true
    }

    /// Hands each datagram to its connection. Never returns.
    pub async fn run(self: Arc<Self>) {
        let mut buffer = [0; DATAGRAM_BYTES];
        loop {
            // Some systems report here that an earlier datagram found nobody.
            let Ok((length, from)) = self.socket.recv_from(&mut buffer).await else { continue };
            self.deliver(SocketAddr::new(from.ip().to_canonical(), from.port()), &buffer[..length]);
        }
    }

    fn deliver(&self, from: SocketAddr, datagram: &[u8]) {
        let Routes { by_name, by_address, only_senders } = &mut *self.routes();
        if !from.ip().is_loopback() && only_senders.as_ref().is_some_and(|senders| !senders.contains(&from.ip())) {
            return;
        }
        if !by_address.contains_key(&from)
            && let Some((inbox, addresses)) = addressee(datagram).and_then(|name| by_name.get_mut(&name))
            && addresses.len() < ADDRESSES_A_CONNECTION
        {
            addresses.push(from);
            by_address.insert(from, inbox.clone());
        }
        if let Some(inbox) = by_address.get(&from) {
            _ = inbox.try_send((from, datagram.into()));
        }
    }

    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.routes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The name of the connection that an ICE check is for.
fn addressee(datagram: &[u8]) -> Option<String> {
    let mut message = is_stun_message(datagram).then(|| Message { raw: datagram.to_vec(), ..Message::default() })?;
    message.decode().ok()?;
    let names = String::from_utf8(message.get(ATTR_USERNAME).ok()?).ok()?;
    Some(names.split_once(':')?.0.to_owned())
}

/// One connection's share of a port.
pub struct Line {
    port: Arc<Port>,
    name: String,
    pub inbox: mpsc::Receiver<(SocketAddr, BytesMut)>,
}

impl Line {
    /// The socket, and `to` as that socket spells it.
    pub fn route(&self, to: SocketAddr) -> (&UdpSocket, SocketAddr) {
        match to.ip() {
            IpAddr::V4(ip) if self.port.address.is_ipv6() => {
                (&self.port.socket, (ip.to_ipv6_mapped(), to.port()).into())
            }
            _ => (&self.port.socket, to),
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.port.hang_up(&self.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_port_for_this_machine_takes_nothing_from_another() {
        let (port, stranger) = (Port::bind(([127, 0, 0, 1], 0).into()).await.unwrap(), ([203, 0, 113, 7], 9).into());
        let (inbox, mut received) = mpsc::channel(2);
        port.routes().by_address.insert(stranger, inbox);
        port.deliver(stranger, b"before");
        port.keep_to_this_machine();
        port.deliver(stranger, b"after");
        assert_eq!((received.len(), &received.recv().await.unwrap().1[..]), (1, &b"before"[..]));
    }
}
