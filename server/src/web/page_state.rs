//! Keeps each page with its own reactive state, and on one thread at a time, while it is drawn.
//!
//! Leptos finds a page's signals through a thread-local arena, and reads the title after a wait without setting that
//! again. With pages taking turns on threads, it would then panic, or read the signals of someone else's page.
//!
//! It also drops a write to a signal that another thread is reading. If that write says that the page's data has come,
//! the page waits for ever. So the tasks that a page spawns take turns with it.

use std::cell::RefCell;
use std::future::{poll_fn, ready};
use std::pin::pin;
use std::task::{Context, Poll};

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use leptos::reactive::owner::Sandboxed;

type Tasks = FuturesUnordered<PinnedFuture<()>>;

thread_local! {
    /// What the page that this thread is drawing has just spawned.
    static SPAWNED: RefCell<Option<Tasks>> = const { RefCell::new(None) };
}

struct PageExecutor;

impl CustomExecutor for PageExecutor {
    fn spawn(&self, task: PinnedFuture<()>) {
        SPAWNED.with_borrow(|spawned| match spawned {
            Some(spawned) => spawned.push(task),
            None => drop(tokio::spawn(task)),
        });
    }

    fn spawn_local(&self, task: PinnedLocalFuture<()>) {
        tokio::task::spawn_local(task);
    }

    fn poll_local(&self) {}
}

/// Call it before Leptos chooses an executor of its own. A second call does nothing.
pub fn install_executor() {
    Executor::init_custom_executor(PageExecutor).ok();
}

/// Collects what is spawned on this thread, until it is dropped.
struct Collector;

impl Collector {
    fn begin() -> Collector {
        SPAWNED.set(Some(Tasks::new()));
        Collector
    }

    /// Runs the tasks, and any that they spawn, until all of them wait.
    fn run(&self, tasks: &mut Tasks, context: &mut Context<'_>) {
        loop {
            while let Poll::Ready(Some(())) = tasks.poll_next_unpin(context) {}
            match SPAWNED.replace(Some(Tasks::new())) {
                Some(spawned) if !spawned.is_empty() => tasks.extend(spawned),
                _ => return,
            }
        }
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        SPAWNED.set(None);
    }
}

pub async fn keep_to_itself(request: Request, next: Next) -> Response {
    let (mut page, mut arena, mut tasks) = (pin!(next.run(request)), None, Tasks::new());
    let response = poll_fn(|context| {
        // A `Sandboxed` takes the thread's arena when it is made, and puts it back when it is polled.
        arena.take().and_then(FutureExt::now_or_never);
        let collector = Collector::begin();
        let progress = page.as_mut().poll(context);
        arena = Some(Sandboxed::new(ready(())));
        collector.run(&mut tasks, context);
        progress
    })
    .await;
    // They end with the page's state, once its body has been read.
    if !tasks.is_empty() {
        tokio::spawn(tasks.collect::<()>());
    }
    response
}
