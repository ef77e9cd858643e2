//! The socket that keeps a member's pages told of their challenges, their new games and their session.

use axum::Extension;
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use kempelen_club::notices::Notice;
use kempelen_club::{Club, Error, Member};
use kempelen_game::UserId;
use kempelen_game::club::MemberNews;
use serde::Deserialize;

use super::admission::Admission;
use super::error::HttpError;
use super::peer::{self, Gone, LISTENER_LIMITS, Peer};

#[derive(Deserialize)]
pub struct PageQuery {
    /// Whom the page was drawn for.
    viewer: Option<UserId>,
}

pub async fn connect(
    State(club): State<Club>,
    member: Option<Extension<Member>>,
    Query(PageQuery { viewer }): Query<PageQuery>,
    Extension(admission): Extension<Admission>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, HttpError> {
    let member =
        member.map(|Extension(member)| member).filter(|member| viewer.is_none_or(|viewer| viewer == member.id()));
    // A browser does not show a page why its socket was refused, so a page is told on the socket.
    if member.is_none() && viewer.is_none() {
        return Err(Error::NotLoggedIn.into());
    }
    Ok(peer::configure(upgrade).on_upgrade(async move |socket| {
        let mut peer = Peer::new(socket, &LISTENER_LIMITS, admission);
        let has_ended = match &member {
            None => true,
            Some(member) => tokio::select! {
                _ = relay(&club, member, &mut peer) => false,
                () = club.accounts().session_ended(member) => true,
            },
        };
        if has_ended {
            peer.send(&MemberNews::SessionEnded).await.ok();
        }
        peer.close().await;
    }))
}

/// A notice only says that it is time to read the state again.
async fn relay(club: &Club, member: &Member, peer: &mut Peer) -> Result<(), Gone> {
    let mut listener = club.notices().listen(member);
    loop {
        peer.send(&state(club, member).await.map_err(|_| Gone)?).await?;
        let notice = loop {
            tokio::select! {
                notice = listener.next_change() => break notice.ok_or(Gone)?,
                event = peer.next() => peer.answer_listener(event?, &MemberNews::Pong).await?,
            }
        };
        if let Some(Notice::Declined(challenge, _)) = notice
            && challenge.from.identity.to_string() == member.name()
        {
            peer.send(&MemberNews::Declined { challenge }).await?;
        }
    }
}

/// The challenges are read first, so that one which is just becoming a game is in at least one of the lists.
async fn state(club: &Club, member: &Member) -> Result<MemberNews, Error> {
    let challenges = club.challenges().of_member(member).await?;
    let (starting, rated_game) = (club.games().starting(member).await?, club.games().rated_game_of(member).await?);
    let summons = starting.iter().find(|game| game.rules.tournament.is_some()).map(|game| game.id);
    let (starting, unread) = (starting.iter().map(|game| game.id).collect(), club.inbox().unread(member).await?);
    Ok(MemberNews::State { challenges, starting, summons, rated_game, unread })
}
