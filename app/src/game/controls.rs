//! The state of the game in words, and the buttons that fit it.

use std::time::Duration;

use icondata_lu as icons;
use kempelen_game::protocol::ClientMessage;
use kempelen_game::{Action, GameId, Hold, Millis, Offers, Ply};
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_navigate};

use super::session::Session;
use crate::browser;
use crate::browser::socket::Connectivity;
use crate::browser::sound::{self, Sound};
use crate::widgets::{button, icon, primary_button};

const FOCUS_NOTE: &str = "In rated games, leaving this tab is recorded with your next move. Only admins see it.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Watching,
    Opening,
    Playing,
    DrawOffered,
    TakebackAsked,
    PauseAsked,
    Paused,
    OpponentGone,
    RematchOffered,
    Over { rematch: Option<GameId> },
}

pub fn headline(session: Session) -> AnyView {
    let result = Memo::new(move |_| session.status.read().ending.map(|ending| ending.result));
    let is_cut_off =
        Memo::new(move |_| session.socket.link.get() == Connectivity::Reconnecting && result.get().is_none());
    // Whose move it is would be read out after every move, so it is left to the eye.
    let routine = move || {
        let turn = session.line.read().turn();
        match session.status.read().hold {
            Some(Hold::RobotMoving) => "The robot is moving the pieces…".to_owned(),
            _ if session.game.with(|game| game.info.venue.is_some() && !game.info.rules.on_board) => {
                format!("{turn} to move. This game goes on without the robot.")
            }
            _ if session.you.get() == Some(turn) => "Your move".to_owned(),
            _ => format!("{turn} to move"),
        }
    };
    let news = Memo::new(move |_| if is_cut_off.get() { Some("Reconnecting…".to_owned()) } else { news(session) });
    view! {
        <div class="headline" class:alarm=is_cut_off class:over=move || result.get().is_some()>
            {move || result.get().filter(|result| *result != kempelen_game::GameResult::Void).map(|result| view! { <strong class="score">{result.label()}</strong> })}
            <span role="status">{news}</span>
            {move || news.read().is_none().then(routine)}
        </div>
    }
    .into_any()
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
    let rematch = status.rematch_offer.map(|side| format!(". {side} offers a rematch")).unwrap_or_default();
    status.ending.map(|ending| ending.describe() + &rematch).or(held.map(str::to_owned)).or(request)
}

pub fn buttons(session: Session) -> AnyView {
    let now = RwSignal::new(Default::default());
    browser::every(Duration::from_secs(1), move || now.set(browser::now()));
    let claim_wait = Memo::new(move |_| {
        let claim = session.claim(now.get()).filter(|claim| session.you.get() == Some(claim.by))?;
        Some(Millis::seconds((claim.wait.0 + 999) / 1000))
    });
    let stage = Memo::new(move |_| {
        let game = session.game.read();
        match session.you.get() {
            Some(side) if game.status.rematch_offer == Some(!side) => Stage::RematchOffered,
            _ if game.status.ending.is_some() => Stage::Over { rematch: game.status.rematch },
            None => Stage::Watching,
            Some(side) if game.status.offers.draw == Some(!side) => Stage::DrawOffered,
            Some(side) if game.status.offers.takeback == Some(!side) => Stage::TakebackAsked,
            Some(side) if game.status.offers.pause == Some(!side) => Stage::PauseAsked,
            Some(_) if game.status.hold == Some(Hold::Agreed) => Stage::Paused,
            Some(_) if claim_wait.get() == Some(Millis::ZERO) => Stage::OpponentGone,
            Some(_) if Ply(game.moves.len()) < Ply(2) => Stage::Opening,
            Some(_) => Stage::Playing,
        }
    });
    let navigate = use_navigate();
    Effect::watch(
        move || stage.get(),
        move |stage, _, _| match stage {
            Stage::Over { rematch: Some(next) } if session.you.get_untracked().is_some() => {
                navigate(&format!("/{next}"), Default::default());
            }
            Stage::DrawOffered
            | Stage::TakebackAsked
            | Stage::PauseAsked
            | Stage::RematchOffered
            | Stage::OpponentGone => sound::play(Sound::Prompt),
            _ => {}
        },
        false,
    );

    let sender = move |message: ClientMessage| move || session.request(message.clone());
    let answers = move |yes, no| {
        (primary_button(icons::LuCheck, "Accept", sender(yes)), button(icons::LuX, "Decline", sender(no))).into_any()
    };
    let content = move || match stage.get() {
        Stage::Watching => ().into_any(),
        Stage::Opening => button(icons::LuX, "Abort", sender(ClientMessage::Action(Action::Abort))),
        Stage::Playing => in_play(session),
        Stage::DrawOffered => answers(ClientMessage::Action(Action::Draw), ClientMessage::Action(Action::DeclineDraw)),
        Stage::TakebackAsked => {
            answers(ClientMessage::Action(Action::Takeback), ClientMessage::Action(Action::DeclineTakeback))
        }
        Stage::PauseAsked => answers(ClientMessage::Action(Action::Pause), ClientMessage::Action(Action::DeclinePause)),
        Stage::RematchOffered => answers(ClientMessage::Rematch, ClientMessage::DeclineRematch),
        Stage::Paused => primary_button(icons::LuPlay, "Ask to play on", sender(ClientMessage::Action(Action::Pause))),
        Stage::OpponentGone => (
            primary_button(icons::LuFlag, "Claim the win", sender(ClientMessage::Action(Action::ClaimWin))),
            button(icons::LuHandshake, "Call it a draw", sender(ClientMessage::Action(Action::ClaimDraw))),
        )
            .into_any(),
        Stage::Over { rematch } => afterwards(session, rematch),
    };
    let countdown = move || {
        let words = match claim_wait.get()?.0 / 1000 {
            0 => "Your opponent has left.".to_owned(),
            seconds => format!("Your opponent is away. You can claim the game in {seconds} s."),
        };
        Some(view! { <p class="notice">{words}</p> })
    };
    let is_rated = session.game.read_untracked().info.rules.rated;
    let is_playing = Memo::new(move |_| session.you.get().is_some() && session.status.read().ending.is_none());
    let fair_play =
        move || (is_rated && is_playing.get()).then(|| view! { <small class="focus-note">{FOCUS_NOTE}</small> });
    view! { {countdown} <div class="actions">{content}</div> {fair_play} }.into_any()
}

