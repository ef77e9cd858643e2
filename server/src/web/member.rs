//! The socket that brings a member their challenges.

use axum::Extension;
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use kempelen_club::{Club, Error, Listener, Member, Notice};
use kempelen_game::club::MemberNews;

use super::admission::Admission;
use super::error::HttpError;
use super::peer::{self, Gone, LISTENER_LIMITS, Peer};

pub async fn connect(
    State(club): State<Club>,
    member: Option<Extension<Member>>,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let Extension(member) = member.ok_or(Error::NotLoggedIn)?;
    let listener = club.listen(&member);
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LISTENER_LIMITS, admission);
        tokio::select! {
            _ = relay(&club, &member, listener, &mut peer) => {}
            () = club.session_ended(&member) => {}
        }
        peer.close().await;
    }))
}

async fn relay(club: &Club, member: &Member, mut listener: Listener, peer: &mut Peer) -> Result<(), Gone> {
    let mut told = club.challenges_of(member).await.map_err(|_| Gone)?;
    peer.send(&MemberNews::Challenges { challenges: told.clone() }).await?;
    loop {
        tokio::select! {
            notice = listener.next() => match notice.ok_or(Gone)? {
                Notice::Challenged(challenge) if !told.contains(&challenge) => told.push(challenge),
                Notice::Canceled(challenge) => told.retain(|open| open.id != challenge.id),
                Notice::Declined(challenge, _) => {
                    told.retain(|open| open.id != challenge.id);
                    if challenge.from.identity.to_string() == member.name() {
                        peer.send(&MemberNews::Declined { challenge }).await?;
                    }
                }
                Notice::GameStarted(game) => {
                    told.retain(|open| open.id != game);
                    peer.send(&MemberNews::Started { game }).await?;
                }
                Notice::Challenged(_) | Notice::GameFinished(_) => continue,
            },
            event = peer.next() => {
                peer.answer_listener(event?, &MemberNews::Pong).await?;
                continue;
            }
        }
        peer.send(&MemberNews::Challenges { challenges: told.clone() }).await?;
    }
}
