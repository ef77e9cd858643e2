use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kempelen_club::Error;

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
