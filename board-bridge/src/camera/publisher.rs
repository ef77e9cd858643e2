//! Encodes frames and publishes them by WHIP (RFC 9725), while somebody watches.

use std::{convert::Infallible, io, time::Duration};

use kempelen_game::bridge::WHIP_PATH;
use kempelen_webrtc::{Codec, Connection, Event, Flow, Offer, Packet, Packetizer};
use openh264::{
    OpenH264API, Timestamp,
    encoder::{BitRate, Complexity, Encoder, EncoderConfig, FrameRate, QpRange, RateControlMode, VuiConfig},
    formats::YUVSlices,
};
use tokio::{
    sync::mpsc,
    task::spawn_blocking,
    time::{Instant, sleep},
};

use super::{Frame, Frames, next_frame};
use crate::{CameraSettings, Uplink, backoff};

/// A stream that lasted this long did not fail for the reason that the one before it did.
const STEADY: Duration = Duration::from_secs(15);

/// Finer than the first, a key frame grows much and looks no better. Coarser than the second, pieces are blots.
const QUANTISERS: QpRange = QpRange::new(22, 44);

pub async fn run(frames: &Frames, settings: &CameraSettings, uplink: &Uplink) {
    let mut demand = uplink.demand();
    while demand.wait_for(|demand| demand.video).await.is_ok() {
        tokio::select! {
            () = keep_publishing(frames, settings, uplink) => {}
            _ = demand.wait_for(|demand| !demand.video) => {}
        }
    }
}

async fn keep_publishing(frames: &Frames, settings: &CameraSettings, uplink: &Uplink) {
    let mut waits = backoff::waits();
    loop {
        let began = Instant::now();
        let Err(error) = publish(frames, settings, uplink).await;
        if began.elapsed() > STEADY {
            waits = backoff::waits();
        }
        // The site ends a stream a moment before it says that it wants none, which is no fault.
        sleep(waits.next().unwrap_or_default()).await;
        tracing::warn!("the video did not get through: {error}");
    }
}

async fn publish(frames: &Frames, settings: &CameraSettings, uplink: &Uplink) -> io::Result<Infallible> {
    let offer = Offer::new(Flow::Send, Codec::H264).map_err(io::Error::other)?;
    let path = format!("{WHIP_PATH}?bridge=true");
    let answer = uplink.http().post(&path, "application/sdp", offer.text.clone().into()).await?;
    let mut connection = offer.connect(&answer).await?;
    if !connection.establish().await {
        return Err(io::Error::other("the site's UDP port cannot be reached"));
    }
    let (key_frame_requests, requests) = mpsc::channel(1);
    let (sender, encoded) = mpsc::channel(1);
    tokio::select! {
        failed = encode(frames, settings, requests, sender) => failed,
        () = transmit(&mut connection, encoded, key_frame_requests) => Err(io::Error::other("the connection ended")),
    }
}

async fn transmit(connection: &mut Connection, mut encoded: mpsc::Receiver<Vec<Packet>>, requests: mpsc::Sender<()>) {
    loop {
        tokio::select! {
            event = connection.next() => match event {
                Some(Event::KeyFrameWanted) => _ = requests.try_send(()),
                Some(_) => {}
                None => return,
            },
            Some(packets) = encoded.recv() => {
                for packet in packets {
                    connection.send(packet).await;
                }
            }
        }
    }
}

/// Always takes the newest frame, so a slow computer gives fewer frames and not older ones.
async fn encode(
    frames: &Frames,
    settings: &CameraSettings,
    mut key_frame_requests: mpsc::Receiver<()>,
    encoded: mpsc::Sender<Vec<Packet>>,
) -> io::Result<Infallible> {
    let config = EncoderConfig::new()
        .bitrate(BitRate::from_bps(u32::from(settings.kilobits_per_second) * 1000))
        .max_frame_rate(FrameRate::from_hz(settings.frames_per_second.into()))
        .rate_control_mode(RateControlMode::Bitrate)
        .qp(QUANTISERS)
        .complexity(Complexity::Low)
        .vui(VuiConfig::bt601())
        .num_threads(1);
    let mut encoder = Encoder::with_api_config(OpenH264API::from_source(), config).map_err(io::Error::other)?;
    let (mut reader, mut packetizer, began) = (frames.subscribe(), Packetizer::new(Codec::H264), Instant::now());
    reader.mark_changed();
    loop {
        let (frame, time) = (next_frame(&mut reader).await, began.elapsed());
        if key_frame_requests.try_recv().is_ok() {
            encoder.force_intra_frame();
        }
        let bytes;
        (bytes, encoder) = spawn_blocking(move || (compress(&mut encoder, &frame, time), encoder)).await?;
        _ = encoded.send(packetizer.packets(bytes?, time)).await;
    }
}

fn compress(encoder: &mut Encoder, frame: &Frame, time: Duration) -> io::Result<Vec<u8>> {
    let (width, height) = frame.size();
    let picture = YUVSlices::new(frame.planes(), (width, height), (width, width / 2, width / 2));
    let stream = encoder.encode_at(&picture, Timestamp::from_millis(time.as_millis() as u64));
    Ok(stream.map_err(io::Error::other)?.to_vec())
}
