//! Processor-heavy work, kept off the async threads and shared out fairly.
//!
//! A service makes a [`Pool`] for each class of cost that it has. Work waits for its [`Turn`], runs on a thread that
//! gives way to live play, and is dropped or told to stop when its asker leaves.

mod priority;
mod turns;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use tokio::runtime::Handle;
use tokio::sync::{Notify, oneshot};

pub use self::priority::Priority;
pub use self::turns::{Class, Turn, Turns};
use crate::Error;
use crate::limits::Source;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// One core is left to live play.
pub fn spare_cores() -> usize {
    (cores() - 1).max(1)
}

/// For work that members wait for. With two threads or more, one member's long job never holds up another's.
pub fn shared_threads(most: usize) -> usize {
    spare_cores().clamp(2, most)
}

/// A thread's state is `None` until its first job, and again after a panic.
type Job<State> = Box<dyn FnOnce(&mut Option<State>) + Send>;
type IdleThreads<State> = Arc<Mutex<Vec<mpsc::Sender<Job<State>>>>>;

/// Threads that each keep one `State`. They are started when they are first needed, and end when this is dropped.
pub struct Pool<State = ()> {
    name: String,
    priority: Priority,
    turns: Turns,
    /// The one that worked last is used first, so that few states are ever made.
    idle: IdleThreads<State>,
}

impl<State: Default + 'static> Pool<State> {
    pub fn new(priority: Priority, class: Class) -> Pool<State> {
        Pool { name: class.work.to_string(), priority, turns: Turns::new(class), idle: Arc::default() }
    }

    /// Work whose asker has left before its turn is never begun. A panic fails only this work.
    pub async fn run<T: Send + 'static>(
        &self,
        source: Source,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.run_cancellable(source, |state, _| work(state)).await
    }

    /// As [`Pool::run`], for long work. Its flag is set when the asker leaves.
    pub async fn run_cancellable<T: Send + 'static>(
        &self,
        source: Source,
        work: impl FnOnce(&mut State, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = self.turns.take(source).await?;
        let thread = lock(&self.idle).pop().unwrap_or_else(|| self.start_thread());
        let (reply, outcome) = oneshot::channel();
        let cancellation = SetOnDrop(Arc::default());
        let (cancelled, idle, same_thread) = (cancellation.0.clone(), self.idle.clone(), thread.clone());
        let runtime = Handle::current();
        let job = move |state: &mut Option<State>| {
            // An outcome that nobody waits for is dropped here, and may hold a database connection.
            let _in_runtime = runtime.enter();
            let outcome = catch_unwind(AssertUnwindSafe(|| work(state.get_or_insert_default(), &cancelled)));
            if outcome.is_err() {
                *state = None;
            }
            lock(&idle).push(same_thread);
            drop(turn);
            reply.send(outcome.map_err(|_| Error::Panicked)).ok();
        };
        thread.send(Box::new(job)).map_err(|_| Error::Panicked)?;
        outcome.await.map_err(|_| Error::Panicked)?
    }

    /// Runs a future that computes between its waits. It has a thread only while it computes.
    pub async fn drive<T: Send + 'static>(
        &self,
        source: Source,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Error> {
        let (mut future, wake_up) = (Box::pin(future), Arc::new(WakeUp::default()));
        loop {
            let waker = Waker::from(wake_up.clone());
            let step = move |_: &mut State| match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => Ok(output),
                Poll::Pending => Err(future),
            };
            match self.run(source, step).await? {
                Ok(output) => return Ok(output),
                Err(unfinished) => future = unfinished,
            }
            wake_up.0.notified().await;
        }
    }

    fn start_thread(&self) -> mpsc::Sender<Job<State>> {
        let (thread, jobs) = mpsc::channel::<Job<State>>();
        self.priority.spawn(&self.name, move || {
            let mut state = None;
            jobs.into_iter().for_each(|job| job(&mut state));
        });
        thread
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct SetOnDrop(Arc<AtomicBool>);

impl Drop for SetOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
struct WakeUp(Notify);

impl Wake for WakeUp {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn pool<State: Default + 'static>() -> Pool<State> {
        Pool::new(Priority::Awaited, Class { work: crate::Resource::Pages, at_once: 1, waiting: 4, waiting_each: 4 })
    }

    #[tokio::test]
    async fn a_panic_fails_one_job_and_resets_its_state() {
        let pool = pool::<u32>();
        pool.run(Source::Site, |count| *count += 5).await.unwrap();
        assert_eq!(pool.run(Source::Site, |count| *count).await.unwrap(), 5);
        let failure: Result<(), _> = pool.run(Source::Site, |_| panic!("expected by the test")).await;
        assert!(matches!(failure, Err(Error::Panicked)));
        assert_eq!(pool.run(Source::Site, |count| *count).await.unwrap(), 0);
    }

    #[tokio::test]
    async fn work_stops_or_never_begins_when_its_asker_leaves() {
        let (pool, (began, has_begun)) = (pool::<Vec<&str>>(), oneshot::channel());
        let endless = pool.run_cancellable(Source::Site, |log, cancelled| {
            began.send(()).unwrap();
            while !cancelled.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(1));
            }
            log.push("stopped");
        });
        tokio::select! {
            biased;
            _ = endless => unreachable!("it ends only when it is cancelled"),
            _ = pool.run(Source::Site, |log| log.push("never wanted")) => unreachable!("the one thread is taken"),
            _ = has_begun => {}
        }
        assert_eq!(pool.run(Source::Site, |log| log.clone()).await.unwrap(), ["stopped"]);
    }

    #[tokio::test]
    async fn an_abandoned_outcome_is_dropped_in_the_runtime() {
        struct Witness(mpsc::Sender<bool>);
        impl Drop for Witness {
            fn drop(&mut self) {
                self.0.send(Handle::try_current().is_ok()).unwrap();
            }
        }
        let (pool, (witness, in_runtime), (go_on, may_go_on)) = (pool::<()>(), mpsc::channel(), mpsc::channel());
        let work = pool.run(Source::Site, move |()| may_go_on.recv().map(|()| Witness(witness)));
        assert!(tokio::time::timeout(Duration::from_millis(1), work).await.is_err());
        go_on.send(()).unwrap();
        assert_eq!(in_runtime.recv(), Ok(true));
    }

    #[tokio::test]
    async fn a_driven_future_computes_on_the_pool_and_leaves_it_free_while_it_waits() {
        let (pool, (go_on, may_go_on)) = (pool::<()>(), oneshot::channel());
        let thread_name = || std::thread::current().name().map(str::to_owned);
        let waiting = pool.drive(Source::Site, async move {
            let before = thread_name();
            tokio::time::sleep(Duration::from_millis(1)).await;
            may_go_on.await.unwrap();
            [before, thread_name()]
        });
        let (names, _) = tokio::join!(biased; waiting, pool.run(Source::Site, |()| go_on.send(())));
        assert_eq!(names.unwrap().map(Option::unwrap), ["pages", "pages"]);
    }
}
