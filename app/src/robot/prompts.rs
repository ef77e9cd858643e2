//! What a board asks or tells one person. It stands beside the game's own prompt, and never over the board.

use icondata_lu as icons;
use kempelen_game::boards::BoardRequest;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::feed::{Asker, Feed};
use super::senses;
use crate::browser::sound::{self, Sound};
use crate::widgets::{primary_button, prompt};

/// The call sounds again this often, for someone who has left the room.
const RING_SECONDS: i64 = 10;

/// Gives what draws the prompts. They are drawn afresh for each game, while their requests outlast it.
pub fn prompts(feed: Feed) -> impl Fn() -> AnyView + Copy + Send + Sync {
    let (asker, navigate) = (feed.asker(), use_navigate());
    Effect::new(move || {
        if let Some(game) = asker.success().flatten() {
            navigate(&format!("/{game}"), Default::default());
        }
    });
    let seat = feed.seat();
    let is_seated = Memo::new(move |_| seat.read().is_some());
    move || {
        view! {
            <div class="board-prompts" hidden=feed.is_gone>
                {call(feed, asker)}
                {go_ahead(feed, asker)}
                {move || is_seated.get().then(|| senses::prompts(feed, asker))}
                {dismissal(feed)}
                {asker.problem()}
            </div>
        }
        .into_any()
    }
}

fn call(feed: Feed, asker: Asker) -> AnyView {
    let left = feed.part(move |board| board.queue.first().filter(|first| feed.is_viewer(&first.person))?.called_for);
    let is_called = Memo::new(move |_| left.get().is_some());
    let ring = Memo::new(move |_| left.get().map(|left| left.0 / 1000 / RING_SECONDS));
    Effect::new(move || ring.get().into_iter().for_each(|_| sound::play(Sound::Prompt)));
    let content = move || {
        prompt(view! {
            <strong role="alert">"It is your turn at the board"</strong>
            <span role="timer">{move || left.get().map(|left| format!("{} s", left.0 / 1000))}</span>
            {primary_button(icons::LuPlay, "Start the game", asker.on_press(BoardRequest::TakeTurn))}
        })
    };
    (move || is_called.get().then(content)).into_any()
}

fn go_ahead(feed: Feed, asker: Asker) -> AnyView {
    let words = feed.part(move |board| {
        board.seat.as_ref().filter(|seat| seat.go_ahead_wanted && feed.is_viewer(&seat.person))?;
        Some(match &board.replay {
            Some(replay) if replay.is_waiting => ("May the robot replay a game? Keep your hands clear.", "Go ahead"),
            _ if board.senses.equipment.robot => {
                ("May the robot set the pieces up? Keep your hands clear.", "Go ahead")
            }
            _ => ("Set the pieces up for the next game.", "They are set up"),
        })
    });
    let content = move |(question, answer)| {
        Effect::new(|| sound::play(Sound::Prompt));
        prompt(view! {
            <strong role="alert">{question}</strong>
            {primary_button(icons::LuRotateCcw, answer, asker.on_press(BoardRequest::GoAhead))}
        })
    };
    (move || words.get().map(content)).into_any()
}

fn dismissal(feed: Feed) -> AnyView {
    let why = feed.part(move |board| {
        board.dismissed.iter().find(|(person, _)| feed.is_viewer(person)).map(|(_, why)| why.to_string())
    });
    Effect::watch(move || why.get(), |why, _, _| why.iter().for_each(|_| sound::play(Sound::Prompt)), false);
    (move || why.get().map(|why| prompt(view! { <span role="alert">{why}</span> }))).into_any()
}
