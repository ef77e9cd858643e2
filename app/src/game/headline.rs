//! The state of the game in words.

use kempelen_game::{GameResult, Hold, Millis, Offers, Timestamp};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::socket::Connectivity;
use crate::inbox::Inbox;

pub fn headline(session: Session, now: Signal<Timestamp>) -> AnyView {
    let result = Memo::new(move |_| session.status.read().ending.map(|ending| ending.result));
    let alarm = Memo::new(move |_| {
        let is_cut_off = session.socket.link.get() == Connectivity::Reconnecting && result.get().is_none();
        match session.overdue_move() {
            Some(san) => Some(format!("{san} has not reached the server yet")),
            None => is_cut_off.then(|| "Reconnecting…".to_owned()),
        }
    });
    // Whose move it is would be read out after every move, so it is left to the eye.
    let routine = move || {
        let turn = session.line.read().turn();
        match session.status.read().hold {
            Some(Hold::RobotMoving) => "The robot is moving the pieces…".to_owned(),
            _ if session.you.get() == Some(turn) => "Your move".to_owned(),
            _ => format!("{turn} to move"),
        }
    };
    let news = Memo::new(move |_| alarm.get().or_else(|| news(session)));
    let inbox = Inbox::get();
    let remark = Memo::new(move |_| remark(session, inbox, now.get()));
    view! {
        <div class="headline" class:alarm=move || alarm.read().is_some() class:over=move || result.get().is_some()>
            {move || result.get().filter(|result| *result != GameResult::Void).map(|result| view! { <strong class="score">{result.label(session.kind.sides())}</strong> })}
            <span role="status">{news}</span>
            {move || news.read().is_none().then(routine)}
        </div>
        {move || remark.get().map(|remark| view! { <small class="remark">{remark}</small> })}
    }
    .into_any()
}

/// What is being waited for, and for how long.
fn remark(session: Session, inbox: Inbox, now: Timestamp) -> Option<String> {
    let seconds = |left: Millis| (left.0 + 999) / 1000;
    if session.status.read().holiday_until.is_some() {
        return Some(format!("{} is on holiday, which their clock allows for.", session.line.read().turn()));
    }
    if let Some(left) = session.first_move_within(now) {
        return Some(format!("{} has {} s to make a first move.", session.line.read().turn(), seconds(left)));
    }
    if let Some(claim) = session.claim(now).filter(|claim| session.you.get() == Some(claim.by)) {
        return Some(format!("Your opponent is away. You can claim the game in {} s.", seconds(claim.wait)));
    }
    let has_left_board = session.game.with(|game| game.info.venue.is_some() && !game.info.rules.on_board);
    if has_left_board && session.status.with(|status| status.ending.is_none() && status.awaited.is_none()) {
        return Some("This game goes on without the robot.".to_owned());
    }
    let is_engines_turn = session.game.read().info.rules.engines[session.line.read().turn()];
    let has_other_game = inbox.rated_game.get().is_some_and(|rated| rated != session.id);
    (session.is_playing() && is_engines_turn && has_other_game)
        .then(|| "The engine waits until your rated game is over.".to_owned())
}

fn news(session: Session) -> Option<String> {
    let status = session.status.read();
    let Offers { draw, takeback, pause } = status.offers;
    let is_paused = status.hold == Some(Hold::Agreed);
    let request = (draw.map(|side| format!("{side} offers a draw")))
        .or(takeback.map(|side| format!("{side} asks to take a move back")))
        .or(pause.map(|side| format!("{side} asks to {}", if is_paused { "play on" } else { "pause" })));
    let held = status.hold.and_then(|hold| match hold {
        Hold::Outage => {
            Some("Paused: the server was interrupted. Once it is back, the clocks wait up to a minute for the player.")
        }
        Hold::BoardFault => Some("Paused: the robot board needs attention. Both clocks are stopped."),
        Hold::Agreed if request.is_none() => Some("Paused by agreement, for a day at most."),
        Hold::Agreed | Hold::RobotMoving => None,
    });
    let awaited = status.awaited.map(|side| format!("The clock waits for {side} to come back, for a day at most."));
    let rematch = status.rematch_offer.map(|side| format!(". {side} offers a rematch")).unwrap_or_default();
    status.ending.map(|ending| ending.describe() + &rematch).or(held.map(str::to_owned)).or(request).or(awaited)
}
