//! Takes over a tournament that was begun in another program.

use kempelen_game::tournaments::TournamentId;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use wasm_bindgen_futures::JsFuture;

use super::calls;
use crate::problem::Problem;
use crate::submission::Submission;

/// It is sent as a list of numbers, four times as long.
const MAX_KIB: f64 = 250.0;

pub fn card() -> AnyView {
    let (submission, navigate) = (Submission::new(), use_navigate());
    submission.on_success(move |id: TournamentId| navigate(&format!("/tournaments/{id}"), Default::default()));
    let send = move |event: leptos::ev::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // So that the same file can be chosen again, once it is mended.
        input.set_value("");
        if file.size() > MAX_KIB * 1024.0 {
            return submission.refuse(format!("A TRF file may have up to {MAX_KIB} KiB."));
        }
        submission.send(async move {
            let bytes = JsFuture::from(file.array_buffer())
                .await
                .map_err(|_| Problem::new("The file cannot be read.".to_owned()))?;
            calls::import(js_sys::Uint8Array::new(&bytes).to_vec()).await
        });
    };
    view! {
        <section class="card stack">
            <h2>"Or go on with one from another program"</h2>
            <label class="field">"Its TRF file" <input type="file" on:change=send /></label>
            {submission.problem()}
        </section>
    }
    .into_any()
}
