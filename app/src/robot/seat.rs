//! The cards for the person at the board, and for whoever has to put it right.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, Handling};
use kempelen_game::bridge::OperatorCommand;
use kempelen_game::senses::Equipment;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::feed::{Asker, Feed};
use super::senses;
use crate::pages::confirm;
use crate::widgets::{button, choice};

pub fn seat_card(feed: Feed, code: RwSignal<String>) -> AnyView {
    let asker = feed.asker();
    let own_seat =
        feed.part(move |board| Some(board.seat.as_ref().filter(|seat| feed.is_viewer(&seat.person))?.handling));
    let equipment = feed.part(|board| board.senses.equipment);
    let log_in = format!("/login?next=/board/{}/tablet", feed.id);
    let content = move || match own_seat.get() {
        Some(handling) => seated(feed, asker, handling, equipment.get()),
        None if feed.viewer.read_value().is_some() => sit_form(asker, code, equipment.get()),
        None => view! { <a class="button primary" href=log_in.clone()>"Log in to sit down"</a> }.into_any(),
    };
    view! { <section class="card stack"><h2>"At the board"</h2> {content} {asker.problem()}</section> }.into_any()
}

pub fn robot_buttons(feed: Feed, asker: Asker) -> AnyView {
    let operate = |command| asker.on_press(BoardRequest::Operate { command });
    // Stop never waits for another button's request.
    let stopper = feed.asker();
    let stop = stopper.on_press(BoardRequest::Operate { command: OperatorCommand::Stop });
    view! {
        <div class="buttons">
            <button type="button" class="button danger" on:click=move |_| stop()>{crate::widgets::icon(icons::LuOctagonX)} "Stop"</button>
            {button(icons::LuHouse, "Home", operate(OperatorCommand::Home))}
            {button(icons::LuPlay, "Resume", operate(OperatorCommand::Resume))}
            {button(icons::LuCheck, "The pieces stand as shown", operate(OperatorCommand::StandAsShown))}
        </div>
        {stopper.problem()}
    }
    .into_any()
}

fn seated(feed: Feed, asker: Asker, handling: Handling, equipment: Equipment) -> AnyView {
    let leave = move || {
        let is_playing = feed.board.read_untracked().is_playing;
        if !is_playing || confirm("Leave the seat? A game of yours on the board goes on on screen.") {
            asker.ask(BoardRequest::Stand);
        }
    };
    let by_hand = handling == Handling::ByHand;
    let moving = match equipment {
        _ if !by_hand => "Enter your move here, and the robot makes it. Leave the pieces alone.",
        Equipment { keys: true, .. } => "Make your move on the board, which senses it.",
        Equipment { sight: true, .. } => "Make your move on the board and take your hand away. The camera reads it.",
        _ => "Make your move on the board, then enter it here.",
    };
    let capturing = " A captured piece, or a pawn that promotes, goes on the capture square for its colour. Take the \
                     new piece from the promotion area.";
    view! {
        {senses::guidance(feed, asker)}
        <p class="muted">{moving} {(by_hand && equipment.robot).then_some(capturing)}</p>
        {equipment.robot.then(|| robot_buttons(feed, asker))}
        {button(icons::LuLogOut, "Leave the seat", leave)}
    }
    .into_any()
}

fn sit_form(asker: Asker, code: RwSignal<String>, equipment: Equipment) -> AnyView {
    let handling = RwSignal::new("hand".to_owned());
    let sit = move |event: SubmitEvent| {
        event.prevent_default();
        let handling = if handling.get_untracked() == "hand" { Handling::ByHand } else { Handling::ByRobot };
        asker.ask(BoardRequest::Sit { code: code.get_untracked(), handling });
    };
    view! {
        <form on:submit=sit>
            <fieldset hidden=!equipment.robot>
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
