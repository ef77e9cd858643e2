//! Tournaments in the JSON that Lichess's clients expect.

use kempelen_game::Timestamp;
use kempelen_game::tournaments::{Attendance, EntrantView, Format, Stage, TournamentCard, TournamentView};
use serde_json::{Value, json};

use super::shapes::{speed, without_nulls};

const PAGE_ROWS: usize = 10;

fn iso(moment: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(moment.0).unwrap_or_default().strftime("%Y-%m-%dT%H:%M:%S%.3fZ").to_string()
}

fn seconds_until(moment: Timestamp, now: Timestamp) -> i64 {
    (moment - now).0.max(0) / 1000
}

pub fn card(TournamentCard { id, settings, stage, organiser, entrants, .. }: &TournamentCard, now: Timestamp) -> Value {
    let clock =
        settings.time_control.map(|it| json!({"limit": it.base().0 / 1000, "increment": it.increment().0 / 1000}));
    let (variant, perf) = (if settings.chess960 { "chess960" } else { "standard" }, speed(settings.time_control));
    let mut card = json!({
        "id": id.to_string(),
        "createdBy": organiser.to_lowercase(),
        "clock": clock,
        "rated": settings.rated,
        "nbPlayers": entrants,
        "description": settings.description,
    });
    let own = match settings.format {
        Format::Arena => json!({
            "system": "arena",
            "fullName": settings.name,
            "minutes": settings.minutes,
            "variant": {"key": variant},
            "perf": {"key": perf, "name": perf},
            "berserkable": settings.allows_berserk,
            "startsAt": settings.starts_at,
            "finishesAt": settings.arena_ends(),
            "status": ([10, 20, 30][*stage as usize]),
            "secondsToStart": (*stage == Stage::Scheduled).then(|| seconds_until(settings.starts_at, now)),
            "secondsToFinish": (*stage == Stage::Running).then(|| seconds_until(settings.arena_ends(), now)),
        }),
        _ => json!({
            "name": settings.name,
            "variant": variant,
            "nbRounds": settings.rounds,
            "startsAt": iso(settings.starts_at),
            "status": (["created", "started", "finished"][*stage as usize]),
        }),
    };
    own.as_object().into_iter().flatten().for_each(|(name, value)| card[name] = value.clone());
    without_nulls(card)
}

pub fn details(view: &TournamentView, page: usize, now: Timestamp) -> Value {
    let (mut json, section, stage) = (card(&view.card, now), &view.sections[0], view.card.stage);
    if view.card.settings.format == Format::Arena {
        let row = |(entrant, place)| {
            let mut row = result(entrant, place, Format::Arena, true);
            row["name"] = row["username"].take();
            without_nulls(row)
        };
        let rows = || section.entrants.iter().zip(1..);
        let players: Value =
            rows().skip(page.saturating_sub(1).saturating_mul(PAGE_ROWS)).take(PAGE_ROWS).map(row).collect();
        json["standing"] = json!({"page": page, "players": players});
        json["podium"] = (stage == Stage::Finished).then(|| rows().take(3).map(row).collect::<Value>()).into();
        (json["isStarted"], json["isFinished"]) = ((stage == Stage::Running).into(), (stage == Stage::Finished).into());
    } else {
        let next = view.next_round_at.or((stage == Stage::Scheduled).then_some(view.card.settings.starts_at));
        json["round"] = section.rounds.len().into();
        json["nbOngoing"] = section.pairings.iter().filter(|pairing| pairing.outcome.is_none()).count().into();
        json["nextRound"] = next.map(|at| json!({"at": iso(at), "in": seconds_until(at, now)})).into();
    }
    without_nulls(json)
}

pub fn result(entrant: &EntrantView, place: usize, format: Format, has_sheet: bool) -> Value {
    let (is_arena, first) = (format == Format::Arena, entrant.tie_breaks.first().copied().flatten());
    let latest_first: String = entrant.sheet.iter().rev().map(u8::to_string).collect();
    without_nulls(json!({
        "rank": entrant.rank.unwrap_or(place),
        "username": entrant.details.name,
        "rating": entrant.details.rating,
        "score": is_arena.then_some(entrant.points as u32),
        "performance": first.filter(|_| is_arena).map(|rating| rating as i64),
        "sheet": (is_arena && has_sheet).then(|| json!({"scores": latest_first, "fire": entrant.is_on_a_streak})),
        "points": (!is_arena).then_some(entrant.points),
        "tieBreak": first.filter(|_| !is_arena),
        "absent": (entrant.attendance == Attendance::Withdrawn).then_some(true),
    }))
}
