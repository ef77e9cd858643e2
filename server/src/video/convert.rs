//! Decodes a board's stream, for viewers who cannot play H.264 and for stills from a tool that sends none.
//!
//! Each job runs only while somebody needs it, once for all of them, on a thread that gives way to play.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use kempelen_bridge::camera::Frame;
use kempelen_club::pools::Priority;
use kempelen_game::BoardId;
use kempelen_game::bridge::STILL_INTERVAL;
use kempelen_webrtc::{Assembler, Codec, Packetizer};
use openh264::decoder::Decoder;
use oxideav_vp8::encoder::{I420Frame, KeyframeParams, encode_keyframe_with_reconstruction, encode_p_frame_zero_mv};
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::channel::{Channel, Still};
use super::{Relay, lock};

/// 800 by 600 passes as it is, and HD is halved. The VP8 encoder is too slow for more.
const MOST_PIXELS: usize = 480_000;
/// Pieces move slowly, so twenty pictures a second are plenty.
const SHORTEST_FRAME_INTERVAL: Duration = Duration::from_millis(48);
/// What the limits on viewers assume. A noisy picture gets fewer frames.
const MOST_BITS_A_SECOND: f64 = 1_000_000.0;
/// Any viewer can ask for a key frame, and each costs as much as many others.
const KEY_FRAME_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Job {
    Decode,
    EncodeVp8,
    TakeStills,
}

#[derive(Default)]
pub struct Jobs(Mutex<HashMap<(BoardId, Job), Weak<DropGuard>>>);

/// Keeps its jobs running until it is dropped.
pub struct Conversion {
    _jobs: [Arc<DropGuard>; 2],
}

impl Relay {
    /// Feeds the board's VP8 channel.
    pub fn convert_to_vp8(&self, board: BoardId) -> Conversion {
        Conversion { _jobs: [Job::EncodeVp8, Job::Decode].map(|job| self.share(board, job)) }
    }

    pub fn convert_to_stills(&self, board: BoardId) -> Conversion {
        Conversion { _jobs: [Job::TakeStills, Job::Decode].map(|job| self.share(board, job)) }
    }

    fn share(&self, board: BoardId, job: Job) -> Arc<DropGuard> {
        let mut jobs = lock(&self.jobs.0);
        if let Some(running) = jobs.get(&(board, job)).and_then(Weak::upgrade) {
            return running;
        }
        let (stop, media) = (CancellationToken::new(), self.media.clone());
        let (original, copy) = (self.channel(board, Codec::H264), self.channel(board, Codec::Vp8));
        let (running, frames) = (Arc::new(stop.clone().drop_guard()), original.frame.subscribe());
        jobs.insert((board, job), Arc::downgrade(&running));
        Priority::Interactive.spawn("video conversion", move || {
            let work = async {
                match job {
                    Job::Decode => decode(&original).await,
                    Job::EncodeVp8 => encode_vp8(frames, &copy).await,
                    Job::TakeStills => take_stills(frames, &original).await,
                }
            };
            if let Some(Err(error)) = media.block_on(stop.run_until_cancelled(work)) {
                tracing::warn!(%error, ?job, "could not convert the video");
            }
        });
        running
    }
}

type Frames = watch::Receiver<Option<Arc<Frame>>>;

/// Begins afresh at a key frame whenever it has fallen behind.
async fn decode(channel: &Channel) -> Result<()> {
    let mut shown_at = None;
    loop {
        let (mut decoder, mut assembler, mut has_begun) = (Decoder::new()?, Assembler::default(), false);
        let (replay, mut packets) = channel.join();
        let mut replay = replay.into_iter();
        while let Some((_, packet)) = match replay.next() {
            None => packets.recv().await.ok(),
            packet => packet,
        } {
            has_begun |= channel.codec.starts_key_frame(&packet);
            if !has_begun {
                channel.want_key_frame();
                continue;
            }
            for coded in assembler.frames(packet) {
                let is_due =
                    replay.len() == 0 && shown_at.is_none_or(|at: Instant| at.elapsed() >= SHORTEST_FRAME_INTERVAL);
                match decoder.decode(&coded) {
                    Ok(Some(picture)) if is_due => {
                        shown_at = Some(Instant::now());
                        channel.frame.send_replace(Some(Arc::new(Frame::shrunk(&picture, MOST_PIXELS))));
                    }
                    Ok(_) => {}
                    Err(_) => channel.want_key_frame(),
                }
            }
        }
    }
}

/// The camera stands still, so it looks for no motion. It rests as long as it works, which is half a core at most.
async fn encode_vp8(mut frames: Frames, channel: &Channel) -> Result<()> {
    let (on_air, began, settings) = (channel.take_over(true), Instant::now(), KeyframeParams::default());
    let (mut packetizer, mut last, mut keyed_at, mut is_key_frame_wanted) =
        (Packetizer::new(Codec::Vp8), None, began, false);
    loop {
        let (frame, taken_at) = (next_frame(&mut frames).await?, Instant::now());
        let ((width, height), (luma, blue, red)) = (frame.size(), frame.planes());
        let picture = I420Frame::packed(width as u32, height as u32, luma, blue, red);
        let is_key_frame_due = is_key_frame_wanted && keyed_at.elapsed() >= KEY_FRAME_INTERVAL;
        let (coded, decoded) = match last.filter(|(size, _)| *size == frame.size() && !is_key_frame_due) {
            Some((_, reference)) => encode_p_frame_zero_mv(&picture, &reference, &settings)?,
            None => {
                keyed_at = taken_at;
                encode_keyframe_with_reconstruction(&picture, &settings)?
            }
        };
        last = Some((frame.size(), decoded));
        let time_on_the_line = Duration::from_secs_f64(8.0 * coded.len() as f64 / MOST_BITS_A_SECOND);
        for packet in packetizer.packets(coded, taken_at - began).into_iter().filter(|_| on_air.is_current()) {
            is_key_frame_wanted = channel.publish(packet);
        }
        let worked = taken_at.elapsed();
        sleep(worked.max(time_on_the_line.saturating_sub(worked))).await;
    }
}

async fn take_stills(mut frames: Frames, channel: &Channel) -> Result<()> {
    loop {
        let jpeg = next_frame(&mut frames).await?.to_jpeg().into();
        channel.still.send_replace(Some(Still { jpeg, received_at: Instant::now() }));
        sleep(STILL_INTERVAL).await;
    }
}

async fn next_frame(frames: &mut Frames) -> Result<Arc<Frame>> {
    loop {
        frames.changed().await?;
        if let Some(frame) = frames.borrow_and_update().clone().filter(|frame| !frame.planes().0.is_empty()) {
            return Ok(frame);
        }
    }
}
