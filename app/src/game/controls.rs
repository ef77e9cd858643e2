//! The buttons with which a player offers, resigns, and goes on after the game. Each keeps its place throughout.

use icondata_core::IconData;
use icondata_lu as icons;
use kempelen_game::boards::BoardRequest;
use kempelen_game::protocol::ClientMessage;
use kempelen_game::view::Identity;
use kempelen_game::{Action, BoardId, GameId, GameResult, Hold};
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_navigate};

use super::session::Session;
use crate::board_calls::ask_board;
use crate::inbox::Inbox;
use crate::lazy_part::lazy_part;
use crate::opponents::impression;
use crate::problem::Problem;
use crate::submission::Submission;
use crate::widgets::{button, icon, primary_button};

const FOCUS_NOTE: &str = "In rated games, leaving this tab is recorded with your next move. Only admins see it.";

pub fn buttons(session: Session, is_resigning: RwSignal<bool>) -> AnyView {
    let is_playing = Memo::new(move |_| session.is_playing());
    let is_over = Memo::new(move |_| session.status.read().ending.is_some());
    let (rematch, navigate) = (Memo::new(move |_| session.status.read().rematch), use_navigate());
    let follow = move |next: &Option<GameId>, _: Option<&_>, _| {
        if let Some(next) = next.filter(|_| session.you.get_untracked().is_some()) {
            navigate(&format!("/{next}"), Default::default());
        }
    };
    Effect::watch(move || rematch.get(), follow, false);
    let content = move || match (is_playing.get(), is_over.get()) {
        (true, _) => Some(in_play(session, is_resigning)),
        (_, true) => Some(afterwards(session, rematch.get())),
        _ => None,
    };
    let inbox = Inbox::get();
    let other_game = move || {
        let other = inbox.unseen_games.get().into_iter().find(|&game| game != session.id && is_playing.get())?;
        Some(view! { <a class="notice link" href=format!("/{other}")>"Another game has begun"</a> })
    };
    view! { <div class="actions own">{content}</div> {super::tournament::controls(session)} {between_moves(session)} {way_to_screen(session)} {impression(session)} {other_game} }
        .into_any()
}

/// What a player of a slow game can do while it is not their turn.
fn between_moves(session: Session) -> Option<AnyView> {
    session.game.read_untracked().info.rules.days?;
    let is_turn = move || session.you.get() == Some(session.line.read().turn());
    let links = view! {
        <div class="actions" hidden=move || !session.is_playing() || is_turn()>
            <a class="button" href=format!("/{}/plan", session.id)>"Conditional moves"</a>
            <a class="button" href="/">"Your other games"</a>
        </div>
    };
    Some(links.into_any())
}

/// Asks the player how a game against an engine felt.
fn impression(session: Session) -> AnyView {
    let opponent = move || Some(session.game.read().info.players[!session.you.get()?].identity.clone());
    let engine = Signal::derive(move || match opponent()? {
        Identity::Engine { id, name } => id.map(|_| name),
        _ => None,
    });
    let is_due = Memo::new(move |_| {
        let has_result = session.status.read().ending.is_some_and(|ending| ending.result != GameResult::Void);
        has_result && session.kind.is_chess() && matches!(opponent(), Some(Identity::Engine { .. }))
    });
    // Effects run only in a browser, so a finished game's page comes to life without waiting for this part's code.
    let is_asked = RwSignal::new(false);
    Effect::new(move || is_asked.set(is_due.get()));
    let content = move || lazy_part!(impression::question(session.id, engine), drop);
    (move || is_asked.get().then(content)).into_any()
}

/// A player need not wait for a physical board that is out of order.
fn way_to_screen(session: Session) -> Option<AnyView> {
    let board = session.game.read_untracked().info.venue?.board;
    let is_stuck = Memo::new(move |_| {
        session.is_playing()
            && session.status.with(|status| status.has_started && status.hold == Some(Hold::BoardFault))
    });
    let content = move || lazy_part!(finish_on_screen(board, session.id), |problem| session.notice.set(problem.error));
    Some((move || is_stuck.get().then(content)).into_any())
}

#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(robot_card, wasm_split_path = leptos::wasm_split, fallible))]
fn finish_on_screen(board: BoardId, game: GameId) -> Result<AnyView, Problem> {
    let submission = Submission::new();
    let finish = move || submission.send(ask_board(board, BoardRequest::FinishOnScreen { game }));
    let button = button(icons::LuMonitor, "Play on without the robot", finish);
    Ok(view! { <div class="actions">{button}</div> {submission.problem()} }.into_any())
}

