//! A page's connection to a board. Anyone may watch.

use axum::Extension;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use kempelen_club::Club;
use kempelen_club::boards::BoardWatch;
use kempelen_game::BoardId;
use kempelen_game::boards::BoardNews;

use crate::web::admission::Admission;
use crate::web::error::HttpError;
use crate::web::peer::{self, Gone, LISTENER_LIMITS, Peer};

pub async fn connect(
    State(club): State<Club>,
    Path(id): Path<BoardId>,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let watch = club.boards().watch(id)?;
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LISTENER_LIMITS, admission);
        relay(&mut peer, watch).await.ok();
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
