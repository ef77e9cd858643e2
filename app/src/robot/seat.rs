//! The cards for the person at the board, and for whoever has to put it right.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, Handling, SeatView};
use kempelen_game::bridge::OperatorCommand;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::feed::{Asker, Feed};
use crate::browser::sound::{self, Sound};
use crate::widgets::{button, choice, primary_button};

pub fn seat_card(feed: Feed, code: String) -> AnyView {
    let asker = feed.asker();
    let own_seat = feed.part(move |board| board.seat.clone().filter(|seat| feed.is_viewer(&seat.person)));
    let content = move || {
        match own_seat.get() {
        Some(seat) => seated(asker, &seat),
        None if feed.viewer.read_value().is_some() => sit_form(asker, code.clone()),
        None => view! { <a class="button primary" href=format!("/login?next=/board/{}/tablet", feed.id)>"Log in to sit down"</a> }.into_any(),
    }
    };
    view! { <section class="card stack"><h2>"At the board"</h2> {content} {asker.problem()}</section> }.into_any()
}

pub fn robot_buttons(asker: Asker) -> AnyView {
    let operate = |command| asker.on_press(BoardRequest::Operate { command });
    let stop = operate(OperatorCommand::Stop);
    view! {
        <div class="buttons">
            <button type="button" class="button danger" on:click=move |_| stop()>{crate::widgets::icon(icons::LuOctagonX)} "Stop"</button>
            {button(icons::LuHouse, "Home", operate(OperatorCommand::Home))}
            {button(icons::LuPlay, "Resume", operate(OperatorCommand::Resume))}
            {button(icons::LuCheck, "The pieces stand as shown", operate(OperatorCommand::StandAsShown))}
        </div>
    }
    .into_any()
}

fn seated(asker: Asker, seat: &SeatView) -> AnyView {
    let go_ahead = seat.go_ahead_wanted.then(|| {
        Effect::new(|| sound::play(Sound::Prompt));
        view! {
            <div class="prompt">
                <strong role="alert">"May the robot set the pieces up? Keep your hands clear."</strong>
                {primary_button(icons::LuRotateCcw, "Go ahead", asker.on_press(BoardRequest::GoAhead))}
            </div>
        }
    });
    let advice = match seat.handling {
        Handling::ByHand => {
            "Make your move on the board, then enter it here. A captured piece, or a pawn that promotes, goes on the \
             capture square for its colour. Take the new piece from the promotion area."
        }
        Handling::ByRobot => "Enter your move here, and the robot makes it. Leave the pieces alone.",
    };
    view! {
        {go_ahead}
        <p class="muted">{advice}</p>
        {robot_buttons(asker)}
        {button(icons::LuLogOut, "Leave the seat", asker.on_press(BoardRequest::Stand))}
    }
    .into_any()
}

fn sit_form(asker: Asker, code: String) -> AnyView {
    let (code, handling) = (RwSignal::new(code), RwSignal::new("hand".to_owned()));
    let sit = move |event: SubmitEvent| {
        event.prevent_default();
        let handling = if handling.get_untracked() == "hand" { Handling::ByHand } else { Handling::ByRobot };
        asker.ask(BoardRequest::Sit { code: code.get_untracked(), handling });
    };
    view! {
        <form on:submit=sit>
            <fieldset>
                <legend>"Your pieces"</legend>
                <div class="choices stacked">
                    {choice("handling", "hand".to_owned(), handling, "I move them myself".into_any())}
                    {choice("handling", "robot".to_owned(), handling, "The robot moves them".into_any())}
                </div>
            </fieldset>
            <label class="field">
                "The board's code"
                <input inputmode="numeric" autocomplete="off" required bind:value=code />
                <small>"An admin has it, and the bridge prints it."</small>
            </label>
            <button class="button primary">"Sit down"</button>
        </form>
    }
    .into_any()
}
