//! The search page. Its address holds the whole search, so it can be shared and the browser's history works.

use kempelen_archive::view::{Collection, Search};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_navigate, use_query_map};

use super::calls::{list_collections, search_archive};
use super::search_state::Page;
use super::{counted, explorer, filters, results, search_address};
use crate::inbox::Inbox;
use crate::problem::when_loaded;
use crate::widgets::icon;

#[component]
pub fn SearchPage() -> impl IntoView {
    let (query, navigate) = (use_query_map(), use_navigate());
    let search = Memo::new(move |_| query.with(|query| Search::from_fields(|name| query.get(name))));
    let navigate = Callback::new(move |search| {
        navigate(&search_address(&search), NavigateOptions { scroll: false, ..NavigateOptions::default() });
    });
    // A rated game closes the explorer, and its end opens it again.
    let (is_playing, typed) = (Inbox::get().is_in_rated_game(), RwSignal::new(None));
    let answer = Resource::new(move || (search.get(), is_playing.get()), |(search, _)| search_archive(search));
    Effect::watch(move || search.track(), move |(), _, _| typed.set(None), false);
    provide_context(Page { search, answer, navigate, typed });
    view! {
        <Title text="Archive" />
        {when_loaded(Resource::new(|| (), |()| list_collections()), layout)}
    }
}

fn layout(mut collections: Vec<Collection>) -> AnyView {
    let page: Page = expect_context();
    collections.retain(|collection| collection.searchable);
    let games: u64 = collections.iter().map(|collection| collection.games).sum();
    // On a phone, whoever has searched for a name wants the games before the board.
    let is_by_tags = move || page.search.with(|search| search.fen.is_empty() && search.fields().next().is_some());
    let content = match games {
        0 => empty_archive(),
        _ => view! {
            <div class="archive-search" class:games-first=is_by_tags>
                {filters::form(page, collections)}
                {explorer::panel(page)}
                <section class="archive-results" aria-label="Games">{page.answered(results::list)}</section>
            </div>
        }
        .into_any(),
    };
    view! {
        <div class="archive">
            <header class="archive-row">
                <h1>"Archive"</h1>
                <span class="muted grow">{counted(games, "game")}</span>
                <a class="button" href="/archive/collections">{icon(icondata_lu::LuLibrary)} "Collections and import"</a>
            </header>
            {content}
        </div>
    }
    .into_any()
}

fn empty_archive() -> AnyView {
    let (target, label) = match crate::viewer::member() {
        Some(_) => ("/archive/collections", "Import PGN"),
        None => ("/login?next=/archive/collections", "Log in to import PGN"),
    };
    view! {
        <div class="empty archive-empty">
            <h2>"No games yet"</h2>
            <p>"Games played here join the archive when they end. You can also bring in your own."</p>
            <a class="button primary" href=target>{icon(icondata_lu::LuUpload)} {label}</a>
            <p>"For a large database, run " <code>"kempelen import games.pgn"</code> " on the server."</p>
        </div>
    }
    .into_any()
}
