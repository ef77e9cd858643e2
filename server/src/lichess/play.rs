//! Playing a game, which is the same for a bot and for a person's own board.

use kempelen_club::{Error, Forbidden};
use kempelen_game::protocol::{Room, ServerMessage};
use kempelen_game::view::GameView;
use kempelen_game::{Action, Lag, Ply};
use serde_json::{Value, json};

use super::call::{Call, Reply, ok, reply};
use super::shapes;
use super::stream::{self, Format};

pub async fn stream(call: Call) -> Reply {
    let (id, member) = (call.id()?, call.member()?);
    let last_line = call.club.chat().lines(member, id).await?.last().map_or(0, |line| line.id);
    let mut subscription = call.club.games().subscribe(id, Some(member)).await?;
    shapes::require_chess(&subscription.view())?;
    let side = subscription.side().ok_or(Error::Forbidden(Forbidden::NotPlaying))?;
    let mut chat = call.club.chat().follow(id, Some(side), Some(member)).await?;
    stream::respond(call, Format::JsonLines, async move |_, sink| {
        let gist = |game: &GameView| (game.moves.clone(), game.status.offers, game.status.ending);
        let mut game = subscription.view();
        sink.line(shapes::game_full(&game)).await;
        let (mut told, mut told_gone, mut last_line) =
            (game.status.hold.is_none().then(|| gist(&game)), false, last_line);
        while game.status.ending.is_none()
            && let Some(news) = tokio::select! { news = subscription.next() => news, news = chat.next() => Some(news) }
        {
            if let ServerMessage::Chat { lines, .. } = news {
                for line in lines {
                    if line.id > last_line {
                        last_line = line.id;
                        sink.line(
                            json!({"type": "chatLine", "room": line.room, "username": line.name, "text": line.text}),
                        )
                        .await;
                    }
                }
            }
            game = subscription.view();
            // A client moves when it is told a position, and does not try again. So a held game tells it afterwards.
            let now = game.status.hold.is_none().then(|| gist(&game));
            if now.is_some() && now != told {
                sink.line(shapes::game_state(&game)).await;
            }
            told = now;
            let wait = game.status.claim.filter(|claim| claim.by == side).map(|claim| (claim.wait.0 + 999) / 1000);
            if std::mem::replace(&mut told_gone, wait.is_some()) != wait.is_some() && game.status.ending.is_none() {
                sink.line(shapes::without_nulls(
                    json!({"type": "opponentGone", "gone": wait.is_some(), "claimWinInSeconds": wait}),
                ))
                .await;
            }
        }
        Ok(())
    })
}

pub async fn make_move(call: Call) -> Reply {
    let (id, offers_draw) = (call.id()?, call.flag("offeringDraw")? == Some(true));
    let (game, side) = call.club.games().view(id, Some(call.member()?)).await?;
    let accepts_draw = offers_draw && side.is_some_and(|side| game.status.offers.draw == Some(!side));
    if accepts_draw {
        return act(&call, Action::Draw).await;
    }
    let lag = Lag { queued: call.waited, ..Lag::default() };
    let moved = act(&call, Action::Move { ply: Ply(game.moves.len()), uci: call.required("uci")?, lag }).await?;
    if offers_draw {
        // The move stands even if the offer is not allowed.
        act(&call, Action::Draw).await.ok();
    }
    Ok(moved)
}

pub async fn abort(call: Call) -> Reply {
    act(&call, Action::Abort).await
}

pub async fn berserk(call: Call) -> Reply {
    act(&call, Action::Berserk).await
}

/// As on Lichess, resigning a game that has not begun aborts it.
pub async fn resign(call: Call) -> Reply {
    let has_started = call.club.games().view(call.id()?, None).await?.0.moves.len() >= 2;
    act(&call, if has_started { Action::Resign } else { Action::Abort }).await
}

pub async fn draw(call: Call) -> Reply {
    act(&call, if call.flag("accept")? == Some(true) { Action::Draw } else { Action::DeclineDraw }).await
}

pub async fn takeback(call: Call) -> Reply {
    act(&call, if call.flag("accept")? == Some(true) { Action::Takeback } else { Action::DeclineTakeback }).await
}

pub async fn claim_victory(call: Call) -> Reply {
    act(&call, Action::ClaimWin).await
}

pub async fn read_chat(call: Call) -> Reply {
    let lines = call.club.chat().lines(call.member()?, call.id()?).await?;
    reply(lines.into_iter().map(|line| json!({"user": line.name, "text": line.text})).collect::<Value>())
}

pub async fn say(call: Call) -> Reply {
    let room = if call.text("room") == Some("spectator") { Room::Spectator } else { Room::Player };
    let member = call.member()?;
    match call.club.chat().say(member, call.id()?, room, call.text("text").unwrap_or_default()).await {
        // lichess-bot never makes its first move if its greeting is refused.
        Err(
            Error::TooMany { .. }
            | Error::Invalid(_)
            | Error::Forbidden(Forbidden::Muted | Forbidden::OpponentTakesPresets | Forbidden::Blocked),
        ) if member.is_bot() => ok(),
        said => said.map_or_else(|error| Err(error.into()), |()| ok()),
    }
}

async fn act(call: &Call, action: Action) -> Reply {
    call.club.games().act(call.id()?, call.member()?, action).await?;
    ok()
}
