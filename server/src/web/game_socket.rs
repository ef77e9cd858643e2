//! A player's or spectator's connection to one game.

use std::num::NonZeroU32;

use axum::Extension;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use futures_util::future::OptionFuture;
use kempelen_club::{Club, Error, Member, Visit};
use kempelen_game::protocol::{Cause, ClientMessage, MAX_CLIENT_MESSAGE_BYTES, ServerMessage};
use kempelen_game::{Action, Lag};

use super::error::HttpError;
use super::peer::{self, Event, Gone, Limits, Peer};

/// Far above what a run of premoves needs.
const LIMITS: Limits =
    Limits { message_bytes: MAX_CLIENT_MESSAGE_BYTES, messages_per_second: NonZeroU32::new(50).expect("above zero") };

pub async fn connect(
    State(club): State<Club>,
    Path(id): Path<String>,
    member: Option<Extension<Member>>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let member = member.map(|Extension(member)| member);
    let visit = club.visit(id.parse().map_err(|_| Error::NotFound("game"))?, member.as_ref()).await?;
    let player = member.filter(|_| visit.side().is_some());
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LIMITS);
        tokio::select! {
            _ = converse(&mut peer, visit) => {}
            Some(()) = OptionFuture::from(player.as_ref().map(|player| club.session_ended(player))) => {}
        }
        peer.close().await;
    }))
}

async fn converse(peer: &mut Peer, mut visit: Visit) -> Result<(), Gone> {
    loop {
        let reply = tokio::select! {
            // News goes first, so that the snapshot is the first message and no answer is older than the game.
            biased;
            news = visit.next() => Some(news.ok_or(Gone)?),
            event = peer.next() => match event? {
                Event::Message(message) => answer(message, &mut visit, peer).await.unwrap_or_else(|error| Some(refusal(&error))),
                Event::Refused(cause, message) => Some(ServerMessage::Refused { cause, message }),
                Event::Quiet => peer.ping().await.map(|()| None)?,
            },
        };
        if let Some(reply) = reply {
            peer.send(&reply).await?;
        }
    }
}

async fn answer(message: ClientMessage, visit: &mut Visit, peer: &mut Peer) -> Result<Option<ServerMessage>, Error> {
    let action = match message {
        ClientMessage::Ping => return Ok(Some(visit.pong())),
        ClientMessage::Sync => {
            visit.resync();
            return Ok(None);
        }
        ClientMessage::Rematch => return visit.rematch().await.map(|()| None),
        ClientMessage::Move { ply, uci, thinking } => {
            let lag = Lag { reported_thinking: thinking, round_trip: peer.round_trip() };
            visit.act(Action::Move { ply, uci, lag }).await?;
            return Ok(Some(ServerMessage::Ack { ply }));
        }
        ClientMessage::Abort => Action::Abort,
        ClientMessage::Resign => Action::Resign,
        ClientMessage::Draw => Action::Draw,
        ClientMessage::DeclineDraw => Action::DeclineDraw,
        ClientMessage::Takeback => Action::Takeback,
        ClientMessage::DeclineTakeback => Action::DeclineTakeback,
        ClientMessage::Flag => Action::Flag,
    };
    visit.act(action).await.map(|()| None)
}

fn refusal(error: &Error) -> ServerMessage {
    let cause = match error {
        &Error::Refused(refusal) => Cause::Rules(refusal),
        Error::TooMany { .. } => Cause::TooFast,
        _ if kempelen_app::request::status_of(error).is_server_error() => Cause::Unavailable,
        _ => Cause::NotAllowed,
    };
    ServerMessage::Refused { cause, message: error.to_string() }
}
