//! The moves with their variations, and stepping through them.

use icondata_lu as icons;
use kempelen_checkers::pdn::Item;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::study::Study;
use super::tree::{Node, START, Token};
use crate::archive::notation::sign;
use crate::browser;
use crate::widgets::icon_button;

/// Such as "12. 11-15" or "12… 23-19".
pub fn numbered(before: &Node, notation: &str) -> String {
    format!("{}{} {notation}", before.ply / 2 + 1, if before.ply.is_multiple_of(2) { "." } else { "…" })
}

pub fn moves(study: Study) -> AnyView {
    let list = move || {
        let (tree, mut follows_move) = (study.tree.read(), false);
        let token = |token| {
            let is_first = !std::mem::take(&mut follows_move);
            let number = match token {
                Token::Open => return view! { <span class="bracket">"("</span> }.into_any(),
                Token::Close => return view! { <span class="bracket">")"</span> }.into_any(),
                Token::Node(number) => number,
            };
            let (node, before) = (&tree.nodes[number], &tree.nodes[tree.nodes[number].parent]);
            let text = node.mv.map_or("New position".to_owned(), |mv| match before.position.notation(mv) {
                notation if is_first || before.ply.is_multiple_of(2) => numbered(before, &notation),
                notation => notation,
            });
            let own_glyph = node
                .notes
                .iter()
                .find_map(|note| if let Item::Glyph(glyph @ 1..=6) = note { Some(*glyph) } else { None });
            let glyph = study.reviewed(number).and_then(|it| Some(it.fault?.0)).or(own_glyph);
            let comments = node
                .notes
                .iter()
                .filter_map(|note| if let Item::Comment(text) = note { Some(text.clone()) } else { None });
            let comments: Vec<_> = comments.map(|text| view! { <span class="comment">{text}</span> }).collect();
            follows_move = number != START && comments.is_empty();
            let button = (number != START).then(|| {
                let is_current = move || (study.at.get() == number).then_some("step");
                view! { <button type="button" tabindex="-1" data-glyph=glyph aria-current=is_current on:click=move |_| study.go_to(number)>{text} {glyph.map(sign)}</button> }
            });
            (button, comments).into_any()
        };
        tree.tokens().into_iter().map(token).collect_view()
    };
    let scroller = NodeRef::<Div>::new();
    // It scrolls the list alone. `scrollIntoView` would move a phone's page away from the board.
    let centre = move || {
        let list = scroller.try_get_untracked()??;
        let current =
            list.query_selector("[aria-current]").ok()?.and_then(|it| it.dyn_into::<web_sys::HtmlElement>().ok());
        list.set_scroll_top(current.map_or(0, |current| current.offset_top() - list.client_height() / 2));
        Some(())
    };
    Effect::new(move || {
        study.at.track();
        request_animation_frame(move || centre().unwrap_or_default());
    });
    view! { <div class="checkers-notation" node_ref=scroller role="group" aria-label="Moves" tabindex="0" data-repeatable>{list}</div> }.into_any()
}

pub fn stepper(study: Study) -> AnyView {
    let flip = move || study.orientation.update(|side| *side = !*side);
    browser::listen(leptos::ev::keydown, move |event| {
        match event.key().as_str() {
            _ if !browser::is_page_key(&event) => return,
            "ArrowLeft" => study.step(-1),
            "ArrowRight" => study.step(1),
            "ArrowUp" => study.step(-isize::MAX),
            "ArrowDown" => study.step(isize::MAX),
            "f" => flip(),
            _ => return,
        }
        event.prevent_default();
    });
    view! {
        <div class="stepper">
            {icon_button(icons::LuArrowUpDown, "Flip the board", flip)}
            {icon_button(icons::LuChevronFirst, "First position", move || study.step(-isize::MAX))}
            {icon_button(icons::LuChevronLeft, "Previous move", move || study.step(-1))}
            {icon_button(icons::LuChevronRight, "Next move", move || study.step(1))}
            {icon_button(icons::LuChevronLast, "Last position", move || study.step(isize::MAX))}
        </div>
    }
    .into_any()
}
