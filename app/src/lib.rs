//! The site's pages, rendered on the server and hydrated in the browser.
#![recursion_limit = "256"]

mod account;
mod archive;
mod board;
mod browser;
mod frame;
mod game;
mod home;
mod problem;
#[cfg(feature = "ssr")]
pub mod request;
mod robot;
mod widgets;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

#[cfg(feature = "ssr")]
pub use crate::frame::document;

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    account::provide_viewer();
    browser::sound::provide();
    // Async rendering waits for a page's data, so that its first HTML is complete.
    view! {
        <Title formatter=|page: String| format!("{page} · Kempelen") />
        <Router>
            <frame::Header />
            <main id="main">
                <FlatRoutes fallback=problem::NoSuchPage>
                    <Route path=path!("/") view=home::HomePage ssr=SsrMode::Async />
                    <Route path=path!("/login") view=account::LogInPage ssr=SsrMode::Async />
                    <Route path=path!("/signup") view=account::SignUpPage ssr=SsrMode::Async />
                    <Route path=path!("/setup") view=account::SetupPage ssr=SsrMode::Async />
                    <Route path=path!("/live") view=robot::LivePage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board") view=robot::LivePage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/tablet") view=robot::TabletPage ssr=SsrMode::Async />
                    <Route path=path!("/board/:board/operate") view=robot::OperatorPage ssr=SsrMode::Async />
                    <archive::Routes />
                    <Route path=path!("/:id") view=game::GamePage ssr=SsrMode::Async />
                </FlatRoutes>
            </main>
        </Router>
    }
}
