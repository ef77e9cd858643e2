//! The list of players, where an organiser enters them and checks them in.

use kempelen_game::tournaments::{Attendance, Command, Details, EntrantView, Stage};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::detail_fields::DetailFields;
use super::feed::Feed;
use super::{calls, entrant_tools, pairings, standings};
use crate::pages::counted;
use crate::submission::Submission;
use crate::widgets::icon;

pub fn tab(feed: Feed) -> AnyView {
    let is_desk = Memo::new(move |_| feed.can_organise.get() && feed.stage.get() != Stage::Finished);
    let by_name = move || {
        let mut entrants = feed.section.read().entrants.clone();
        entrants.sort_by_cached_key(|entrant| entrant.details.name.to_lowercase());
        entrants
    };
    let expected = Memo::new(move |_| {
        feed.section
            .read()
            .entrants
            .iter()
            .filter(|it| it.attendance == Attendance::Expected)
            .map(|it| it.id)
            .collect::<Vec<_>>()
    });
    let submission = Submission::new();
    let check_in_all = move || {
        let command = Command::SetAttendance { people: expected.get(), attendance: Attendance::Present };
        (is_desk.get() && expected.read().len() > 1).then(|| feed.button(submission, "button", "Check in all", command))
    };
    view! {
        {move || is_desk.get().then(|| entry_form(feed))}
        <header class="round-header"><h2>{move || counted(feed.section.read().entrants.len() as u64, "player")}</h2> {check_in_all}</header>
        {submission.problem()}
        <ul class="card rows entrants" hidden=move || feed.section.read().entrants.is_empty()>
            <For each=by_name key=|entrant| entrant.id children=move |first| row(feed, first) />
        </ul>
        {move || pairings::organiser_bar(feed)}
    }
    .into_any()
}

fn entry_form(feed: Feed) -> AnyView {
    let (fields, submission, names) =
        (DetailFields::of(Details::default()), Submission::new(), RwSignal::new(Vec::<String>::new()));
    Effect::new(move || {
        spawn_local(async move { drop(calls::load_names().await.map(|loaded| names.try_set(loaded))) })
    });
    let (sent, form) = (StoredValue::new(Details::default()), NodeRef::<leptos::html::Form>::new());
    submission.on_success(move |_| {
        // A quick typist may be at the next name already.
        if fields.read().is_ok_and(|typed| typed == *sent.read_value()) {
            fields.0.iter().for_each(|field| field.set(String::new()));
            let first = form.get().and_then(|form| form.query_selector("input").ok()?);
            first
                .into_iter()
                .for_each(|first| _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(first).focus());
        }
    });
    let enter = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        match fields.read() {
            Ok(details) => {
                sent.set_value(details.clone());
                feed.send(submission, Command::Enter(details));
            }
            Err(problem) => submission.refuse(problem.error),
        }
    };
    // They may have gone into another section than the one that is shown.
    let entered = move || submission.success().map(|_| format!("{} is entered.", sent.read_value().name.trim()));
    view! {
        <form class="card stack entry-form" aria-label="Enter a player" node_ref=form on:submit=enter>
            {fields.view()}
            <datalist id="known-names">{move || names.get().into_iter().map(|name| view! { <option value=name></option> }).collect_view()}</datalist>
            <div class="buttons"><button class="button primary">"Enter"</button> <small role="status">{entered}</small></div>
            {submission.problem()}
        </form>
    }
    .into_any()
}

fn row(feed: Feed, first: EntrantView) -> AnyView {
    let (person, submission, is_open) = (first.id, Submission::new(), RwSignal::new(false));
    let entrant = Memo::new(move |_| feed.entrants.read().get(&person).unwrap_or(&first).clone());
    let attendance = Memo::new(move |_| entrant.read().attendance);
    let state = move || {
        let has_check_in = !feed.settings.read().is_on_screen() && feed.stage.get() != Stage::Finished;
        let check_in = Command::SetAttendance { people: vec![person], attendance: Attendance::Present };
        match attendance.get() {
            Attendance::Withdrawn => view! { <span class="state fault">"Withdrawn"</span> }.into_any(),
            Attendance::Present if has_check_in => view! { <span class="state">"Here"</span> }.into_any(),
            Attendance::Expected if has_check_in && feed.can_organise.get() => {
                feed.button(submission, "button", "Check in", check_in)
            }
            _ => ().into_any(),
        }
    };
    view! {
        <li>
            <div class="entrant-name">{move || standings::name(&entrant.read())}</div>
            {state}
            <button type="button" class="icon-button" aria-label="More" hidden=move || !feed.can_organise.get() aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|it| *it = !*it)>
                {icon(icondata_lu::LuEllipsis)}
            </button>
            {move || is_open.get().then(|| entrant_tools::panel(feed, submission, entrant))}
            {submission.problem()}
        </li>
    }
    .into_any()
}
