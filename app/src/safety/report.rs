use kempelen_game::club::{NewReport, ReportReason};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;

use crate::browser;
use crate::pages::query;
use crate::problem::Problem;
use crate::submission::Submission;
use crate::widgets::field;

#[server(prefix = "/form", endpoint = "report", input = Json, client = crate::client::PageClient)]
async fn file_report(report: NewReport) -> Result<(), Problem> {
    Ok(crate::request::club().reports().file(&crate::request::principal(), report).await?)
}

/// The address names a `member` or a `game`.
#[component]
pub fn ReportPage() -> impl IntoView {
    let query = query().get_untracked();
    let (game, member) =
        (query.get("game").and_then(|id| id.parse().ok()), RwSignal::new(query.get("member").unwrap_or_default()));
    let (reason, note, submission) = (RwSignal::new(None), browser::draft("report"), Submission::new());
    submission.on_success(move |()| note.set(String::new()));
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let member = Some(member.get_untracked()).filter(|name| !name.trim().is_empty());
        match reason.get_untracked() {
            None => submission.refuse("Choose what it is about."),
            Some(_) if member.is_none() && game.is_none() => submission.refuse("Say whom it is about."),
            Some(reason) => {
                submission.send(file_report(NewReport { member, game, reason, note: note.get_untracked() }))
            }
        }
    };
    let option = move |known: ReportReason| {
        view! { <label class="switch"><input type="radio" name="reason" on:change=move |_| reason.set(Some(known)) /> {known.label()}</label> }
    };
    let (attached, hint) = match game {
        Some(_) => {
            ("The game and its chat go with it.", "Leave it empty to report your opponent, or the game as a whole.")
        }
        None => ("What that member has lately written goes with it.", ""),
    };
    let is_sent = move || submission.success().is_some();
    let back = game.map(|game: kempelen_game::GameId| format!("/{game}")).unwrap_or("/".to_owned());
    view! {
        <Title text="Report" />
        <section class="card account-card">
            <h1>"Tell the admins"</h1>
            <form on:submit=send hidden=is_sent>
                <p class="muted">"Only the club's admins see a report. " {attached}</p>
                {field("The member's name", "text", hint, member)}
                <fieldset class="stack"><legend>"What is it about?"</legend> {ReportReason::ALL.map(option)}</fieldset>
                <label class="field">"What has happened?" <textarea rows="4" maxlength="2000" bind:value=note></textarea></label>
                {submission.problem()}
                <button class="button primary wide">"Send the report"</button>
            </form>
            <p role="status">{move || is_sent().then_some("Thank you. The admins have your report. You can also block a member on their profile.")}</p>
            <a class="button" href=back hidden=move || !is_sent()>"Back"</a>
        </section>
    }
    .into_any()
}
