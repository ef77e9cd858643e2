//! The part of Lichess's API that bots and tools need. Nothing outside this module knows Lichess's shapes.

mod call;
mod challenges;
mod cloud;
mod endpoints;
mod export;
mod openapi;
mod play;
mod shapes;
mod stream;
mod tournament_shapes;
mod tournaments;
mod users;
mod watch;

use axum::body::Bytes;
use axum::extract::{RawPathParams, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{MethodFilter, any, get, on};
use axum::{Json, Router};
use kempelen_club::Club;

use self::call::{Call, Verb};
use self::endpoints::ENDPOINTS;
use crate::web::error::HttpError;

pub fn routes() -> Router<Club> {
    let router = ENDPOINTS.iter().fold(Router::new(), |router, endpoint| {
        let handle = async |State(club), path: RawPathParams, head: Parts, body: Bytes| {
            (endpoint.handler)(Call::read(endpoint, club, &path, head, &body)?).await
        };
        let filter = if endpoint.verb == Verb::Get { MethodFilter::GET } else { MethodFilter::POST };
        router.route(endpoint.path, on(filter, handle))
    });
    let unknown = async || HttpError(StatusCode::NOT_FOUND, "This site does not have that part of the API.".to_owned());
    router.route("/api/openapi.json", get(async || Json(openapi::document()))).route("/api/{*unknown}", any(unknown))
}
