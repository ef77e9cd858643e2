//! The site's pages, rendered on the server and hydrated in the browser.
#![recursion_limit = "256"]

mod account;
mod admin;
mod analysis;
mod analysis_links;
mod archive;
mod board;
mod browser;
mod challenge;
mod client;
mod fair_play;
mod frame;
mod game;
mod game_page;
mod home;
mod pages;
mod problem;
mod profile;
#[cfg(feature = "ssr")]
pub mod request;
mod robot;
mod viewer;
mod widgets;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

pub use crate::client::VIEWER_HEADER;
#[cfg(feature = "ssr")]
pub use crate::frame::document;

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    viewer::provide();
    browser::sound::provide();
    analysis::provide();
    let preferences = viewer::preferences();
    // Async rendering waits for a page's data, so that its first HTML is complete.
    view! {
        <Title formatter=frame::title />
        <Router>
            <frame::Header />
            <main id="main" class=move || board::preference_classes(preferences.get())>
                <FlatRoutes fallback=problem::NoSuchPage>
                    <Route path=path!("/") view=home::HomePage ssr=SsrMode::Async />
                    <account::Routes />
                    <Route path=path!("/challenge/:id") view=challenge::ChallengePage ssr=SsrMode::Async />
                    <Route path=path!("/players") view=profile::PlayersPage ssr=SsrMode::Async />
                    <Route path=path!("/@/:name") view=profile::ProfilePage ssr=SsrMode::Async />
                    <Route path=path!("/admin") view=admin::AdminPage ssr=SsrMode::Async />
                    <fair_play::Routes />
                    <Route path=path!("/admin/:section") view=admin::AdminPage ssr=SsrMode::Async />
                    <Route path=path!("/live") view=robot::LivePage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board") view=robot::LivePage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/tablet") view=robot::TabletPage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/operate") view=robot::OperatorPage ssr=SsrMode::Async />
                    <archive::Routes />
                    <analysis::Routes />
                    <Route path=path!("/:id") view=game_page::GamePage ssr=SsrMode::Async />
                </FlatRoutes>
            </main>
            <analysis::Lending />
            {viewer::member().map(|viewer| view! { <challenge::Tray viewer=viewer.id /> })}
        </Router>
    }
}
