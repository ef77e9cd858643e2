//! The relay's settings, and the addresses that follow from them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use axum::http::HeaderValue;
use kempelen_webrtc::Port;
use tokio::net::lookup_host;
use url::Host;

/// A viewer waits for the look-up, and the local addresses may do.
const LOOKUP_LIMIT: Duration = Duration::from_secs(2);

/// The limits suit an uplink of 20 Mbit/s: half for video at 1 Mbit/s, a third for stills, and the rest for play.
#[derive(clap::Args)]
#[group(id = "video")]
#[command(next_help_heading = "Video")]
pub struct Options {
    /// The UDP address for all video [default: that of --listen, or its port on 0.0.0.0 with a public address]
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_VIDEO_LISTEN")]
    video_listen: Option<SocketAddr>,
    /// Where viewers reach that port from outside: a router's IP address or name, with a port if it differs
    #[arg(long, value_name = "HOST[:PORT]", env = "KEMPELEN_VIDEO_PUBLIC_ADDRESS", value_delimiter = ',', value_parser = public_address)]
    video_public_address: Vec<PublicAddress>,
    /// A server for viewers' browsers: stun:HOST:PORT, or turn:USER:PASSWORD@HOST:PORT. Every visitor can read it
    #[arg(long, value_name = "URL", env = "KEMPELEN_VIDEO_ICE_SERVER", hide_env_values = true, value_delimiter = ',', value_parser = ice_server_link)]
    pub(super) video_ice_server: Vec<HeaderValue>,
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
    pub(super) fn media_address(&self, listen: SocketAddr) -> SocketAddr {
        // Behind a reverse proxy the site listens on loopback, but video has to bypass the proxy.
        let is_proxied = listen.ip().is_loopback() && !self.video_public_address.is_empty();
        self.video_listen.unwrap_or(if is_proxied { (Ipv4Addr::UNSPECIFIED, listen.port()).into() } else { listen })
    }

    /// Whether a router or a firewall is likely to count on the port's number.
    pub(super) fn is_port_chosen(&self) -> bool {
        self.video_listen.is_some() || !self.video_public_address.is_empty()
    }

    /// Where `client` should send its packets, best first. Names are looked up each time, as a home's address changes.
    pub(super) async fn addresses_for(&self, client: IpAddr, port: &Port) -> Vec<SocketAddr> {
        let mut addresses = port.local_addresses();
        if addresses.len() > 1 && !client.to_canonical().is_loopback() {
            addresses.retain(|address| !address.ip().is_loopback());
        }
        for PublicAddress { host, port: number } in &self.video_public_address {
            let lookup = lookup_host((host.as_str(), number.unwrap_or(port.address().port())));
            match tokio::time::timeout(LOOKUP_LIMIT, lookup).await {
                Ok(Ok(found)) => addresses.extend(found),
                _ => tracing::warn!("cannot look up {host}, the public address for video"),
            }
        }
        addresses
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

/// The `Link` header that names a STUN or TURN server (RFC 9725, section 4.6).
fn ice_server_link(text: &str) -> Result<HeaderValue, String> {
    let advice = || "write stun:HOST:PORT or turn:USER:PASSWORD@HOST:PORT, with no spaces, quotes or ;<>\\".to_owned();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\;<>".contains(&byte));
    let (scheme, rest) = text.split_once(':').filter(|_| is_plain).ok_or_else(advice)?;
    let (login, server) =
        rest.rsplit_once('@').map_or((None, rest), |(login, server)| (login.rsplit_once(':'), server));
    let login = match (scheme, login) {
        ("stun" | "stuns", None) => String::new(),
        ("turn" | "turns", Some((user, password))) => format!("; username=\"{user}\"; credential=\"{password}\""),
        _ => return Err(advice()),
    };
    public_address(server.split('?').next().unwrap_or_default()).map_err(|_| advice())?;
    format!("<{scheme}:{server}>; rel=\"ice-server\"{login}").parse().map_err(|_| advice())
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
    fn an_ice_server_becomes_a_link() {
        assert_eq!(ice_server_link("stun:example.org").unwrap(), r#"<stun:example.org>; rel="ice-server""#);
        assert_eq!(
            ice_server_link("turn:ann:p@ss@example.org:443?transport=tcp").unwrap(),
            r#"<turn:example.org:443?transport=tcp>; rel="ice-server"; username="ann"; credential="p@ss""#
        );
        for text in ["example.org", "turn:example.org", "stun://example.org", "turn:ann:\"@example.org"] {
            assert!(ice_server_link(text).is_err(), "{text}");
        }
    }
}
