//! An import's progress, and its report.

use kempelen_archive::view::{ImportCounts, ImportJob, JobState, Search};
use leptos::prelude::*;

use super::calls::cancel_import;
use super::{counted, duplicates_address, grouped, search_address};
use crate::problem::{FormProblem, Problem};
use crate::submission::Submission;

pub fn card(jobs: RwSignal<Vec<ImportJob>>, first: ImportJob) -> AnyView {
    let (id, file) = (first.id, first.file.clone());
    let job = Memo::new(move |_| jobs.read().iter().find(|job| job.id == id).unwrap_or(&first).clone());
    let collection = move || job.read().collection.unwrap_or_default();
    let games = move || match job.read().counts {
        ImportCounts { imported, checkers, .. } if checkers == imported => {
            format!("/checkers/archive?collection={}", collection())
        }
        _ => search_address(&Search { collection: collection().to_string(), ..Search::default() }),
    };
    let is_running = move || job.read().state == JobState::Running;
    let state = move || match job.read().state {
        JobState::Running => "Importing",
        JobState::Done => "Done",
        JobState::Cancelled => "Cancelled",
        JobState::Failed => "Stopped",
    };
    let counts = move || {
        let ImportCounts { imported, duplicates, rejected, .. } = job.read().counts;
        format!("{} imported, {}, {} rejected", grouped(imported), counted(duplicates, "duplicate"), grouped(rejected))
    };
    let cancelling = Submission::new();
    let cancel = move |_| cancelling.send(cancel_import(id));
    let rejections = move || job.get().rejections.into_iter().map(|why| view! { <li>{why}</li> }).collect_view();
    let why = move || match job.with(|job| (job.rejections.len() as u64, job.counts.rejected)) {
        (listed, rejected) if listed < rejected => format!("Why the first {listed} were rejected"),
        _ => "Why games were rejected".to_owned(),
    };
    let further = move || {
        job.read()
            .counts
            .further()
            .map(|(label, count)| view! { <li>{format!("{label}: {}", grouped(count))}</li> })
            .collect_view()
    };
    let notes = move || job.get().notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view();
    let lookalikes = move || format!("{} may be in the collection twice", counted(job.read().lookalikes, "game"));
    view! {
        <article class="card archive-job">
            <div class="archive-row">
                <h3 class="grow">{file}</h3>
                <span role="status">{state}</span>
            </div>
            <div class="archive-row" hidden=move || !is_running()>
                <progress class="grow" aria-label="Import" max="100" value=move || job.read().percent></progress>
                <button type="button" class="button" on:click=cancel>"Cancel"</button>
            </div>
            <div class="archive-row">
                <span class="muted grow">{counts}</span>
                <a class="link" href=games hidden=move || is_running() || job.read().counts.imported == 0>"See the games"</a>
            </div>
            <ul class="muted" hidden=move || job.read().counts.further().next().is_none()>{further}</ul>
            <a class="link" href=move || duplicates_address(collection()) hidden=move || job.read().lookalikes == 0>{lookalikes}</a>
            {cancelling.problem()}
            <FormProblem problem=Signal::derive(move || job.get().failure.map(Problem::new)) />
            <details hidden=move || job.read().rejections.is_empty()>
                <summary>{why}</summary>
                <ul>{rejections}</ul>
            </details>
            <details hidden=move || job.read().notes.is_empty()>
                <summary>"Encodings, and what was left out"</summary>
                <ul>{notes}</ul>
            </details>
        </article>
    }
    .into_any()
}
