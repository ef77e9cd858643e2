//! The two clocks: the system's for dates, and a steady one for games.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use kempelen_game::{Millis, Timestamp};
use tokio::sync::watch;

/// How often a running server reads the steady clock, at the least.
const PULSE: Duration = Duration::from_millis(20);
/// A longer gap between two readings means that the process was not running, or could not get to its work.
const LONGEST_GAP: Duration = Duration::from_millis(60);
/// After a stall of this length, the clocks on players' screens are wrong enough to be set right.
const NOTICEABLE_STALL: Duration = Duration::from_secs(1);

static STEADY: LazyLock<Mutex<SteadyClock>> = LazyLock::new(|| {
    let origin = tokio::time::Instant::now();
    Mutex::new(SteadyClock { origin, read_at: std::time::Instant::now(), stalled: Duration::ZERO })
});
static STALLS: LazyLock<watch::Sender<()>> = LazyLock::new(watch::Sender::default);

struct SteadyClock {
    origin: tokio::time::Instant,
    /// By the real clock, so that a test which winds the runtime's forward is not taken for a stall.
    read_at: std::time::Instant,
    stalled: Duration,
}

/// The date and time, for storing. It runs ahead with the runtime's clock, which a simulation winds forward.
pub fn wall() -> Timestamp {
    let ahead = tokio::time::Instant::now().into_std().saturating_duration_since(std::time::Instant::now());
    Timestamp(0) + Millis::from(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + ahead)
}

/// The time for game clocks. It does not jump when the system's is set, and it stands still while the process is
/// stalled, since nobody can move then. It means nothing to another process.
pub fn steady() -> Timestamp {
    let mut clock = STEADY.lock().unwrap_or_else(PoisonError::into_inner);
    let now = std::time::Instant::now();
    let gap = now - std::mem::replace(&mut clock.read_at, now);
    if gap > LONGEST_GAP {
        clock.stalled += gap - PULSE;
    }
    if gap > NOTICEABLE_STALL {
        STALLS.send_replace(());
    }
    Timestamp(0) + Millis::from(clock.origin.elapsed().saturating_sub(clock.stalled))
}

/// Keeps the [`steady`] clock going, for as long as the async threads get to run.
pub async fn keep_pulse() {
    loop {
        steady();
        tokio::time::sleep(PULSE).await;
    }
}

/// Changes after each stall that people could notice.
pub fn stalls() -> watch::Receiver<()> {
    STALLS.subscribe()
}

/// Waits for a moment on the [`steady`] clock, or for ever if there is none.
pub async fn sleep_until(moment: Option<Timestamp>) {
    let Some(moment) = moment else { return std::future::pending().await };
    while let left @ Millis(1..) = moment - steady() {
        tokio::time::sleep(left.to_duration()).await;
    }
}
