//! The squares: highlights for the eye, labels for screen readers, and one tab stop for the keyboard.

use kempelen_game::Side;
use kempelen_game::notation::role_name;
use leptos::prelude::*;
use shakmaty::{Move, Position, Square};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::hands::Hands;
use super::{landing, square_at};

/// The king's pawn, for White at the bottom.
const FIRST_FOCUS: (u8, u8) = (4, 6);

pub fn cells(hands: Hands, last_move: Memo<Option<Move>>) -> AnyView {
    let focus = RwSignal::new(FIRST_FOCUS);
    let row = |row| {
        let cells = (0..8).map(|column| cell(hands, last_move, focus, (column, row))).collect_view();
        view! { <div role="row">{cells}</div> }
    };
    view! {
        <div
            class="cells"
            role="grid"
            aria-label="Chessboard. Arrow keys move between squares, and Enter picks a piece up or puts it down."
            on:keydown=move |event| on_key(hands, focus.get_untracked(), &event)
        >
            {(0..8).map(row).collect_view()}
        </div>
    }
    .into_any()
}

pub fn focus_square(hands: Hands, square: Square) {
    let selector = format!("[role=gridcell][data-square={square}]");
    let cell = hands.surface.get_untracked().and_then(|board| board.query_selector(&selector).ok().flatten());
    if let Some(cell) = cell.as_ref().and_then(JsCast::dyn_ref::<HtmlElement>) {
        cell.focus().ok();
    }
}

fn cell(hands: Hands, last_move: Memo<Option<Move>>, focus: RwSignal<(u8, u8)>, place: (u8, u8)) -> impl IntoView {
    let square = move || square_at(place, hands.orientation.get()).unwrap_or(Square::A1);
    let is_selected = move || hands.interaction.get().selected == Some(square());
    let class = move || {
        let (square, position) = (square(), hands.position.read());
        let is_target = hands.targets.get().contains(square);
        let marks = [
            ("light", square.is_light()),
            ("last", last_move.get().is_some_and(|last| last.from() == Some(square) || landing(last) == square)),
            ("check", position.board().king_of(position.turn()) == Some(square) && position.is_check()),
            ("premove", hands.premoves.read().iter().any(|uci| [uci.from(), uci.to()].contains(&Some(square)))),
            ("selected", is_selected()),
            ("target", is_target),
            ("occupied", hands.board.read().occupied().contains(square)),
        ];
        marks.into_iter().filter_map(|(name, applies)| applies.then_some(name)).collect::<Vec<_>>().join(" ")
    };
    let label = move || {
        let square = square();
        let content = (hands.position.read().board().piece_at(square))
            .map(|piece| format!(", {} {}", Side::from(piece.color).key(), role_name(piece.role)));
        let reachable = if hands.targets.get().contains(square) { ", possible move" } else { "" };
        format!("{square}{}{reachable}", content.unwrap_or_default())
    };
    view! {
        <div
            role="gridcell"
            class=class
            aria-label=label
            aria-selected=move || is_selected().to_string()
            tabindex=move || if focus.get() == place { "0" } else { "-1" }
            data-square=move || square().to_string()
            data-file=move || (place.1 == 7).then(|| square().file().to_string())
            data-rank=move || (place.0 == 0).then(|| square().rank().to_string())
            on:focus=move |_| focus.set(place)
            on:click=move |_| hands.click(untrack(square))
        ></div>
    }
}

fn on_key(hands: Hands, (column, row): (u8, u8), event: &KeyboardEvent) {
    let square = |place| square_at(place, hands.orientation.get_untracked());
    let go = |place| square(place).into_iter().for_each(|square| focus_square(hands, square));
    match event.key().as_str() {
        _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
        "ArrowLeft" => go((column.saturating_sub(1), row)),
        "ArrowRight" => go((column + 1, row)),
        "ArrowUp" => go((column, row.saturating_sub(1))),
        "ArrowDown" => go((column, row + 1)),
        "Home" => go((0, row)),
        "End" => go((7, row)),
        "Enter" | " " => square((column, row)).into_iter().for_each(|square| hands.tap(square)),
        "Escape" => hands.cancel(),
        _ => return,
    }
    event.prevent_default();
}
