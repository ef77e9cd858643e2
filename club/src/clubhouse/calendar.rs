//! The club's dates, with its tournaments, and the feed that calendar programs subscribe to.

use icalendar::{Calendar, Component, Event, EventLike};
use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use kempelen_game::club::{CalendarEntry, Occasion, OccasionSource};
use kempelen_game::tournaments::{Format, Settings};
use kempelen_game::{Millis, Timestamp};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Clubhouse;
use crate::store::{Columns, Transaction, damaged};
use crate::{ClubRule, Error, Forbidden, Missing, Principal, Resource, keys, secret, text, time};

const MAX_TITLE_CHARS: usize = 100;
const MAX_PLACE_CHARS: usize = 200;
const MAX_DAYS: u32 = 14;
const MAX_YEARS: i16 = 2;
const MAX_ENTRIES: i64 = 500;
/// Only an arena says how long it lasts.
const USUAL_TOURNAMENT_MINUTES: u32 = 180;
const FEED_LOOKS_BACK: Millis = Millis::days(60);
const FEED_LENGTH: usize = 1_000;

fn moment(at: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(at.0).unwrap_or_default()
}

fn occasion(source: OccasionSource, title: &str, place: &str, starts: &jiff::Zoned, minutes: u32) -> Occasion {
    Occasion {
        source,
        title: title.to_owned(),
        place: place.to_owned(),
        starts_at: Timestamp(starts.timestamp().as_millisecond()),
        minutes,
        day: starts.date().to_string(),
        when: starts.strftime("%a %-d %b %Y, %H:%M").to_string(),
    }
}

/// The entry's dates that end after `since`, soonest first.
fn occasions_of<'a>(
    entry: &'a CalendarEntry,
    zone: &'a TimeZone,
    since: Timestamp,
) -> impl Iterator<Item = Occasion> + 'a {
    let first = entry.starts.parse::<DateTime>().unwrap_or_default();
    let last = entry.weekly_until.parse::<Date>().unwrap_or(first.date());
    let dates = first.series(1.week()).take_while(move |starts| starts.date() <= last);
    let zoned = dates.filter_map(|starts| starts.to_zoned(zone.clone()).ok());
    let has_not_ended = move |starts: &jiff::Zoned| {
        starts.timestamp().as_millisecond() + Millis::minutes(entry.minutes.into()).0 > since.0
    };
    let all = zoned
        .filter(has_not_ended)
        .map(|starts| occasion(OccasionSource::Entry(entry.id), &entry.title, &entry.place, &starts, entry.minutes));
    all.filter(|occasion| !entry.skipped.contains(&occasion.day))
}

impl Clubhouse {
    pub(super) async fn entries(&self) -> sqlx::Result<Vec<CalendarEntry>> {
        let read = |row: &AnyRow| {
            Ok(CalendarEntry {
                id: row.try_get("id")?,
                title: row.try_get("title")?,
                place: row.try_get("place")?,
                starts: row.try_get("starts")?,
                minutes: row.number("minutes")?.unwrap_or(0),
                weekly_until: row.try_get("weekly_until")?,
                skipped: row.try_get::<&str, _>("skipped")?.split_whitespace().map(str::to_owned).collect(),
                revision: row.try_get("revision")?,
            })
        };
        sqlx::query("SELECT * FROM calendar_entries ORDER BY starts DESC")
            .fetch_all(self.store.pool())
            .await?
            .iter()
            .map(read)
            .collect()
    }

    /// The first that end after `since`.
    pub(super) async fn occasions(
        &self,
        since: Timestamp,
        most: usize,
        with_tournaments: bool,
    ) -> Result<Vec<Occasion>, Error> {
        let (zone, mut occasions) = (self.identity.time_zone().await?, Vec::new());
        for entry in self.entries().await? {
            occasions.extend(occasions_of(&entry, &zone, since).take(most));
        }
        if with_tournaments {
            let tournaments =
                sqlx::query_as("SELECT id, settings FROM tournaments WHERE starts_at > $1 ORDER BY starts_at LIMIT $2");
            let tournaments: Vec<(i64, String)> =
                tournaments.bind(since.0).bind(most as i64).fetch_all(self.store.pool()).await?;
            for (id, settings) in tournaments {
                let settings: Settings = serde_json::from_str(&settings).map_err(damaged)?;
                let minutes =
                    if settings.format == Format::Arena { settings.minutes.into() } else { USUAL_TOURNAMENT_MINUTES };
                let starts = moment(settings.starts_at).to_zoned(zone.clone());
                occasions.push(occasion(OccasionSource::Tournament(id), &settings.name, "", &starts, minutes));
            }
        }
        occasions.sort_by_key(|occasion| occasion.starts_at);
        occasions.truncate(most);
        Ok(occasions)
    }

