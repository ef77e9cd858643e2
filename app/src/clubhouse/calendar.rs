//! The club's next dates, with their editor for admins.

use kempelen_game::club::{CalendarEntry, ClubhouseEdit, Occasion, OccasionSource};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::calls::Clubhouse;
use crate::club_profile;
use crate::pages::{absolute, copy_field};
use crate::submission::{Submission, whole_number};
use crate::widgets::field;

pub fn card(clubhouse: Clubhouse) -> AnyView {
    let occasions = Memo::new(move |_| clubhouse.view.read().occasions.clone());
    let row = move |Occasion { source, title, place, day, when, .. }| {
        let (link, call_off) = match source {
            OccasionSource::Tournament(id) => (Some(format!("/tournaments/{id}")), None),
            OccasionSource::Entry(id) => {
                let edit = ClubhouseEdit::SkipDay { id, day, skipped: true };
                (
                    None,
                    clubhouse
                        .is_admin
                        .then(|| clubhouse.button("Call off", Some(format!("Call off {title} on {when}?")), edit)),
                )
            }
        };
        view! { <li><a class="tournament-link" href=link><strong>{title}</strong> <small>{when}</small> <small>{place}</small></a> {call_off}</li> }
    };
    let feed = RwSignal::new(clubhouse.view.read_untracked().feed_path.clone());
    Effect::new(move || feed.update(|feed| *feed = absolute(feed)));
    let zone = club_profile::get().read_untracked().time_zone.replace('_', " ");
    view! {
        <section class="card stack">
            <h2>"Calendar"</h2>
            <p class="muted" hidden=move || !occasions.read().is_empty()>"Nothing is planned."</p>
            <ul class="rows">{move || occasions.get().into_iter().map(row).collect_view()}</ul>
            <small>{format!("Times are those of {zone}.")}</small>
            <details class="more">
                <summary>"Have it in your own calendar"</summary>
                <div class="stack">
                    <a class="button" rel="external" href=move || feed.get().replacen("https:", "webcal:", 1)>"Subscribe"</a>
                    {copy_field("Or give your calendar program this address.", move || feed.get())}
                </div>
            </details>
            {clubhouse.is_admin.then(|| tools(clubhouse))}
        </section>
    }
    .into_any()
}

fn tools(clubhouse: Clubhouse) -> AnyView {
    let entry = move |entry: CalendarEntry| {
        let id = entry.id;
        let restore = |day: &String| {
            let button =
                clubhouse.button("Restore", None, ClubhouseEdit::SkipDay { id, day: day.clone(), skipped: false });
            view! { <li><span>{format!("Called off on {day}")}</span> {button}</li> }
        };
        let (skipped, summary) = (
            entry.skipped.iter().map(restore).collect_view(),
            format!("Edit “{}” of {}", entry.title, &entry.starts[..10]),
        );
        let delete = clubhouse.button(
            "Delete",
            Some(format!("Delete “{}”, with all its dates?", entry.title)),
            ClubhouseEdit::DeleteEntry { id },
        );
        view! { <details class="more"><summary>{summary}</summary> <div class="stack">{form(clubhouse, entry)} <ul class="rows">{skipped}</ul> {delete}</div></details> }
    };
    let blank = CalendarEntry { minutes: 180, ..CalendarEntry::default() };
    view! {
        <details class="more"><summary>"Add a date"</summary> <div class="stack">{form(clubhouse, blank)}</div></details>
        <For each=move || clubhouse.view.get().entries key=|entry| (entry.id, entry.revision, entry.skipped.len()) children=entry />
    }
    .into_any()
}

fn form(clubhouse: Clubhouse, entry: CalendarEntry) -> AnyView {
    let [title, place, starts, minutes, weekly_until] =
        [entry.title, entry.place, entry.starts, entry.minutes.to_string(), entry.weekly_until].map(RwSignal::new);
    let (id, revision, submission) = (entry.id, entry.revision, Submission::new());
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let minutes = match whole_number("The length", &minutes.get_untracked()) {
            Ok(minutes) => minutes.unwrap_or(0),
            Err(problem) => return submission.refuse(problem.error),
        };
        let empty_new_form = move || _ = (id == 0).then(|| title.try_set(String::new()));
        let [title, place, starts, weekly_until] =
            [title, place, starts, weekly_until].map(|text| text.get_untracked());
        let entry = CalendarEntry { id, title, place, starts, minutes, weekly_until, skipped: Vec::new(), revision };
        clubhouse.send(submission, ClubhouseEdit::SaveEntry { entry }, empty_new_form);
    };
    view! {
        <form on:submit=save>
            {field("What", "text", "", title)}
            {field("Where", "text", "", place)}
            {field("When", "datetime-local", "", starts)}
            {field("Length in minutes", "number", "", minutes)}
            {field("Every week until", "date", "Leave it empty for a single date.", weekly_until)}
            {submission.problem()}
            <button class="button primary">{if id == 0 { "Add to the calendar" } else { "Save" }}</button>
        </form>
    }
    .into_any()
}
