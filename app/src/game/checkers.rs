//! The table of a game of checkers.

use std::time::Duration;

use icondata_lu as icons;
use kempelen_checkers::Position;
use kempelen_game::view::GameView;
use kempelen_game::{GameResult, Ply, Side};
use leptos::prelude::*;

use super::layout::{self, Parts};
use super::session::Session;
use super::typed::{Typing, move_box};
use crate::board::Control;
use crate::board::checkers::{CheckersBoard, numbers_setting, pieces_in_words};
use crate::widgets::{icon, switch};

const HINT_TIME: Duration = Duration::from_secs(4);

const TYPING: Typing = Typing {
    help: "Type a move such as 11-15 or 15x22. Or ask: l for the last move, c for the clocks, o for the players, \
        p for all pieces, m for the possible moves.",
    play: |session, typed| {
        let legal = untrack(|| latest(session)).parse_move(typed.trim()).map_err(|error| format!("{error}."))?;
        session.send_move(legal.into());
        Ok(())
    },
    answer: |session, question| {
        let position = latest(session);
        let moves = || {
            position.legal_moves().iter().map(|&mv| format!("{}.", position.describe(mv))).collect::<Vec<_>>().join(" ")
        };
        (question == "p").then(|| pieces_in_words(&position)).or((question == "m").then(moves))
    },
};

fn position_at(session: Session, ply: Ply) -> Position {
    session.line.read().checkers().map_or(Position::START, |line| line.position_at(ply))
}

fn latest(session: Session) -> Position {
    position_at(session, Ply(usize::MAX))
}

#[component]
pub fn CheckersTable(game: GameView, you: Option<Side>, seen_from: Side) -> impl IntoView {
    let ballot = game.info.rules.checkers.as_ref().and_then(|start| Some(start.ballot.as_ref()?.split(' ').count()));
    let (session, shows_numbers) = (Session::open(game, you, seen_from), numbers_setting());
    let board = view! {
        <CheckersBoard
            position=Memo::new(move |_| position_at(session, session.shown.get()))
            last_move=Memo::new(move |_| session.line.read().checkers()?.move_into(session.shown.get()))
            orientation=session.orientation
            may_move=Memo::new(move |_| matches!(session.control.get(), Control::Move(_)) && session.shows_latest())
            shows_numbers
            on_move=Callback::new(move |legal: kempelen_checkers::Move| session.send_move(legal.into()))
            on_hint=Callback::new(move |words: &str| session.flash(words.to_owned(), HINT_TIME))
        />
    };
    let has_result =
        Memo::new(move |_| session.status.read().ending.is_some_and(|ending| ending.result != GameResult::Void));
    let analysis =
        move || format!("/checkers/analysis?game={}&ply={}", session.id, session.shown.get().0 + ballot.unwrap_or(0));
    let links = move || {
        has_result.get().then(|| {
            view! {
                <div class="actions">
                    <a class="button" href=move || analysis() + "&review=true">{icon(icons::LuChartLine)} "Review"</a>
                    <a class="button" href=analysis>{icon(icons::LuMicroscope)} "Analyse"</a>
                </div>
            }
        })
    };
    let tools = view! { {links} <div class="evaluation-switch">{switch("Number the squares", shows_numbers)}</div> };
    let parts = Parts {
        board: board.into_any(),
        requests: None,
        sensors: None,
        tools: tools.into_any(),
        inputs: move_box(session, TYPING),
    };
    layout::table(session, parts)
}
