//! The server function behind the new-game form, which works with no script too.
#![allow(clippy::too_many_arguments, reason = "they are the form's fields")]

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::problem::Problem;
use crate::submission::Submission;

pub const UNTIMED: &str = "untimed";
pub const CUSTOM: &str = "custom";
/// Before the number of days for each move.
pub const DAYS: &str = "days-";

/// The requests of a form with these fields, and its handler. It goes on to the page that the server names.
pub fn starter() -> (Submission<Option<String>>, impl Fn(SubmitEvent)) {
    let (start, navigate) = (Submission::new(), use_navigate());
    start.on_success(move |page: Option<String>| page.iter().for_each(|page| navigate(page, Default::default())));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match StartGame::from_event(&event) {
            Ok(fields) => start.send(leptos::server_fn::ServerFn::run_on_client(fields)),
            Err(_) => start.refuse("One of the numbers cannot be read."),
        }
    };
    (start, submit)
}

/// `opponent` is `engine` with a `level`, `anyone`, or `friend` with a `name` or for a link without. `clock` is a time
/// control in seconds, `untimed`, `days-3`, or `custom` to use `minutes`, `increment` and `delay`.
/// Returns the page to go on to, if any.
#[server(prefix = "/form", endpoint = "new-game", client = crate::client::PageClient)]
pub async fn start_game(
    opponent: String,
    level: Option<String>,
    name: Option<String>,
    side: String,
    clock: String,
    minutes: Option<f64>,
    increment: Option<String>,
    delay: Option<bool>,
    own_minutes: Option<f64>,
    chess960: Option<bool>,
    fen: Option<String>,
    rated: Option<bool>,
    checkers: Option<bool>,
    ballot: Option<bool>,
) -> Result<Option<String>, Problem> {
    use kempelen_club::Error;
    use kempelen_game::{GameKind, Millis, Side, Terms, TimeControl};

    use crate::request;
    use crate::submission::whole_number;

    let (club, member) = (request::club(), request::require_member()?);
    let seconds = |minutes: f64| (minutes * 60.0).round() as u32;
    let days = clock.strip_prefix(DAYS).and_then(|days| days.parse().ok());
    let time_control = match clock.as_str() {
        UNTIMED => None,
        _ if days.is_some() => None,
        CUSTOM => Some(
            TimeControl::new(
                minutes.map_or(0, seconds),
                whole_number("Seconds a move", &increment.unwrap_or_default())?.unwrap_or(0),
            )
            .map(|control| control.with_delay(delay == Some(true))),
        ),
        preset => Some(preset.parse()),
    };
    let terms = Terms {
        kind: if checkers == Some(true) { GameKind::Checkers } else { GameKind::Chess },
        ballot: ballot == Some(true),
        rating_range: None,
        days,
        time_control: time_control.transpose().map_err(Error::invalid)?,
        rated: rated == Some(true),
        side: Side::BOTH.into_iter().find(|known| known.key() == side),
        chess960: chess960 == Some(true),
        fen,
        own_clock: own_minutes.map(|minutes| Millis::seconds(seconds(minutes).into())),
    };
    let page = match (opponent.as_str(), name.as_deref().map(str::trim).filter(|name| !name.is_empty())) {
        ("engine", _) => {
            let engine = level.unwrap_or_default().parse().map_err(Error::invalid)?;
            Some(format!("/{}", club.games().play_engine(&member, engine, terms).await?))
        }
        ("anyone", _) => {
            let id = club.challenges().seek(&member, terms).await?;
            club.games().stored(id).await.is_ok().then(|| format!("/{id}"))
        }
        (_, Some(name)) => club.challenges().challenge(&member, Some(name), terms).await.map(|_| None)?,
        (_, None) => Some(format!("/challenge/{}", club.challenges().challenge(&member, None, terms).await?.id)),
    };
    request::redirect_plain_form(page.as_deref().unwrap_or(if checkers == Some(true) { "/checkers" } else { "/" }));
    Ok(page)
}
