//! Uploads JPEG pictures, for viewers whom the video cannot reach.

use std::{io, sync::Arc};

use kempelen_game::bridge::{STILL_INTERVAL, STILL_PATH};
use tokio::{
    task::spawn_blocking,
    time::{MissedTickBehavior, interval},
};

use super::{Frame, Frames, next_frame};
use crate::Uplink;

pub async fn run(frames: &Frames, uplink: &Uplink) {
    let mut demand = uplink.demand();
    while demand.wait_for(|demand| demand.stills).await.is_ok() {
        tokio::select! {
            () = keep_uploading(frames, uplink) => {}
            _ = demand.wait_for(|demand| !demand.stills) => {}
        }
    }
}

async fn keep_uploading(frames: &Frames, uplink: &Uplink) {
    let (mut reader, mut ticks, mut failures) = (frames.subscribe(), interval(STILL_INTERVAL), 0);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        match upload(next_frame(&mut reader).await, uplink).await {
            Ok(()) => failures = 0,
            // One refusal is usual as the camera is switched off, and one line is enough for a longer outage.
            Err(error) => {
                failures += 1;
                if failures == 2 {
                    tracing::warn!("the stills do not get through: {error}");
                }
            }
        }
    }
}

async fn upload(frame: Arc<Frame>, uplink: &Uplink) -> io::Result<()> {
    let jpeg = spawn_blocking(move || frame.to_jpeg()).await?;
    uplink.http().post(STILL_PATH, "image/jpeg", jpeg).await.map(drop)
}
