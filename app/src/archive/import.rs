//! Importing from the browser: the upload, and then its job's progress.

use std::time::Duration;

use kempelen_archive::view::{ImportCounts, ImportJob, JobState, Search};
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use send_wrapper::SendWrapper;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;
use web_sys::{File, ProgressEvent, XmlHttpRequest};

use super::calls::{cancel_import, list_imports};
use super::{address, counted, grouped, search_address};
use crate::browser;
use crate::problem::{FormProblem, Problem};
use crate::submission::Submission;
use crate::widgets::{icon, switch};

const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// Those that cannot be told from their bytes.
const ENCODINGS: [(&str, &str); 7] = [
    ("", "Detect"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("iso-8859-2", "Central European (ISO 8859-2)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("windows-1254", "Turkish (Windows-1254)"),
    ("windows-1257", "Baltic (Windows-1257)"),
    ("utf-16le", "UTF-16"),
];

#[derive(Clone, Copy)]
struct Imports {
    jobs: RwSignal<Vec<ImportJob>>,
    /// The request that is sending a file, and the percentage sent.
    upload: RwSignal<Option<(SendWrapper<XmlHttpRequest>, u8)>>,
    problem: RwSignal<Option<Problem>>,
}

pub fn panel(reload_collections: Callback<()>) -> AnyView {
    let Some(viewer) = crate::viewer::member() else {
        return view! {
            <p class="empty">
                <a class="link" href="/login?next=/archive/collections">"Log in"</a>
                " to import your own games."
            </p>
        }
        .into_any();
    };
    let (jobs, problem, is_polling) = (RwSignal::new(Vec::new()), RwSignal::new(None), StoredValue::new(false));
    let imports = Imports { jobs, upload: RwSignal::new(None), problem };
    let is_running = Memo::new(move |_| jobs.read().first().is_some_and(|job| job.state == JobState::Running));
    let poll = move || {
        is_polling.set_value(true);
        spawn_local(async move {
            let latest = list_imports().await;
            // The first answer may come after an upload that it knows nothing of.
            let is_current = |latest: &Vec<ImportJob>| jobs.try_with_untracked(|shown| newest(shown) <= newest(latest));
            if let Some(latest) = latest.ok().filter(|latest| is_current(latest) == Some(true)) {
                jobs.set(latest);
            }
            is_polling.try_set_value(false);
        });
    };
    Effect::new(poll);
    browser::every(POLL_INTERVAL, move || {
        if is_running.get_untracked() && !is_polling.get_value() {
            poll();
        }
    });
    Effect::watch(move || is_running.get(), move |_, _, _| reload_collections.run(()), false);
    view! {
        <section aria-label="Import" >
            <div class="card archive-import" hidden=is_running>
                <h2>"Import games"</h2>
                {form(imports, viewer.admin)}
            </div>
            <For each=move || jobs.get() key=|job| job.id children=move |job| job_card(imports, job) />
        </section>
    }
    .into_any()
}

fn newest(jobs: &[ImportJob]) -> Option<i64> {
    jobs.first().map(|job| job.id)
}

fn form(imports: Imports, is_admin: bool) -> AnyView {
    let (chooser, private) = (NodeRef::<Input>::new(), RwSignal::new(false));
    let [collection, encoding] = [(); 2].map(|()| RwSignal::new(String::new()));
    // What was pasted stays until all of it has been taken, so that a wrong move can be mended.
    let (pasted, pasted_job) = (browser::draft("import"), RwSignal::new(None::<(i64, String)>));
    Effect::new(move || {
        let Some((id, sent)) = pasted_job.get() else { return };
        let is_taken = |job: &ImportJob| job.id == id && job.state == JobState::Done && job.counts.rejected == 0;
        if imports.jobs.read().iter().any(is_taken) && *pasted.read_untracked() == sent {
            pasted_job.set(None);
            pasted.set(String::new());
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if imports.upload.read_untracked().is_some() {
            return;
        }
        let file = chooser.get_untracked().and_then(|chooser| chooser.files()?.get(0));
        let text = pasted.get_untracked();
        let refuse = |error: &str| imports.problem.set(Some(Problem::new(error.to_owned())));
        if file.is_none() && text.trim().is_empty() {
            return refuse("Choose a file, or paste some PGN.");
        }
        let (name, encoding) = file
            .as_ref()
            .map_or(("Pasted text".to_owned(), String::new()), |file| (file.name(), encoding.get_untracked()));
        let (collection, private) = (collection.get_untracked(), private.get_untracked().to_string());
        let fields = [("file", &*name), ("collection", &collection), ("private", &private), ("encoding", &encoding)];
        let (is_file, sent) = (file.is_some(), text.clone());
        let clear = move |job| match chooser.get_untracked() {
            Some(chooser) if is_file => chooser.set_value(""),
            _ => pasted_job.set(Some((job, sent))),
        };
        if send(imports, &address("/api/archive/imports", fields), file, &text, clear).is_err() {
            refuse("The browser could not start the upload.");
        }
    };
    let destination = match is_admin {
        true => view! {
            <label class="field">
                "Collection"
                <input list="club-collections" placeholder="Imported games" bind:value=collection />
            </label>
            {switch("Private: only admins can search it", private)}
        }
        .into_any(),
        false => {
            view! { <small>"They go into your own collection, which is private until you share it."</small> }.into_any()
        }
    };
    let sent = move || imports.upload.with(|upload| upload.as_ref().map(|&(_, percent)| percent));
    let stop = move |_| imports.upload.get_untracked().into_iter().for_each(|(request, _)| drop(request.abort()));
    view! {
        <form on:submit=submit>
            <label class="field">
                "File"
                <input type="file" node_ref=chooser />
                <small>"PGN, plain or packed as zip, gz, bz2 or zst"</small>
            </label>
            <label class="field">"Or paste PGN" <textarea rows="4" spellcheck="false" bind:value=pasted></textarea></label>
            {destination}
            <details>
                <summary>"Accents come out wrong?"</summary>
                <label class="field">
                    "Encoding"
                    <select bind:value=encoding>
                        {ENCODINGS.map(|(value, label)| view! { <option value=value>{label}</option> })}
                    </select>
                </label>
            </details>
            <FormProblem problem=imports.problem />
            <button class="button primary" hidden=move || sent().is_some() >
                {icon(icondata_lu::LuUpload)}
                "Import"
            </button>
            <div class="archive-row" hidden=move || sent().is_none()>
                "Uploading"
                <progress class="grow" aria-label="Upload" max="100" value=move || sent().unwrap_or(0)></progress>
                <button type="button" class="button" on:click=stop>"Stop"</button>
            </div>
        </form>
    }
    .into_any()
}

/// Unlike `fetch`, this kind of request tells how much it has sent.
fn send(
    imports: Imports,
    url: &str,
    file: Option<File>,
    text: &str,
    accepted: impl FnOnce(i64) + 'static,
) -> Result<(), JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open("POST", url)?;
    if let Some(id) = crate::client::viewer_id() {
        request.set_request_header(crate::VIEWER_HEADER, &id)?;
    }
    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        let percent = (100.0 * event.loaded() / event.total()) as u8;
        imports.upload.try_update(|upload| upload.iter_mut().for_each(|(_, sent)| *sent = percent));
    });
    request.upload()?.set_onprogress(Some(&on_progress.into_js_value().into()));
    let on_end = Closure::once_into_js(move || {
        let Some((request, _)) = imports.upload.try_update(Option::take).flatten() else { return };
        let reply = request.response_text().ok().flatten().unwrap_or_default();
        if let Ok(job) = serde_json::from_str::<ImportJob>(&reply) {
            accepted(job.id);
            return imports.jobs.update(|jobs| jobs.insert(0, job));
        }
        let broken = Problem::new("The upload did not finish, so nothing was imported.".to_owned());
        imports.problem.set(Some(serde_json::from_str(&reply).unwrap_or(broken)));
    });
    request.set_onloadend(Some(&on_end.into()));
    match file {
        Some(file) => request.send_with_opt_blob(Some(&file))?,
        None => request.send_with_opt_str(Some(text))?,
    }
    imports.problem.set(None);
    imports.upload.set(Some((SendWrapper::new(request), 0)));
    Ok(())
}

fn job_card(imports: Imports, first: ImportJob) -> AnyView {
    let (id, file) = (first.id, first.file.clone());
    let games = search_address(&Search { collection: first.collection.to_string(), ..Search::default() });
    let job = Memo::new(move |_| imports.jobs.read().iter().find(|job| job.id == id).unwrap_or(&first).clone());
    let is_running = move || job.read().state == JobState::Running;
    let state = move || match job.read().state {
        JobState::Running => "Importing",
        JobState::Done => "Done",
        JobState::Cancelled => "Cancelled",
        JobState::Failed => "Stopped",
    };
    let counts = move || {
        let ImportCounts { imported, duplicates, rejected } = job.read().counts;
        format!("{} imported, {}, {} rejected", grouped(imported), counted(duplicates, "duplicate"), grouped(rejected))
    };
    let cancelling = Submission::new();
    let cancel = move |_| cancelling.send(cancel_import(id));
    let rejections = move || job.get().rejections.into_iter().map(|why| view! { <li>{why}</li> }).collect_view();
    let why = move || match job.with(|job| (job.rejections.len() as u64, job.counts.rejected)) {
        (listed, rejected) if listed < rejected => format!("Why the first {listed} were rejected"),
        _ => "Why games were rejected".to_owned(),
    };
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
            {cancelling.problem()}
            <FormProblem problem=Signal::derive(move || job.get().failure.map(Problem::new)) />
            <details hidden=move || job.read().rejections.is_empty()>
                <summary>{why}</summary>
                <ul>{rejections}</ul>
            </details>
        </article>
    }
    .into_any()
}
