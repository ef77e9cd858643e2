//! The `worker` command, which lends this machine to a site's analysis queue.

use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::HeaderValue;
use futures_util::future::try_join_all;
use indicatif::{ProgressBar, ProgressStyle};
use kempelen_analysis::Analyst;
use kempelen_analysis::cache::{Answer, Lease, Receipt};
use kempelen_bridge::Http;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{ANSWER_PATH, LEASE_PATH};

/// Short enough to join in a review that has just been asked for.
const IDLE_PAUSE: Duration = Duration::from_secs(2);
const OUTAGE_PAUSE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Options {
    /// The site to work for
    #[arg(long, value_name = "URL", env = "KEMPELEN_SITE", default_value = "http://127.0.0.1:8080")]
    site: Url,
    /// An API token of the member who gets the credit, from Settings or `kempelen token create`
    #[arg(long, env = "KEMPELEN_TOKEN", hide_env_values = true)]
    token: String,
    /// Positions to search at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// Works through any outage, until it is interrupted or the site turns it away.
pub async fn run(options: Options) -> Result<()> {
    ensure!(matches!(options.site.scheme(), "http" | "https"), "--site should look like https://chess.example.org");
    let site = options.site.as_str().trim_end_matches('/');
    let bearer = HeaderValue::try_from(format!("Bearer {}", options.token.trim()));
    let http = Http::new(site.to_owned(), bearer.context("the token has characters that no token has")?);
    let threads = options.threads.map_or_else(std::thread::available_parallelism, Ok)?.get();

    eprintln!("Working for {site} on {threads} thread{}. Stop with Ctrl-C.", if threads == 1 { "" } else { "s" });
    let progress = ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{human_pos} positions sent")?);
    let outcome = try_join_all((0..threads).map(|_| work(&http, &progress))).await;
    progress.finish_and_clear();
    outcome.map(drop)
}

async fn work(http: &Http, progress: &ProgressBar) -> Result<()> {
    let mut analyst = Analyst::default();
    loop {
        let Lease { token, task, .. } = match post(http, LEASE_PATH, Analyst::build()).await {
            Ok(Some(lease)) => lease,
            Ok(None) => {
                tokio::time::sleep(IDLE_PAUSE).await;
                continue;
            }
            Err(refusal) if refusal.kind() == ErrorKind::InvalidInput => return Err(refusal.into()),
            Err(error) => {
                progress.suspend(|| eprintln!("No job for now: {error}"));
                tokio::time::sleep(OUTAGE_PAUSE).await;
                continue;
            }
        };
        let evaluation;
        (evaluation, analyst) = tokio::task::spawn_blocking(move || (analyst.evaluate(&task), analyst)).await?;
        // The site gives a lost answer's job out again, and a lasting refusal shows at the next lease.
        match post(http, ANSWER_PATH, &Answer { token, build: Analyst::build().clone(), evaluation }).await {
            Ok(Receipt::Accepted) => progress.inc(1),
            Ok(Receipt::NotNeeded) => {}
            Err(error) => progress.suspend(|| eprintln!("An answer was lost: {error}")),
        }
    }
}

async fn post<T: DeserializeOwned>(http: &Http, path: &str, body: &impl Serialize) -> io::Result<T> {
    Ok(serde_json::from_str(&http.post(path, "application/json", serde_json::to_vec(body)?).await?)?)
}
