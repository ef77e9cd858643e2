//! Keeps visitors out of a site that is for members only. A route is closed unless it is listed here.

use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use kempelen_club::{Club, Error, Forbidden, Member};

use super::costs::Cost;
use super::error::wants_a_page;
use super::guards::Bearer;

/// The ways in, what a browser fetches for them, and routes that check a secret of their own.
const OPEN: [&str; 13] = [
    "/login",
    "/signup",
    "/setup",
    "/reset",
    "/forgot",
    "/data/entrance",
    "/form/log-out",
    "/socket/member",
    "/manifest.webmanifest",
    "/icons/{file}",
    "/calendar.ics",
    "/api/token/test",
    "/video/connection/{name}",
];

pub fn needs_open_site(request: &Request, route: &str, cost: Cost) -> bool {
    let extensions = request.extensions();
    let is_member =
        extensions.get::<Member>().is_some() || extensions.get::<Bearer>().is_some_and(|it| it.member.is_some());
    !(is_member || matches!(cost, Cost::Login | Cost::Bridge) || OPEN.contains(&route))
}

/// Adds the club's profile to the request's extensions. Returns the answer for a visitor who may not come in.
pub async fn check(club: &Club, request: &mut Request, route: &str, cost: Cost) -> Result<Option<Response>, Error> {
    let profile = club.identity().profile().await?;
    let may_pass = !profile.members_only || !needs_open_site(request, route, cost);
    request.extensions_mut().insert(profile);
    Ok(match may_pass {
        true => None,
        false if request.method() == Method::GET && wants_a_page(request.headers()) => {
            let query =
                url::form_urlencoded::Serializer::new(String::new()).append_pair("next", request.uri().path()).finish();
            Some(Redirect::to(&format!("/login?{query}")).into_response())
        }
        false => {
            let refusal = serde_json::json!({"error": Forbidden::MembersOnly.to_string(), "kind": "unidentified"});
            Some((StatusCode::UNAUTHORIZED, axum::Json(refusal)).into_response())
        }
    })
}
