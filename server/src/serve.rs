//! The `serve` command.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kempelen_club::{Club, Storage};
use kempelen_game::club::Duty;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::https::{self, Https};
use crate::web::connections;
use crate::{boards, duties, metrics, panics, site, video, web};

/// How long requests under way get to finish when the server is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const COLLECT_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on; 0.0.0.0:8080 opens the site to the network
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    #[command(flatten)]
    reach: web::reach::Options,
    /// How many connections may be open at once
    #[arg(long, value_name = "N", env = "KEMPELEN_MAX_CONNECTIONS", default_value_t = 16_000, value_parser = 16..=10_000_000)]
    max_connections: i64,
    /// With PostgreSQL, the address at which the site's other servers reach this one, on a private network
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_INTERNAL_LISTEN", default_value = "127.0.0.1:0")]
    internal_listen: SocketAddr,
    /// An address to serve Prometheus metrics on, such as 127.0.0.1:9184
    #[arg(long, value_name = "ADDR", env = "KEMPELEN_METRICS_LISTEN")]
    metrics_listen: Option<SocketAddr>,
    /// How many times faster than a real robot the simulated board moves
    #[arg(long, value_name = "FACTOR", env = "KEMPELEN_SIMULATOR_SPEED", default_value_t = 2, value_parser = 1..=200)]
    simulator_speed: i64,
    /// How many evaluations the evaluation cache keeps
    #[arg(long, value_name = "N", env = "KEMPELEN_STORE_LIMIT", default_value_t = kempelen_club::analysis::DEFAULT_CACHE_LIMIT)]
    store_limit: u32,
    /// A folder of Syzygy tables, by which reviews judge the endings that they cover
    #[arg(long, value_name = "DIR", env = "KEMPELEN_SYZYGY")]
    syzygy: Option<std::path::PathBuf>,
    #[command(flatten)]
    https: https::Options,
    #[command(flatten)]
    duties: duties::Options,
    #[command(flatten)]
    video: video::Options,
}

pub async fn run(club: &Club, storage: &Storage, mut options: Options) -> Result<()> {
    let listener =
        TcpListener::bind(&options.listen).await.with_context(|| format!("cannot listen on {}", options.listen))?;
    let _lock = site::lock(&storage.folder)?;
    panics::log_and_count();
    let domain = options.https.domain.clone();
    let https = Https::prepare(options.https, &storage.folder).await?;
    options.reach = options.reach.or_public_url(https.as_ref().and_then(|https| https.site.clone()));
    duties::start(club, options.duties, &storage.folder, options.reach.public_url()).await?;
    let limits = connections::Limits::new(options.max_connections as usize, options.reach.clone());
    club.analysis().limit_cache(options.store_limit);
    if let Some(folder) = &options.syzygy {
        club.analysis().use_tables(folder).with_context(|| format!("cannot use {} for --syzygy", folder.display()))?;
    }
    if let Some(url) = &storage.postgres_url {
        let address = options.internal_listen;
        ensure!(!address.ip().is_unspecified(), "--internal-listen needs the address that other servers can dial");
        let internal = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        club.cluster().join(url, internal).await?;
    }
    club.start().await?;
    tokio::spawn(return_freed_memory());

    let mut video_address = listener.local_addr()?;
    match https {
        Some(_) => video_address = options.video.open_to_all(domain.as_deref(), video_address),
        None => club.health().forget(Duty::Certificate).await?,
    }
    let video = video::start(club, options.video, video_address).await?;
    let url = local_url(listener.local_addr()?);
    if let Some(token) = club.accounts().new_setup_link().await? {
        println!("Create the admin at {}/setup?token={token}", options.reach.public_url().unwrap_or(&url));
    }
    let mut site = crate::router::build(club.clone(), video, options.reach);
    if let Some(address) = options.metrics_listen {
        site = metrics::start(club, address, site).await?;
    }
    println!("Kempelen is running at {url}");

    let stop = CancellationToken::new();
    let overdue = async {
        stop_requested().await;
        stop.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    let secure = https.map(|https| tokio::spawn(https.serve(club.clone(), site.clone(), limits.clone(), stop.clone())));
    let plain = tokio::spawn(connections::serve(listener, None, site, limits, stop.clone()));
    let served = async {
        if let Some(secure) = secure {
            secure.await??;
        }
        Ok(plain.await?)
    };
    tokio::select! {
        served = served => served,
        () = overdue => Ok(()),
        () = boards::simulation::run(club, &url, options.simulator_speed as f64) => Ok(()),
    }
}

/// The allocator gives memory back only while it is busy, so a quiet server would keep the last password hash's 19 MB.
async fn return_freed_memory() {
    loop {
        tokio::time::sleep(COLLECT_EVERY).await;
        mimalloc::collect(false);
    }
}

/// An address that works from this machine, even if the server listens on all of them.
fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

async fn stop_requested() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    tokio::signal::ctrl_c().await.ok();
}
