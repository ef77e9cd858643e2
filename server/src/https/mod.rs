//! HTTPS with no proxy: by a certificate that the server gets for itself, or by the admin's own files.

mod acme;
mod certificate;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use jiff::{SignedDuration, Timestamp};
use kempelen_club::Club;
use kempelen_club::cluster::cryptography;
use kempelen_game::club::Duty;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use self::acme::{Acme, Answers};
use self::certificate::{Certificate, Current};
use crate::web::connections::{self, Limits};

const HTTPS_PORT: u16 = 443;
/// How soon a renewal of the admin's own files is noticed.
const REREAD_INTERVAL: Duration = Duration::from_secs(60);
const EXPIRY_WARNING: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(clap::Args)]
#[group(id = "https")]
#[command(next_help_heading = "HTTPS")]
pub struct Options {
    /// Serve HTTPS under this name, with a certificate from Let's Encrypt, whose terms you thereby accept
    #[arg(long, value_name = "NAME", env = "KEMPELEN_DOMAIN", value_parser = domain)]
    pub domain: Option<String>,
    /// Serve HTTPS with this certificate and its chain, in PEM, instead of getting one
    #[arg(long, value_name = "FILE", env = "KEMPELEN_TLS_CERT")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key, unless it is in the same file
    #[arg(long, value_name = "FILE", env = "KEMPELEN_TLS_KEY")]
    tls_key: Option<PathBuf>,
    /// The address for HTTPS [default: port 443 of all addresses]
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_HTTPS_LISTEN")]
    https_listen: Option<SocketAddr>,
    /// The address that redirects HTTP to it [default: port 80 of all addresses]
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_HTTP_LISTEN")]
    http_listen: Option<SocketAddr>,
    /// The authority that certificates come from
    #[arg(long, value_name = "URL", env = "KEMPELEN_ACME_DIRECTORY", default_value = instant_acme::LetsEncrypt::Production.url())]
    acme_directory: Url,
    /// The certificate by which a private authority's own address is trusted
    #[arg(long, value_name = "FILE", env = "KEMPELEN_ACME_ROOT")]
    acme_root: Option<PathBuf>,
}

/// The two ports, taken but not yet served.
pub struct Https {
    secure: TcpListener,
    plain: Option<TcpListener>,
    current: Arc<Current>,
    source: Source,
    /// None if only the admin's certificate knows the site's name.
    pub site: Option<String>,
}

enum Source {
    Acme(Acme),
    Files { chain: PathBuf, key: PathBuf },
}

impl Https {
    /// None if the options ask for no HTTPS.
    pub async fn prepare(options: Options, data: &Path) -> Result<Option<Https>> {
        let (source, first) = match (options.tls_cert, &options.domain) {
            (Some(chain), _) => {
                let key = options.tls_key.unwrap_or(chain.clone());
                let first = read_files(&chain, &key)?;
                (Source::Files { chain, key }, Ok(first))
            }
            (None, _) if options.tls_key.is_some() => bail!("--tls-key needs --tls-cert"),
            (None, Some(domain)) => {
                // The ACME client takes whichever is the process's.
                Arc::unwrap_or_clone(cryptography()).install_default().ok();
                let (directory, root) = (options.acme_directory, options.acme_root);
                let folder = data.join("certificates").join(directory.host_str().unwrap_or_default());
                let acme = Acme { domain: domain.clone(), directory, root, folder, answers: Answers::default() };
                let first = acme.stored().ok_or_else(|| format!("a certificate for {domain} is on its way"));
                (Source::Acme(acme), first)
            }
            (None, None) => return Ok(None),
        };
        let secure = bind(options.https_listen, HTTPS_PORT).await?;
        let plain = match bind(options.http_listen, 80).await {
            // With one's own certificate the port is only a convenience.
            Err(error) if options.http_listen.is_none() && matches!(source, Source::Files { .. }) => {
                tracing::warn!("HTTP is not redirected: {error:#}");
                None
            }
            plain => Some(plain?),
        };
        let port = secure.local_addr()?.port();
        let site = options.domain.map(|domain| origin(&domain, port));
        Ok(Some(Https { secure, plain, current: Current::new(first), source, site }))
    }

