//! Arenas and Swiss tournaments. The club is the only team, whatever it is called.

use kempelen_club::tournaments::Listing;
use kempelen_club::{Error, Missing};
use kempelen_game::tournaments::{
    Command, Format, Mode, Settings, Stage, TournamentCard, TournamentId, TournamentView,
};
use kempelen_game::{Millis, TimeControl, Timestamp};
use kempelen_tournament::trf::Edition;
use serde_json::{Value, json};

use super::call::{Call, Reply, ok, reply};
use super::tournament_shapes::{card, details, result};
use super::{export, stream};
use crate::tournaments::downloads::{parse_id, trf_file};
use crate::web::error::HttpError;

/// Leaving one out would make another tournament than was asked for.
const UNSUPPORTED: [&str; 10] = [
    "position",
    "password",
    "teamBattleByTeam",
    "forbiddenPairings",
    "manualPairings",
    "conditions.minRating.rating",
    "conditions.maxRating.rating",
    "conditions.nbRatedGame.nb",
    "conditions.allowList",
    "conditions.titled",
];
const USUAL_WAIT_MINUTES: u16 = 5;

fn id(call: &Call) -> Result<TournamentId, Error> {
    parse_id(call.text("id").unwrap_or_default())
}

fn now() -> Timestamp {
    Timestamp(jiff::Timestamp::now().as_millisecond())
}

fn is(format: Format, card: &TournamentCard) -> bool {
    card.settings.format == format && card.settings.mode == Mode::Online
}

async fn view(call: &Call) -> Result<TournamentView, Error> {
    call.club.tournaments().whole(id(call)?, call.viewer()).await
}

/// In milliseconds, or as an ISO date.
fn time(call: &Call, name: &str) -> Result<Option<Timestamp>, HttpError> {
    let iso = || Ok(call.optional::<jiff::Timestamp>(name)?.map(|at| Timestamp(at.as_millisecond())));
    call.optional::<i64>(name).map_or_else(|_| iso(), |millis| Ok(millis.map(Timestamp)))
}

/// What arenas and Swiss tournaments share. What is not given stays as in `known`.
fn settings(call: &Call, known: Settings, base_seconds: u32, increment: u32) -> Result<Settings, HttpError> {
    if let Some(name) = UNSUPPORTED.iter().find(|name| call.text(name).is_some()) {
        return Err(HttpError::bad_request(format!("This site's tournaments have no {name}.")));
    } else if call.flag("streakable")? == Some(false) {
        return Err(HttpError::bad_request("This site's arenas always have streaks."));
    }
    let control = TimeControl::new(base_seconds, increment).map_err(HttpError::bad_request)?;
    let unnamed = || {
        if known.name.is_empty() { format!("{} {}", control.label(), known.format.name()) } else { known.name.clone() }
    };
    Ok(Settings {
        name: call.optional("name")?.unwrap_or_else(unnamed),
        description: call.optional("description")?.unwrap_or(known.description.clone()),
        time_control: Some(control),
        rated: call.flag("rated")?.unwrap_or(known.rated),
        chess960: match call.text("variant") {
            None => known.chess960,
            Some(variant @ ("standard" | "chess960")) => variant == "chess960",
            Some(other) => return Err(HttpError::bad_request(format!("This site's tournaments have no {other}."))),
        },
        ..known
    })
}

async fn create(call: &Call, settings: Settings) -> Reply {
    let id = call.club.tournaments().create(call.member()?, settings).await?;
    reply(details(&call.club.tournaments().whole(id, call.viewer()).await?, 1, now()))
}

fn online(format: Format, wait_minutes: u16) -> Settings {
    Settings {
        format,
        mode: Mode::Online,
        starts_at: now() + Millis::minutes(wait_minutes.into()),
        ..Settings::default()
    }
}

pub async fn create_arena(call: Call) -> Reply {
    call.member()?.require_organiser()?;
    let mut known = online(Format::Arena, call.optional("waitMinutes")?.unwrap_or(USUAL_WAIT_MINUTES));
    known.starts_at = time(&call, "startDate")?.unwrap_or(known.starts_at);
    (known.minutes, known.allows_berserk) = (call.required("minutes")?, call.flag("berserkable")?.unwrap_or(true));
    let base_seconds = (call.required::<f64>("clockTime")? * 60.0).round() as u32;
    create(&call, settings(&call, known, base_seconds, call.required("clockIncrement")?)?).await
}

fn swiss_settings(call: &Call, mut known: Settings) -> Result<Settings, HttpError> {
    known.starts_at = time(call, "startsAt")?.unwrap_or(known.starts_at);
    known.rounds = call.required("nbRounds")?;
    // -1 asks for the usual.
    let interval = call.optional::<i64>("roundInterval")?.and_then(|seconds| u32::try_from(seconds).ok());
    known.seconds_between_rounds = interval.unwrap_or(known.seconds_between_rounds);
    settings(call, known, call.required("clock.limit")?, call.required("clock.increment")?)
}

