//! The browser's own facilities. These are called from effects and event handlers, which never run on the server.

mod drafts;

pub mod socket;
pub mod sound;
pub mod speech;
mod storage;

use std::time::Duration;

use kempelen_game::Timestamp;
use leptos::ev::{EventDescriptor, KeyboardEvent};
use leptos::prelude::*;

pub use self::drafts::{draft, draft_of, forget_drafts};
pub use self::storage::{forget, recall, recall_in_tab, remember, remember_in_tab};

/// A steady time, unrelated to the server's.
pub fn now() -> Timestamp {
    Timestamp(window().performance().map_or(0.0, |performance| performance.now()) as i64)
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

pub async fn sleep(delay: Duration) {
    let timer = js_sys::Promise::new(&mut |resolve, _| {
        window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, delay.as_millis() as i32).ok();
    });
    wasm_bindgen_futures::JsFuture::from(timer).await.ok();
}

/// A number for one request, which no other has.
pub fn nonce() -> i64 {
    (js_sys::Math::random() * js_sys::Number::MAX_SAFE_INTEGER) as i64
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
