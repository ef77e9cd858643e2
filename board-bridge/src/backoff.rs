//! Waits between attempts to reach the server or the robot.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

/// The jitter makes each wait up to twice as long, so that boards do not all return to a restarted server at once.
const FIRST_WAIT: Duration = Duration::from_millis(100);
/// Clocks stand still while a board is away, so it should not stay away long after the cause is gone.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

/// They double, and never run out.
pub(crate) fn waits() -> ExponentialBackoff {
    ExponentialBuilder::new()
        .with_min_delay(FIRST_WAIT)
        .with_max_delay(LONGEST_WAIT)
        .with_jitter()
        .without_max_times()
        .build()
}
