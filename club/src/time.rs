use std::sync::LazyLock;
use std::time::SystemTime;

use kempelen_game::{Millis, Timestamp};
use tokio::time::Instant;

static STEADY_ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The date and time, for storing.
pub fn wall() -> Timestamp {
    Timestamp(0) + Millis::from(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// The time for game clocks, which must not jump when the system's is set. It means nothing to another process.
pub fn steady() -> Timestamp {
    Timestamp(0) + Millis::from(STEADY_ORIGIN.elapsed())
}

/// Waits for a moment on the [`steady`] clock, or for ever if there is none.
pub async fn sleep_until(moment: Option<Timestamp>) {
    match moment {
        Some(moment) => tokio::time::sleep_until(*STEADY_ORIGIN + (moment - Timestamp(0)).to_duration()).await,
        None => std::future::pending().await,
    }
}
