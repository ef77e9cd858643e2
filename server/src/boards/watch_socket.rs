//! A page's connection to a board. Anyone may watch.

use std::num::NonZeroU32;

use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use kempelen_club::{BoardWatch, Club};
use kempelen_game::boards::{BoardId, BoardNews};
use serde::de::IgnoredAny;

use crate::web::error::HttpError;
use crate::web::peer::{self, Event, Gone, Limits, Peer};

/// A page sends only pings.
const LIMITS: Limits = Limits { message_bytes: 64, messages_per_second: NonZeroU32::new(10).expect("above zero") };

pub async fn connect(
    State(club): State<Club>,
    Path(id): Path<BoardId>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let watch = club.watch_board(id)?;
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LIMITS);
        relay(&mut peer, watch).await.ok();
        peer.close().await;
    }))
}

async fn relay(peer: &mut Peer, mut watch: BoardWatch) -> Result<(), Gone> {
    loop {
        tokio::select! {
            biased;
            news = watch.next() => peer.send(&news.ok_or(Gone)?).await?,
            event = peer.next() => match event? {
                Event::Message(IgnoredAny) => peer.send(&BoardNews::Pong).await?,
                Event::Quiet => peer.ping().await?,
                Event::Refused(..) => return Err(Gone),
            },
        }
    }
}
