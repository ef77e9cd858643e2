//! What lets a phone keep the site as an app: its manifest, its service worker, and the page for when it is offline.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use kempelen_club::Club;
use kempelen_game::club::ClubProfile;
use serde_json::json;

use super::assets;
use super::error::HttpError;

const SERVICE_WORKER: &str = include_str!("../../../app/scripts/worker/service-worker.js");

pub fn routes() -> Router<Club> {
    Router::new()
        .route("/manifest.webmanifest", get(manifest))
        .route("/service-worker.js", get(service_worker))
        .route("/offline", get(offline))
}

async fn manifest(Extension(club): Extension<Arc<ClubProfile>>) -> impl IntoResponse {
    let icon = |pixels: u32, purpose: &str| {
        let path =
            if purpose == "maskable" { club.icon_path(pixels) + "&maskable=true" } else { club.icon_path(pixels) };
        json!({"src": path, "sizes": format!("{pixels}x{pixels}"), "type": "image/png", "purpose": purpose})
    };
    let manifest = json!({
        "id": "/",
        "name": club.shown_name(),
        "start_url": "/",
        "display": "standalone",
        "theme_color": club.shown_colour(),
        "background_color": "#f3f0ea",
        "icons": [icon(192, "any"), icon(512, "any"), icon(512, "maskable")],
    });
    ([(CONTENT_TYPE, "application/manifest+json")], manifest.to_string())
}

/// Its text changes with each build's assets, which is what makes a browser take the new one.
async fn service_worker() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/javascript")], format!("self.ASSETS = \"/{}\";\n{SERVICE_WORKER}", assets::FOLDER))
}

async fn offline() -> Response {
    HttpError(StatusCode::OK, "The site cannot be reached. Check your connection.".to_owned()).into_page()
}