pub fn focus_note(session: Session) -> AnyView {
    let is_recorded = session.game.with_untracked(|game| game.info.rules.rated && game.info.rules.days.is_none());
    let is_shown = Memo::new(move |_| is_recorded && session.is_playing());
    (move || is_shown.get().then(|| view! { <small class="focus-note">{FOCUS_NOTE}</small> })).into_any()
}

fn in_play(session: Session, is_resigning: RwSignal<bool>) -> AnyView {
    let rules = session.game.read_untracked().info.rules.clone();
    let can_pause =
        rules.is_between_people() && rules.time_control.is_some() && !rules.on_board && rules.tournament.is_none();
    let can_abort = rules.tournament.is_none();
    let has_started = Memo::new(move |_| session.status.read().has_started);
    let offers = Memo::new(move |_| session.status.read().offers);
    // While one is on offer from either side, the button would have another meaning.
    let offer = move |shape: &'static IconData,
                      label: Signal<&'static str>,
                      action: Action,
                      is_offered: fn(kempelen_game::Offers) -> bool| {
        let is_off = move || (!has_started.get() || is_offered(offers.get())).to_string();
        view! { <button type="button" class="button" aria-disabled=is_off on:click=move |_| session.act(action)>{icon(shape)} <span>{label}</span></button> }
    };
    let pause =
        Signal::derive(
            move || if session.status.read().hold == Some(Hold::Agreed) { "Ask to play on" } else { "Pause" },
        );
    let leave = move |_| if has_started.get_untracked() { is_resigning.set(true) } else { session.act(Action::Abort) };
    view! {
        {(!rules.rated).then(|| offer(icons::LuUndo2, "Take back".into(), Action::Takeback, |offers| offers.takeback.is_some()))}
        {offer(icons::LuHandshake, "Draw".into(), Action::Draw, |offers| offers.draw.is_some())}
        {can_pause.then(|| offer(icons::LuPause, pause, Action::Pause, |offers| offers.pause.is_some()))}
        <button type="button" class="button" aria-disabled=move || (!has_started.get() && !can_abort).to_string() on:click=leave>
            {icon(icons::LuFlag)} <span>{move || if has_started.get() || !can_abort { "Resign" } else { "Abort" }}</span>
        </button>
    }
    .into_any()
}

fn afterwards(session: Session, rematch: Option<GameId>) -> AnyView {
    let venue = session.game.read_untracked().info.venue;
    let again = match (rematch, session.you.get()) {
        _ if let Some(tournament) = &session.game.read_untracked().info.rules.tournament => {
            view! { <a class="button primary" href=format!("/tournaments/{}", tournament.id)>"To the tournament"</a> }
                .into_any()
        }
        _ if let Some(venue) = venue => {
            let path = format!("/board/{}", venue.board);
            let is_there = use_location().pathname.with_untracked(|here| here == "/live" || here.starts_with(&path));
            (!is_there).then(|| view! { <a class="button primary" href=path>"To the board"</a> }).into_any()
        }
        (Some(next), _) => {
            view! { <a class="button primary" href=format!("/{next}")>"Go to the rematch"</a> }.into_any()
        }
        (None, Some(_)) => {
            let has_offered = Memo::new(move |_| session.status.read().rematch_offer == session.you.get());
            let offer = move || match has_offered.get() {
                true => {
                    button(icons::LuX, "Withdraw the offer", move || session.request(ClientMessage::DeclineRematch))
                }
                false => primary_button(icons::LuRotateCcw, "Rematch", move || session.request(ClientMessage::Rematch)),
            };
            offer.into_any()
        }
        (None, None) => ().into_any(),
    };
    let format = if session.kind.is_chess() { "PGN" } else { "PDN" };
    view! {
        {again}
        <a class="button" href=format!("/game/export/{}", session.id) download="" aria-label=format!("Download {format}")>
            {icon(icons::LuDownload)} {format}
        </a>
        <a class="button" href=format!("/{}/moves.gif?color={}", session.id, session.orientation.get_untracked().key()) download="" aria-label="Download GIF">"GIF"</a>
    }
    .into_any()
}
