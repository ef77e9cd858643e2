//! One viewer's connection. Nothing that it does or fails to do holds up another.

use kempelen_webrtc::{Connection, Event};
use tokio::sync::broadcast::error::RecvError;

use super::channel::{Channel, Numbered};

/// A replay's frames are timed this much closer together, or the player would stay as far behind as the replay is long.
const REPLAY_SPEED: i32 = 30;
/// A viewer may have a large key frame sent again at once, and after that one packet for every few that are new. So
/// asking for everything takes little more of the uplink than watching does.
const RESEND_BURST: u32 = 200;
const PACKETS_A_RESEND: u32 = 3;

struct Viewer<'a> {
    connection: Connection,
    channel: &'a Channel,
    /// The place of the key frame that this viewer began with.
    start: Option<u64>,
    /// The place and the timestamp at which its replay ended.
    caught_up: Option<(u64, u32)>,
    /// In new packets.
    resend_credit: u32,
}

pub async fn serve(mut connection: Connection, channel: &Channel) {
    if !connection.establish().await {
        return;
    }
    let (replay, mut packets) = channel.join();
    let caught_up = replay.last().map(|(place, packet)| (*place, packet.header.timestamp));
    let resend_credit = RESEND_BURST * PACKETS_A_RESEND;
    let mut viewer = Viewer { connection, channel, start: None, caught_up, resend_credit };
    for packet in replay {
        viewer.forward(packet).await;
    }
    loop {
        tokio::select! {
            packet = packets.recv() => match packet {
                Ok(packet) => viewer.forward(packet).await,
                // The player sees the gap, and asks for a key frame.
                Err(RecvError::Lagged(_)) => packets = packets.resubscribe(),
                Err(RecvError::Closed) => return,
            },
            event = viewer.connection.next() => match event {
                Some(Event::KeyFrameWanted) => channel.want_key_frame(),
                Some(Event::Lost(numbers)) => viewer.resend(numbers).await,
                Some(_) => {}
                None => return,
            },
        }
    }
}

impl Viewer<'_> {
    async fn forward(&mut self, (place, packet): Numbered) {
        if self.start.is_none() {
            if !self.channel.codec.starts_key_frame(&packet) {
                return self.channel.want_key_frame();
            }
            self.start = Some(place);
        }
        self.resend_credit = (self.resend_credit + 1).min(RESEND_BURST * PACKETS_A_RESEND);
        self.send((place, packet)).await;
    }

    async fn resend(&mut self, numbers: Vec<u16>) {
        for number in numbers {
            let Some(credit) = self.resend_credit.checked_sub(PACKETS_A_RESEND) else { return };
            if let Some(packet) = self.channel.recall(number) {
                self.resend_credit = credit;
                self.send(packet).await;
            }
        }
    }

    async fn send(&mut self, (place, mut packet): Numbered) {
        if self.start.is_none_or(|start| place < start) {
            return;
        }
        if let Some((_, end)) = self.caught_up.filter(|(last, _)| place <= *last) {
            let before_end = packet.header.timestamp.wrapping_sub(end) as i32;
            packet.header.timestamp = end.wrapping_add_signed(before_end / REPLAY_SPEED);
        }
        self.connection.send(packet).await;
    }
}