fn in_play(session: Session) -> AnyView {
    let rules = session.game.read_untracked().info.rules.clone();
    let takes_draws = rules.is_between_people();
    let can_pause = takes_draws && rules.time_control.is_some() && !rules.on_board;
    // One button that asks twice keeps the keyboard's focus where it is.
    let is_asking = RwSignal::new(false);
    let resign = move |_| {
        if is_asking.get_untracked() {
            session.request(ClientMessage::Action(Action::Resign));
        }
        is_asking.update(|asking| *asking = !*asking);
    };
    view! {
        {(!rules.rated).then(|| button(icons::LuUndo2, "Take back", move || session.request(ClientMessage::Action(Action::Takeback))))}
        {takes_draws.then(|| button(icons::LuHandshake, "Draw", move || session.request(ClientMessage::Action(Action::Draw))))}
        {can_pause.then(|| button(icons::LuPause, "Pause", move || session.request(ClientMessage::Action(Action::Pause))))}
        <button
            type="button"
            class="button"
            class:danger=is_asking
            on:click=resign
            on:blur=move |_| is_asking.set(false)
            on:mouseleave=move |_| is_asking.set(false)
        >
            {icon(icons::LuFlag)}
            {move || if is_asking.get() { "Really resign?" } else { "Resign" }}
        </button>
    }
    .into_any()
}

fn afterwards(session: Session, rematch: Option<GameId>) -> AnyView {
    let venue = session.game.read_untracked().info.venue;
    let again = match (rematch, session.you.get()) {
        _ if let Some(venue) = venue => {
            let path = format!("/board/{}", venue.board);
            let is_there = use_location().pathname.with_untracked(|here| here == "/live" || here.starts_with(&path));
            (!is_there).then(|| view! { <a class="button primary" href=path>"To the board"</a> }).into_any()
        }
        (Some(next), _) => {
            view! { <a class="button primary" href=format!("/{next}")>"Go to the rematch"</a> }.into_any()
        }
        (None, Some(_)) => {
            primary_button(icons::LuRotateCcw, "Rematch", move || session.request(ClientMessage::Rematch))
        }
        (None, None) => ().into_any(),
    };
    view! {
        {again}
        <a class="button" href=format!("/game/export/{}", session.id) download="" aria-label="Download PGN">
            {icon(icons::LuDownload)} "PGN"
        </a>
    }
    .into_any()
}
