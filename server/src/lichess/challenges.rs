use std::collections::HashSet;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use kempelen_club::notices::Notice;
use kempelen_club::{Club, Error, Member};
use kempelen_game::club::{Challenge, ChallengeAnswer, ChallengeKind};
use kempelen_game::{Action, BySide, GameId, Terms, TimeControl};
use serde_json::{Value, json};

use super::call::{Call, Reply, comma_separated, ok, reply};
use super::shapes;
use super::stream::{self, Format};
use crate::web::error::HttpError;

const DECLINE_REASONS: [(&str, &str); 11] = [
    ("generic", "Not now, thank you."),
    ("later", "Please ask again later."),
    ("toofast", "That clock is too fast."),
    ("tooslow", "That clock is too slow."),
    ("timecontrol", "Not with that clock."),
    ("rated", "Only rated games, please."),
    ("casual", "Only casual games, please."),
    ("standard", "Only standard chess, please."),
    ("variant", "Not that variant."),
    ("nobot", "Not against bots."),
    ("onlybot", "Only against bots."),
];

pub async fn events(call: Call) -> Reply {
    let mut listener = call.club.notices().listen_alone(call.member()?);
    stream::respond(call, Format::JsonLines, async move |call, sink| {
        let member = call.member()?;
        let games =
            call.club.games().unfinished(member).await?.into_iter().map(|game| Notice::GameStarted(game.info.id));
        let replayed: Vec<Notice> =
            games.chain(call.club.challenges().of_member(member).await?.into_iter().map(Notice::Challenged)).collect();
        let mut told = Told::default();
        let mut replayed = replayed.into_iter();
        loop {
            let Some(notice) = (if replayed.len() > 0 { replayed.next() } else { listener.next().await }) else {
                break;
            };
            if told.is_news(&notice)
                && let Some(event) = event(&call, &notice).await?
            {
                sink.line(event).await;
            }
        }
        Ok(())
    })
}

/// A notice may repeat what a stream has said already, and a bot that is told twice of a game plays it twice.
#[derive(Default)]
struct Told {
    challenges: HashSet<GameId>,
    games: HashSet<GameId>,
}

impl Told {
    fn is_news(&mut self, notice: &Notice) -> bool {
        match notice {
            Notice::Challenged(challenge) => return self.challenges.insert(challenge.id),
            Notice::GameStarted(id) => {
                self.challenges.remove(id);
                return self.games.insert(*id);
            }
            Notice::Canceled(challenge) | Notice::Declined(challenge, _) => self.challenges.remove(&challenge.id),
            Notice::GameFinished(id) => self.games.remove(id),
        };
        true
    }
}

/// The API is one for chess, so it tells nothing of checkers.
fn is_for_the_api(challenge: &Challenge) -> bool {
    challenge.kind == ChallengeKind::Direct && challenge.terms.kind.is_chess()
}

async fn event(call: &Call, notice: &Notice) -> Result<Option<Value>, Error> {
    let about = |kind: &str, challenge: &Challenge, status| {
        let event = json!({"type": kind, "challenge": shapes::challenge(challenge, status, &call.site), "compat": {"bot": true, "board": true}});
        is_for_the_api(challenge).then_some(event)
    };
    Ok(match notice {
        Notice::Challenged(challenge) => about("challenge", challenge, "created"),
        Notice::Canceled(challenge) => about("challengeCanceled", challenge, "canceled"),
        Notice::Declined(challenge, reason) => about("challengeDeclined", challenge, "declined").map(|mut event| {
            let known = DECLINE_REASONS
                .into_iter()
                .find(|(key, _)| reason.as_ref().is_some_and(|given| key.eq_ignore_ascii_case(given)));
            let (key, words) = known.unwrap_or(DECLINE_REASONS[0]);
            event["challenge"]["declineReasonKey"] = key.into();
            event["challenge"]["declineReason"] = words.into();
            event
        }),
        &Notice::GameStarted(id) | &Notice::GameFinished(id) => {
            let kind = if matches!(notice, Notice::GameStarted(_)) { "gameStart" } else { "gameFinish" };
            let (game, side) = call.club.games().view(id, Some(call.member()?)).await?;
            side.filter(|_| game.info.rules.kind().is_chess())
                .map(|side| json!({"type": kind, "game": shapes::game_info(&game, side)}))
        }
    })
}

pub async fn list(call: Call) -> Reply {
    let member = call.member()?;
    let direct = call.club.challenges().of_member(member).await?.into_iter().filter(is_for_the_api);
    let (made, received): (Vec<_>, Vec<_>) =
        direct.partition(|challenge| challenge.from.identity.to_string() == member.name());
    let shaped = |challenges: Vec<Challenge>| {
        challenges.iter().map(|challenge| shapes::challenge(challenge, "created", &call.site)).collect::<Value>()
    };
    reply(json!({"in": shaped(received), "out": shaped(made)}))
}

pub async fn create(call: Call) -> Reply {
    let terms = terms(&call, call.optional("clock.limit")?, call.optional("clock.increment")?)?;
    let challenge =
        call.club.challenges().challenge(call.member()?, Some(&call.required::<String>("name")?), terms).await?;
    reply(shapes::challenge(&challenge, "created", &call.site))
}

