//! One case: the wait for its report, the report, and the admin's decision.

use kempelen_fair_play::{Case, CaseState, NoteEdit, Outcome, Report};
use kempelen_game::club::{AdminAction, ErrorKind};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;

use super::calls::{load_case, settle_case};
use super::{POLL_INTERVAL, QUEUE_PATH, badge, origin_in_words, report};
use crate::admin::administer;
use crate::browser;
use crate::pages::confirm;
use crate::problem::{FormProblem, Problem, dead_end, when_loaded};
use crate::submission::Submission;

#[component]
pub fn CasePage() -> impl IntoView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("id").unwrap_or_default(), load_case), page)
}

/// Follows a waiting case until it has its report, or can no longer be seen.
fn page((first, first_report): (Case, Option<Report>)) -> AnyView {
    let (id, case, report) = (first.id, RwSignal::new(first), RwSignal::new(first_report));
    let trouble = RwSignal::new(None::<Problem>);
    // Its member has been deleted, or the viewer is no longer an admin.
    let refusal = Memo::new(move |_| {
        let is_refusal = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::Unidentified | ErrorKind::Forbidden);
        trouble.get().filter(|problem| problem.kind.is_some_and(is_refusal))
    });
    let is_awaited = Memo::new(move |_| case.read().state == CaseState::Waiting && refusal.read().is_none());
    browser::every(POLL_INTERVAL, move || {
        if is_awaited.get_untracked() {
            spawn_local(async move {
                let answer = load_case(id.to_string()).await;
                // A slow answer must not undo a later one.
                if is_awaited.try_get_untracked() == Some(true) {
                    trouble.set(answer.as_ref().err().cloned());
                    if let Ok((fresh, fresh_report)) = answer {
                        case.set(fresh);
                        report.set(fresh_report);
                    }
                }
            });
        }
    });
    (move || refusal.get().map_or_else(|| untrack(|| content(case, report, trouble.into())), dead_end)).into_any()
}

fn content(case: RwSignal<Case>, report: RwSignal<Option<Report>>, trouble: Signal<Option<Problem>>) -> AnyView {
    let first = case.get_untracked();
    let (player, origin) = (first.player.clone(), origin_in_words(&first));
    let profile = first.member.map(|_| view! { <a class="link" href=format!("/@/{player}")>"Profile"</a> });
    let is_waiting = Memo::new(move |_| case.read().state == CaseState::Waiting);
    let state = move || match case.get() {
        Case { outcome: Some(Outcome::Failed { reason }), .. } => view! { <p class="problem">{reason}</p> }.into_any(),
        Case { outcome: None, .. } => {
            view! { <p class="empty">"The referee works in the background. You can leave this page and come back."</p> }
                .into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <Title text=format!("Fair play: {player}") />
        <div class="page fair-play">
            <a class="link" href=QUEUE_PATH>"← The review queue"</a>
            <header>
                <div class="names">
                    <h1><bdi>{player.clone()}</bdi></h1>
                    <span role="status">{move || badge(&case.read())}</span>
                    {profile}
                </div>
                <small>{origin}</small>
            </header>
            {state}
            <FormProblem problem=trouble />
            {move || report.get().map(|report| report::sections(report, case.read_untracked().looks))}
            {move || (!is_waiting.get()).then(|| decision(case))}
            {standing(case)}
        </div>
    }
    .into_any()
}

/// Nothing for a player who is only a name in the archive.
fn standing(case: RwSignal<Case>) -> Option<AnyView> {
    let Case { member, player, .. } = case.get_untracked();
    let (member, submission, is_suspended) = (member?, Submission::new(), Memo::new(move |_| case.read().is_suspended));
    submission.on_success(move |suspended| case.write().is_suspended = suspended);
    let question = format!("Suspend {player}?");
    let change = move |_| {
        let suspended = !is_suspended.get_untracked();
        if !suspended || confirm(&question) {
            submission
                .send(async move { administer(AdminAction::Suspend { member, suspended }).await.map(|_| suspended) });
        }
    };
    let card = view! {
        <section class="card stack">
            <h2><bdi>{player}</bdi> {move || if is_suspended.get() { " is suspended" } else { " may play" }}</h2>
            <div class="buttons">
                <button type="button" class="button" class:danger=move || !is_suspended.get() on:click=change>
                    {move || if is_suspended.get() { "Reinstate" } else { "Suspend" }}
                </button>
            </div>
            {submission.problem()}
        </section>
    };
    Some(card.into_any())
}

fn decision(case: RwSignal<Case>) -> AnyView {
    let saved = Memo::new(move |_| case.read().note.clone());
    let note = crate::browser::draft_of(&format!("note {}", case.read_untracked().id), saved.into());
    let is_closed = move || case.read().state == CaseState::Closed;
    let submission = Submission::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Case { id, state, note: seen, .. } = case.get_untracked();
        let edit = Some(NoteEdit { seen, typed: note.get_untracked() }).filter(|edit| edit.typed != edit.seen);
        submission.send(async move {
            let outcome = settle_case(id, state != CaseState::Closed, edit).await;
            if let Ok((fresh, _)) = load_case(id.to_string()).await {
                // After a refusal the typed note stays, and so does what the button would do.
                let state = if outcome.is_ok() { fresh.state } else { state };
                if outcome.is_ok() {
                    note.try_set(fresh.note.clone());
                }
                case.try_set(Case { state, ..fresh });
            }
            outcome
        });
    };
    view! {
        <section class="card stack">
            <h2>{move || if is_closed() { "This case is closed" } else { "This case is open" }}</h2>
            <form class="decision" on:submit=submit>
                <label class="field">"A note for other admins" <input value=saved.get_untracked() bind:value=note /></label>
                <button class="button">
                    {move || if is_closed() { "Reopen the case" } else { "Close the case" }}
                </button>
            </form>
            {submission.problem()}
        </section>
    }
    .into_any()
}
