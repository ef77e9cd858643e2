//! Keeps the video playing, through any number of failures.

use std::time::Duration;

use js_sys::Promise;
use kempelen_game::Millis;
use leptos::prelude::*;
use web_sys::HtmlVideoElement;

use super::controls::{disregard, is_in_view};
use super::whep::{Connection, Failure};
use crate::browser::now;
use crate::browser::socket::Connectivity;
use crate::robot::feed::Feed;

/// The first frame is shown as soon as it is there. Later the count only has to show that frames still come.
const FIRST_FRAME_POLL: Duration = Duration::from_millis(30);
const POLL: Duration = Duration::from_millis(500);
/// After this, stills fill the wait.
const FALLBACK_AFTER: Millis = Millis::seconds(3);
/// Time for a path through a TURN server, and for a tool's next key frame.
const FIRST_FRAME_LIMIT: Millis = Millis::seconds(10);
/// A picture that has frozen for this long misleads. The relay is gone, or the phone has changed networks.
const STALL_LIMIT: Millis = Millis::seconds(4);
/// A page in the background gives up its place, unless the viewer only glanced away.
const BACKGROUND_LIMIT: Millis = Millis::seconds(10);
/// The wait doubles from the first to the second, since each try takes a place from someone who could use it.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Video {
    Connecting,
    Playing,
    Unavailable(&'static str),
}

/// Never returns.
pub async fn run(feed: Feed, screen: HtmlVideoElement, video: RwSignal<Video>) {
    // The attribute counts only in the first HTML, and phones start no video by themselves that is not muted.
    screen.set_muted(true);
    let is_site_away = move || feed.socket.link.get_untracked() == Connectivity::Reconnecting;
    let mut wait = FIRST_RETRY;
    loop {
        while is_site_away() || !is_in_view() {
            wait = FIRST_RETRY;
            sleep(POLL).await;
        }
        match Connection::open(feed.id).await {
            Ok((connection, stream)) => {
                screen.set_src_object(Some(&stream));
                disregard(screen.play());
                if await_picture(&connection, video).await {
                    video.set(Video::Playing);
                    play(&connection, &screen).await;
                    video.set(Video::Connecting);
                    wait = Duration::ZERO;
                }
            }
            Err(failure) => video.set(Video::Unavailable(match failure {
                Failure::Unsupported => "This browser cannot play the video.",
                Failure::Full => "Too many are watching the video.",
                Failure::Unanswered => "The video is interrupted.",
            })),
        }
        sleep(wait).await;
        wait = (2 * wait).clamp(FIRST_RETRY, LAST_RETRY);
    }
}

async fn await_picture(connection: &Connection, video: RwSignal<Video>) -> bool {
    let began = now();
    while connection.frames_decoded().await == 0 {
        let is_late = now() - began > FALLBACK_AFTER;
        let why = if connection.is_connected() {
            "The video is interrupted."
        } else {
            "The video cannot get through this network."
        };
        if is_late && video.get_untracked() != Video::Unavailable(why) {
            video.set(Video::Unavailable(why));
        }
        if now() - began > FIRST_FRAME_LIMIT {
            return false;
        }
        sleep(if is_late { POLL } else { FIRST_FRAME_POLL }).await;
    }
    true
}

async fn play(connection: &Connection, screen: &HtmlVideoElement) {
    let (mut frames, mut advanced_at, mut seen_at) = (0, now(), now());
    while now() - advanced_at < STALL_LIMIT && now() - seen_at < BACKGROUND_LIMIT {
        sleep(POLL).await;
        let decoded = connection.frames_decoded().await;
        if std::mem::replace(&mut frames, decoded) < decoded {
            advanced_at = now();
        }
        if is_in_view() {
            seen_at = now();
        }
        // An iPhone pauses a video as it leaves full screen.
        if screen.paused() && !document().hidden() {
            disregard(screen.play());
        }
    }
}

async fn sleep(time: Duration) {
    let timer = Promise::new(&mut |wake, _| {
        window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, time.as_millis() as i32).ok();
    });
    timer.await.ok();
}