pub async fn open(call: Call) -> Reply {
    let terms = Terms { side: None, ..terms(&call, call.optional("clock.limit")?, call.optional("clock.increment")?)? };
    let players = match comma_separated(call.text("users").unwrap_or_default())?[..] {
        [] => None,
        [white, black] => Some(BySide { white, black }),
        _ => return Err(HttpError::bad_request("users is two names, with White's first.")),
    };
    let challenge = call.club.challenges().open(call.member()?, players, terms).await?;
    let mut shape = shapes::challenge(&challenge, "created", &call.site);
    let url = format!("{}/challenge/{}", call.site, challenge.id);
    (shape["challenger"], shape["destUser"]) = (Value::Null, Value::Null);
    (shape["urlWhite"], shape["urlBlack"]) = (format!("{url}?color=white").into(), format!("{url}?color=black").into());
    let ids = players.map(|names| [names.white, names.black].map(str::to_lowercase));
    shape["open"] = shapes::without_nulls(json!({ "userIds": ids }));
    reply(shape)
}

pub async fn engine(call: Call) -> Reply {
    let terms = terms(&call, call.optional("clock.limit")?, call.optional("clock.increment")?)?;
    let engine = call.required::<String>("level")?.parse().map_err(kempelen_club::Error::invalid)?;
    let id = call.club.games().play_engine(call.member()?, engine, terms).await?;
    Ok((StatusCode::CREATED, reply(shapes::description(&call.club.games().view(id, None).await?.0))?).into_response())
}

pub async fn accept(call: Call) -> Reply {
    let answer = call.side()?.map_or(ChallengeAnswer::Accept, |side| ChallengeAnswer::Join { side: Some(side) });
    match call.club.challenges().answer(call.member()?, call.id()?, answer).await {
        // lichess-bot quits on a 429 from here.
        Err(limit @ (Error::Full(..) | Error::TooMany { .. })) => Err(HttpError::bad_request(limit)),
        answered => answered.map_or_else(|error| Err(error.into()), |()| ok()),
    }
}

pub async fn decline(call: Call) -> Reply {
    let answer = ChallengeAnswer::Decline { reason: call.optional("reason")? };
    call.club.challenges().answer(call.member()?, call.id()?, answer).await?;
    ok()
}

/// As on Lichess, one that has just been accepted has its game aborted.
pub async fn cancel(call: Call) -> Reply {
    let (member, id) = (call.member()?, call.id()?);
    match call.club.challenges().answer(member, id, ChallengeAnswer::Cancel).await {
        Err(Error::NotFound(_)) => call.club.games().act(id, member, Action::Abort).await?,
        canceled => canceled?,
    }
    ok()
}

pub async fn seek(call: Call) -> Reply {
    let base = call.optional::<f64>("time")?.map(|minutes| (minutes * 60.0).round() as u32);
    let (terms, member) = (terms(&call, base, call.optional("increment")?)?, call.member()?.clone());
    let terms = Terms { rating_range: call.text("ratingRange").map(rating_range).transpose()?, ..terms };
    if terms.days.is_some() {
        return reply(json!({"id": call.club.challenges().seek(&member, terms).await?}));
    }
    let mut listener = call.club.notices().listen(&member);
    let seek = OpenSeek { id: call.club.challenges().seek(&member, terms).await?, club: call.club.clone(), member };
    stream::respond(call, Format::JsonLines, async move |_, _sink| {
        let seek = seek;
        while let Some(notice) = listener.next().await {
            match notice {
                Notice::GameStarted(id) | Notice::Canceled(Challenge { id, .. }) if id == seek.id => break,
                _ => {}
            }
        }
        Ok(())
    })
}

fn rating_range(text: &str) -> Result<(i32, i32), HttpError> {
    let range = text.split_once('-').and_then(|(least, most)| least.trim().parse().ok().zip(most.trim().parse().ok()));
    range
        .filter(|(least, most)| least <= most)
        .ok_or_else(|| HttpError::bad_request("ratingRange is written like 1500-1800."))
}

/// Withdraws the seek when its response closes, unless it has become a game.
struct OpenSeek {
    id: GameId,
    club: Club,
    member: Member,
}

impl Drop for OpenSeek {
    fn drop(&mut self) {
        let (id, club, member) = (self.id, self.club.clone(), self.member.clone());
        tokio::spawn(async move { club.challenges().answer(&member, id, ChallengeAnswer::Cancel).await.ok() });
    }
}

fn terms(call: &Call, base_seconds: Option<u32>, increment_seconds: Option<u32>) -> Result<Terms, HttpError> {
    let chess960 = match call.text("variant") {
        None | Some("standard" | "fromPosition") => false,
        Some("chess960") => true,
        Some(other) => {
            return Err(HttpError::bad_request(format!(
                "This site has no {other}. It has standard, chess960 and fromPosition."
            )));
        }
    };

    let time_control = base_seconds.map(|base| TimeControl::new(base, increment_seconds.unwrap_or(0))).transpose();
    Ok(Terms {
        time_control: time_control.map_err(HttpError::bad_request)?,
        // As on Lichess, a clock goes before the days.
        days: call.optional("days")?.filter(|_| base_seconds.is_none()),
        rated: call.flag("rated")?.unwrap_or(false),
        side: call.side()?,
        chess960,
        fen: call.optional("fen")?,
        ..Terms::default()
    })
}
