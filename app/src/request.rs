//! The request that a page or server function is answering.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::ConnectInfo;
use axum::http::header::SET_COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum_extra::extract::cookie::{Cookie, SameSite};
use kempelen_club::accounts::{Device, Hidden, Peer, SESSION_LIFETIME};
use kempelen_club::{Club, Error, Member, Principal};
use kempelen_game::Millis;
use kempelen_game::club::{ClubProfile, ErrorKind};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

pub const SESSION_COOKIE: &str = "kempelen_session";
/// Outlasts the session, so that a browser in which a member has logged in is not held up by strangers' guesses.
pub const BROWSER_COOKIE: &str = "kempelen_browser";
/// The longest that browsers keep a cookie.
const BROWSER_COOKIE_LIFETIME: Millis = Millis::days(400);
/// Routes are listed by rendering the pages with no request.
const NOWHERE: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

/// How a request reached the site. The server adds it to every request's extensions.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// What links to the site begin with.
    pub site: String,
    /// Whether the admin has named that address. Otherwise it is only the one that this request used.
    pub is_public: bool,
    pub is_https: bool,
}

/// How the club's errors look over HTTP. It also logs those that are the server's own fault.
pub fn status_of(error: &Error) -> StatusCode {
    if let Error::Database(cause) = error {
        tracing::error!(%cause, "database error");
    }
    match error.kind() {
        ErrorKind::Invalid => StatusCode::BAD_REQUEST,
        ErrorKind::Unidentified => StatusCode::UNAUTHORIZED,
        ErrorKind::Forbidden => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::TooFast | ErrorKind::Full => StatusCode::TOO_MANY_REQUESTS,
        ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(crate) fn club() -> Club {
    expect_context()
}

/// The server puts the member into the request's extensions, if it has a valid session.
pub(crate) fn member() -> Option<Member> {
    extension()
}

pub(crate) fn club_profile() -> ClubProfile {
    extension::<Arc<ClubProfile>>().as_deref().cloned().unwrap_or_default()
}

pub(crate) async fn hidden() -> Result<Hidden, Error> {
    club().accounts().hidden_from(member().as_ref()).await
}

pub(crate) fn arrival() -> Option<Arrival> {
    extension()
}

pub(crate) fn require_member() -> Result<Member, Error> {
    member().ok_or(Error::NotLoggedIn)
}

fn address_of(request: &Parts) -> IpAddr {
    request.extensions.get::<ConnectInfo<SocketAddr>>().map_or(NOWHERE, |peer| peer.ip())
}

pub fn principal_of(request: &Parts) -> Principal {
    request.extensions.get::<Member>().map_or(Principal::Visitor(address_of(request)), Principal::from)
}

pub(crate) fn principal() -> Principal {
    with_context(principal_of).unwrap_or(Principal::Visitor(NOWHERE))
}

pub(crate) fn device() -> Device {
    let address = with_context(address_of).unwrap_or(NOWHERE);
    Device {
        address,
        peer: extension().unwrap_or(Peer::Client),
        source: extension().unwrap_or(address.into()),
        user_agent: header("user-agent"),
    }
}

fn extension<T: Clone + Send + Sync + 'static>() -> Option<T> {
    with_context(|request: &Parts| request.extensions.get().cloned()).flatten()
}

pub(crate) fn set_status(status: StatusCode) {
    // A plain form's error travels in a redirect back to the form, whose status must stand.
    if !is_plain_form() {
        with_context(|response: &ResponseOptions| response.set_status(status));
    }
}

/// Sends on a form that was posted before the page's script had loaded. A script finds its own way.
pub(crate) fn redirect_plain_form(path: &str) {
    if is_plain_form() {
        leptos_axum::redirect(path);
    }
}

/// Sets the session cookie, or with no token removes it.
pub(crate) fn set_session(token: Option<String>) {
    let lifetime = if token.is_some() { SESSION_LIFETIME } else { Millis::ZERO };
    set_cookie(SESSION_COOKIE, token.unwrap_or_default(), lifetime);
}

pub(crate) fn mark_browser(mark: String) {
    set_cookie(BROWSER_COOKIE, mark, BROWSER_COOKIE_LIFETIME);
}

fn set_cookie(name: &'static str, value: String, lifetime: Millis) {
    let is_https = arrival().is_some_and(|arrival| arrival.is_https);
    let cookie = Cookie::build((name, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_https)
        .max_age(time::Duration::milliseconds(lifetime.0));
    let value = HeaderValue::from_str(&cookie.to_string()).expect("tokens and marks are plain ASCII");
    with_context(|response: &ResponseOptions| response.append_header(SET_COOKIE, value));
}

fn is_plain_form() -> bool {
    with_context(|request: &Parts| !request.method.is_safe()) == Some(true) && header("accept").contains("text/html")
}

fn header(name: &str) -> String {
    with_context(|request: &Parts| Some(request.headers.get(name)?.to_str().ok()?.to_owned()))
        .flatten()
        .unwrap_or_default()
}
