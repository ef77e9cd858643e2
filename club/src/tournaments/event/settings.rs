//! Checks what an organiser has typed, and changes a tournament as a whole.

use std::ops::RangeInclusive;

use kempelen_game::tournaments::{Attendance, Details, Format, Mode, Outcome, Settings, Stage, Warning};
use kempelen_game::{Millis, Timestamp};
use kempelen_tournament::{MAX_ROUNDS, TieBreak};

use super::Event;
use crate::{Error, TournamentRule};

const MAX_NAME: usize = 80;
const MAX_DESCRIPTION: usize = 2_000;
const MAX_SECTIONS: i64 = 8;
const FURTHEST_START: Millis = Millis::days(731);
/// A form that says "now" is a little old when it arrives.
const LATEST_START: Millis = Millis::minutes(5);

/// In one line.
pub fn tidy_text(what: &str, text: &str, most: usize) -> Result<String, TournamentRule> {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    let text = words.collect::<Vec<_>>().join(" ");
    let fits = (1..=most).contains(&text.chars().count());
    if fits { Ok(text) } else { Err(TournamentRule::Length { what: what.to_owned(), least: 1, most }) }
}

fn within(what: &str, value: impl TryInto<i64>, range: RangeInclusive<i64>) -> Result<(), TournamentRule> {
    let fits = value.try_into().is_ok_and(|value| range.contains(&value));
    fits.then_some(()).ok_or_else(|| TournamentRule::Range {
        what: what.to_owned(),
        least: *range.start(),
        most: *range.end(),
    })
}

pub fn checked_details(details: Details) -> Result<Details, TournamentRule> {
    details.rating.map(|rating| within("A rating", rating, 100..=3500)).transpose()?;
    details.birth_year.map(|year| within("A year of birth", year, 1900..=2200)).transpose()?;
    Ok(Details { name: tidy_text("A name", &details.name, MAX_NAME)?, ..details })
}

/// `now` is given if the start is a new one. What does not apply to the format is dropped.
pub fn checked(mut settings: Settings, now: Option<Timestamp>) -> Result<Settings, TournamentRule> {
    settings.name = tidy_text("A tournament's name", &settings.name, MAX_NAME)?;
    settings.description = settings.description.trim().replace(|it: char| it.is_control() && it != '\n', "");
    if settings.description.chars().count() > MAX_DESCRIPTION {
        return Err(TournamentRule::Length { what: "A description".to_owned(), least: 0, most: MAX_DESCRIPTION });
    }
    within("The number of rounds", settings.rounds, 1..=MAX_ROUNDS as i64)?;
    within("An arena's minutes", settings.minutes, 1..=720)?;
    within("The seconds between rounds", settings.seconds_between_rounds, 0..=604_800)?;
    within("The days for a round", settings.days_for_a_round, 1..=90)?;
    within("The number of half-point byes", settings.half_point_byes, 0..=MAX_ROUNDS as i64)?;
    within("The number of sections", settings.sections.len(), 0..=MAX_SECTIONS)?;
    for section in &mut settings.sections {
        section.name = tidy_text("A section's name", &section.name, MAX_NAME)?;
    }
    if let Some(repeat) = &settings.repeat {
        within("The days between repeats", repeat.days, 1..=91)?;
        jiff::tz::TimeZone::get(&repeat.time_zone).map_err(|_| TournamentRule::TimeZone)?;
    }
    let codes: Vec<String> = TieBreak::list(&settings.tie_breaks)?.iter().map(ToString::to_string).collect();
    settings.tie_breaks = codes.join(", ");
    let is_buchholz = |code: &String| ["BH", "FB", "AOB"].iter().any(|start| code.starts_with(start));
    let earliest = |now: Timestamp| Timestamp(if settings.is_on_screen() { now.0 - LATEST_START.0 } else { 0 });
    if settings.format.is_round_robin() && codes.iter().any(is_buchholz) {
        return Err(TournamentRule::BuchholzInRoundRobin);
    } else if settings.format == Format::Arena && settings.mode != Mode::Online {
        return Err(TournamentRule::ArenaOffline);
    } else if now.is_some_and(|now| !(earliest(now)..=now + FURTHEST_START).contains(&settings.starts_at)) {
        return Err(TournamentRule::Start);
    } else if !settings.is_on_screen() {
        (settings.time_control, settings.chess960) = (None, false);
    } else if settings.time_control.is_some() {
        settings.sections.clear();
    } else {
        return Err(TournamentRule::NoClock);
    }
    Ok(settings)
}

