//! A player's or spectator's connection to one game.

use std::num::NonZeroU32;

use axum::Extension;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::Response;
use futures_util::future::OptionFuture;
use kempelen_club::chat::ChatFeed;
use kempelen_club::games::Subscription;
use kempelen_club::{Club, Error, Member, Missing};
use kempelen_game::club::ErrorKind;
use kempelen_game::protocol::{Cause, ClientMessage, MAX_CLIENT_MESSAGE_BYTES, Room, ServerMessage};
use kempelen_game::{Action, GameId, Lag};

use super::admission::Admission;
use super::costs::Cost;
use super::error::HttpError;
use super::peer::{self, Event, Gone, Limits, Peer};

/// Far above what a run of premoves needs.
const LIMITS: Limits =
    Limits { message_bytes: MAX_CLIENT_MESSAGE_BYTES, messages_per_second: NonZeroU32::new(50).expect("above zero") };

pub async fn connect(
    State(club): State<Club>,
    Path(id): Path<String>,
    member: Option<Extension<Member>>,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let member = member.map(|Extension(member)| member);
    let id = id.parse().map_err(|_| Error::NotFound(Missing::Game))?;
    let subscription = club.games().subscribe(id, member.as_ref()).await?;
    let chat = club.chat().follow(id, subscription.side(), member.as_ref()).await?;
    let mut guest = Guest { subscription, chat, club: club.clone(), member: member.clone(), id };
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LIMITS, admission);
        tokio::select! {
            _ = converse(&mut peer, &mut guest) => {}
            Some(()) = OptionFuture::from(member.as_ref().map(|member| club.accounts().standing_changed(member))) => {}
        }
        peer.close().await;
    }))
}

/// Whoever is at the other end, and the game that they came for.
struct Guest {
    club: Club,
    member: Option<Member>,
    id: GameId,
    subscription: Subscription,
    chat: ChatFeed,
}

async fn converse(peer: &mut Peer, guest: &mut Guest) -> Result<(), Gone> {
    loop {
        let reply = tokio::select! {
            // News goes first, so that the snapshot is the first message and no answer is older than the game.
            biased;
            news = guest.subscription.next() => Some(news.ok_or(Gone)?),
            news = guest.chat.next() => Some(news),
            event = peer.next() => match event? {
                Event::Message(message) => answer(message, guest, peer).await.unwrap_or_else(|error| Some(refusal(&error))),
                Event::Refused(cause, message) => Some(ServerMessage::Refused { cause, message }),
                Event::Quiet => peer.ping().await.map(|()| None)?,
            },
        };
        if let Some(reply) = reply {
            peer.send(&reply).await?;
        }
    }
}

async fn answer(message: ClientMessage, guest: &mut Guest, peer: &mut Peer) -> Result<Option<ServerMessage>, Error> {
    let Guest { club, member, id, subscription, .. } = guest;
    let action = match message {
        ClientMessage::Ping => return Ok(Some(subscription.pong())),
        ClientMessage::Sync => {
            // A snapshot has the whole game.
            peer.admission.spend(Cost::Read)?;
            subscription.resync();
            return Ok(None);
        }
        ClientMessage::Rematch => return subscription.rematch(true).await.map(|()| None),
        ClientMessage::DeclineRematch => return subscription.rematch(false).await.map(|()| None),
        ClientMessage::Chat { text } => {
            return club
                .chat()
                .say(member.as_ref().ok_or(Error::NotLoggedIn)?, *id, Room::of(subscription.side()), &text)
                .await
                .map(|()| None);
        }
        ClientMessage::Move { ply, uci, thinking, lost_focus } => {
            let lag = Lag { reported_thinking: thinking, round_trip: peer.round_trip(), ..Lag::default() };
            subscription.act(Action::Move { ply, uci, lag }).await?;
            // The move stands whatever becomes of this.
            if let Some(member) = member.as_ref().filter(|_| lost_focus)
                && let Err(error) = club.fair_play().note_lost_focus(member, *id, ply).await
            {
                tracing::warn!(?error, "could not record a loss of focus");
            }
            return Ok(Some(ServerMessage::Ack { ply }));
        }
        ClientMessage::Action(action) => action,
    };
    subscription.act(action).await.map(|()| None)
}

fn refusal(error: &Error) -> ServerMessage {
    let cause = match error {
        &Error::Refused(refusal) => Cause::Rules(refusal),
        _ if error.kind() == ErrorKind::TooFast => Cause::TooFast,
        _ if kempelen_app::request::status_of(error).is_server_error() => Cause::Unavailable,
        _ => Cause::NotAllowed,
    };
    ServerMessage::Refused { cause, message: error.to_string() }
}
