//! Keeps each page with its own reactive state while it is drawn.
//!
//! Leptos finds a page's signals through a thread-local arena, and reads the title after a wait without setting that
//! again. With pages taking turns on threads, it would then panic, or read the signals of someone else's page.

use std::future::{poll_fn, ready};
use std::pin::pin;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::FutureExt;
use leptos::reactive::owner::Sandboxed;

pub async fn keep_arena(request: Request, next: Next) -> Response {
    let (mut page, mut arena) = (pin!(next.run(request)), None);
    poll_fn(|context| {
        // A `Sandboxed` takes the thread's arena when it is made, and puts it back when it is polled.
        arena.take().and_then(FutureExt::now_or_never);
        let progress = page.as_mut().poll(context);
        arena = Some(Sandboxed::new(ready(())));
        progress
    })
    .await
}
