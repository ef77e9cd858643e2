//! What an organiser can change about one entrant.

use kempelen_game::tournaments::{Attendance, Command, EntrantView, Outcome, PersonId};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::detail_fields::DetailFields;
use super::feed::Feed;
use crate::submission::Submission;
use crate::widgets::select;

/// Only a browser draws this.
pub fn panel(feed: Feed, submission: Submission<bool>, entrant: Memo<EntrantView>) -> AnyView {
    let (settings, first) = (feed.settings.get_untracked(), entrant.get_untracked());
    let person = first.id;
    let attendance = Memo::new(move |_| entrant.read().attendance);
    let is_over_the_board = !settings.is_on_screen();
    let set = move |label, attendance| {
        feed.button(submission, "button", label, Command::SetAttendance { people: vec![person], attendance })
    };
    let presence = move || match attendance.get() {
        Attendance::Withdrawn => set("Take back", Attendance::Present),
        Attendance::Present if is_over_the_board => {
            (set("Not here", Attendance::Expected), set("Withdraw", Attendance::Withdrawn)).into_any()
        }
        _ => set("Withdraw", Attendance::Withdrawn),
    };
    let others =
        settings.sections.iter().enumerate().filter(|&(section, _)| section != feed.section_index.get_untracked());
    let moves = others.map(|(section, it)| {
        feed.button(submission, "button", format!("Move to {}", it.name), Command::MoveToSection { person, section })
    });
    view! {
        <div class="stack board-tools">
            <div class="buttons">{presence} {feed.button(submission, "button", "Remove", Command::Remove { person })} {moves.collect_view()}</div>
            {settings.format.has_chosen_rounds().then(|| byes(feed, submission, person, settings.rounds))}
            {is_over_the_board.then(|| (details(feed, submission, &first), account(feed, submission, &first)))}
            <small role="status">{move || submission.success().filter(|&is_done| is_done).map(|_| "Saved.")}</small>
        </div>
    }
    .into_any()
}

fn byes(feed: Feed, submission: Submission<bool>, person: PersonId, rounds: usize) -> AnyView {
    const KINDS: [Outcome; 3] = [Outcome::HalfBye, Outcome::ZeroBye, Outcome::FullBye];
    let next = feed.section.read_untracked().rounds.len().min(rounds - 1);
    let (round, kind) = (RwSignal::new(next.to_string()), RwSignal::new("0".to_owned()));
    let rounds = (0..rounds).map(|round| (round.to_string(), (round + 1).to_string())).collect::<Vec<_>>();
    let kinds =
        KINDS.iter().enumerate().map(|(index, kind)| (index.to_string(), kind.label().to_owned())).collect::<Vec<_>>();
    let give = move |_| {
        let [round, kind] = [round, kind].map(|field| field.read_untracked().parse::<usize>().unwrap_or(0));
        feed.send(submission, Command::SetBye { person, round, bye: KINDS.get(kind).copied() });
    };
    let given = move || {
        let section = feed.section.read();
        let own = section.pairings.iter().filter(|pairing| pairing.white == person);
        let byes = own.filter_map(|pairing| Some((pairing.round, pairing.outcome.filter(|it| it.is_requested_bye())?)));
        let cancel = |(round, bye): (usize, Outcome)| {
            feed.button(
                submission,
                "button",
                format!("Cancel round {}: {}", round + 1, bye.label()),
                Command::SetBye { person, round, bye: None },
            )
        };
        byes.map(cancel).collect_view()
    };
    view! {
        <div class="field-row">
            {select("Round", round, rounds.into())} {select("Bye", kind, kinds.into())}
            <button type="button" class="button" on:click=give>"Give"</button>
        </div>
        <div class="buttons">{given}</div>
    }
    .into_any()
}

fn details(feed: Feed, submission: Submission<bool>, entrant: &EntrantView) -> AnyView {
    let (person, seen, fields) =
        (entrant.id, StoredValue::new(entrant.details.clone()), DetailFields::of(entrant.details.clone()));
    submission.on_success(move |_| {
        feed.entrants.read().get(&person).into_iter().for_each(|it| seen.set_value(it.details.clone()))
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        match fields.read() {
            Ok(details) => feed.send(submission, Command::Amend { person, seen: seen.get_value(), details }),
            Err(problem) => submission.refuse(problem.error),
        }
    };
    view! { <form on:submit=save>{fields.view()} <button class="button">"Save"</button></form> }.into_any()
}

fn account(feed: Feed, submission: Submission<bool>, entrant: &EntrantView) -> AnyView {
    let (person, member) = (entrant.id, RwSignal::new(entrant.member.clone().unwrap_or_default()));
    let link = move |event: SubmitEvent| {
        event.prevent_default();
        feed.send(submission, Command::Link { person, member: member.get_untracked() });
    };
    view! {
        <form class="field-row" on:submit=link>
            <label class="field">"Their account" <input autocomplete="off" autocapitalize="none" list="known-names" bind:value=member /></label>
            <button class="button">"Link"</button>
        </form>
    }
    .into_any()
}
