//! The analysis board's pages: for a position or a pasted game, and for a finished game with its review.

mod edits;
mod explorer;
mod people;
mod table;
mod transfer;

use icondata_lu as icons;
use kempelen_archive::view::Explored;
use kempelen_game::Side;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_navigate, use_params_map};
use shakmaty::{Chess, Position};
use wasm_bindgen::JsCast;

use super::calls::{Opened, open_board};
use super::review::Review;
use crate::analysis::workspace::{Draft, OWN_BOARD, Workspace};
use crate::archive::ABRIDGED;
use crate::archive::cursor::Cursor;
use crate::archive::editor::editor;
use crate::inbox::Inbox;
use crate::pages::query;
use crate::problem::{Problem, when_loaded};
use crate::widgets::button;
use crate::{browser, viewer};
use kempelen_archive::tree;

#[component]
pub fn AnalysisPage() -> impl IntoView {
    let query = query();
    let field = move |name: &str| query.read().get(name).filter(|value| !value.is_empty());
    let is_playing = Inbox::get().is_in_rated_game();
    let source = move || (field("fen"), field("game"), field("game").is_some() && is_playing.get());
    let opened = Resource::new(source, |(fen, game, _)| open_board(fen, game));
    when_loaded(opened, |opened| page(opened, false))
}

#[component]
pub fn ReviewPage() -> impl IntoView {
    let params = use_params_map();
    let is_playing = Inbox::get().is_in_rated_game();
    let source = move || (params.read().get("subject"), is_playing.get());
    let opened = Resource::new(source, |(subject, _)| open_board(None, subject));
    when_loaded(opened, |opened| page(opened, true))
}

fn page(opened: Opened, asks_for_review: bool) -> AnyView {
    match opened {
        Opened::Position { fen, explored } => {
            let start = fen.as_deref().map_or_else(|| Ok(Chess::new()), transfer::read_fen);
            let (name, problem) = (fen.as_deref().unwrap_or(OWN_BOARD), start.as_ref().err().cloned());
            let workspace = Workspace::open(name, Draft::of_position(start.unwrap_or_default()), 0);
            workspace.cursor.orientation.set(workspace.cursor.position.read_untracked().turn().into());
            layout(workspace, fen.is_none(), explored.filter(|_| problem.is_none()), None, problem)
        }
        Opened::Game { subject, heading, steps, review, is_abridged } => {
            let moves: Vec<_> = tree::main_line(&steps).cloned().collect();
            let ply = query().read_untracked().get("ply").and_then(|ply| ply.parse::<usize>().ok());
            let ply = ply.map(|ply| ply.min(moves.len()));
            let at = tree::Tree::new(&steps).follow(&moves[..ply.unwrap_or(0)]);
            let plays_black = viewer::member().is_some_and(|viewer| viewer.name == heading.tag("Black"));
            let workspace = Workspace::open(&subject, Draft::of_game(heading, steps.clone()), at);
            workspace.cursor.orientation.set(if plays_black { Side::Black } else { Side::White });
            let review = Review::open(workspace, subject, steps, review, asks_for_review);
            // A link's move counts for more than where a draft was left.
            Effect::new(move || ply.into_iter().for_each(|ply| review.go_to(ply)));
            layout(workspace, false, None, Some(review), is_abridged.then(|| Problem::new(ABRIDGED.to_owned())))
        }
    }
}

fn layout(
    workspace: Workspace,
    is_own_board: bool,
    explored: Option<Explored>,
    review: Option<Review>,
    problem: Option<Problem>,
) -> AnyView {
    let navigate = use_navigate();
    // Whatever is loaded goes to the own board, so that a link to a game or a position always shows just that.
    let load = Callback::new(move |draft: Draft| {
        if is_own_board {
            workspace.load(draft);
            window().scroll_to_with_x_and_y(0.0, 0.0);
        } else {
            draft.hand_over();
            navigate("/analysis", Default::default());
        }
    });
    let set_up = Callback::new(move |position| load.run(Draft::of_position(position)));
    let (is_editing, Cursor { position, orientation, .. }) = (RwSignal::new(false), workspace.cursor);
    let setup = move || {
        is_editing.get().then(|| {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            view! { <div class="analysis-setup">{editor(position.get_untracked(), orientation, is_editing, "Analyse", set_up, None)}</div> }
        })
    };
    let has_players = Memo::new(move |_| workspace.heading.read().has_players());
    // The document may ask for its title after the page has gone.
    let title = move || {
        let players = workspace.heading.try_with(|heading| heading.has_players().then(|| heading.title()));
        players.flatten().unwrap_or_else(|| "Analysis board".to_owned())
    };
    let is_game = review.is_some();
    view! {
        <Title text=title />
        {problem.map(|problem| view! { <p class="problem analysis-problem" role="alert">{problem.error}</p> })}
        {setup}
        <div class="analysis" class:with-players=has_players class:with-review=is_game hidden=is_editing on:click=release_focus>
            {table::table_and_tools(workspace, explored, review)}
            <section class="card stack about">
                <header>
                    <h1>{title}</h1>
                    <small>{move || has_players.get().then(|| workspace.heading.read().setting())}</small>
                </header>
                {review.map(Review::figures)}
            </section>
            {transfer::panel(workspace, load)}
            <section class="card stack further" aria-label="More">
                <div class="buttons">
                    {button(icons::LuPencil, "Set up a position", move || is_editing.set(true))}
                    {button(icons::LuRotateCcw, "New board", move || set_up.run(Chess::new()))}
                    {viewer::member().map(|_| transfer::save_as_study(workspace))}
                    {move || workspace.can_undo_load().then(|| button(icons::LuUndo2, "Bring back the earlier board", move || workspace.undo_load()))}
                </div>
                <small class="keys">
                    "← → step, ↑ ↓ start and end, V next variation, F flip, L engine, Space best move"
                </small>
                <small>
                    "What the engine finds here goes into the " <a class="link" href="/analysis/store">"evaluation cache"</a>
                    ", where the next visitor finds it."
                </small>
            </section>
        </div>
    }
    .into_any()
}

/// A control that was clicked gives the focus up, so that Space plays the best move and does not work it again.
fn release_focus(event: leptos::ev::MouseEvent) {
    if event.detail() > 0 {
        // A click on a label focuses its box only afterwards.
        request_animation_frame(|| {
            let control =
                document().active_element().filter(|_| browser::has_focus("button, summary, [type=checkbox]"));
            control.map(|control| control.unchecked_into::<web_sys::HtmlElement>().blur());
        });
    }
}
