//! A page's connection to a board. Anyone may watch.

use axum::Extension;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use kempelen_club::boards::BoardWatch;
use kempelen_club::{Club, Error};
use kempelen_game::BoardId;
use kempelen_game::boards::BoardNews;

use crate::web::admission::Admission;
use crate::web::asker::Asker;
use crate::web::error::HttpError;
use crate::web::peer::{self, Gone, LISTENER_LIMITS, Peer};

pub async fn connect(
    State(club): State<Club>,
    Path(id): Path<BoardId>,
    Asker(asker): Asker,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    // A page cannot read why a socket was refused, so it is told on the socket.
    let watch = match club.boards().watch(id, asker.member()).await {
        Err(Error::NotFound(_)) => None,
        watch => Some(watch?),
    };
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LISTENER_LIMITS, admission);
        match watch {
            Some(watch) => relay(&mut peer, watch).await.ok(),
            None => peer.send(&BoardNews::Gone).await.ok(),
        };
        peer.close().await;
    }))
}

async fn relay(peer: &mut Peer, mut watch: BoardWatch) -> Result<(), Gone> {
    loop {
        tokio::select! {
            biased;
            news = watch.next() => peer.send(&news.ok_or(Gone)?).await?,
            event = peer.next() => peer.answer_listener(event?, &BoardNews::Pong).await?,
        }
    }
}
