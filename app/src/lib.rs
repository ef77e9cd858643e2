//! The site's pages, rendered on the server and hydrated in the browser.
#![recursion_limit = "256"]

mod account;
mod admin;
mod analysis;
mod analysis_links;
mod archive;
mod board;
mod board_calls;
mod browser;
mod challenge;
mod checkers;
mod client;
mod club_profile;
mod clubhouse;
mod correspondence;
mod daily_puzzle;
mod exercise;
mod fair_play;
mod files;
mod frame;
mod game;
mod game_list;
mod game_page;
mod home;
mod inbox;
mod lazy_part;
mod learn;
mod notifications;
mod opponents;
mod pages;
mod problem;
mod profile;
#[cfg(feature = "ssr")]
pub mod request;
mod robot;
mod safety;
mod sections;
mod studies;
mod study_calls;
mod submission;
mod tournaments;
mod viewer;
mod widgets;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

pub use crate::client::VIEWER_HEADER;
#[cfg(feature = "ssr")]
pub use crate::frame::document;
use crate::sections::page;

/// Brings the page that the server drew to life. Without its section it stays as it is, with links and plain forms.
#[cfg(feature = "hydrate")]
pub fn hydrate() {
    wasm_bindgen_futures::spawn_local(async {
        if !sections::load_shown().await {
            return;
        }
        leptos::mount::hydrate_body(App);
        web_sys::Event::new("hydrated").and_then(|event| window().dispatch_event(&event)).ok();
        // A game can begin at any moment, with little time for a first move.
        if client::viewer_id().is_some() {
            sections::load("game").await;
        }
    });
}

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    viewer::provide();
    club_profile::provide();
    browser::sound::provide();
    inbox::provide();
    analysis::provide();
    let (preferences, club) = (viewer::preferences(), club_profile::get());
    // Async rendering waits for a page's data, so that its first HTML is complete.
    view! {
        <Title formatter=move |page| frame::title(page, club.read_untracked().shown_name()) />
        <Router>
            <frame::Header />
            {viewer::member().map(|_| view! { <challenge::Tray /> })}
            <main id="main" class=move || board::preference_classes(preferences.get())>
                <FlatRoutes fallback=problem::NoSuchPage>
                    <Route path=path!("/") view={page::<sections::Home>()} ssr=SsrMode::Async />
                    <Route path=path!("/play") view={page::<sections::NewGame>()} ssr=SsrMode::Async />
                    <Route path=path!("/login") view={page::<sections::LogIn>()} ssr=SsrMode::Async />
                    <Route path=path!("/signup") view={page::<sections::SignUp>()} ssr=SsrMode::Async />
                    <Route path=path!("/setup") view={page::<sections::Setup>()} ssr=SsrMode::Async />
                    <Route path=path!("/reset") view={page::<sections::Reset>()} ssr=SsrMode::Async />
                    <Route path=path!("/forgot") view={page::<sections::Forgot>()} ssr=SsrMode::Async />
                    <Route path=path!("/inbox") view={page::<sections::Notifications>()} ssr=SsrMode::Async />
                    <Route path=path!("/family") view={page::<sections::Family>()} ssr=SsrMode::Async />
                    <Route path=path!("/report") view={page::<sections::Report>()} ssr=SsrMode::Async />
                    <Route path=path!("/club") view={page::<sections::Clubhouse>()} ssr=SsrMode::Async />
                    <Route path=path!("/club/:page") view={page::<sections::Clubhouse>()} ssr=SsrMode::Async />
                    <Route path=path!("/settings") view={page::<sections::Settings>()} ssr=SsrMode::Async />
                    <Route path=path!("/challenge/:id") view={page::<sections::Challenge>()} ssr=SsrMode::Async />
                    <Route path=path!("/players") view={page::<sections::Players>()} ssr=SsrMode::Async />
                    <Route path=path!("/@/:name") view={page::<sections::Profile>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin") view={page::<sections::Admin>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/fair-play") view={page::<sections::FairPlayQueue>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/fair-play/:id") view={page::<sections::FairPlayCase>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/opponents") view={page::<sections::Opponents>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/welcome") view={page::<sections::Welcome>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/club") view={page::<sections::ClubSettings>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/roster") view={page::<sections::Roster>()} ssr=SsrMode::Async />
                    <Route path=path!("/admin/:section") view={page::<sections::Admin>()} ssr=SsrMode::Async />
                    <Route path=path!("/live") view={page::<sections::Live>()} ssr=SsrMode::Async />
                    <Route path=path!("/board/:board") view={page::<sections::Live>()} ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/tablet") view={page::<sections::Tablet>()} ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/operate") view={page::<sections::Operator>()} ssr=SsrMode::Async />
                    <Route path=path!("/archive") view={page::<sections::Search>()} ssr=SsrMode::Async />
                    <Route path=path!("/archive/collections") view={page::<sections::Collections>()} ssr=SsrMode::Async />
                    <Route path=path!("/archive/player") view={page::<sections::ArchivedPlayer>()} ssr=SsrMode::Async />
                    <Route path=path!("/archive/duplicates") view={page::<sections::Duplicates>()} ssr=SsrMode::Async />
                    <Route path=path!("/archive/games/:id") view={page::<sections::ArchivedGame>()} ssr=SsrMode::Async />
                    <Route path=path!("/analysis") view={page::<sections::Analysis>()} ssr=SsrMode::Async />
                    <Route path=path!("/analysis/store") view={page::<sections::Cache>()} ssr=SsrMode::Async />
                    <Route path=path!("/review/:subject") view={page::<sections::Review>()} ssr=SsrMode::Async />
                    <Route path=path!("/review/:subject/retry") view={page::<sections::Retry>()} ssr=SsrMode::Async />
                    <Route path=path!("/learn") view={page::<sections::Learn>()} ssr=SsrMode::Async />
                    <Route path=path!("/insights") view={page::<sections::Insights>()} ssr=SsrMode::Async />
                    <Route path=path!("/puzzles") view={page::<sections::Puzzles>()} ssr=SsrMode::Async />
                    <Route path=path!("/worksheet") view={page::<sections::Worksheet>()} ssr=SsrMode::Async />
                    <Route path=path!("/studies/:id") view={page::<sections::Study>()} ssr=SsrMode::Async />
                    <Route path=path!("/studies/:id/embed") view={page::<sections::Embed>()} ssr=SsrMode::Async />
                    <Route path=path!("/checkers") view={page::<sections::Checkers>()} ssr=SsrMode::Async />
                    <Route path=path!("/checkers/analysis") view={page::<sections::CheckersAnalysis>()} ssr=SsrMode::Async />
                    <Route path=path!("/checkers/archive") view={page::<sections::CheckersArchive>()} ssr=SsrMode::Async />
                    <Route path=path!("/tournaments") view={page::<sections::Tournaments>()} ssr=SsrMode::Async />
                    <Route path=path!("/tournaments/new") view={page::<sections::TournamentForm>()} ssr=SsrMode::Async />
                    <Route path=path!("/tournaments/:id") view={page::<sections::Tournament>()} ssr=SsrMode::Async />
                    <Route path=path!("/tournaments/:id/edit") view={page::<sections::TournamentForm>()} ssr=SsrMode::Async />
                    <Route path=path!("/tournaments/:id/projector") view={page::<sections::Projector>()} ssr=SsrMode::Async />
                    <Route path=path!("/:id") view={page::<sections::Game>()} ssr=SsrMode::Async />
                    <Route path=path!("/:id/plan") view={page::<sections::Plan>()} ssr=SsrMode::Async />
                    <Route path=path!("/:id/white") view={page::<sections::Game>()} ssr=SsrMode::Async />
                    <Route path=path!("/:id/black") view={page::<sections::Game>()} ssr=SsrMode::Async />
                </FlatRoutes>
            </main>
            <analysis::Lending />
        </Router>
    }
}
