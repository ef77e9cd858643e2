//! Waits between attempts to reach the server or the robot.

use std::time::Duration;

const FIRST_WAIT: Duration = Duration::from_millis(200);

/// Clocks stand still while a board is away, so it should not stay away long after the cause is gone.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

#[derive(Default)]
pub(crate) struct Backoff {
    ceiling: Duration,
}

impl Backoff {
    /// Doubles each time, and is random so that boards do not all return to a restarted server at once.
    pub fn next_wait(&mut self) -> Duration {
        self.ceiling = (2 * self.ceiling).clamp(FIRST_WAIT, LONGEST_WAIT);
        self.ceiling.mul_f64(rand::random_range(0.5..1.0))
    }
}
