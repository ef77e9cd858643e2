//! Takes over a tournament that was begun in another program.

use kempelen_game::tournaments::TournamentId;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::calls;
use crate::files;
use crate::submission::Submission;

/// It is sent as a list of numbers, four times as long.
const MAX_KIB: f64 = 250.0;

pub fn card() -> AnyView {
    let (submission, navigate) = (Submission::new(), use_navigate());
    submission.on_success(move |id: TournamentId| navigate(&format!("/tournaments/{id}"), Default::default()));
    let send = move |event: leptos::ev::Event| {
        if let Some(file) = files::take_chosen(&event) {
            submission.send(async move { calls::import(files::read(file, "A TRF file", MAX_KIB).await?).await });
        }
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
