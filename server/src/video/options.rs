//! The relay's settings, and the addresses that follow from them.

use std::cmp::Reverse;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::net::lookup_host;
use url::Host;

use super::ice_servers::IceServer;
use crate::web::reach::is_local;

/// A viewer waits for the look-up, and the local addresses may do.
const LOOKUP_LIMIT: Duration = Duration::from_secs(2);

/// The limits suit an uplink of 20 Mbit/s: half for video at 1 Mbit/s, a third for stills, and the rest for play.
#[derive(clap::Args)]
#[group(id = "video")]
#[command(next_help_heading = "Video")]
pub struct Options {
    /// The UDP address for all video [default: that of --listen, or its port on 0.0.0.0 if that is loopback]
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_VIDEO_LISTEN")]
    video_listen: Option<SocketAddr>,
    /// Where viewers reach that port from outside: a router's IP address or name, with a port if it differs
    #[arg(long, value_name = "HOST[:PORT]", env = "KEMPELEN_VIDEO_PUBLIC_ADDRESS", value_delimiter = ',', value_parser = public_address)]
    video_public_address: Vec<PublicAddress>,
    /// A server for viewers' browsers: stun:HOST:PORT, or turn:SECRET@HOST:PORT with its shared secret
    #[arg(long, value_name = "URL", env = "KEMPELEN_VIDEO_ICE_SERVER", hide_env_values = true, value_delimiter = ',', value_parser = ice_server)]
    pub(super) video_ice_server: Vec<IceServer>,
    /// How many may watch video at once, over all boards. The rest get stills
    #[arg(long, value_name = "N", env = "KEMPELEN_VIDEO_VIEWERS", default_value_t = 10)]
    pub(super) video_viewers: usize,
    /// How many may watch stills at once. The rest get the digital board alone
    #[arg(long, value_name = "N", env = "KEMPELEN_STILL_VIEWERS", default_value_t = 20)]
    pub(super) still_viewers: usize,
    /// How many from one address may watch video, and how many more stills
    #[arg(long, value_name = "N", env = "KEMPELEN_VIDEO_VIEWERS_PER_ADDRESS", default_value_t = 5)]
    pub(super) video_viewers_per_address: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct PublicAddress {
    host: String,
    port: Option<u16>,
}

impl Options {
    /// For a site that serves HTTPS itself, whose viewers then need no further setting. Returns the address to follow.
    pub fn open_to_all(&mut self, domain: Option<&str>, listen: SocketAddr) -> SocketAddr {
        if self.video_public_address.is_empty() {
            self.video_public_address
                .extend(domain.map(|domain| PublicAddress { host: domain.to_owned(), port: None }));
        }
        (Ipv4Addr::UNSPECIFIED, listen.port()).into()
    }
    pub(super) fn media_address(&self, listen: SocketAddr) -> SocketAddr {
        // Video has to bypass a reverse proxy. Firefox sends none to loopback, even on the server's own machine.
        self.video_listen.unwrap_or(if listen.ip().is_loopback() {
            (Ipv4Addr::UNSPECIFIED, listen.port()).into()
        } else {
            listen
        })
    }

    /// Whether a router or a firewall is likely to count on the port's number.
    pub(super) fn is_port_chosen(&self) -> bool {
        self.video_listen.is_some() || !self.video_public_address.is_empty()
    }

