//! A game's tags, and correcting or deleting it.

use kempelen_archive::view::{Search, StoredGame};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;

use super::calls::{correct_game, delete_game};
use super::heading::Heading;
use super::{delete_button, result_text, search_address, text_field};
use crate::submission::Submission;
use crate::widgets::button;

/// Loads the game again, after it was corrected.
#[derive(Clone, Copy)]
pub struct Reload(pub Callback<()>);

/// These are offered for correction even when a game lacks them.
const USUAL_TAGS: [&str; 8] = ["Event", "Site", "Date", "Round", "White", "Black", "WhiteElo", "BlackElo"];

pub fn details(game: StoredGame) -> AnyView {
    let is_editing = RwSignal::new(false);
    let content = move || if is_editing.get() { form(&game, is_editing) } else { list(&game, is_editing) };
    view! { <details class="card archive-tags"><summary>"Details"</summary> {content}</details> }.into_any()
}

fn list(game: &StoredGame, is_editing: RwSignal<bool>) -> AnyView {
    let (id, deletion, navigate) = (game.id, Submission::new(), use_navigate());
    deletion.on_success(move |()| navigate("/archive", NavigateOptions::default()));
    let title = Heading { tags: game.tags.clone(), result: game.result.clone() }.title();
    let actions = game.collection.manageable.then(|| {
        view! {
            <div class="archive-row">
                {button(icondata_lu::LuPencil, "Correct the tags", move || is_editing.set(true))}
                {delete_button(format!("Delete {title}?"), move || deletion.send(delete_game(id)))}
            </div>
            {deletion.problem()}
        }
    });
    let collection = search_address(&Search { collection: game.collection.id.to_string(), ..Search::default() });
    view! {
        <dl>
            {game.tags.iter().cloned().map(|(name, value)| view! { <dt>{name}</dt> <dd>{value}</dd> }).collect_view()}
            <dt>"Collection"</dt>
            <dd><a class="link" href=collection>{game.collection.name.clone()}</a></dd>
        </dl>
        {actions}
    }
    .into_any()
}

fn form(game: &StoredGame, is_editing: RwSignal<bool>) -> AnyView {
    let missing =
        USUAL_TAGS.into_iter().filter(|usual| !game.tags.iter().any(|(name, _)| name.eq_ignore_ascii_case(usual)));
    let tags = game.tags.iter().cloned().chain(missing.map(|name| (name.to_owned(), String::new())));
    let tags: Vec<_> = tags.map(|(name, seen)| (name, RwSignal::new(seen.clone()), seen)).collect();
    let (new_name, new_value) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let (id, result, correction) = (game.id, RwSignal::new(game.result.clone()), Submission::new());
    let fields = tags
        .iter()
        .cloned()
        .map(|(name, value, _)| view! { <label class="field">{name} <input bind:value=value /></label> });
    let fields = fields.collect_view();
    let results =
        ["1-0", "1/2-1/2", "0-1", "*"].map(|value| view! { <option value=value>{result_text(value)}</option> });
    let Reload(reload) = expect_context();
    correction.on_success(move |()| reload.run(()));
    let seen_result = game.result.clone();
    // Only what was changed here is sent, so that an old form cannot undo a correction made elsewhere.
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let changed = tags.iter().filter(|(_, value, seen)| *value.read_untracked() != *seen);
        let tags = changed.map(|(name, value, _)| (name.clone(), value.get_untracked()));
        let added =
            Some((new_name.get_untracked(), new_value.get_untracked())).filter(|(_, value)| !value.trim().is_empty());
        let tags = tags.chain(added).collect();
        let saving = correct_game(id, tags, Some(result.get_untracked()).filter(|result| *result != seen_result));
        correction.send(saving);
    };
    view! {
        <form on:submit=save>
            <div class="archive-fields">
                {fields}
                {text_field("New tag", "Annotator", new_name)}
                {text_field("Its value", "", new_value)}
                <label class="field">"Result" <select bind:value=result>{results}</select></label>
            </div>
            <small>"A tag that is left empty is removed."</small>
            {correction.problem()}
            <div class="archive-row">
                <button class="button primary">"Save"</button>
                <button type="button" class="button" on:click=move |_| is_editing.set(false)>"Cancel"</button>
            </div>
        </form>
    }
    .into_any()
}
