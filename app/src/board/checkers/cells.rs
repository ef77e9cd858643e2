//! The squares: highlights for the eye, labels for screen readers, and one tab stop for the keyboard.

use kempelen_checkers::Move;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::pieces::piece_name;
use super::{Hands, square_at};

/// Row, and place among its four dark squares. This is in the front row of the side that is below.
const FIRST_FOCUS: (u8, u8) = (5, 1);

fn column_of((row, place): (u8, u8)) -> u8 {
    2 * place + (row + 1) % 2
}

pub fn cells(hands: Hands, last_move: Memo<Option<Move>>) -> AnyView {
    let focus = RwSignal::new(FIRST_FOCUS);
    let row = |row| view! { <div role="row">{(0..4).map(|place| cell(hands, last_move, focus, (row, place))).collect_view()}</div> };
    view! {
        <div
            class="cells"
            role="grid"
            aria-label="Checkers board. Arrow keys move between squares, and Enter picks a piece up or puts it down."
            on:keydown=move |event| on_key(hands, focus.get_untracked(), &event)
        >
            {(0..8).map(row).collect_view()}
        </div>
    }
    .into_any()
}

fn cell(hands: Hands, last_move: Memo<Option<Move>>, focus: RwSignal<(u8, u8)>, place: (u8, u8)) -> impl IntoView {
    let square =
        move || square_at((column_of(place), place.0), hands.orientation.get()).expect("each cell is a dark square");
    let is_selected = move || hands.gesture.read().path().contains(&square());
    let is_target = move || hands.gesture.read().targets(&hands.moves.read()).contains(square());
    let must_capture = move || hands.moves.read().iter().any(|mv| mv.is_capture() && mv.from() == square());
    let class = move || {
        let is_last = last_move.get().is_some_and(|last| last.path().contains(&square()));
        let marks =
            [("last", is_last), ("selected", is_selected()), ("target", is_target()), ("forced", must_capture())];
        marks.into_iter().filter_map(|(name, applies)| applies.then_some(name)).collect::<Vec<_>>().join(" ")
    };
    let label = move || {
        let piece = hands.position.get().piece_at(square()).map(piece_name);
        let notes = [must_capture().then_some("must capture"), is_target().then_some("possible move")];
        let parts = piece.as_deref().into_iter().chain(notes.into_iter().flatten());
        parts.fold(square().to_string(), |label, part| format!("{label}, {part}"))
    };
    view! {
        <div
            role="gridcell"
            class=class
            style=format!("grid-column:{}", column_of(place) + 1)
            aria-label=label
            aria-selected=move || is_selected().to_string()
            tabindex=move || if focus.get() == place { "0" } else { "-1" }
            data-square=move || square().to_string()
            on:focus=move |_| focus.set(place)
            on:click=move |_| hands.click(untrack(square))
        ></div>
    }
}

fn on_key(hands: Hands, (row, place): (u8, u8), event: &KeyboardEvent) {
    let square = |cell: (u8, u8)| square_at((column_of(cell), cell.0), hands.orientation.get_untracked());
    let go = |cell| {
        let selector = format!("[role=gridcell][data-square='{}']", square(cell)?);
        hands.surface.get_untracked()?.query_selector(&selector).ok()??.dyn_ref::<HtmlElement>()?.focus().ok()
    };
    match event.key().as_str() {
        _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
        "ArrowLeft" => _ = go((row, place.saturating_sub(1))),
        "ArrowRight" => _ = go((row, place + 1)),
        "ArrowUp" => _ = go((row.saturating_sub(1), place)),
        "ArrowDown" => _ = go((row + 1, place)),
        "Enter" | " " => square((row, place)).into_iter().for_each(|square| hands.tap(square)),
        "Escape" => hands.let_go(),
        _ => return,
    }
    event.prevent_default();
}
