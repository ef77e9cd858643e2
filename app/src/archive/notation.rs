//! A game's moves as running text, with comments, and variations set in.

use kempelen_archive::view::Step;
use kempelen_learning::notes::{Mark, Notes};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::cursor::Cursor;

use crate::board::Shape;

/// Deeper variations would leave a phone no room for their moves.
const MAX_INDENT: usize = 6;
/// A larger game's moves are left for the browser to draw, so that its page does not carry them twice.
const MOST_STEPS_FROM_THE_SERVER: usize = 1_000;
const MOST_NOTE_BYTES_FROM_THE_SERVER: usize = 64 << 10;

/// A game may have thousands of moves, so they share one listener and one effect instead of having their own.
pub fn moves(cursor: Cursor, result: Signal<String>) -> AnyView {
    let scroller = NodeRef::<Div>::new();
    let is_in_browser = RwSignal::new(false);
    let is_drawn = Memo::new(move |_| is_in_browser.get() || is_small(&cursor.steps.read()));
    Effect::new(move || {
        cursor.steps.track();
        cursor.at.track();
        is_in_browser.set(true);
        request_animation_frame(move || show_current(scroller, cursor).unwrap_or_default());
    });
    let go_to_clicked = move |event: MouseEvent| {
        let button = event_target::<Element>(&event).closest("[data-step]").ok().flatten();
        if let Some(at) = button.and_then(|button| button.get_attribute("data-step")?.parse().ok()) {
            cursor.at.set(at);
        }
    };
    let text = move || match is_drawn.get() {
        true => paragraphs(&cursor.steps.get()),
        false => view! { <p class="muted">"Loading the moves…"</p> }.into_any(),
    };
    view! {
        <div class="archive-notation" node_ref=scroller role="group" aria-label="Moves" tabindex="0" on:click=go_to_clicked>
            {text}
            <p><strong>{result}</strong></p>
        </div>
        <p class="visually-hidden" role="status">{move || cursor.step.with(|step| format!("{} {}", step.number, step.san))}</p>
    }
    .into_any()
}

fn is_small(steps: &[Step]) -> bool {
    let note_bytes = steps.iter().map(|step| step.comment_before.len() + step.comment.len() + step.glyphs.len());
    steps.len() <= MOST_STEPS_FROM_THE_SERVER && note_bytes.sum::<usize>() <= MOST_NOTE_BYTES_FROM_THE_SERVER
}

fn paragraphs(steps: &[Step]) -> AnyView {
    let numbered: Vec<(usize, &Step)> = steps.iter().enumerate().skip(1).collect();
    let paragraph = |run: &[(usize, &Step)]| {
        let depth = run[0].1.depth.min(MAX_INDENT);
        let moves = run.iter().map(|&(at, step)| {
            let follows_move = at > run[0].0 && words(&steps[at - 1].comment).is_empty();
            one_move(at, step, follows_move)
        });
        view! { <p class:variation={depth > 0} style=format!("--depth:{depth}")>{moves.collect_view()}</p> }
    };
    let runs = numbered.chunk_by(|(_, before), (_, step)| step.depth == before.depth && !step.opens_variation);
    (comment(&steps[0].comment), runs.map(paragraph).collect_view()).into_any()
}

fn one_move(at: usize, step: &Step, follows_move: bool) -> AnyView {
    let number = if follows_move && !step.number.ends_with('.') { String::new() } else { format!("{} ", step.number) };
    let glyphs: String = step.glyphs.iter().map(|&glyph| sign(glyph)).collect();
    view! {
        {comment(&step.comment_before)}
        <button type="button" tabindex="-1" data-step=at data-glyph=step.glyphs.first().copied()>
            {format!("{number}{}{glyphs}", step.san)}
            {step.eval.clone().map(|eval| view! { <small>{eval}</small> })}
        </button>
        {comment(&step.comment)}
    }
    .into_any()
}

fn comment(text: &str) -> Option<AnyView> {
    Some(words(text))
        .filter(|words| !words.is_empty())
        .map(|words| view! { <span class="comment">{words}</span> }.into_any())
}

/// A comment without its commands to other programs, such as `[%cal Ge2e4]`.
fn words(comment: &str) -> String {
    Notes::read(comment).words
}

/// The arrows and circles in a comment.
pub fn shapes(comment: &str) -> Vec<Shape> {
    let shape =
        |Mark { colour, from, to }| Some(Shape { from, to, colour: Mark::COLOURS.iter().find(|it| it.0 == colour)?.1 });
    Notes::read(comment).marks.into_iter().filter_map(shape).collect()
}

pub fn sign(glyph: u8) -> String {
    let sign = match glyph {
        1..=6 => return ["!", "?", "!!", "??", "!?", "?!"][usize::from(glyph - 1)].to_owned(),
        7 | 8 => "□",
        10..=12 => "=",
        13 => "∞",
        14..=19 => ["+=", "=+", "±", "∓", "+−", "−+"][usize::from(glyph - 14)],
        20 => "+−",
        21 => "−+",
        22 | 23 => "⨀",
        24..=29 => "○",
        30..=35 => "⟳",
        36..=39 => "↑",
        40 | 41 => "→",
        42..=47 => "=∞",
        130..=135 => "⇆",
        136..=139 => "⊕",
        140 => "∆",
        141 => "∇",
        142 => "⌓",
        143 => "≤",
        144 => "=",
        145 => "RR",
        146 => "N",
        // Scid's marks for where a diagram is printed.
        0 | 201 | 220 | 221 => return String::new(),
        _ => return format!(" ${glyph}"),
    };
    format!(" {sign}")
}

/// Marks the current move, and scrolls the text alone. `scrollIntoView` would move a phone's page away from the board.
fn show_current(scroller: NodeRef<Div>, cursor: Cursor) -> Option<()> {
    let (text, at) = (scroller.try_get_untracked()??, cursor.at.try_get_untracked()?);
    if let Some(earlier) = text.query_selector("[aria-current]").ok()? {
        earlier.remove_attribute("aria-current").ok()?;
    }
    let current = text.query_selector(&format!("[data-step='{at}']")).ok()?.map(Element::unchecked_into::<HtmlElement>);
    if let Some(current) = &current {
        current.set_attribute("aria-current", "step").ok()?;
    }
    text.set_scroll_top(current.map_or(0, |current| current.offset_top()) - text.client_height() / 2);
    Some(())
}