    /// A calendar program cannot log in, so a site for members only takes this in the feed's address.
    pub(super) async fn feed_key(&self) -> Result<String, Error> {
        let key = keys::get(&self.store, "calendar", || secret::generate().into_bytes()).await?;
        Ok(String::from_utf8(key).map_err(damaged)?)
    }

    /// As iCalendar. Each week is an event of its own in UTC, which every program reads alike.
    pub async fn feed(&self, principal: &Principal, key: &str, site: &str) -> Result<String, Error> {
        let club = self.identity.profile().await?;
        if club.members_only
            && principal.member().is_none()
            && secret::hash(key) != secret::hash(&self.feed_key().await?)
        {
            return Err(Forbidden::MembersOnly.into());
        }
        let (mut calendar, host) = (Calendar::new(), site.split_once("://").map_or(site, |(_, host)| host));
        calendar.name(club.shown_name());
        let in_utc = |at: Timestamp| moment(at).strftime("%Y%m%dT%H%M%SZ").to_string();
        for occasion in self.occasions(time::wall() + FEED_LOOKS_BACK * -1, FEED_LENGTH, true).await? {
            let (uid, path) = match occasion.source {
                OccasionSource::Entry(id) => (format!("entry-{id}-{}", occasion.day), "/club".to_owned()),
                OccasionSource::Tournament(id) => (format!("tournament-{id}"), format!("/tournaments/{id}")),
            };
            let mut event = Event::new();
            event.uid(&format!("{uid}@{host}")).summary(&occasion.title).url(&format!("{site}{path}"));
            event.add_property("DTSTART", in_utc(occasion.starts_at));
            event.add_property("DTEND", in_utc(occasion.starts_at + Millis::minutes(occasion.minutes.into())));
            if !occasion.place.is_empty() {
                event.location(&occasion.place);
            }
            calendar.push(event);
        }
        Ok(calendar.to_string())
    }
}

pub(super) async fn save_entry(transaction: &mut Transaction, entry: CalendarEntry) -> Result<(), Error> {
    let title = text::required_line("The title", &entry.title, MAX_TITLE_CHARS)?;
    let place = text::line("The place", &entry.place, MAX_PLACE_CHARS)?;
    let starts = entry.starts.parse::<DateTime>().ok().filter(|it| (2000..2200).contains(&it.year()));
    let starts = starts
        .filter(|_| (1..=MAX_DAYS * 24 * 60).contains(&entry.minutes))
        .ok_or(ClubRule::EntryTime { days: MAX_DAYS })?;
    let is_in_reach = |last: &Date| (starts.date()..=starts.date().saturating_add(MAX_YEARS.years())).contains(last);
    let weekly_until = match entry.weekly_until.trim() {
        "" => String::new(),
        last => last.parse().ok().filter(is_in_reach).ok_or(ClubRule::EntryRepeat { years: MAX_YEARS })?.to_string(),
    };
    let statement = match entry.id {
        0 => {
            let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM calendar_entries").fetch_one(&mut **transaction).await?;
            if count >= MAX_ENTRIES {
                return Err(Error::Full(MAX_ENTRIES, Resource::CalendarEntries));
            }
            "INSERT INTO calendar_entries (title, place, starts, minutes, weekly_until, revision) SELECT $1, $2, $3, $4, $5, $6
             WHERE $7 = 0 AND NOT EXISTS (SELECT 1 FROM calendar_entries
                WHERE title = $1 AND place = $2 AND starts = $3 AND minutes = $4 AND weekly_until = $5)"
        }
        _ => {
            "UPDATE calendar_entries SET title = $1, place = $2, starts = $3, minutes = $4, weekly_until = $5, revision = revision + 1
             WHERE id = $7 AND revision = $6"
        }
    };
    let save = sqlx::query(statement).bind(title).bind(place).bind(starts.strftime("%Y-%m-%dT%H:%M").to_string());
    let save = save
        .bind(i64::from(entry.minutes))
        .bind(weekly_until)
        .bind(if entry.id == 0 { 0 } else { entry.revision })
        .bind(entry.id);
    match save.execute(&mut **transaction).await?.rows_affected() {
        0 if entry.id != 0 => Err(ClubRule::EditOvertaken.into()),
        _ => Ok(()),
    }
}

pub(super) async fn skip_day(transaction: &mut Transaction, id: i64, day: &str, is_skipped: bool) -> Result<(), Error> {
    let day = format!(" {}", day.parse::<Date>().map_err(|_| ClubRule::EntryTime { days: MAX_DAYS })?);
    let set = sqlx::query("UPDATE calendar_entries SET skipped = replace(skipped, $2, '') || $3 WHERE id = $1");
    let set = set.bind(id).bind(&day).bind(if is_skipped { day.as_str() } else { "" });
    if set.execute(&mut **transaction).await?.rows_affected() == 0 {
        Err(Error::NotFound(Missing::Post))
    } else {
        Ok(())
    }
}
