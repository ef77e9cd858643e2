//! Who sent a request and by which address, when a proxy may stand between.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Once};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use ipnet::IpNet;
use kempelen_app::request::Arrival;
use kempelen_club::accounts::Peer;
use kempelen_club::limits::Source;
use url::Url;

#[derive(Clone, Default, clap::Args)]
#[group(id = "reach")]
pub struct Options {
    /// The address that members reach the site by, for links and cookies, as in https://chess.example.org
    #[arg(long, value_name = "URL", env = "KEMPELEN_PUBLIC_URL", value_parser = origin)]
    public_url: Option<String>,
    /// A proxy's address or network, whose X-Forwarded-For and X-Forwarded-Proto are believed
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_TRUSTED_PROXY", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
}

/// Marks a request that this server has itself decrypted.
#[derive(Clone, Copy)]
pub struct OverTls;

/// Puts the client's address in place of a trusted proxy's, and adds the [`Arrival`], the [`Peer`] and the [`Source`].
pub async fn trace(State(options): State<Arc<Options>>, mut request: Request) -> Request {
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().expect("every connection has a peer").ip();
    let (is_proxied, headers) = (options.trusts(peer), request.headers());
    let is_secure = request.extensions().get::<OverTls>().is_some();
    let (arrival, client) = (options.arrival(headers, is_proxied, is_secure), options.client_behind(peer, headers));
    let forwarded_for = Some(client).filter(|&client| client != peer);
    let extensions = request.extensions_mut();
    extensions.insert(arrival);
    if is_proxied {
        extensions.insert(ConnectInfo(SocketAddr::new(client, 0)));
    }
    extensions.insert(if is_proxied && forwarded_for.is_some() {
        Peer::Client
    } else {
        Peer::MaybeProxy { forwarded_for }
    });
    // An unlisted proxy nearby is believed for shares of the server only, so that one visitor cannot use up everyone's.
    let is_unlisted_proxy = !is_proxied && forwarded_for.is_some() && is_local(peer);
    if is_unlisted_proxy {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| tracing::warn!("{peer} forwards requests; if it is your proxy, list it in trusted_proxy"));
    }
    extensions.insert(Source::from(if is_proxied || is_unlisted_proxy { client } else { peer }));
    request
}

pub fn is_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    }
}

impl Options {
    pub fn public_url(&self) -> Option<&str> {
        self.public_url.as_deref()
    }

    pub fn or_public_url(self, usual: Option<String>) -> Options {
        Options { public_url: self.public_url.or(usual), ..self }
    }

    pub fn trusts(&self, address: IpAddr) -> bool {
        self.trusted_proxy.iter().any(|network| network.contains(&address.to_canonical()))
    }

    /// Each proxy appends its peer, so all to the left of the first stranger is that stranger's own claim.
    fn client_behind(&self, proxy: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = proxy;
        for hop in hops.map_while(|hop| str::from_utf8(hop).ok()?.trim().parse::<IpAddr>().ok()) {
            client = hop;
            if !self.trusts(client) {
                break;
            }
        }
        client
    }

    fn arrival(&self, headers: &HeaderMap, is_proxied: bool, is_secure: bool) -> Arrival {
        let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let host = text(HOST.as_str()).unwrap_or("localhost");
        let is_https = is_secure
            || is_proxied && text("x-forwarded-proto") == Some("https")
            || text(ORIGIN.as_str()).is_some_and(|origin| origin.starts_with("https://"))
            || self.public_url().and_then(|url| url.strip_prefix("https://")) == Some(host);
        let asked_by = || format!("{}://{host}", if is_https { "https" } else { "http" });
        Arrival {
            site: self.public_url.clone().unwrap_or_else(asked_by),
            is_public: self.public_url.is_some(),
            is_https,
        }
    }
}

pub fn origin(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("it should look like https://chess.example.org")?;
    if url.path() != "/" || url.query().is_some() {
        return Err("the site must be at the root of its host, with no path");
    }
    Ok(url.origin().ascii_serialization())
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "it should look like 127.0.0.1 or 10.0.0.0/8")
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn only_what_trusted_proxies_append_is_believed() {
        let options = Options { trusted_proxy: vec![network("10.0.0.0/8").unwrap()], ..Options::default() };
        for (lines, client) in [
            (&[][..], "10.0.0.1"),
            (&["192.0.2.7"], "192.0.2.7"),
            (&["198.51.100.1, 192.0.2.7, 10.0.0.2"], "192.0.2.7"),
            (&["10.0.0.9", "2001:db8::1"], "2001:db8::1"),
            (&["né, 192.0.2.7"], "192.0.2.7"),
            (&["192.0.2.7, unknown"], "10.0.0.1"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", HeaderValue::from_bytes(str::as_bytes(line)).unwrap());
            }
            assert_eq!(options.client_behind("10.0.0.1".parse().unwrap(), &headers).to_string(), client, "{lines:?}");
        }
    }

    #[test]
    fn a_public_url_is_an_origin() {
        assert_eq!(origin("HTTPS://Chess.Example.org:443/").as_deref(), Ok("https://chess.example.org"));
        assert!(origin("chess.example.org").is_err() && origin("https://example.org/chess").is_err());
    }
}
