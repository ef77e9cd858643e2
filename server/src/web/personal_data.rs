//! The download of all that the site holds about a member.

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use kempelen_app::request::Arrival;
use kempelen_club::{Club, Error, Member};

use super::error::HttpError;

pub async fn export(
    State(club): State<Club>,
    member: Option<Extension<Member>>,
    Extension(arrival): Extension<Arrival>,
) -> Result<impl IntoResponse, HttpError> {
    let Extension(member) = member.ok_or(Error::NotLoggedIn)?;
    Ok((
        [(CONTENT_TYPE, "application/json")],
        Body::from_stream(club.personal_data().download(&member, arrival.site).await?),
    ))
}
