//! The download of all that the site holds about a member.

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::{Stream, StreamExt, stream};
use kempelen_app::request::Arrival;
use kempelen_club::{Club, Error, GameCursor, GameFilter, Member};
use serde_json::Value;

use super::error::HttpError;

/// One JSON object. Its last field, `games`, is written as the games are read, since a bot can have any number.
pub async fn export(
    State(club): State<Club>,
    member: Option<Extension<Member>>,
    Extension(arrival): Extension<Arrival>,
) -> Result<impl IntoResponse, HttpError> {
    let Extension(member) = member.ok_or(Error::NotLoggedIn)?;
    let data = club.personal_data(&member).await?.to_string();
    let unclosed = data.strip_suffix('}').expect("the data is an object");
    let games = list(club.games_of(member.name(), GameFilter::default()).await?, arrival.site);
    let text = |text: String| stream::iter([Ok(text)]);
    let parts = text(format!(r#"{unclosed},"games":["#)).chain(games).chain(text("]}".to_owned()));
    Ok(([(CONTENT_TYPE, "application/json")], Body::from_stream(parts)))
}

/// Each game's PGN as a JSON string, with commas between.
fn list(cursor: GameCursor, site: String) -> impl Stream<Item = Result<String, Error>> {
    stream::try_unfold((cursor, site, ""), async |(mut cursor, site, mut separator)| {
        let mut part = String::new();
        for game in cursor.next_batch().await? {
            part += separator;
            part += &Value::from(game.pgn(&site, true)?).to_string();
            separator = ",";
        }
        Ok((!part.is_empty()).then_some((part, (cursor, site, separator))))
    })
}