impl Event {
    pub fn configure(&mut self, seen: &Settings, settings: &Settings, now: Timestamp) -> Result<(), Error> {
        let new = checked(settings.clone(), (settings.starts_at != seen.starts_at).then_some(now))?;
        if new == self.settings {
            return Ok(());
        } else if *seen != self.settings {
            return Err(TournamentRule::ChangedMeanwhile.into());
        }
        let paired = (0..seen.section_count()).map(|section| self.paired_rounds(section)).max().unwrap_or(0);
        let shape = |it: &Settings| (it.format, it.mode, it.section_count(), it.is_on_screen().then_some(it.starts_at));
        let has_begun = paired > 0 || self.stage != Stage::Scheduled && seen.is_on_screen();
        if has_begun && (shape(seen) != shape(&new) || new.format.has_chosen_rounds() && new.rounds < paired) {
            return Err(TournamentRule::FixedOnceBegun.into());
        } else if new.is_on_screen()
            && !seen.is_on_screen()
            && self.entrants.iter().any(|it| it.person.member.is_none())
        {
            return Err(TournamentRule::MembersOnly.into());
        }
        // On screen there is no check-in.
        let expected =
            self.entrants.iter_mut().filter(|it| it.attendance == Attendance::Expected && new.is_on_screen());
        expected.for_each(|entrant| entrant.attendance = Attendance::Present);
        self.settings = new;
        if !has_begun && self.settings.sections != seen.sections {
            self.assign_sections()?;
        }
        let Settings { format, rounds, .. } = self.settings;
        self.pairings.retain(|it| {
            !it.is_requested_bye() || it.round < paired || format.has_chosen_rounds() && it.round < rounds
        });
        self.log("changed the settings", None);
        Ok(())
    }

    pub fn schedule(&mut self, at: Timestamp, now: Timestamp) -> Result<(), Error> {
        checked(Settings { starts_at: at, ..self.settings.clone() }, Some(now))?;
        match self.stage {
            Stage::Scheduled if self.settings.is_on_screen() => self.settings.starts_at = at.max(now),
            Stage::Running if self.next_round_at.is_some() => self.next_round_at = Some(at),
            _ => return Err(TournamentRule::NothingToSchedule.into()),
        }
        Ok(())
    }

    pub fn set_finished(&mut self, is_finished: bool) -> Result<(), Error> {
        if is_finished == (self.stage == Stage::Finished) {
            return Ok(());
        } else if is_finished {
            let pending = self.pairings.iter().filter(|pairing| pairing.is_pending()).count();
            self.warnings.extend((pending > 0).then_some(Warning::Unfinished(pending)));
            self.finish();
        } else if self.settings.is_on_screen() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        } else {
            self.stage = Stage::Running;
        }
        self.log(if is_finished { "finished the tournament" } else { "reopened the tournament" }, None);
        Ok(())
    }

    /// An arena's games that are still being played do not count. Those of a round do, when they end.
    pub(super) fn finish(&mut self) {
        (self.stage, self.next_round_at) = (Stage::Finished, None);
        for pairing in self.pairings.iter_mut().filter(|pairing| pairing.is_pending()) {
            if self.settings.format == Format::Arena {
                pairing.outcome = Some(Outcome::Void);
            } else if pairing.game.is_none() {
                pairing.robot_board = None;
            }
        }
    }

    pub fn delete(&mut self) -> Result<(), Error> {
        if self.pairings.iter().any(|it| it.game.is_some() || it.black.is_some() && !it.is_pending()) {
            return Err(TournamentRule::HasResults.into());
        }
        (self.entrants, self.pairings, self.is_deleted) = (Vec::new(), Vec::new(), true);
        Ok(())
    }

    /// The next of a series.
    pub fn successor(&self, now: Timestamp) -> Option<Event> {
        let repeat = self.settings.repeat.as_ref()?;
        let first = jiff::Timestamp::from_millisecond(self.settings.starts_at.0).ok()?.in_tz(&repeat.time_zone).ok()?;
        let later = (1..).map_while(|times| {
            first.checked_add(jiff::Span::new().try_days(times * i64::from(repeat.days)).ok()?).ok()
        });
        let starts_at = later.map(|it| Timestamp(it.timestamp().as_millisecond())).find(|&start| start > now)?;
        Some(Event::new(Settings { starts_at, ..self.settings.clone() }, self.organiser.clone()))
    }
}
