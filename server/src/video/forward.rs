//! Passes a video request to the server that runs its board. The stream itself then flows to or from that server.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{ConnectInfo, FromRequestParts, Query, RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::Response;
use kempelen_club::Error;
use kempelen_club::boards::Forwarded;
use kempelen_game::BoardId;
use serde::{Deserialize, Serialize};
use tower::ServiceExt;

use super::Relay;
use super::requests::board_of_token;
use super::stills::LARGEST_STILL_KIB;
use crate::web::error::HttpError;
use crate::web::guards::read_body;

#[derive(Serialize, Deserialize)]
struct Headers(Vec<(String, String)>);

#[derive(Serialize, Deserialize)]
struct Asked {
    method: String,
    uri: String,
    headers: Headers,
    client: SocketAddr,
}

#[derive(Serialize, Deserialize)]
struct Answered {
    status: u16,
    headers: Headers,
}

#[derive(Deserialize)]
struct Named {
    board: BoardId,
}

pub fn around(routes: Router, relay: Arc<Relay>) -> Router {
    let own = routes.clone();
    relay.club.boards().on_forwarded(move |forwarded| {
        let answer = answer(own.clone(), forwarded);
        async { answer.await.unwrap_or(Forwarded { head: String::new(), body: Bytes::new() }) }
    });
    routes.route_layer(middleware::from_fn_with_state(relay, to_boards_server))
}

async fn to_boards_server(
    State(relay): State<Arc<Relay>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let (mut head, body) = request.into_parts();
    let Some(board) = board_of(&relay, &mut head).await.filter(|&board| relay.club.boards().runs_elsewhere(board))
    else {
        return Ok(next.run(Request::from_parts(head, body)).await);
    };
    let asked =
        Asked { method: head.method.to_string(), uri: head.uri.to_string(), headers: (&head.headers).into(), client };
    let head = serde_json::to_string(&asked).map_err(|_| Error::Busy)?;
    let forwarded = Forwarded { head, body: read_body(body, LARGEST_STILL_KIB).await? };
    Ok(unpack(relay.club.boards().forward(board, forwarded).await?).map_err(|_| Error::Busy)?)
}

/// A viewer names it in the path, a connection in the query, and a publisher by its token.
async fn board_of(relay: &Relay, head: &mut Parts) -> Option<BoardId> {
    let path = RawPathParams::from_request_parts(head, &()).await.ok()?;
    match path.iter().next() {
        Some(("board", board)) => board.parse().ok().map(BoardId),
        Some(_) => Query::<Named>::try_from_uri(&head.uri).ok().map(|named| named.board),
        None => board_of_token(relay, &head.headers).await.ok(),
    }
}

async fn answer(routes: Router, forwarded: Forwarded) -> Result<Forwarded> {
    let Asked { method, uri, headers, client } = serde_json::from_str(&forwarded.head)?;
    let request = Request::builder().method(method.as_str()).uri(uri).extension(ConnectInfo(client));
    let mut request = request.body(Body::from(forwarded.body))?;
    *request.headers_mut() = headers.into_map()?;
    let (head, body) = routes.oneshot(request).await?.into_parts();
    let head = serde_json::to_string(&Answered { status: head.status.as_u16(), headers: (&head.headers).into() })?;
    Ok(Forwarded { head, body: to_bytes(body, usize::MAX).await? })
}

fn unpack(forwarded: Forwarded) -> Result<Response> {
    let Answered { status, headers } = serde_json::from_str(&forwarded.head)?;
    let mut response = Response::builder().status(status).body(Body::from(forwarded.body))?;
    *response.headers_mut() = headers.into_map()?;
    Ok(response)
}

impl From<&HeaderMap> for Headers {
    fn from(headers: &HeaderMap) -> Headers {
        let text =
            |(name, value): (&HeaderName, &HeaderValue)| Some((name.to_string(), value.to_str().ok()?.to_owned()));
        Headers(headers.iter().filter_map(text).collect())
    }
}

impl Headers {
    fn into_map(self) -> Result<HeaderMap> {
        self.0.into_iter().map(|(name, value)| Ok((name.try_into()?, value.try_into()?))).collect()
    }
}
