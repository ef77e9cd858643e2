//! The archive's pages.

pub mod calls;
mod collections;
pub mod cursor;
mod duplicates;
pub mod editor;
pub mod explorer;
mod filters;
mod game;
pub mod heading;
mod import;
mod job;
pub mod notation;
mod player;
mod results;
mod search;
mod search_state;
mod spellings;
mod tags;
mod upload;

use kempelen_archive::view::Search;
use leptos::prelude::*;

pub use self::collections::CollectionsPage;
pub use self::duplicates::DuplicatesPage;
pub use self::game::GamePage;
pub use self::player::PlayerPage;
pub use self::search::SearchPage;
use crate::pages::{address, counted, grouped};

pub const ABRIDGED: &str = "This game is too large to show whole, so some of its moves, comments or tags are left out. Its PGN in the archive has them all.";

pub fn search_address(search: &Search) -> String {
    address("/archive", search.fields())
}

/// Quotes ask for the whole name, and not for all that it may be short for.
fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

fn player_address(typed: &str) -> String {
    address("/archive/player", [("player", typed)])
}

fn duplicates_address(collection: i64) -> String {
    format!("/archive/duplicates?collection={collection}")
}

pub fn result_text(result: &str) -> String {
    result.replace("1/2", "½").replace('-', "–")
}

fn or_unknown(name: &str) -> String {
    if matches!(name, "" | "?") { "Unknown" } else { name }.to_owned()
}

/// A button that asks once more before it does what cannot be undone.
pub fn delete_button(question: String, delete: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    let is_asking = RwSignal::new(false);
    view! {
        <button type="button" class="button" hidden=is_asking on:click=move |_| is_asking.set(true)>
            {crate::widgets::icon(icondata_lu::LuTrash2)}
            "Delete"
        </button>
        <div class="archive-row confirm" hidden=move || !is_asking.get()>
            <span>{question}</span>
            <button type="button" class="button danger" on:click=move |_| delete()>"Delete for good"</button>
            <button type="button" class="button" on:click=move |_| is_asking.set(false)>"Keep"</button>
        </div>
    }
    .into_any()
}

/// A text field that edits `value`.
fn text_field(label: &'static str, hint: &'static str, value: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            {label}
            <input placeholder=hint autocomplete="off" value=value.get_untracked() bind:value=value />
        </label>
    }
    .into_any()
}
