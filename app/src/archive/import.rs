//! The form that imports from the browser, and the list of the latest imports.

use std::time::Duration;

use kempelen_archive::view::{ImportJob, JobState};
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::{Blob, File, FormData};

use super::calls::list_imports;
use super::upload::Upload;
use super::{address, job};
use crate::browser;
use crate::problem::{FormProblem, Problem};
use crate::widgets::{icon, switch};

const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// A few names may be too little to tell these apart.
const ENCODINGS: [(&str, &str); 8] = [
    ("", "Detect"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("iso-8859-2", "Central European (ISO 8859-2)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("windows-1254", "Turkish (Windows-1254)"),
    ("windows-1257", "Baltic (Windows-1257)"),
    ("utf-16le", "UTF-16"),
];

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
    let (jobs, is_polling) = (RwSignal::new(Vec::<ImportJob>::new()), StoredValue::new(false));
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
                {form(jobs, viewer.admin)}
            </div>
            <For each=move || jobs.get() key=|job| job.id children=move |first| job::card(jobs, first) />
        </section>
    }
    .into_any()
}

fn newest(jobs: &[ImportJob]) -> Option<i64> {
    jobs.first().map(|job| job.id)
}

fn form(jobs: RwSignal<Vec<ImportJob>>, is_admin: bool) -> AnyView {
    let (chooser, upload) = (NodeRef::<Input>::new(), RwSignal::from(Upload::signal()));
    let [private, restore] = [(); 2].map(|()| RwSignal::new(false));
    let [collection, encoding] = [(); 2].map(|()| RwSignal::new(String::new()));
    // What was pasted stays until all of it has been taken, so that a wrong move can be mended.
    let (pasted, sent_text, pasted_job) = (browser::draft("import"), StoredValue::new(None), RwSignal::new(None));
    Effect::new(move || {
        let Upload::Accepted(job) = upload.get() else { return };
        upload.set(Upload::Idle);
        chooser.get_untracked().iter().for_each(|chooser| chooser.set_value(""));
        pasted_job.set(Some(job.id));
        if newest(&jobs.read_untracked()) < Some(job.id) {
            jobs.write().insert(0, job);
        }
    });
    Effect::new(move || {
        let is_whole =
            |job: &ImportJob| job.state == JobState::Done && job.counts.rejected + job.counts.skipped_files == 0;
        let is_taken = jobs.read().iter().any(|job| Some(job.id) == pasted_job.get() && is_whole(job));
        if is_taken && sent_text.get_value() == Some(pasted.get_untracked()) {
            sent_text.set_value(None);
            pasted.set(String::new());
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if upload.read_untracked().percent().is_some() {
            return;
        }
        let list = chooser.get_untracked().and_then(|chooser| chooser.files());
        let files: Vec<File> = list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect();
        let text = pasted.get_untracked();
        let refuse = |error: &str| upload.set(Upload::Failed(Problem::new(error.to_owned())));
        if files.is_empty() && text.trim().is_empty() {
            return refuse("Choose a file, or paste some PGN.");
        }
        let [collection, encoding] = [collection, encoding].map(|field| field.get_untracked());
        let [private, restore] = [private, restore].map(|switch| switch.get_untracked().to_string());
        let fields = [
            ("collection", &*collection),
            ("private", &private),
            ("encoding", &encoding),
            ("restore_deleted", &restore),
        ];
        match form_data(&files, &text).and_then(|form| Upload::send(&address("/api/archive/imports", fields), &form)) {
            Ok(()) => {
                pasted_job.set(None);
                sent_text.set_value(Some(text));
            }
            Err(_) => refuse("The browser could not start the upload."),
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
        false => view! {
            <small>"They go into your own collection. Other members see it only if you share it, but admins can read it."</small>
        }
        .into_any(),
    };
    let sent = move || upload.read().percent();
    let problem = Signal::derive(move || if let Upload::Failed(problem) = upload.get() { Some(problem) } else { None });
    view! {
        <form on:submit=submit>
            <label class="field">
                "Files"
                <input type="file" multiple node_ref=chooser />
                <small>"PGN, PDN, or a Scid or ChessBase database: choose all of its files, or a zip of them."</small>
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
            <details>
                <summary>"Deleted a game by mistake?"</summary>
                {switch("Also import games that were deleted from the collection", restore)}
            </details>
            <FormProblem problem />
            <button class="button primary" hidden=move || sent().is_some() >
                {icon(icondata_lu::LuUpload)}
                "Import"
            </button>
            <div class="archive-row" hidden=move || sent().is_none()>
                "Uploading"
                <progress class="grow" aria-label="Upload" max="100" value=move || sent().unwrap_or(0)></progress>
                <button type="button" class="button" on:click=|_| Upload::stop()>"Stop"</button>
            </div>
        </form>
    }
    .into_any()
}

fn form_data(files: &[File], pasted: &str) -> Result<FormData, JsValue> {
    let form = FormData::new()?;
    for file in files {
        form.append_with_blob_and_filename("file", file, &file.name())?;
    }
    if !pasted.trim().is_empty() {
        // The mark says that it is UTF-8, whatever encoding was chosen for the files.
        let text = Blob::new_with_str_sequence(&vec![JsValue::from(format!("\u{feff}{pasted}"))].into())?;
        form.append_with_blob_and_filename("file", &text, "Pasted text")?;
    }
    Ok(form)
}
