//! Full screen and picture-in-picture, where the browser has them.

use icondata_lu as icons;
use js_sys::{Function, Promise, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlVideoElement;

use crate::widgets::icon_button;

/// An iPhone has only the second.
const FULL_SCREEN: &[&str] = &["requestFullscreen", "webkitEnterFullscreen"];
const PICTURE_IN_PICTURE: &[&str] = &["requestPictureInPicture"];

pub fn buttons(screen: HtmlVideoElement) -> AnyView {
    let offer = |shape, label, names: &[&str]| {
        let method = names.iter().find_map(|name| property(&screen, name).dyn_into::<Function>().ok())?;
        let call = StoredValue::new_local((method, screen.clone()));
        Some(icon_button(shape, label, move || call.with_value(|(method, screen)| disregard(method.call0(screen)))))
    };
    view! {
        <div class="screen-buttons">
            {offer(icons::LuPictureInPicture2, "Picture in picture", PICTURE_IN_PICTURE)}
            {offer(icons::LuMaximize, "Full screen", FULL_SCREEN)}
        </div>
    }
    .into_any()
}

/// Whether the page is in view, or its video floats above other windows.
pub fn is_in_view() -> bool {
    !document().hidden() || property(&document(), "pictureInPictureElement").is_truthy()
}

pub fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// A browser may decline, at once or later, and then the picture just stays as it is.
pub fn disregard(outcome: Result<impl Into<JsValue>, JsValue>) {
    if let Ok(promise) = outcome.and_then(|value| value.into().dyn_into::<Promise>()) {
        spawn_local(async move { drop(promise.await) });
    }
}
