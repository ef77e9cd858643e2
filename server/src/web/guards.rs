//! Checks that every request passes through.

use std::time::{Duration, Instant};

use axum::Extension;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::header::{
    AUTHORIZATION, CACHE_CONTROL, COOKIE, HOST, ORIGIN, REFERRER_POLICY, UPGRADE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use axum_extra::extract::CookieJar;
use kempelen_app::VIEWER_HEADER;
use kempelen_app::request::{Arrival, BROWSER_COOKIE, SESSION_COOKIE};
use kempelen_club::limits::Source;
use kempelen_club::{Club, Error, Forbidden, Member};
use kempelen_game::Millis;

use super::cors;
use super::error::HttpError;

/// Time for a form on any line. A slower sender is holding a connection for nothing.
const BODY_WAIT: Duration = Duration::from_secs(20);

/// What a request's token proves, and how long the server took to find that out.
#[derive(Clone, Default)]
pub struct Bearer {
    pub member: Option<Member>,
    pub waited: Millis,
}

/// Refuses writes and sockets that a page of another site asks for. Browsers always name that page's origin, so a
/// request without one comes from a program, which has no member's cookie to abuse. Where [other sites](cors) are
/// welcome, they only lose the cookie.
pub async fn same_origin(
    Extension(arrival): Extension<Arrival>,
    mut request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let headers = request.headers();
    // Any other address of the server is its own origin too, so that a LAN can log in beside the public address.
    let scheme = if arrival.is_https { "https://" } else { "http://" };
    let asked = headers.get(HOST).map(|host| [scheme.as_bytes(), host.as_bytes()].concat());
    if headers.get(ORIGIN).is_some_and(|origin| *origin != arrival.site && asked.as_deref() != Some(origin.as_bytes()))
    {
        if cors::is_open(request.uri().path()) {
            request.headers_mut().remove(COOKIE);
        } else if !request.method().is_safe() || headers.contains_key(UPGRADE) {
            return Err(HttpError(StatusCode::FORBIDDEN, "This request came from a page of another site.".to_owned()));
        }
    }
    Ok(next.run(request).await)
}

pub async fn read_body(body: Body, max_kib: usize) -> Result<Bytes, HttpError> {
    tokio::time::timeout(BODY_WAIT, to_bytes(body, max_kib * 1024))
        .await
        .map_err(|_| HttpError(StatusCode::REQUEST_TIMEOUT, "The request did not arrive in time.".to_owned()))?
        .map_err(|_| too_large(max_kib))
}

pub fn too_large(max_kib: usize) -> HttpError {
    let size = if max_kib >= 1024 { format!("{} MiB", max_kib >> 10) } else { format!("{max_kib} KiB") };
    HttpError(StatusCode::PAYLOAD_TOO_LARGE, format!("This request may hold {size}."))
}

/// Adds the session's member and the token's [`Bearer`] to the request's extensions. If it finds who is asking, they
/// take the place of their address as the request's [`Source`].
pub async fn identify(club: &Club, mut request: Request) -> Result<Request, Error> {
    let (cookies, began) = (CookieJar::from_headers(request.headers()), Instant::now());
    let by_token = match bearer_token(request.headers()).map(str::to_owned) {
        Some(token) => match club.accounts().api_member(&token).await {
            Err(Error::BadToken) => None,
            member => Some(member?),
        },
        None => None,
    };
    let by_session = match cookies.get(SESSION_COOKIE) {
        Some(session) => club.accounts().member(session.value()).await?,
        None => None,
    };
    // Cookies are the browser's and not the tab's, so a tab from an earlier login would act for whoever came next.
    let viewer = request.headers().get(VIEWER_HEADER);
    if viewer.zip(by_session.as_ref()).is_some_and(|(viewer, member)| *viewer != member.id().to_string()) {
        return Err(Forbidden::OtherLogin.into());
    }
    let source = match (by_token.as_ref().or(by_session.as_ref()), cookies.get(BROWSER_COOKIE)) {
        (Some(member), _) => Some(Source::from(member)),
        (None, Some(mark)) => club.accounts().recognise_browser(mark.value()).await?,
        (None, None) => None,
    };
    let extensions = request.extensions_mut();
    extensions.insert(Bearer { member: by_token, waited: began.elapsed().into() });
    if let Some(source) = source {
        extensions.insert(source);
    }
    if let Some(member) = by_session {
        extensions.insert(member);
    }
    Ok(request)
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

pub async fn standard_headers(mut response: Response) -> Response {
    // Pages are personal and live, so only what says otherwise may be cached.
    for (name, value) in
        [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "same-origin")]
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
