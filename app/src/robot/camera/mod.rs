//! A board's picture: live video, or else stills, or else a line that says why there is neither.

mod controls;
pub mod grid;
mod player;
mod whep;

use std::time::Duration;

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, Camera, Condition};
use kempelen_game::bridge::STILL_INTERVAL;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use self::player::Video;
use super::feed::Feed;
use crate::browser;
use crate::widgets::button;

/// One refusal may only mean that another viewer asked in the same second.
const MISSED_STILLS: u32 = 2;
const STILL_RETRY: Duration = Duration::from_secs(8);

pub fn picture(feed: Feed) -> AnyView {
    let camera = feed.part(|board| board.camera);
    (move || match camera.get() {
        Camera::Absent => ().into_any(),
        Camera::Live { .. } => live(feed),
        other => {
            view! { <div class="camera"><p class="camera-note" role="status">{other.trouble()}</p></div> }.into_any()
        }
    })
    .into_any()
}

fn live(feed: Feed) -> AnyView {
    let (screen, video) = (NodeRef::new(), RwSignal::new(Video::Connecting));
    Effect::new(move || {
        if let Some(screen) = screen.get() {
            spawn_local_scoped_with_cancellation(player::run(feed, screen, video));
        }
    });
    let is_playing = Memo::new(move |_| video.get() == Video::Playing);
    let is_unavailable = Memo::new(move |_| matches!(video.get(), Video::Unavailable(_)));
    // Absent until the first still has come, or failed to.
    let has_still = RwSignal::new(None);
    let shows_still = move || is_unavailable.get() && has_still.get() == Some(true);
    let is_showing = move || is_playing.get() || shows_still();
    let note = move || match (video.get(), has_still.get()) {
        (Video::Playing, _) => None,
        (Video::Unavailable(why), Some(true)) => Some(format!("{why} Showing a still picture each second.")),
        (Video::Unavailable(why), Some(false)) => Some(format!("{why} Showing the digital board alone.")),
        _ => Some("Connecting to the camera…".to_owned()),
    };
    let is_simulated = feed.board.read_untracked().simulated;
    let label = if is_simulated { "Simulated camera" } else { "The board's camera" };
    let needs_help = feed.part(|board| matches!(board.condition, Condition::NeedsHelp { .. }));
    view! {
        <div class="camera" class:replaces-diagram=move || is_showing() && !needs_help.get()>
            <div class="screen" hidden=move || !is_showing()>
                <video node_ref=screen aria-label=label hidden=move || !is_playing.get() muted playsinline></video>
                {move || is_unavailable.get().then(|| stills(feed, label, has_still))}
                <span class="badge" class:live=is_playing>{move || if is_playing.get() { "Live" } else { "Stills" }}</span>
                {move || is_playing.get().then(|| screen.get().map(controls::buttons))}
            </div>
            <p class="camera-note" role="status">{note}</p>
        </div>
    }
    .into_any()
}

/// Asks for each picture only when the last has come, so a slow line gets fewer and none waits in a queue.
fn stills(feed: Feed, label: &'static str, has_still: RwSignal<Option<bool>>) -> AnyView {
    has_still.set(None);
    // A page may reuse a picture whose address it has loaded before, so each has a new one.
    let (serial, misses) = (RwSignal::new(js_sys::Date::now() as u64), StoredValue::new(0));
    let due_at = StoredValue::new(None);
    let arrived = move |is_good: bool| {
        misses.update_value(|misses| *misses = if is_good { 0 } else { *misses + 1 });
        let has_given_up = misses.get_value() >= MISSED_STILLS;
        if is_good || has_given_up {
            has_still.set(Some(is_good));
        }
        due_at.set_value(Some(browser::now() + if has_given_up { STILL_RETRY } else { STILL_INTERVAL }.into()));
    };
    browser::every(STILL_INTERVAL / 10, move || {
        if due_at.get_value().is_some_and(|due| browser::now() >= due) && !document().hidden() {
            due_at.set_value(None);
            *serial.write() += 1;
        }
    });
    let source = move || format!("/video/{}/still?n={}", feed.id, serial.get());
    view! { <img alt=label src=source on:load=move |_| arrived(true) on:error=move |_| arrived(false) /> }.into_any()
}

pub fn operator_controls(feed: Feed) -> AnyView {
    let (asker, camera) = (feed.asker(), feed.part(|board| board.camera));
    let switch = move || match camera.get() {
        Camera::Off => {
            button(icons::LuVideo, "Switch the camera on", asker.on_press(BoardRequest::SwitchCamera { on: true }))
        }
        _ => {
            button(icons::LuVideoOff, "Switch the camera off", asker.on_press(BoardRequest::SwitchCamera { on: false }))
        }
    };
    let state = move || match camera.get() {
        Camera::Absent => {
            "This board has no camera. Set one in the bridge's settings, or publish from a tool like OBS."
        }
        Camera::Off => "Nobody gets video or stills.",
        camera => camera.trouble().unwrap_or("Anyone can watch, with no account. Sound is never sent to viewers."),
    };
    view! {
        <section class="card stack">
            <h2>"Camera"</h2>
            <p class="muted">{state}</p>
            {switch}
            {asker.problem()}
        </section>
    }
    .into_any()
}
