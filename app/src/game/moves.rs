//! The list of moves, and stepping through it.

use std::time::Duration;

use kempelen_game::Ply;
use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::session::Session;
use crate::browser;
use crate::widgets::icon_button;

/// A sensor board types `f` too, and the rank within this time.
const FLIP_DELAY: Duration = Duration::from_millis(80);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Entry {
    /// The ply of the position after the move.
    ply: usize,
    number: u32,
    /// It is made by the side that moves second in a usual game.
    is_reply: bool,
    notation: String,
}

#[derive(Clone, Copy)]
enum Step {
    First,
    Back,
    Forward,
    Last,
}

pub fn list(session: Session) -> AnyView {
    let entries = move || -> Vec<Entry> {
        let line = session.line.read();
        let entry = |(index, notation)| {
            let is_reply = line.mover_at(Ply(index)) != session.kind.sides()[0];
            Entry { ply: index + 1, number: line.number_at(Ply(index)), is_reply, notation }
        };
        line.notation().into_iter().enumerate().map(entry).collect()
    };
    let entry = move |Entry { ply, number, is_reply, notation }| {
        view! {
            {(!is_reply || ply == 1).then(|| view! { <span class="number">{number}</span> })}
            <button
                type="button"
                class:reply=is_reply
                tabindex="-1"
                aria-current=move || (session.shown.get().0 == ply).then_some("step")
                on:click=move |_| session.step_to(Ply(ply))
            >
                {notation}
            </button>
        }
    };
    let scroller = NodeRef::<Div>::new();
    Effect::new(move || {
        session.shown.track();
        request_animation_frame(move || centre_current(scroller).unwrap_or_default());
    });
    browser::listen(ev::resize, move |_| centre_current(scroller).unwrap_or_default());
    view! {
        <div class="moves" node_ref=scroller role="group" aria-label="Moves" tabindex="0" data-repeatable>
            <For each=entries key=Entry::clone children=entry />
        </div>
    }
    .into_any()
}

pub fn stepper(session: Session) -> AnyView {
    let flip_is_due = StoredValue::new(false);
    browser::listen(ev::keydown, move |event| on_key(session, &event, flip_is_due));
    view! {
        <div class="stepper">
            {icon_button(icondata_lu::LuArrowUpDown, "Flip the board", move || flip(session))}
            {icon_button(icondata_lu::LuChevronFirst, "First position", move || step(session, Step::First))}
            {icon_button(icondata_lu::LuChevronLeft, "Previous move", move || step(session, Step::Back))}
            {icon_button(icondata_lu::LuChevronRight, "Next move", move || step(session, Step::Forward))}
            {icon_button(icondata_lu::LuChevronLast, "Latest position", move || step(session, Step::Last))}
        </div>
    }
    .into_any()
}

/// Scrolls the list alone. `scrollIntoView` would move a phone's page away from the board.
fn centre_current(scroller: NodeRef<Div>) -> Option<()> {
    let list = scroller.try_get_untracked()??;
    let current =
        list.query_selector("[aria-current]").ok()?.and_then(|current| current.dyn_into::<HtmlElement>().ok());
    let (left, top) = current.map_or((0, 0), |current| (current.offset_left(), current.offset_top()));
    list.scroll_to_with_x_and_y((left - list.client_width() / 2).into(), (top - list.client_height() / 2).into());
    Some(())
}

fn step(session: Session, step: Step) {
    let Ply(shown) = session.shown.get_untracked();
    session.step_to(Ply(match step {
        Step::First => 0,
        Step::Back => shown.saturating_sub(1),
        Step::Forward => shown + 1,
        Step::Last => usize::MAX,
    }));
}

fn flip(session: Session) {
    session.orientation.update(|side| *side = !*side);
}

fn on_key(session: Session, event: &KeyboardEvent, flip_is_due: StoredValue<bool>) {
    if !browser::is_page_key(event) {
        return;
    }
    flip_is_due.set_value(event.key() == "f");
    match event.key().as_str() {
        "ArrowLeft" => step(session, Step::Back),
        "ArrowRight" => step(session, Step::Forward),
        "ArrowUp" => step(session, Step::First),
        "ArrowDown" => step(session, Step::Last),
        "f" => {
            let flip_unless_overtaken = move || {
                if flip_is_due.try_get_value() == Some(true) {
                    flip(session);
                }
            };
            return set_timeout(flip_unless_overtaken, FLIP_DELAY);
        }
        _ => return,
    }
    event.prevent_default();
}
