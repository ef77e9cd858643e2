//! The archive's HTTP API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use futures_util::{Stream, StreamExt, stream};
use kempelen_archive::view::{Collection, Explored, Found, ImportJob, PlayerName, PlayerReport, Search};
use kempelen_club::archive::{Destination, Reading, Upload};
use kempelen_club::{Club, Error, Missing};
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use tower_http::compression::CompressionLayer;

use crate::web::asker::Asker;
use crate::web::error::{Fields, HttpError, read};

/// An upload that sends nothing for this long has been abandoned.
const UPLOAD_STALL: Duration = Duration::from_secs(60);
/// After a minute's grace, an upload must keep up with this, or it would hold one of the few places for as long as it liked.
const SLOWEST_UPLOAD_BYTES_A_SECOND: u32 = 16 << 10;
/// Far more than the headers of a form's files, and a few parts of the body.
const MAX_UNSTORED_BYTES: usize = 4 << 20;

type Reply<T> = Result<Json<T>, HttpError>;

pub fn routes() -> Router<Club> {
    Router::new()
        .route("/api/archive/search", get(search))
        .route("/api/archive/explorer", get(explore))
        .route("/api/archive/players", get(players))
        .route("/api/archive/player", get(player))
        .route("/api/archive/collections", get(collections))
        .route("/api/archive/export", get(export))
        .route("/api/archive/games/{id}", get(game))
        .route("/api/archive/imports", get(imports).post(upload))
        .layer(CompressionLayer::new())
}

async fn search(State(club): State<Club>, Asker(principal): Asker, search: Fields<Search>) -> Reply<Found> {
    Ok(Json(club.archive().search(&principal, &read(search)?).await?))
}

async fn explore(State(club): State<Club>, Asker(principal): Asker, search: Fields<Search>) -> Reply<Explored> {
    Ok(Json(club.archive().explore(&principal, &read(search)?).await?))
}

async fn players(State(club): State<Club>, Asker(principal): Asker, search: Fields<Search>) -> Reply<Vec<PlayerName>> {
    Ok(Json(club.archive().players(&principal, &read(search)?).await?))
}

async fn player(State(club): State<Club>, Asker(principal): Asker, search: Fields<Search>) -> Reply<PlayerReport> {
    Ok(Json(club.archive().player_report(&principal, &read(search)?).await?))
}

async fn collections(State(club): State<Club>, Asker(principal): Asker) -> Reply<Vec<Collection>> {
    Ok(Json(club.archive().collections(&principal).await?))
}

async fn export(
    State(club): State<Club>,
    Asker(principal): Asker,
    search: Fields<Search>,
    all: Fields<Vec<(String, String)>>,
) -> Result<impl IntoResponse, HttpError> {
    // A file of the wrong games looks like one of the right games.
    if let Some((name, _)) = read(all)?.iter().find(|(name, _)| !Search::FIELDS.contains(&name.as_str())) {
        return Err(HttpError::bad_request(format!("An export cannot be filtered by \"{name}\".")));
    }
    let export = club.archive().export(&principal, &read(search)?).await?;
    // A failure breaks the response off, so that a part is not taken for the whole.
    let parts =
        stream::try_unfold(export, async |mut export| export.next().await.map(|pgn| pgn.map(|pgn| (pgn, export))));
    Ok(download("games", Body::from_stream(parts)))
}

