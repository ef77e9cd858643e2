//! Posts to push services. Their addresses come from members, so none may lead into the server's own network.

use std::net::IpAddr;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use ipnet::IpNet;
use ureq::Agent;
use ureq::config::Config;
use ureq::http::{Request, Uri};
use ureq::tls::TlsConfig;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use url::{Host, Url};

use crate::cluster::cryptography;

const TIMEOUT: Duration = Duration::from_secs(10);
/// IANA's special-purpose ranges, and multicast. Of IPv6 only 2000::/3 is public at all.
const SPECIAL_NETWORKS: [&str; 18] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

#[derive(Clone, Debug, Default)]
pub struct PushSettings {
    /// The site's address, by which a push service can reach its operator.
    pub site: Option<String>,
    /// The origins of push services that the admin runs, which may be private and need no HTTPS.
    pub own_services: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Accepted,
    /// The subscription has ended, or never was of any use.
    Gone,
    Failed,
}

#[derive(Default)]
pub struct PushClient {
    settings: OnceLock<PushSettings>,
}

impl PushClient {
    pub fn set_up(&self, settings: PushSettings) {
        self.settings.get_or_init(|| settings);
    }

    /// Apple refuses a message that names none.
    pub fn contact(&self) -> &str {
        let site = self.settings.get().and_then(|settings| settings.site.as_deref());
        site.filter(|site| site.starts_with("https:")).unwrap_or("mailto:admin@example.org")
    }

    fn is_own_service(&self, url: &Url) -> bool {
        self.settings.get().is_some_and(|settings| settings.own_services.contains(&url.origin().ascii_serialization()))
    }

    /// What can be told without looking the name up.
    pub fn may_post_to(&self, url: &Url) -> bool {
        let is_named = matches!(url.host(), Some(Host::Domain(name)) if name.trim_end_matches('.').contains('.'));
        self.is_own_service(url)
            || url.scheme() == "https" && url.port().is_none() && url.username().is_empty() && is_named
    }

    pub async fn post(&self, request: Request<Vec<u8>>) -> Delivery {
        let is_own = Url::parse(&request.uri().to_string()).is_ok_and(|url| self.is_own_service(&url));
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography()).build();
        // A redirect or a proxy would lead past the check of the address.
        let config = Agent::config_builder().tls_config(tls).max_redirects(0).proxy(None).http_status_as_error(false);
        let config = config.timeout_global(Some(TIMEOUT)).build();
        let agent = match is_own {
            true => config.new_agent(),
            false => Agent::with_parts(config, DefaultConnector::default(), PublicOnly(DefaultResolver::default())),
        };
        match tokio::task::spawn_blocking(move || agent.run(request).map(|response| response.status().as_u16())).await {
            Ok(Ok(200..300)) => Delivery::Accepted,
            Ok(Ok(403 | 404 | 410) | Err(ureq::Error::BadUri(_))) => Delivery::Gone,
            failure => {
                tracing::debug!(?failure, "a push service did not take a message");
                Delivery::Failed
            }
        }
    }
}

/// The connection is made to the very addresses that this has checked, so a name cannot change in between.
#[derive(Debug)]
struct PublicOnly(DefaultResolver);

impl Resolver for PublicOnly {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let found = self.0.resolve(uri, config, timeout)?;
        match found.iter().all(|address| is_public(address.ip())) {
            true => Ok(found),
            false => Err(ureq::Error::BadUri("its address is not public".to_owned())),
        }
    }
}

fn is_public(address: IpAddr) -> bool {
    static SPECIAL: LazyLock<[IpNet; 18]> =
        LazyLock::new(|| SPECIAL_NETWORKS.map(|network| network.parse().expect("each is a network")));
    let is_routed = match address {
        IpAddr::V4(_) => true,
        IpAddr::V6(address) => address.segments()[0] >> 13 == 1,
    };
    is_routed && !SPECIAL.iter().any(|network| network.contains(&address))
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn only_addresses_of_the_internet_are_public() {
        for private in [
            "127.0.0.1",
            "10.1.2.3",
            "169.254.1.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "::ffff:10.0.0.1",
            "fd00::1",
            "2002:a00:1::",
        ] {
            assert!(!is_public(private.parse().unwrap()), "{private}");
        }
        for public in ["172.32.0.1", "100.128.0.1", "2a00::1"] {
            assert!(is_public(public.parse().unwrap()), "{public}");
        }
    }

    #[tokio::test]
    async fn a_name_that_leads_to_this_machine_is_never_connected_to() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let request = Request::post(format!("http://localhost:{}/", listener.local_addr().unwrap().port()));
        assert_eq!(PushClient::default().post(request.body(Vec::new()).unwrap()).await, Delivery::Gone);
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}
