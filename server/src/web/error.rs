use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use kempelen_club::Error;
use leptos::prelude::*;

use super::assets;

/// A refusal, sent as `{"error": "…"}` like those of the server functions.
pub struct HttpError(pub StatusCode, pub String);

impl From<Error> for HttpError {
    fn from(error: Error) -> HttpError {
        HttpError(kempelen_app::request::status_of(&error), error.to_string())
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "error": self.1 }))).into_response()
    }
}

/// Whether a browser is going to this address, so that the answer is all that its user will see.
pub fn wants_a_page(headers: &HeaderMap) -> bool {
    headers
        .get(ACCEPT)
        .and_then(|accepted| accepted.to_str().ok())
        .is_some_and(|accepted| accepted.contains("text/html"))
}

impl HttpError {
    /// For a request that cannot be read, and so never reaches the club.
    pub fn bad_request(message: impl ToString) -> HttpError {
        HttpError(StatusCode::BAD_REQUEST, message.to_string())
    }

    /// A page of its own, since this request may be refused for the very cost of the site's pages.
    pub fn into_page(self) -> Response {
        let page = view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>"Kempelen"</title>
                    <link rel="stylesheet" href=format!("/{}/site.css", assets::FOLDER) />
                </head>
                <body>
                    <main class="dead-end">
                        <span class="piece black king" aria-hidden="true"></span>
                        <h1>{self.1}</h1>
                        <div class="buttons">
                            <a class="button primary" href="">"Try again"</a>
                            <a class="button" href="/">"Back to the home page"</a>
                        </div>
                    </main>
                </body>
            </html>
        };
        (self.0, Html(page.to_html())).into_response()
    }
}

/// A query string, whose faults [`read`] words as the site's other errors are.
pub type Fields<T> = Result<Query<T>, QueryRejection>;

pub fn read<T>(fields: Fields<T>) -> Result<T, HttpError> {
    fields.map(|Query(fields)| fields).map_err(|rejection| HttpError::bad_request(rejection.body_text()))
}
