//! A chapter's board and moves, and an editor's tools for them.

use icondata_lu as icons;
use kempelen_game::Side;
use kempelen_learning::edit::{Change, DIAGRAM};
use kempelen_learning::notes::{Mark, Notes};
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Move, Position};

use super::room::Room;
use crate::analysis::engine::bar::{Balance, bar, best_score};
use crate::analysis::engine::panel::Panel;
use crate::archive::cursor::Cursor;
use crate::archive::notation;
use crate::board::{ChessBoard, Control, Pen, Shape};
use crate::browser;
use crate::widgets::icon;

const GLYPHS: [(u8, &str); 14] = [
    (1, "Good move"),
    (2, "Mistake"),
    (3, "Brilliant move"),
    (4, "Blunder"),
    (5, "Interesting move"),
    (6, "Dubious move"),
    (10, "Equal"),
    (13, "Unclear"),
    (14, "White is slightly better"),
    (15, "Black is slightly better"),
    (16, "White is better"),
    (17, "Black is better"),
    (18, "White is winning"),
    (19, "Black is winning"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Comment,
    Glyphs,
    Pen,
    Line,
}

pub fn table_and_tools(room: Room) -> AnyView {
    let Cursor { position, last_move, orientation, step, .. } = room.cursor;
    let engine = Panel::new(position, Callback::new(move |moves: Vec<UciMove>| room.play(&moves)));
    let balance = Memo::new(move |_| Balance::of(&position.read(), best_score(engine.evaluator)));
    let hints = Signal::derive(move || [notation::shapes(&step.read().comment), engine.arrows()].concat());
    let control = Memo::new(move |_| Control::Move(position.read().turn()));
    let on_move = Callback::new(move |legal: Move| room.play(&[legal.to_uci(CastlingMode::Chess960)]));
    let (tool, colour) = (RwSignal::new(Tool::Comment), RwSignal::new(Mark::COLOURS[0].1));
    let on_draw = Callback::new(move |Shape { from, to, colour }| {
        let mark = Mark {
            from,
            to,
            colour: Mark::COLOURS.into_iter().find(|&(_, name)| name == colour).unwrap_or(Mark::COLOURS[0]).0,
        };
        room.change(Change::Mark { mark, is_on: !Notes::read(&step.get_untracked().comment).marks.contains(&mark) });
    });
    let pen = Some(Pen { colour: Signal::derive(move || (tool.get() == Tool::Pen).then(|| colour.get())), on_draw });
    let facing: Signal<Side> = orientation.into();
    view! {
        <div class="table">
            <ChessBoard position last_move orientation control on_move hints pen>{bar(balance, facing)}</ChessBoard>
        </div>
        <section class="card tools" aria-label="Moves and notes">
            {engine.view(balance)}
            {notation::moves(room.cursor, Signal::stored(String::new()))}
            {move || room.may_edit().then(|| editor(room, tool, colour))}
            {room.cursor.stepper()}
        </section>
    }
    .into_any()
}

fn editor(room: Room, tool: RwSignal<Tool>, colour: RwSignal<&'static str>) -> AnyView {
    let tab = move |own: Tool, shape, label: &'static str| {
        view! { <button type="button" aria-pressed=move || (tool.get() == own).to_string() on:click=move |_| tool.set(own)>{icon(shape)} {label}</button> }
    };
    let panel = move || match tool.get() {
        Tool::Comment => comment_box(room),
        Tool::Glyphs => glyph_buttons(room),
        Tool::Pen => colour_buttons(colour),
        Tool::Line => line_buttons(room),
    };
    view! {
        <div class="annotator">
            <div class="edits">
                {tab(Tool::Comment, icons::LuMessageSquare, "Comment")}
                {tab(Tool::Glyphs, icons::LuCircleAlert, "Glyphs")}
                {tab(Tool::Pen, icons::LuMoveUpRight, "Draw")}
                {tab(Tool::Line, icons::LuGitBranch, "Line")}
            </div>
            <div class="tool">{panel}</div>
        </div>
    }
    .into_any()
}

/// While it is typed in, it keeps to the viewer's own words. Other people's show among the moves.
fn comment_box(room: Room) -> AnyView {
    let stored = Memo::new(move |_| Notes::read(&room.cursor.step.read().comment).words);
    let (text, place) =
        (RwSignal::new(stored.get_untracked()), Memo::new(move |_| (room.chapter.read().id, room.path.get())));
    Effect::new(move |was_at: Option<_>| {
        let (words, place) = (stored.get(), place.get());
        if was_at.as_ref() != Some(&place) || !browser::has_focus(".annotator textarea") {
            text.set(words);
        }
        place
    });
    let write = move |event| {
        let (seen, typed) = (text.get_untracked(), event_target_value(&event));
        text.set(typed.clone());
        room.change(Change::Comment { seen, typed });
    };
    let about = move || match room.cursor.step.get() {
        step if step.san.is_empty() => "Comment on the starting position".to_owned(),
        step => format!("Comment on {} {}", step.number, step.san),
    };
    view! {
        <div class="field">
            <textarea rows="3" aria-label="Comment" placeholder=about prop:value=text on:input=write on:blur=move |_| text.set(stored.get_untracked())></textarea>
        </div>
    }
    .into_any()
}

fn glyph_buttons(room: Room) -> AnyView {
    let button = move |glyph: u8, name: &'static str, face: String| {
        let is_on = move || room.cursor.step.read().glyphs.contains(&glyph);
        view! {
            <button
                type="button"
                class="button"
                title=name
                aria-label=name
                aria-pressed=move || is_on().to_string()
                disabled=move || room.cursor.at.get() == 0
                on:click=move |_| room.change(Change::Glyph { glyph, is_on: !untrack(is_on) })
            >
                {face}
            </button>
        }
    };
    let diagram = button(DIAGRAM, "A diagram on the worksheet", "Diagram".to_owned());
    view! { <div class="glyphs">{GLYPHS.map(|(glyph, name)| button(glyph, name, notation::sign(glyph)))} {diagram}</div> }.into_any()
}

fn colour_buttons(colour: RwSignal<&'static str>) -> AnyView {
    let button = move |(_, name): (char, &'static str)| {
        view! { <button type="button" class="button" aria-pressed=move || (colour.get() == name).to_string() on:click=move |_| colour.set(name)>{name}</button> }
    };
    view! {
        <div class="buttons colours">{Mark::COLOURS.map(button)}</div>
        <small>"Drag on the board for an arrow, or tap for a circle. Draw it again to remove it."</small>
    }
    .into_any()
}

fn line_buttons(room: Room) -> AnyView {
    let button = move |label: &'static str, change: Change| {
        let needs_variation = change != Change::Delete;
        let is_useless = move || room.cursor.at.get() == 0 || needs_variation && room.cursor.step.read().depth == 0;
        view! { <button type="button" class="button" disabled=is_useless on:click=move |_| room.change(change.clone())>{label}</button> }
    };
    view! {
        <div class="buttons">
            {button("Promote", Change::Promote)}
            {button("Make main line", Change::MakeMainLine)}
            {button("Delete from here", Change::Delete)}
        </div>
        <small>"What is deleted can be brought back, under Chapters."</small>
    }
    .into_any()
}
