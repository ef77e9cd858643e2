//! Searching the archive's games of checkers.

use kempelen_game::Side;
use kempelen_game::checkers::{ArchivedCheckers, CheckersFound};
use kempelen_game::view::Picture;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::Form;

use super::calls::{delete_game, search};
use crate::archive::{delete_button, result_text};
use crate::board;
use crate::pages::{address, counted, page_number, paged, query};
use crate::submission::Submission;
use crate::widgets::icon;

const FIELDS: [&str; 3] = ["player", "fen", "collection"];

#[component]
pub fn ArchivePage() -> impl IntoView {
    let (query, page) = (query(), page_number());
    let fields = move || FIELDS.map(|name| query.read().get(name));
    let found = Resource::new(
        move || (fields(), page.get()),
        |([player, fen, collection], page)| search(player, fen, collection, page),
    );
    let results = move || {
        let values = fields().map(Option::unwrap_or_default);
        let export = address("/api/checkers/export", FIELDS.into_iter().zip(values.iter().map(String::as_str)));
        Suspend::new(async move {
            match found.await {
                Ok(CheckersFound { total, games }) => view! {
                    <header class="page-header">
                        <h2 role="status">{counted(total as u64, "game")}</h2>
                        <a class="button" href=export download="">{icon(icondata_lu::LuDownload)} "PDN"</a>
                    </header>
                    {paged(games, "No game of checkers was found.", move |game| row(game, move || found.refetch()))}
                }
                .into_any(),
                Err(problem) => view! { <p class="problem" role="alert">{problem.error}</p> }.into_any(),
            }
        })
    };
    let [player, fen, collection] = untrack(fields);
    view! {
        <Title text="Checkers archive" />
        <div class="page">
            <header class="page-header">
                <h1><a href="/checkers">"Checkers"</a> " archive"</h1>
                <a class="button" href="/archive/collections">"Import"</a>
            </header>
            <section class="card checkers-search">
                <Form method="get" action="/checkers/archive">
                    <label class="field">"Player" <input type="search" name="player" value=player autocomplete="off" /></label>
                    <label class="field">
                        "Position (FEN)" <input type="search" name="fen" value=fen autocomplete="off" spellcheck="false" />
                        <small>"Or play up to it on the " <a class="link" href="/checkers/analysis">"analysis board"</a> "."</small>
                    </label>
                    {collection.map(|id| view! { <label class="switch"><input type="checkbox" name="collection" value=id checked /> "Only this collection"</label> })}
                    <button class="button primary">"Search"</button>
                </Form>
            </section>
            <Transition>{results}</Transition>
        </div>
    }
}

fn row(game: ArchivedCheckers, reload: impl Fn() + 'static) -> AnyView {
    let ArchivedCheckers { id, black, white, event, date, result, plies, ply, last_position, manageable } = game;
    let name = |name: String, side: Side| if name.is_empty() { side.to_string() } else { name };
    let about: Vec<String> = [event, date, counted((plies as u64).div_ceil(2), "move")]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    let deleting = Submission::new();
    deleting.on_success(move |()| reload());
    view! {
        <li>
            <a class="game-row" href=format!("/checkers/analysis?game=archive-{id}&ply={ply}")>
                {board::picture(Signal::stored(Picture::Checkers { fen: last_position, last_move: None }), Side::White)}
                <span>
                    <strong>{format!("{} – {}", name(black, Side::Black), name(white, Side::White))}</strong>
                    <span>{result_text(&result)}</span>
                    <small>{about.join(" · ")}</small>
                </span>
            </a>
            {manageable.then(|| (delete_button("Delete this game?".to_owned(), move || deleting.send(delete_game(id))), deleting.problem()))}
        </li>
    }
    .into_any()
}
