//! Prometheus metrics, on an address of their own so that the public cannot read them.

use std::net::SocketAddr;
use std::time::Instant;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use kempelen_club::Club;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::panics;
use crate::web::{connections, reach};

const MAX_CONNECTIONS: usize = 32;
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// By route and status. A route is a pattern, so no name, id or token gets into a label.
type Durations = Family<Vec<(&'static str, String)>, Histogram, fn() -> Histogram>;

/// Starts to serve `/metrics`, and returns the site with its requests timed.
pub async fn start(club: &Club, address: SocketAddr, site: Router) -> Result<Router> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    println!("Metrics are at http://{}/metrics", listener.local_addr()?);
    // From 1 ms to 16 s.
    let durations = Durations::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)));
    let routes = Router::new().route("/metrics", get(report)).with_state((club.clone(), durations.clone()));
    let limits = connections::Limits::new(MAX_CONNECTIONS, reach::Options::default());
    tokio::spawn(connections::serve(listener, None, routes, limits, CancellationToken::new()));
    Ok(site.layer(middleware::from_fn_with_state(durations, time)))
}

async fn time(State(durations): State<Durations>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let began = Instant::now();
    let response = next.run(request).await;
    let labels = vec![("route", route), ("status", response.status().as_str().to_owned())];
    durations.get_or_create(&labels).observe(began.elapsed().as_secs_f64());
    response
}

async fn report(State((club, durations)): State<(Club, Durations)>) -> impl IntoResponse {
    let mut registry = Registry::with_prefix("kempelen");
    registry.register("http_response_seconds", "Time until a response begins", durations);
    registry.register(
        "panics",
        "Faults in the program, each of which ended one thing",
        ConstCounter::new(panics::count()),
    );
    let mut gauge = |name: &str, help: &str, value: f64| registry.register(name, help, ConstGauge::new(value));
    let overview = club.admin().overview().await;
    gauge("database_up", "Whether the database answers", f64::from(u8::from(overview.is_ok())));
    if let Ok(overview) = overview {
        gauge("database_query_seconds", "Time of one small query", overview.database_microseconds as f64 / 1e6);
        gauge("uptime_seconds", "Time since the server started", overview.uptime.to_duration().as_secs_f64());
        gauge("members", "Accounts", overview.members as f64);
        gauge("members_online", "Members with a page or a stream open", overview.online as f64);
        gauge("games_live", "Games in progress", overview.live_games as f64);
        gauge("games_finished_last_day", "Games that ended in the last 24 hours", overview.games_today as f64);
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("writing to a string cannot fail");
    ([(CONTENT_TYPE, OPEN_METRICS)], text)
}
