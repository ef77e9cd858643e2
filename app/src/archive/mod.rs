//! The archive's pages.

use leptos::prelude::*;
use leptos_router::any_nested_route::IntoAnyNestedRoute;
use leptos_router::components::Route;
use leptos_router::{SsrMode, path};

#[component(transparent)]
pub fn Routes() -> impl leptos_router::MatchNestedRoutes + Clone {
    view! { <Route path=path!("/archive") view=crate::problem::NoSuchPage ssr=SsrMode::Async /> }
        .into_inner()
        .into_any_nested_route()
}
