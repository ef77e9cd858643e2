//! A tournament's report, its table for a spreadsheet, and its QR code.

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use kempelen_app::request::Arrival;
use kempelen_club::{Club, Error, Missing};
use kempelen_game::Side;
use kempelen_game::tournaments::{EntrantView, SectionView, TournamentId};
use kempelen_tournament::trf::Edition;
use qrcode::QrCode;
use qrcode::render::svg;
use serde::Deserialize;

use crate::spreadsheet;
use crate::web::asker::Asker;
use crate::web::error::{Fields, HttpError, read};

pub fn routes() -> Router<Club> {
    Router::new()
        .route("/tournaments/{id}/report.trf", get(report))
        .route("/tournaments/{id}/standings.csv", get(standings))
        .route("/tournaments/{id}/qr.svg", get(qr_code))
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    section: usize,
    edition: Option<u16>,
}

pub fn parse_id(text: &str) -> Result<TournamentId, Error> {
    text.parse().map_err(|_| Error::NotFound(Missing::Tournament))
}

pub fn trf_file(id: TournamentId, text: String) -> Response {
    let file_name = format!("attachment; filename=\"tournament-{id}.trf\"");
    ([(CONTENT_TYPE, "text/plain; charset=utf-8"), (CONTENT_DISPOSITION, &file_name)], text).into_response()
}

async fn report(
    State(club): State<Club>,
    Asker(asker): Asker,
    Path(id): Path<String>,
    choice: Fields<Choice>,
) -> Result<Response, HttpError> {
    let (id, Choice { section, edition }) = (parse_id(&id)?, read(choice)?);
    let edition = if edition == Some(16) { Edition::Trf16 } else { Edition::Trf2026 };
    Ok(trf_file(id, club.tournaments().report(asker.member(), id, section, edition).await?))
}

async fn standings(
    State(club): State<Club>,
    Asker(asker): Asker,
    Path(id): Path<String>,
    choice: Fields<Choice>,
) -> Result<Response, HttpError> {
    let view = club.tournaments().whole(parse_id(&id)?, asker.member()).await?;
    let section = view.sections.get(read(choice)?.section).ok_or(Error::NotFound(Missing::Page))?;
    let codes = section.tie_breaks.iter().map(|(code, _)| code.clone());
    let heading =
        ["Rank", "Name", "Rating", "Points"].map(str::to_owned).into_iter().chain(codes).chain(section.rounds.clone());
    let rows = section.entrants.iter().map(|entrant| row(section, entrant));
    Ok(spreadsheet::download(
        &format!("tournament-{}", view.card.id),
        spreadsheet::write([heading.collect()].into_iter().chain(rows)),
    ))
}

fn row(section: &SectionView, entrant: &EntrantView) -> Vec<String> {
    let text = |number: Option<f64>| number.map(|number| (number + 0.0).to_string()).unwrap_or_default();
    let mut rounds = vec![String::new(); section.rounds.len()];
    for pairing in &section.pairings {
        let Some((side, cell)) = pairing.side_of(entrant.id).zip(rounds.get_mut(pairing.round)) else { continue };
        let outcome = pairing.outcome.map_or("", |outcome| outcome.label());
        let [white, black] = Side::BOTH.map(|side| section.entrant(pairing.player(side)?));
        *cell = match if side == Side::White { black } else { white } {
            Some(opponent) => format!("{side} against {}: {outcome}", opponent.details.name),
            None => outcome.to_owned(),
        };
    }
    let (rank, rating) = (entrant.rank.map(|rank| rank as f64), entrant.details.rating.map(f64::from));
    let first = [text(rank), entrant.details.name.clone(), text(rating), text(Some(entrant.points))];
    let tie_breaks = (0..section.tie_breaks.len()).map(|index| text(entrant.tie_breaks.get(index).copied().flatten()));
    first.into_iter().chain(tie_breaks).chain(rounds).collect()
}

async fn qr_code(Extension(arrival): Extension<Arrival>, Path(id): Path<String>) -> Result<Response, HttpError> {
    let code =
        QrCode::new(format!("{}/tournaments/{}", arrival.site, parse_id(&id)?)).map_err(HttpError::bad_request)?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], code.render::<svg::Color<'_>>().build()).into_response())
}
