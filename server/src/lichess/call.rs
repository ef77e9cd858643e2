//! An endpoint, and a request to it, read as leniently as Lichess's clients need.

use std::collections::HashMap;
use std::str::FromStr;

use axum::extract::RawPathParams;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use kempelen_app::request::{Arrival, principal_of};
use kempelen_club::accounts::Hidden;
use kempelen_club::{Club, Error, Member, Missing, Principal};
use kempelen_game::club::Scope;
use kempelen_game::{GameId, Millis, Side};
use serde_json::{Map, Value, json};

use crate::web::error::HttpError;
use crate::web::guards::Bearer;

/// As many as Lichess takes in one list.
const MAX_LISTED: usize = 300;

pub type Reply = Result<Response, HttpError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Get,
    Post,
}

#[derive(Clone, Copy)]
pub enum Access {
    Anyone,
    /// A token with any one of these scopes, or with none listed any token.
    Token(&'static [Scope]),
}

#[derive(Clone, Copy)]
pub enum Answer {
    Json,
    JsonLines,
    Pgn,
    Text,
    /// By the `Accept` header.
    PgnOrJson,
}

pub struct Endpoint {
    pub verb: Verb,
    pub path: &'static str,
    pub access: Access,
    /// Space-separated names, taken from the query or the body. `text/plain` stands for a raw body.
    pub parameters: &'static str,
    pub answer: Answer,
    pub summary: &'static str,
    pub handler: fn(Call) -> BoxFuture<'static, Reply>,
}

pub struct Call {
    pub club: Club,
    /// The site's address, for links.
    pub site: String,
    pub body: String,
    pub wants_json: bool,
    /// How long the request has waited for the server.
    pub waited: Millis,
    /// Whoever is known to be asking, even where no token is needed.
    pub principal: Principal,
    member: Option<Member>,
    /// From the path, the query, and a JSON or form body.
    parameters: HashMap<String, String>,
}

impl Call {
    pub fn read(
        endpoint: &Endpoint,
        club: Club,
        path: &RawPathParams,
        mut head: Parts,
        body: &[u8],
    ) -> Result<Call, HttpError> {
        let Arrival { site, .. } = head.extensions.remove().expect("every request has been traced");
        let (Bearer { member, waited }, headers) = (head.extensions.remove().unwrap_or_default(), &head.headers);
        let principal = member.as_ref().map_or_else(|| principal_of(&head), Principal::from);
        let member = match endpoint.access {
            Access::Anyone => None,
            Access::Token(scopes) => Some(authorise(member.ok_or(Error::BadToken)?, scopes, endpoint.path)?),
        };
        let header = |name: HeaderName| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let mut parameters: HashMap<_, _> =
            url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        if header(CONTENT_TYPE).contains("json") && !body.is_empty() {
            let fields: Map<String, Value> = serde_json::from_slice(body)
                .map_err(|error| HttpError::bad_request(format!("The body is not a JSON object: {error}.")))?;
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            parameters.extend(
                given.map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))),
            );
        } else if endpoint.parameters != "text/plain" {
            parameters.extend(url::form_urlencoded::parse(body).into_owned());
        }
        parameters.extend(path.iter().map(|(name, value)| (name.to_owned(), value.to_owned())));
        let wants_json = header(ACCEPT).contains("json");
        Ok(Call {
            club,
            site,
            body: String::from_utf8_lossy(body).into_owned(),
            wants_json,
            waited,
            principal,
            member,
            parameters,
        })
    }

    pub fn member(&self) -> Result<&Member, Error> {
        self.member.as_ref().ok_or(Error::BadToken)
    }

    /// Whoever is known to be asking, which decides whether they see juniors.
    pub fn viewer(&self) -> Option<&Member> {
        self.principal.member()
    }

    pub async fn hidden(&self) -> Result<Hidden, Error> {
        self.club.accounts().hidden_from(self.viewer()).await
    }

    /// An empty value counts as absent.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>, HttpError> {
        let read =
            |value: &str| value.parse().map_err(|_| HttpError::bad_request(format!("{value} is not a valid {name}.")));
        self.text(name).map(read).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, HttpError> {
        self.optional(name)?.ok_or_else(|| HttpError::bad_request(format!("{name} is missing.")))
    }

    /// Python clients send `True` and `False`, and paths say `yes` and `no`.
    pub fn flag(&self, name: &str) -> Result<Option<bool>, HttpError> {
        let read = |value: &str| match value.to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(HttpError::bad_request(format!("{name} is true or false."))),
        };
        self.text(name).map(read).transpose()
    }

    pub fn side(&self) -> Result<Option<Side>, HttpError> {
        let read = |value| {
            Side::BOTH
                .into_iter()
                .find(|side| side.key() == value)
                .ok_or_else(|| HttpError::bad_request("color is white, black or random."))
        };
        self.text("color").filter(|&value| value != "random").map(read).transpose()
    }

    /// The path's `id`, of a game or a challenge.
    pub fn id(&self) -> Result<GameId, Error> {
        self.required("id").map_err(|_| Error::NotFound(Missing::GameOrChallenge))
    }
}

/// A session's cookie is never accepted here, so no page of another site can act through the API.
fn authorise(member: Member, scopes: &[Scope], path: &str) -> Result<Member, HttpError> {
    if !scopes.is_empty() && !scopes.iter().any(|scope| member.scopes().contains(scope)) {
        return Err(HttpError(
            StatusCode::FORBIDDEN,
            format!("The token needs one of these scopes: {}.", Scope::join(scopes)),
        ));
    }
    match (member.is_bot(), path) {
        (true, path) if path.starts_with("/api/board/") => {
            Err(HttpError(StatusCode::FORBIDDEN, "A bot plays through /api/bot.".to_owned()))
        }
        (false, path) if path.starts_with("/api/bot/game/") => {
            Err(HttpError(StatusCode::FORBIDDEN, "Only a bot account can use /api/bot.".to_owned()))
        }
        _ => Ok(member),
    }
}

pub fn comma_separated(list: &str) -> Result<Vec<&str>, HttpError> {
    let items: Vec<&str> = list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    if items.len() > MAX_LISTED {
        return Err(HttpError(StatusCode::PAYLOAD_TOO_LARGE, format!("A list may hold {MAX_LISTED} items.")));
    }
    Ok(items)
}

/// Lists skip what does not exist, but not what could not be looked up.
pub fn if_found<T>(outcome: Result<T, Error>) -> Result<Option<T>, Error> {
    match outcome {
        Err(Error::NotFound(_) | Error::BadToken) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn reply(body: impl Into<Value>) -> Reply {
    Ok(axum::Json(body.into()).into_response())
}

/// Clients fail on a success with no body.
pub fn ok() -> Reply {
    reply(json!({"ok": true}))
}