async fn game(
    State(club): State<Club>,
    Asker(principal): Asker,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, HttpError> {
    let id = id.parse().map_err(|_| Error::NotFound(Missing::Game))?;
    Ok(download(&format!("game-{id}"), club.archive().game_pgn(&principal, id).await?.into()))
}

pub fn download(name: &str, pgn: Body) -> impl IntoResponse + use<> {
    let file_name = format!("attachment; filename=\"kempelen-{name}.pgn\"");
    ([(CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, file_name)], pgn)
}

async fn imports(State(club): State<Club>, Asker(principal): Asker) -> Reply<Vec<ImportJob>> {
    Ok(Json(club.archive().imports(principal.require_member()?).await?))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UploadFields {
    file: String,
    collection: Option<String>,
    private: bool,
    encoding: String,
    restore_deleted: bool,
}

/// The body is the file itself, or a multipart form of files.
async fn upload(
    State(club): State<Club>,
    Asker(principal): Asker,
    fields: Fields<UploadFields>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<ImportJob>), HttpError> {
    let member = principal.require_member()?;
    let UploadFields { file, collection, private, encoding, restore_deleted } = read(fields)?;
    let encoding =
        (!encoding.is_empty()).then(|| super::encoding_named(&encoding)).transpose().map_err(HttpError::bad_request)?;
    let mut upload =
        club.archive().begin_upload(member, &Destination { collection, private }, body.size_hint().lower()).await?;
    match headers.get(CONTENT_TYPE).and_then(|kind| multer::parse_boundary(kind.to_str().ok()?).ok()) {
        Some(boundary) => receive_form(&mut upload, body, boundary).await?,
        None => {
            upload.begin_file(&file)?;
            let mut parts = std::pin::pin!(keeping_pace(body));
            while let Some(part) = parts.next().await {
                upload.write(&part?).await?;
            }
        }
    }
    Ok((StatusCode::ACCEPTED, Json(upload.start(Reading { encoding, restores_deleted: restore_deleted }).await?)))
}

async fn receive_form(upload: &mut Upload, body: Body, boundary: String) -> Result<(), HttpError> {
    // The reader keeps whatever stands outside the files' contents in memory, until it has seen the end of it.
    let unstored = Arc::new(AtomicUsize::new(0));
    let counter = unstored.clone();
    let counted = keeping_pace(body).map(move |part| {
        let part = part.map_err(|HttpError(_, message)| message)?;
        let held = counter.fetch_add(part.len(), Ordering::Relaxed);
        if held > MAX_UNSTORED_BYTES { Err("The form is malformed.".to_owned()) } else { Ok(part) }
    });
    // It also reads on for as long as parts are ready, so a pause follows each.
    let pause = || stream::once(tokio::task::yield_now()).flat_map(|()| stream::empty());
    let parts = counted.flat_map(move |part| stream::iter([part]).chain(pause()));
    let broken = |error| match error {
        multer::Error::StreamReadFailed(cause) => HttpError::bad_request(cause.to_string()),
        _ => HttpError::bad_request("The upload did not arrive whole.".to_owned()),
    };
    let mut form = multer::Multipart::new(parts, boundary);
    while let Some(mut field) = form.next_field().await.map_err(broken)? {
        upload.begin_file(field.file_name().or(field.name()).unwrap_or_default())?;
        while let Some(part) = field.chunk().await.map_err(broken)? {
            unstored.store(0, Ordering::Relaxed);
            upload.write(&part).await?;
        }
    }
    Ok(())
}

/// The body's parts, for as long as they come fast enough.
fn keeping_pace(body: Body) -> impl Stream<Item = Result<Bytes, HttpError>> {
    stream::try_unfold((body.into_data_stream(), Instant::now() + UPLOAD_STALL), async |(mut parts, deadline)| {
        let too_slow = |_| HttpError(StatusCode::REQUEST_TIMEOUT, "The upload was too slow, or stopped.".to_owned());
        let Some(part) = timeout_at(deadline, parts.next()).await.map_err(too_slow)? else { return Ok(None) };
        let part =
            part.map_err(|_| HttpError(StatusCode::BAD_REQUEST, "The upload did not arrive whole.".to_owned()))?;
        let earned = Duration::from_secs(part.len() as u64) / SLOWEST_UPLOAD_BYTES_A_SECOND;
        Ok(Some((part, (parts, (deadline + earned).min(Instant::now() + UPLOAD_STALL)))))
    })
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_slow_line_gets_its_upload_through_and_a_trickle_does_not() {
        for (bytes_a_second, is_whole) in [(20_000, true), (100, false)] {
            let parts = stream::repeat(vec![0_u8; bytes_a_second]).take(300).then(async |part| {
                tokio::time::sleep(Duration::from_secs(1)).await;
                Ok::<_, Infallible>(part)
            });
            assert_eq!(keeping_pace(Body::from_stream(parts)).all(async |part| part.is_ok()).await, is_whole);
        }
    }
}
