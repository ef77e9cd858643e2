//! A study's socket, and its download.

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures_util::future::OptionFuture;
use kempelen_club::studies::Follower;
use kempelen_club::{Club, Error, Missing};
use kempelen_game::club::ErrorKind;
use kempelen_learning::study::StudyNews;

use crate::archive::routes::download;
use crate::web::admission::Admission;
use crate::web::asker::Asker;
use crate::web::error::HttpError;
use crate::web::peer::{self, Gone, LISTENER_LIMITS, Peer};

pub fn routes() -> Router<Club> {
    Router::new().route("/socket/study/{id}", get(connect)).route("/studies/{id}/pgn", get(export))
}

fn read_id(id: &str) -> Result<i64, Error> {
    id.parse().map_err(|_| Error::NotFound(Missing::Study))
}

async fn export(
    State(club): State<Club>,
    Asker(principal): Asker,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, HttpError> {
    let id = read_id(&id)?;
    Ok(download(&format!("study-{id}"), club.studies().export(&principal, id).await?.into()))
}

async fn connect(
    State(club): State<Club>,
    Path(id): Path<String>,
    Asker(principal): Asker,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let follower = club.studies().follow(principal.clone(), read_id(&id)?);
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LISTENER_LIMITS, admission);
        tokio::select! {
            _ = relay(&mut peer, follower) => {}
            Some(()) = OptionFuture::from(principal.member().map(|member| club.accounts().standing_changed(member))) => {}
        }
        peer.close().await;
    }))
}

async fn relay(peer: &mut Peer, mut follower: Follower) -> Result<(), Gone> {
    loop {
        tokio::select! {
            biased;
            news = follower.next() => match news {
                Ok(news) => peer.send(&news).await?,
                Err(error) if error.kind() == ErrorKind::Unavailable => return Err(Gone),
                // A page cannot read why a socket was refused, so it is told on the socket.
                Err(error) => return peer.send(&StudyNews::Refused { message: error.to_string() }).await,
            },
            event = peer.next() => peer.answer_listener(event?, &StudyNews::Pong).await?,
        }
    }
}