    /// Where `client`, who asked for `host`, should send its packets. Some tools try only the first, so that is the
    /// one most like the way that its request took. Names are looked up each time, as a home's address changes.
    pub(super) async fn addresses_for(&self, client: IpAddr, host: &str, own: Vec<SocketAddr>) -> Vec<SocketAddr> {
        let (client, own_port) = (client.to_canonical(), own.first().map_or(0, SocketAddr::port));
        let (asked, asked_ip) = (public_address(host).map(|asked| asked.host).unwrap_or_default(), ip_of(host));
        let rank = |address: SocketAddr, is_named: bool, is_public: bool| {
            let is_asked = is_named || Some(address.ip()) == asked_ip;
            (Reverse((is_asked, is_public != is_local(client), shared_bits(address.ip(), client))), address)
        };
        let is_of_use = |address: &&SocketAddr| own.len() == 1 || client.is_loopback() || !address.ip().is_loopback();
        let mut ranked: Vec<_> = own.iter().filter(is_of_use).map(|&address| rank(address, false, false)).collect();
        for PublicAddress { host, port } in &self.video_public_address {
            match tokio::time::timeout(LOOKUP_LIMIT, lookup_host((host.as_str(), port.unwrap_or(own_port)))).await {
                Ok(Ok(found)) => ranked.extend(found.map(|address| rank(address, *host == asked, true))),
                _ => tracing::warn!("cannot look up {host}, the public address for video"),
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, address)| address).collect()
    }
}

/// What a `Host` header names, if that takes no look-up.
pub fn ip_of(host: &str) -> Option<IpAddr> {
    let name = public_address(host).ok()?.host;
    if name == "localhost" { Some(Ipv4Addr::LOCALHOST.into()) } else { name.parse().ok() }
}

/// The length of the prefix that two addresses have in common.
fn shared_bits(one: IpAddr, other: IpAddr) -> u32 {
    match (one, other) {
        (IpAddr::V4(one), IpAddr::V4(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        (IpAddr::V6(one), IpAddr::V6(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros(),
        _ => 0,
    }
}

fn public_address(text: &str) -> Result<PublicAddress, String> {
    if let Ok(ip) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(PublicAddress { host: ip.to_string(), port: None });
    }
    let advice = || "write an IP address or a name, like 203.0.113.7 or chess.example.org:8080".to_owned();
    let (host, port) = text.rsplit_once(':').map_or((text, None), |(host, port)| (host, Some(port)));
    let port = port.map(|port| port.parse().ok().filter(|&port| port > 0).ok_or_else(advice)).transpose()?;
    let host = Host::parse(host).map_err(|_| advice())?.to_string();
    Ok(PublicAddress { host: host.trim_matches(['[', ']']).to_owned(), port })
}

fn ice_server(text: &str) -> Result<IceServer, String> {
    IceServer::parse(text, |address| public_address(address).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_may_have_a_port() {
        for (text, host, port) in [
            ("203.0.113.7", "203.0.113.7", None),
            ("Chess.example.org:9000", "chess.example.org", Some(9000)),
            ("2001:db8::1", "2001:db8::1", None),
            ("[2001:db8::1]:9000", "2001:db8::1", Some(9000)),
        ] {
            assert_eq!(public_address(text), Ok(PublicAddress { host: host.into(), port }));
        }
        for text in ["", "https://example.org", "example.org:0", "two words"] {
            assert!(public_address(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_mistyped_ice_server_is_refused() {
        for text in ["example.org", "turn:example.org", "stun://example.org", "turn:ann:\"@example.org"] {
            assert!(ice_server(text).is_err(), "{text}");
        }
    }

    #[tokio::test]
    async fn the_first_address_is_the_one_that_the_request_could_reach() {
        #[derive(clap::Parser)]
        struct Flags {
            #[command(flatten)]
            video: Options,
        }
        let options = <Flags as clap::Parser>::parse_from(["", "--video-public-address", "203.0.113.7"]).video;
        let own = ["172.17.0.1:80", "192.168.1.5:80", "127.0.0.1:80"].map(|address| address.parse().unwrap());
        for (client, host, first) in [
            ("127.0.0.1", "localhost:80", "127.0.0.1"),
            ("192.168.1.9", "chess.local", "192.168.1.5"),
            ("10.8.0.2", "192.168.1.5:80", "192.168.1.5"),
            ("198.51.100.1", "chess.example.org", "203.0.113.7"),
            ("127.0.0.1", "203.0.113.7", "203.0.113.7"),
        ] {
            let addresses = options.addresses_for(client.parse().unwrap(), host, own.into()).await;
            assert_eq!(addresses[0].ip().to_string(), first, "{client} asking {host}");
        }
    }
}