pub async fn create_swiss(call: Call) -> Reply {
    call.member()?.require_organiser()?;
    create(&call, swiss_settings(&call, online(Format::Swiss, 2 * USUAL_WAIT_MINUTES))?).await
}

async fn command(call: &Call, command: Command) -> Reply {
    call.club.tournaments().command(call.member()?, id(call)?, command, true).await?;
    ok()
}

pub async fn edit_swiss(call: Call) -> Reply {
    call.member()?.require_organiser()?;
    let seen = view(&call).await?.card.settings;
    let settings = Box::new(swiss_settings(&call, seen.clone())?);
    command(&call, Command::Configure { seen: Box::new(seen), settings }).await?;
    one(call).await
}

pub async fn join(call: Call) -> Reply {
    command(&call, Command::Join).await
}

pub async fn withdraw(call: Call) -> Reply {
    command(&call, Command::Withdraw).await
}

pub async fn terminate(call: Call) -> Reply {
    call.member()?.require_organiser()?;
    let is_to_come = view(&call).await?.card.stage == Stage::Scheduled;
    command(&call, if is_to_come { Command::Delete } else { Command::SetFinished { is_finished: true } }).await
}

pub async fn schedule_round(call: Call) -> Reply {
    call.member()?.require_organiser()?;
    let at = time(&call, "date")?.ok_or_else(|| HttpError::bad_request("date is missing."))?;
    command(&call, Command::Schedule { at }).await
}

pub async fn no_teams(_: Call) -> Reply {
    Err(HttpError::bad_request("This site has no team battles."))
}

pub async fn one(call: Call) -> Reply {
    reply(details(&view(&call).await?, call.optional("page")?.unwrap_or(1), now()))
}

pub async fn current(call: Call) -> Reply {
    let (tournaments, hidden) = (call.club.tournaments(), call.hidden().await?);
    let cards = [
        tournaments.list_all(Listing::Open, None, &hidden).await?,
        tournaments.list(Listing::Finished, None, 1, &hidden).await?.rows,
    ]
    .concat();
    let at = |stage: Stage| {
        cards
            .iter()
            .filter(|it| it.stage == stage && is(Format::Arena, it))
            .map(|it| card(it, now()))
            .collect::<Value>()
    };
    reply(json!({"created": at(Stage::Scheduled), "started": at(Stage::Running), "finished": at(Stage::Finished)}))
}

fn lines(call: Call, limit: &str, values: Vec<Value>) -> Reply {
    let most = call.optional(limit)?.unwrap_or(usize::MAX);
    stream::respond(call, stream::Format::JsonLines, async move |_, sink| {
        for value in values.into_iter().take(most) {
            sink.line(value).await;
        }
        Ok(())
    })
}

async fn listed(call: Call, format: Format, listing: Listing, limit: &str) -> Reply {
    let organiser = match call.text("name") {
        Some(name) => Some(call.club.accounts().visible_user(name, call.viewer()).await?),
        None => None,
    };
    let cards = call.club.tournaments().list_all(listing, organiser, &call.hidden().await?).await?;
    lines(call, limit, cards.iter().filter(|it| is(format, it)).map(|it| card(it, now())).collect())
}

pub async fn arenas(call: Call) -> Reply {
    listed(call, Format::Arena, Listing::All, "max").await
}

pub async fn swisses(call: Call) -> Reply {
    listed(call, Format::Swiss, Listing::All, "max").await
}

pub async fn created_by(call: Call) -> Reply {
    listed(call, Format::Arena, Listing::Organised, "nb").await
}

pub async fn results(call: Call) -> Reply {
    let (view, has_sheet) = (view(&call).await?, call.flag("sheet")?.unwrap_or(false));
    let entrants = view.sections.iter().flat_map(|section| section.entrants.iter().zip(1..));
    lines(
        call,
        "nb",
        entrants.map(|(entrant, place)| result(entrant, place, view.card.settings.format, has_sheet)).collect(),
    )
}

pub async fn games(call: Call) -> Reply {
    let pairings = view(&call).await?.sections.into_iter().flat_map(|section| section.pairings).rev();
    export::listed(
        call,
        pairings.filter(|pairing| pairing.outcome.is_some()).filter_map(|pairing| pairing.game).collect(),
    )
}

pub async fn report(call: Call) -> Reply {
    let id = call.text("file").and_then(|file| file.strip_suffix(".trf")).ok_or(Error::NotFound(Missing::Page));
    let id = parse_id(id?)?;
    Ok(trf_file(id, call.club.tournaments().report(None, id, 0, Edition::Trf16).await?))
}
