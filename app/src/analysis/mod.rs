//! The analysis board, game review, and the evaluation cache that browsers share.

mod board;
mod cache;
mod calls;
mod engine;
mod lending;
mod review;
mod study;
mod tree;
mod worker;

use leptos::prelude::*;
use leptos_router::any_nested_route::IntoAnyNestedRoute;
use leptos_router::components::Route;
use leptos_router::{SsrMode, path};

pub use self::engine::bar::spectators_bar;
pub use self::lending::{Lending, pause_lending_while, provide};

#[component(transparent)]
pub fn Routes() -> impl leptos_router::MatchNestedRoutes + Clone {
    view! {
        <Route path=path!("/analysis") view=board::AnalysisPage ssr=SsrMode::Async />
        <Route path=path!("/analysis/store") view=cache::CachePage ssr=SsrMode::Async />
        <Route path=path!("/review/:subject") view=board::ReviewPage ssr=SsrMode::Async />
    }
    .into_inner()
    .into_any_nested_route()
}
