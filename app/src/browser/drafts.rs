//! Text that this browser keeps for its member, so that no login or closed tab loses it.

use leptos::prelude::*;

use super::storage::{forget, keys, recall, remember};

fn prefix() -> String {
    format!("draft {} ", crate::client::viewer_id().unwrap_or_default())
}

/// For a field that begins empty.
pub fn draft(name: &str) -> RwSignal<String> {
    draft_of(name, Signal::stored(String::new()))
}

/// For a field that shows `saved` until it is edited, and again once it has been emptied and `saved` changes.
pub fn draft_of(name: &str, saved: Signal<String>) -> RwSignal<String> {
    let (text, name) = (RwSignal::new(String::new()), StoredValue::new(name.to_owned()));
    let key = move || prefix() + &name.read_value();
    Effect::new(move |was_saved: Option<String>| {
        let saved = saved.get();
        match was_saved {
            None => text.set(recall(&key()).unwrap_or_else(|| saved.clone())),
            Some(was_saved) if text.with_untracked(|text| text.is_empty() || *text == was_saved) => {
                text.set(saved.clone())
            }
            Some(_) => {}
        }
        saved
    });
    let keep = move |text: &String| match text.is_empty() || *text == *saved.read_untracked() {
        true => forget(&key()),
        false => remember(&key(), text),
    };
    Effect::watch(move || text.get(), move |text, _, _| keep(text), false);
    text
}

/// For logging out, since the next to use a club's tablet is someone else.
pub fn forget_drafts() {
    keys().into_iter().filter(|key| key.starts_with(&prefix())).for_each(|key| forget(&key));
}
