use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use kempelen_analysis::Build;
use kempelen_analysis::cache::{Answer, Lease, Receipt};
use kempelen_archive::view::Step;
use kempelen_club::{Club, Error};
use serde::Serialize;
use tower_http::compression::CompressionLayer;

use super::{ANSWER_PATH, LEASE_PATH};
use crate::archive::download;
use crate::web::asker::Asker;
use crate::web::error::HttpError;
use crate::web::guards::Bearer;

type Fields<T> = Result<Json<T>, JsonRejection>;
type Reply<T> = Result<Json<T>, HttpError>;

pub fn routes() -> Router<Club> {
    Router::new()
        .route(LEASE_PATH, post(lease))
        .route(ANSWER_PATH, post(answer))
        .route("/api/analysis/pgn", post(read_pgn).layer(CompressionLayer::new()))
        .route("/review/{subject}/pgn", get(annotated_pgn))
}

async fn lease(
    State(club): State<Club>,
    Extension(bearer): Extension<Bearer>,
    build: Fields<Build>,
) -> Reply<Option<Lease>> {
    Ok(Json(club.analysis().lease_job(&bearer.member.ok_or(Error::BadToken)?, &read(build)?).await?))
}

async fn answer(
    State(club): State<Club>,
    Extension(bearer): Extension<Bearer>,
    answer: Fields<Answer>,
) -> Reply<Receipt> {
    Ok(Json(club.analysis().answer_job(&bearer.member.ok_or(Error::BadToken)?, read(answer)?).await?))
}

fn read<T>(fields: Fields<T>) -> Result<T, HttpError> {
    fields.map(|Json(fields)| fields).map_err(|rejection| HttpError::bad_request(rejection.body_text()))
}

#[derive(Serialize)]
struct ReadGame {
    tags: Vec<(String, String)>,
    result: String,
    steps: Vec<Step>,
}

/// Reads the first game for the analysis board, whose wasm has no PGN reader.
async fn read_pgn(State(club): State<Club>, Asker(principal): Asker, text: Bytes) -> Reply<ReadGame> {
    let game = club.archive().read_game(principal.source(), text).await?;
    let tags = game.tags.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    Ok(Json(ReadGame { tags, result: game.result.to_string(), steps: game.steps() }))
}

async fn annotated_pgn(
    State(club): State<Club>,
    Asker(principal): Asker,
    Path(subject): Path<String>,
) -> Result<impl IntoResponse, HttpError> {
    let game = club.analysis().annotated_game(&principal, &subject).await?;
    Ok(download(&format!("review-{subject}"), game.to_pgn().into()))
}
