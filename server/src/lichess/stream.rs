//! Responses that are written as things happen.

use std::time::Duration;

use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::{FutureExt, StreamExt, stream};
use kempelen_club::Error;
use serde_json::Value;
use tokio::sync::mpsc;

use super::call::{Call, Reply};

/// lichess-bot gives up after 15 s of silence, and does its housekeeping on these blank lines.
const KEEP_ALIVE: Duration = Duration::from_secs(7);
const BUFFERED_CHUNKS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    JsonLines,
    Pgn,
    /// One that never ends.
    PgnFeed,
}

impl Format {
    /// What is sent when nothing else is, so that no proxy hangs up.
    fn keep_alive(self) -> Option<&'static str> {
        match self {
            Format::JsonLines => Some("\n"),
            Format::Pgn => None,
            // berserk would take blank lines for empty games.
            Format::PgnFeed => Some(" \n"),
        }
    }
}

pub struct Sink(mpsc::Sender<Result<String, Error>>);

impl Sink {
    pub async fn line(&self, value: Value) {
        self.0.send(Ok(format!("{value}\n"))).await.ok();
    }

    /// Each game ends with two blank lines.
    pub async fn game(&self, pgn: &str) {
        self.0.send(Ok(format!("{}\n\n\n", pgn.trim_end()))).await.ok();
    }
}

/// `write` runs until it returns, the client leaves, or the token is revoked.
pub fn respond<F>(call: Call, format: Format, write: impl FnOnce(Call, Sink) -> F) -> Reply
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    let (sender, chunks) = mpsc::channel(BUFFERED_CHUNKS);
    let (club, member) = (call.club.clone(), call.member().ok().cloned());
    let writing = write(call, Sink(sender.clone()));
    let writer = async move {
        let revoked = futures_util::future::OptionFuture::from(
            member.as_ref().map(|member| club.accounts().session_ended(member)),
        );
        tokio::select! {
            written = writing => if let Err(error) = written {
                tracing::warn!(?error, "a stream ended early");
                // This breaks the response off, so that a part of an export is not taken for the whole.
                if matches!(error, Error::Database(_) | Error::Busy | Error::Panicked) {
                    sender.send(Err(error)).await.ok();
                }
            },
            Some(()) = revoked => {}
        }
    };
    let keep_alive = tokio::time::interval_at(tokio::time::Instant::now() + KEEP_ALIVE, KEEP_ALIVE);
    let chunks = stream::unfold((chunks, keep_alive), move |(mut chunks, mut keep_alive)| async move {
        let chunk = tokio::select! {
            biased;
            chunk = chunks.recv() => chunk?,
            _ = keep_alive.tick(), if format.keep_alive().is_some() => Ok(format.keep_alive()?.to_owned()),
        };
        Some((chunk, (chunks, keep_alive)))
    });
    // The body itself drives the writer, which so runs wherever the body is read, and ends with it.
    let body = stream::select(chunks, writer.into_stream().filter_map(async |()| None));
    let content_type = if format == Format::JsonLines { "application/x-ndjson" } else { PGN };
    Ok(([("content-type", content_type), ("x-accel-buffering", "no")], Body::from_stream(body)).into_response())
}

pub const PGN: &str = "application/x-chess-pgn; charset=utf-8";
