//! The server functions behind analysis, review and the cache.

use kempelen_analysis::cache::{Answer, CacheReport, Cached, Lease};
use kempelen_analysis::review::ReviewState;
use kempelen_analysis::{Build, Finding, Key};
use kempelen_archive::view::{Explored, Step};
#[cfg(feature = "ssr")]
use kempelen_club::Error;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use serde::{Deserialize, Serialize};

use crate::archive::heading::Heading;
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

/// What the analysis board begins with.
#[derive(Clone, Serialize, Deserialize)]
pub enum Opened {
    Position { fen: Option<String>, explored: Option<Explored> },
    Game { subject: String, heading: Heading, steps: Vec<Step>, review: ReviewState, is_abridged: bool },
}

/// An answer that may be a refusal, which unlike a failure is not worth asking again.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reply<T> {
    Given(T),
    Nothing,
    Refused(String),
}

#[cfg(feature = "ssr")]
fn reply<T>(answer: Result<Option<T>, Error>) -> Result<Reply<T>, Problem> {
    match answer {
        Err(refusal @ (Error::Invalid(_) | Error::Forbidden(_))) => Ok(Reply::Refused(refusal.to_string())),
        answer => Ok(answer?.map_or(Reply::Nothing, Reply::Given)),
    }
}

#[server(prefix = "/data", endpoint = "analysis", input = GetUrl)]
pub async fn open_board(fen: Option<String>, game: Option<String>) -> Result<Opened, Problem> {
    let (club, principal) = (request::club(), request::principal());
    let Some(subject) = game else {
        let fen = fen.map(|fen| fen.replace('_', " "));
        let search = kempelen_archive::view::Search {
            fen: fen.clone().unwrap_or_else(|| shakmaty::fen::Fen::default().to_string()),
            ..Default::default()
        };
        // The board works without the archive, and says itself what is wrong with a FEN.
        let explored = club.archive().explore(&principal, &search).await.ok();
        return Ok(Opened::Position { fen, explored });
    };
    let kempelen_club::analysis::Review { mut game, state } = club.analysis().review(&principal, &subject).await?;
    let is_abridged = game.abridge();
    let tags = game.tags.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let heading = Heading { tags, result: game.result.to_string() };
    Ok(Opened::Game { subject, heading, steps: game.steps(), review: state, is_abridged })
}

/// The annotated moves come only once the review is done.
#[server(prefix = "/data", endpoint = "review", input = GetUrl)]
pub async fn review_progress(subject: String) -> Result<(ReviewState, Vec<Step>), Problem> {
    let mut review = request::club().analysis().review(&request::principal(), &subject).await?;
    review.game.abridge();
    let steps = if matches!(review.state, ReviewState::Done(_)) { review.game.steps() } else { Vec::new() };
    Ok((review.state, steps))
}

#[server(prefix = "/form", endpoint = "review", client = crate::client::PageClient)]
pub async fn request_review(subject: String) -> Result<(), Problem> {
    Ok(request::club().analysis().request_review(&request::principal(), &subject).await?)
}

#[server(prefix = "/form", endpoint = "retry", input = Json, client = crate::client::PageClient)]
pub async fn try_move(
    subject: String,
    ply: usize,
    tried: shakmaty::uci::UciMove,
) -> Result<kempelen_learning::puzzles::Retry, Problem> {
    Ok(request::club().analysis().retry(&request::principal(), &subject, ply, tried).await?)
}

#[server(prefix = "/form", endpoint = "look-up", input = Json, client = crate::client::PageClient)]
pub async fn look_up(position: Key, lines: u8) -> Result<Reply<Cached>, Problem> {
    reply(request::club().analysis().look_up(&request::principal(), &position, lines).await)
}

#[server(prefix = "/form", endpoint = "contribute", input = Json, client = crate::client::PageClient)]
pub async fn contribute(finding: Finding) -> Result<(), Problem> {
    request::club().analysis().contribute(&request::principal(), finding).await?;
    Ok(())
}

#[server(prefix = "/form", endpoint = "lease-job", input = Json, client = crate::client::PageClient)]
pub async fn lease_job(build: Build) -> Result<Reply<Lease>, Problem> {
    reply(request::club().analysis().lease_job(&request::require_member()?, &build).await)
}

#[server(prefix = "/form", endpoint = "answer-job", input = Json, client = crate::client::PageClient)]
pub async fn answer_job(answer: Answer) -> Result<(), Problem> {
    request::club().analysis().answer_job(&request::require_member()?, answer).await?;
    Ok(())
}

#[server(prefix = "/data", endpoint = "store", input = GetUrl)]
pub async fn load_cache_report() -> Result<CacheReport, Problem> {
    Ok(request::club().analysis().cache_report().await?)
}
