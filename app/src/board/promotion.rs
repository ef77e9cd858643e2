//! The choice of a piece, stacked on the file where the pawn arrives.

use kempelen_game::notation::role_name;
use leptos::html::Button;
use leptos::prelude::*;
use shakmaty::{Position, Role, Square};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent, MouseEvent};

use super::cells::focus_square;
use super::hands::Hands;
use super::{cell_of, piece_class, placed_at};

const CHOICES: [Role; 4] = [Role::Queen, Role::Knight, Role::Rook, Role::Bishop];

pub fn picker(hands: Hands) -> AnyView {
    let target = Memo::new(move |_| hands.interaction.get().promoting.map(|(_, to)| to));
    (move || target.get().map(|to| choices(hands, to))).into_any()
}

fn choices(hands: Hands, to: Square) -> AnyView {
    let (column, row) = cell_of(to, hands.orientation.get_untracked());
    let color = hands.position.read_untracked().turn();
    // The tap that opens the picker ends on the queen, and must not choose her.
    let armed = StoredValue::new(false);
    let choice = move |(place, role): (u8, Role)| {
        let button = NodeRef::<Button>::new();
        if role == Role::Queen {
            button.on_load(|button| drop(button.focus()));
        }
        let choose = move |event: MouseEvent| {
            let by_keyboard = event.detail() == 0;
            if by_keyboard {
                focus_square(hands, to);
            }
            if by_keyboard || armed.get_value() {
                hands.promote(role);
            }
        };
        view! {
            <button
                type="button"
                node_ref=button
                style=placed_at((column, row.abs_diff(place)))
                aria-label=format!("Promote to {}", role_name(role))
                on:pointerdown=move |event| {
                    event.stop_propagation();
                    armed.set_value(true);
                }
                on:click=choose
            >
                <span class=piece_class(role.of(color))></span>
            </button>
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let focused = event_target::<Element>(&event);
        // The choices run down from the top of the board, or up from its foot.
        let is_onward = match event.key().as_str() {
            "Escape" => {
                focus_square(hands, to);
                return hands.let_go();
            }
            "ArrowDown" => row == 0,
            "ArrowUp" => row != 0,
            "ArrowRight" => true,
            "ArrowLeft" => false,
            _ => return,
        };
        event.prevent_default();
        let next = if is_onward { focused.next_element_sibling() } else { focused.previous_element_sibling() };
        next.map(|next| next.unchecked_into::<HtmlElement>().focus());
    };
    view! {
        <div class="promotion" role="group" aria-label="Promotion" on:keydown=on_key>
            {(0..).zip(CHOICES).map(choice).collect_view()}
        </div>
    }
    .into_any()
}
