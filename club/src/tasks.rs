//! Background work, which ends when the club closes and outlives its own panics.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Error;

/// Keeps a panic that comes again at once from filling the log.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(5);

/// Clones share the work.
#[derive(Clone, Default)]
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

    /// For upkeep, which can wait for the next time if it fails. `job` completes "could not …" in the log.
    pub fn every<Service, Work>(
        &self,
        interval: Duration,
        job: &'static str,
        service: &Arc<Service>,
        work: fn(Arc<Service>) -> Work,
    ) where
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let service = service.clone();
        self.spawn(async move {
            loop {
                tokio::time::sleep(interval).await;
                if let Err(error) = contain(work(service.clone())).await.flatten() {
                    tracing::warn!(?error, "could not {job}");
                }
            }
        });
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

/// How a lower layer calls back into a service. It does not keep the service alive, since the service holds that layer.
pub struct Callback<Input>(Box<dyn Fn(Input) -> BoxFuture<'static, Result<(), Error>> + Send + Sync>);

impl<Input> Callback<Input> {
    pub fn new<Service, Work>(
        service: &Arc<Service>,
        work: impl Fn(Arc<Service>, Input) -> Work + Send + Sync + 'static,
    ) -> Callback<Input>
    where
        Service: Send + Sync + 'static,
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let service = Arc::downgrade(service);
        Callback(Box::new(move |input| {
            let work = service.upgrade().map(|service| work(service, input));
            async { contain(work.ok_or(Error::Busy)?).await.flatten() }.boxed()
        }))
    }

    pub fn call(&self, input: Input) -> BoxFuture<'static, Result<(), Error>> {
        self.0(input)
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
