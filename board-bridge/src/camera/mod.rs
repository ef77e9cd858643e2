//! A board's camera: where its frames come from, and how they reach the site as video and as stills.

mod capture;
mod frame;
mod painter;
mod publisher;
mod simulated;
mod stills;

use std::sync::Arc;

use tokio::sync::watch;

pub(crate) use self::simulated::SimulatedCamera;
pub use self::{
    capture::{CaptureError, capture, read_recording, take_picture},
    frame::Frame,
};
use crate::{CameraSettings, Uplink};

/// A camera's latest frame, or `None` while it gives none. A slow reader skips frames and delays no other.
pub type Frames = watch::Sender<Option<Arc<Frame>>>;

/// Sends video and stills for as long as the site asks for them, and nothing otherwise. Never returns.
pub async fn broadcast(frames: &Frames, settings: &CameraSettings, uplink: &Uplink) {
    tokio::join!(publisher::run(frames, settings, uplink), stills::run(frames, uplink));
}

/// Waits for a frame that `reader` has not seen.
async fn next_frame(reader: &mut watch::Receiver<Option<Arc<Frame>>>) -> Arc<Frame> {
    loop {
        reader.changed().await.expect("a reader lives no longer than its borrow of the frames");
        if let Some(frame) = reader.borrow_and_update().clone() {
            return frame;
        }
    }
}