    /// Returns once `stop` is cancelled and the requests under way have been answered.
    pub async fn serve(self, club: Club, site: Router, limits: Limits, stop: CancellationToken) -> Result<()> {
        let Https { secure, plain, current, source, site: named } = self;
        let answers = match source {
            Source::Acme(acme) => {
                let answers = acme.answers.clone();
                tokio::spawn(acme.keep_current(club, current.clone()));
                answers
            }
            Source::Files { chain, key } => {
                tokio::spawn(follow_files(club, current.clone(), chain, key));
                Answers::default()
            }
        };
        if let Some(plain) = plain {
            let redirects = redirects(current.clone(), answers, named, secure.local_addr()?.port());
            tokio::spawn(connections::serve(plain, None, redirects, limits.clone(), stop.clone()));
        }
        connections::serve(secure, Some(current.acceptor()?), site, limits, stop).await;
        Ok(())
    }
}

fn origin(host: &str, port: u16) -> String {
    if port == HTTPS_PORT { format!("https://{host}") } else { format!("https://{host}:{port}") }
}

/// Until there is a certificate, whoever comes is told why, since their browser would only say that it cannot connect.
fn redirects(current: Arc<Current>, answers: Answers, site: Option<String>, port: u16) -> Router {
    let answer = async move |axum::extract::Path(token): axum::extract::Path<String>| {
        answers.lock().get(&token).cloned().ok_or(StatusCode::NOT_FOUND)
    };
    let redirect = async move |uri: Uri, headers: HeaderMap| {
        let asked = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        match (current.get(), site.clone().or(asked.map(|asked| origin(asked.host(), port)))) {
            (Ok(_), Some(site)) => {
                Redirect::permanent(&(site + uri.path_and_query().map_or("/", |it| it.as_str()))).into_response()
            }
            (Ok(_), None) => (StatusCode::BAD_REQUEST, "The request names no host.\n").into_response(),
            (Err(cause), _) => {
                (StatusCode::SERVICE_UNAVAILABLE, format!("This site has no HTTPS yet: {cause}.\n")).into_response()
            }
        }
    };
    Router::new().route("/.well-known/acme-challenge/{token}", get(answer)).fallback(redirect)
}

async fn bind(chosen: Option<SocketAddr>, usual_port: u16) -> Result<TcpListener> {
    // The first takes IPv4 too, and fails on a machine with no IPv6.
    let everywhere =
        vec![SocketAddr::from((Ipv6Addr::UNSPECIFIED, usual_port)), (Ipv4Addr::UNSPECIFIED, usual_port).into()];
    let addresses = chosen.map_or(everywhere, |chosen| vec![chosen]);
    TcpListener::bind(&addresses[..]).await.map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::PermissionDenied => {
                "; ports below 1024 take CAP_NET_BIND_SERVICE, which the package's service has"
            }
            ErrorKind::AddrInUse => "; stop the web server that has it, or put this one behind that",
            _ => "",
        };
        anyhow::anyhow!("cannot listen on port {}: {error}{advice}", addresses[0].port())
    })
}

fn read_files(chain: &Path, key: &Path) -> Result<Certificate> {
    let read = |path: &Path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    Certificate::read(&read(chain)?, &read(key)?).with_context(|| format!("cannot use {}", chain.display()))
}

async fn follow_files(club: Club, current: Arc<Current>, chain: PathBuf, key: PathBuf) {
    let mut noted = None;
    loop {
        let read = read_files(&chain, &key).map_err(|error| format!("{error:#}"));
        let state = read.clone().and_then(|Certificate { expires, .. }| {
            match expires.duration_since(Timestamp::now()) < EXPIRY_WARNING {
                true => {
                    Err(format!("{} is good only until {}; renew it", chain.display(), expires.strftime("%Y-%m-%d")))
                }
                false => Ok(()),
            }
        });
        current.set(read);
        if noted.replace(state.clone()) != Some(state.clone()) {
            club.health().note(Duty::Certificate, state).await;
        }
        tokio::time::sleep(REREAD_INTERVAL).await;
    }
}

fn domain(text: &str) -> Result<String, &'static str> {
    match Host::parse(text.trim().trim_start_matches("https://").trim_end_matches(['/', '.'])) {
        Ok(Host::Domain(name)) if name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c)) => Ok(name),
        _ => Err("it should be a name such as chess.example.org, with no port"),
    }
}
