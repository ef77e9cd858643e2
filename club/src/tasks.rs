//! Background work, which ends when the club closes and outlives its own panics.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Error;

/// Keeps a panic that comes again at once from filling the log.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stop: CancellationToken,
}

impl Tasks {
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stop.clone().run_until_cancelled_owned(work));
    }

    /// For a loop that the site cannot do without. It is begun again after a panic.
    pub fn keep_running<Given, Work>(&self, given: &Given, begin: impl Fn(Given) -> Work + Send + 'static)
    where
        Given: Clone + Send + 'static,
        Work: Future<Output = ()> + Send + 'static,
    {
        let given = given.clone();
        self.spawn(async move {
            while contain(begin(given.clone())).await.is_err() {
                tokio::time::sleep(PAUSE_AFTER_PANIC).await;
            }
        });
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

/// Turns a panic into [`Error::Panicked`]. The program's panic hook has logged it by then.
pub async fn contain<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|_| Error::Panicked)
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_loop_that_panics_is_begun_again() {
        let (tasks, starts) = (Tasks::default(), watch::Sender::new(0));
        tasks.keep_running(&starts, async |starts: watch::Sender<u32>| {
            starts.send_modify(|starts| *starts += 1);
            assert!(*starts.borrow() > 2, "expected by the test");
        });
        tokio::time::sleep(10 * PAUSE_AFTER_PANIC).await;
        assert_eq!(*starts.borrow(), 3);
    }
}
