//! Every route of the site, and the layers that a request passes on its way to one.

#[cfg(test)]
mod permissions;

use std::sync::Arc;

use axum::extract::{FromRef, State};
use axum::routing::get;
use axum::{Router, middleware};
use kempelen_club::Club;
use leptos::prelude::{LeptosOptions, provide_context};
use leptos_axum::LeptosRoutes;
use tower_http::compression::CompressionLayer;

use crate::web::costs::{Bound, Cost};
use crate::web::error::HttpError;
use crate::web::{
    admission, assets, calendar, cors, game_socket, guards, installation, member, page_state, personal_data, reach,
};

#[derive(Clone)]
struct Site {
    club: Club,
    pages: LeptosOptions,
}

impl FromRef<Site> for Club {
    fn from_ref(site: &Site) -> Club {
        site.club.clone()
    }
}

impl FromRef<Site> for LeptosOptions {
    fn from_ref(site: &Site) -> LeptosOptions {
        site.pages.clone()
    }
}

pub fn build(club: Club, video: Router, reach: reach::Options) -> Router {
    build_with_bounds(club, video, reach, Cost::bound)
}

fn build_with_bounds(club: Club, video: Router, reach: reach::Options, bound_of: fn(Cost) -> Bound) -> Router {
    let pages = LeptosOptions::builder().output_name("app").site_pkg_dir(assets::FOLDER).build();
    let site = Site { club: club.clone(), pages: pages.clone() };
    let context = {
        let (club, sections) = (club.clone(), assets::sections());
        move || {
            provide_context(club.clone());
            provide_context(sections.clone());
        }
    };
    let document = move || kempelen_app::document(pages.clone());
    page_state::install_executor();
    let page_routes = leptos_axum::generate_route_list(kempelen_app::App);

    Router::new()
        .leptos_routes_with_context(&site, page_routes, context.clone(), document.clone())
        .fallback(leptos_axum::render_app_async_with_context(context, document))
        .layer(middleware::from_fn(page_state::keep_to_itself))
        .route("/account/export", get(personal_data::export))
        .route("/admin/opponents.csv", get(crate::opponents::export_answers))
        .route("/admin/members.csv", get(crate::roster::download))
        .route("/calendar.ics", get(calendar::feed))
        .merge(installation::routes().with_state(club.clone()))
        .layer(CompressionLayer::new())
        .merge(crate::pictures::routes().with_state(club.clone()))
        .route("/socket/game/{id}", get(game_socket::connect))
        .route("/socket/member", get(member::connect))
        .merge(crate::lichess::routes().with_state(club.clone()))
        .merge(crate::boards::routes().with_state(club.clone()))
        .merge(video.with_state(()))
        .merge(crate::analysis::routes().with_state(club.clone()))
        .merge(crate::archive::routes().with_state(club.clone()))
        .merge(crate::checkers::routes().with_state(club.clone()))
        .merge(crate::tournaments::downloads::routes().with_state(club.clone()))
        .merge(crate::studies::routes().with_state(club.clone()))
        .route("/healthz", get(health))
        .route(&format!("/{}/{{*name}}", assets::FOLDER), get(assets::serve))
        .layer(middleware::from_fn_with_state(admission::Gate::new(club, bound_of), admission::admit))
        .layer(middleware::from_fn(guards::same_origin))
        .layer(middleware::from_fn(cors::allow))
        .layer(middleware::map_request_with_state(Arc::new(reach), reach::trace))
        .layer(middleware::map_response(guards::standard_headers))
        .with_state(site)
}

async fn health(State(club): State<Club>) -> Result<&'static str, HttpError> {
    club.check_health().await?;
    Ok("ok\n")
}
