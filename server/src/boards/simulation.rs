//! The board that a site has until a real one is registered. Its bridge dials in like any other.

use std::time::Duration;

use anyhow::Result;
use kempelen_club::boards::Simulation;
use kempelen_club::{Club, contain};

const RETRY_PAUSE: Duration = Duration::from_secs(5);

/// Never returns.
pub async fn run(club: &Club, server_url: &str, speed: f64) {
    loop {
        if let Err(error) =
            contain(until_retired(club, server_url, speed)).await.unwrap_or_else(|panic| Err(panic.into()))
        {
            tracing::warn!(%error, "the simulated board stopped");
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
}

async fn until_retired(club: &Club, server_url: &str, speed: f64) -> Result<()> {
    let Simulation { token, retired } = club.boards().simulate().await?;
    Ok(kempelen_bridge::run_simulated(server_url, &token, speed, retired).await?)
}
