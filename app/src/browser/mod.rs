//! The browser's own facilities. These are called from effects and event handlers, which never run on the server.

pub mod socket;
pub mod sound;
pub mod speech;

use std::time::Duration;

use kempelen_game::Timestamp;
use leptos::ev::{EventDescriptor, KeyboardEvent};
use leptos::prelude::*;

/// A steady time, unrelated to the server's.
pub fn now() -> Timestamp {
    Timestamp(window().performance().map_or(0.0, |performance| performance.now()) as i64)
}

pub fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

/// A browser that refuses storage merely forgets the preference.
pub fn remember(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        storage.set_item(key, value).ok();
    }
}

/// What [`remember_in_tab`] kept, which lasts until the tab is closed.
pub fn recall_in_tab(key: &str) -> Option<String> {
    window().session_storage().ok()??.get_item(key).ok()?
}

pub fn remember_in_tab(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        storage.set_item(key, value).ok();
    }
}

pub fn set_root_attribute(name: &str, value: &str) {
    if let Some(root) = document().document_element() {
        root.set_attribute(name, value).ok();
    }
}

/// Scrolls no further than it takes to show the element.
pub fn reveal(element: &web_sys::Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Text that this browser keeps for its member until it is emptied, so that no login or closed tab loses it.
pub fn draft(name: &str) -> RwSignal<String> {
    let (text, name) = (RwSignal::new(String::new()), StoredValue::new(name.to_owned()));
    let key = move || format!("draft {} {}", crate::client::viewer_id().unwrap_or_default(), name.get_value());
    Effect::new(move || recall(&key()).into_iter().for_each(|kept| text.set(kept)));
    let keep = move |text: &String| match text.is_empty() {
        true => _ = window().local_storage().map(|storage| storage.map(|storage| storage.remove_item(&key()))),
        false => remember(&key(), text),
    };
    Effect::watch(move || text.get(), move |text, _, _| keep(text), false);
    text
}

pub fn has_focus(selector: &str) -> bool {
    document().active_element().is_some_and(|element| element.matches(selector) == Ok(true))
}

/// Whether a key is meant for the page as a whole, and not for a field or the browser.
pub fn is_page_key(event: &KeyboardEvent) -> bool {
    let is_typing = has_focus("input:not([type=checkbox]), select, textarea");
    !(is_typing || event.default_prevented() || event.alt_key() || event.ctrl_key() || event.meta_key())
}

/// Does `work` after a while, unless the calling effect runs again or ends first.
pub fn once_settled(delay: Duration, work: impl FnOnce() + 'static) {
    if let Ok(timer) = set_timeout_with_handle(work, delay) {
        on_cleanup(move || timer.clear());
    }
}

/// Repeats `work` for as long as the calling component is shown.
pub fn every(period: Duration, work: impl Fn() + Clone + 'static) {
    Effect::new(move || {
        if let Ok(timer) = set_interval_with_handle(work.clone(), period) {
            on_cleanup(move || timer.clear());
        }
    });
}

/// Listens on the window for as long as the calling component is shown.
pub fn listen<E>(event: E, handler: impl Fn(E::EventType) + Clone + 'static)
where
    E: EventDescriptor<EventType: wasm_bindgen::JsCast> + 'static,
{
    Effect::new(move || {
        let listener = window_event_listener(event.clone(), handler.clone());
        on_cleanup(move || listener.remove());
    });
}
