//! The wasm, styles and piece art that the build script packed into the program.

use axum::extract::Path;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use kempelen_club::Error;

use super::error::HttpError;

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    /// Much smaller, but browsers take it only over HTTPS or from their own machine.
    brotli: &'static [u8],
}

// Defines `ASSETS`, and `FOLDER`, whose name changes with their content so that browsers can keep them for good.
include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn serve(Path(name): Path<String>, headers: HeaderMap) -> Result<Response, HttpError> {
    let asset = ASSETS.iter().find(|asset| asset.name == name).ok_or(Error::NotFound("file"))?;
    let content_type = match name.rsplit('.').next() {
        Some("wasm") => "application/wasm",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    let common = [
        (CONTENT_TYPE, content_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "accept-encoding"),
    ];
    let accepted = headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let packed = [("br", asset.brotli), ("gzip", asset.gzip)].into_iter().find(|(name, _)| accepted.contains(name));
    Ok(match packed {
        Some((encoding, bytes)) => (common, [(CONTENT_ENCODING, encoding)], bytes).into_response(),
        None => (common, asset.plain).into_response(),
    })
}
