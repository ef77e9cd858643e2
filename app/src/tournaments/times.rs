//! Times as the viewer's own clock has them.

use js_sys::{Date, Object, Reflect};
use kempelen_game::{Millis, Timestamp};
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::pages::date_and_time;

fn date_at(moment: Timestamp) -> Date {
    Date::new(&JsValue::from_f64(moment.0 as f64))
}

/// The server does not know the viewer's time zone, so it is in UTC until the page has come to life.
pub fn local_time(moment: Timestamp) -> AnyView {
    let text = RwSignal::new(date_and_time(moment));
    Effect::new(move || {
        let style = Object::new();
        for (part, length) in [("dateStyle", "medium"), ("timeStyle", "short")] {
            Reflect::set(&style, &part.into(), &length.into()).ok();
        }
        text.set(date_at(moment).to_locale_string("default", &style).into());
    });
    view! { <time>{text}</time> }.into_any()
}

pub fn countdown(left: Millis) -> String {
    let seconds = left.0.max(0) / 1000;
    match seconds {
        ..3_600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        3_600..172_800 => format!("{} h {} min", seconds / 3_600, seconds / 60 % 60),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// As a `datetime-local` field holds it.
pub fn to_field(moment: Timestamp) -> String {
    let date = date_at(moment);
    let day = format!("{:04}-{:02}-{:02}", date.get_full_year(), date.get_month() + 1, date.get_date());
    format!("{day}T{:02}:{:02}", date.get_hours(), date.get_minutes())
}

pub fn from_field(text: &str) -> Option<Timestamp> {
    Some(Date::parse(text)).filter(|millis| millis.is_finite()).map(|millis| Timestamp(millis as i64))
}

pub fn wall_clock() -> Timestamp {
    Timestamp(Date::now() as i64)
}

pub fn time_zone() -> String {
    let format = js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &Object::new());
    Reflect::get(&format.resolved_options(), &"timeZone".into())
        .ok()
        .and_then(|zone| zone.as_string())
        .unwrap_or("UTC".to_owned())
}
