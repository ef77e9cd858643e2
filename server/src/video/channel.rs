//! A board's stream, which its viewers see as one however often its publisher changes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::body::Bytes;
use kempelen_bridge::camera::Frame;
use kempelen_webrtc::{CLOCK_RATE, Codec, Packet};
use tokio::sync::{Semaphore, broadcast, watch};

use super::lock;

/// Some seconds of video, shared by all viewers: for sending again, and for a newcomer to begin with.
const HISTORY_PACKETS: usize = 1024;
/// A bridge makes a key frame when asked, which is quicker for a newcomer than a long replay.
const BRIDGE_REPLAY_PACKETS: u64 = 60;
/// OBS makes one every two seconds whatever it is asked, and this is as much at 2.5 Mbit/s.
const TOOL_REPLAY_PACKETS: u64 = 600;
/// A restarted publisher may overlap with its old self, which takes seconds to be found dead.
const MOST_PUBLISHERS: usize = 4;

/// A packet with its place in the channel. Its sequence number is the low bits of that.
pub type Numbered = (u64, Packet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub id: u64,
    pub is_bridge: bool,
}

pub struct Channel {
    pub codec: Codec,
    /// The publisher whose packets count.
    pub source: watch::Sender<Option<Source>>,
    pub publishers: Arc<Semaphore>,
    pub still: watch::Sender<Option<Still>>,
    /// The latest picture, while the stream is being decoded.
    pub frame: watch::Sender<Option<Arc<Frame>>>,
    packets: broadcast::Sender<Numbered>,
    stream: Mutex<Stream>,
}

struct Stream {
    history: BTreeMap<u64, Packet>,
    newest: u64,
    key_frame: Option<u64>,
    is_key_frame_wanted: bool,
    /// Absent until the publisher's first key frame.
    splice: Option<Splice>,
    began: Instant,
}

/// How a publisher's own numbers become the channel's.
struct Splice {
    first: u64,
    sequence_offset: u16,
    time_offset: u32,
}

#[derive(Clone)]
pub struct Still {
    pub jpeg: Bytes,
    pub received_at: Instant,
}

/// Empties the channel when its publisher goes, in whatever way.
pub struct OnAir<'a>(&'a Channel, Source);

impl OnAir<'_> {
    pub fn is_current(&self) -> bool {
        *self.0.source.borrow() == Some(self.1)
    }
}

impl Drop for OnAir<'_> {
    fn drop(&mut self) {
        if self.is_current() {
            self.0.switch(None);
        }
    }
}

impl Channel {
    pub fn new(codec: Codec) -> Channel {
        let stream = Stream {
            history: BTreeMap::new(),
            newest: 0,
            key_frame: None,
            is_key_frame_wanted: false,
            splice: None,
            began: Instant::now(),
        };
        Channel {
            codec,
            frame: watch::Sender::default(),
            source: watch::Sender::default(),
            publishers: Arc::new(Semaphore::new(MOST_PUBLISHERS)),
            still: watch::Sender::default(),
            packets: broadcast::Sender::new(HISTORY_PACKETS),
            stream: Mutex::new(stream),
        }
    }

    pub fn take_over(&self, is_bridge: bool) -> OnAir<'_> {
        let source = Source { id: rand::random(), is_bridge };
        self.switch(Some(source));
        OnAir(self, source)
    }

    /// Replaces the publisher, and forgets the pictures of the last one.
    fn switch(&self, source: Option<Source>) {
        let mut stream = lock(&self.stream);
        (stream.history, stream.key_frame, stream.splice) = (BTreeMap::new(), None, None);
        self.source.send_replace(source);
    }

    /// Passes a packet on. Returns whether somebody is waiting for a key frame.
    pub fn publish(&self, mut packet: Packet) -> bool {
        let (stream, is_key_frame) = (&mut *lock(&self.stream), self.codec.starts_key_frame(&packet));
        let header = &mut packet.header;
        if stream.splice.is_none() && is_key_frame {
            let (first, now) = (stream.newest + 1, stream.began.elapsed() * CLOCK_RATE);
            let sequence_offset = (first as u16).wrapping_sub(header.sequence_number);
            let time_offset = (now.as_secs() as u32).wrapping_sub(header.timestamp);
            stream.splice = Some(Splice { first, sequence_offset, time_offset });
        }
        let Some(splice) = &stream.splice else { return true };
        header.sequence_number = header.sequence_number.wrapping_add(splice.sequence_offset);
        header.timestamp = header.timestamp.wrapping_add(splice.time_offset);
        let place = stream.place_of(packet.header.sequence_number);
        if place >= splice.first && stream.history.insert(place, packet.clone()).is_none() {
            stream.newest = stream.newest.max(place);
            if is_key_frame {
                (stream.key_frame, stream.is_key_frame_wanted) = (stream.key_frame.max(Some(place)), false);
            }
            if stream.history.len() > HISTORY_PACKETS {
                stream.history.pop_first();
            }
            _ = self.packets.send((place, packet));
        }
        stream.is_key_frame_wanted
    }

    /// The packets since the last key frame, unless they are too many, and a receiver of all that follow.
    pub fn join(&self) -> (Vec<Numbered>, broadcast::Receiver<Numbered>) {
        let stream = lock(&self.stream);
        let is_bridge = self.source.borrow().is_some_and(|source| source.is_bridge);
        let most = if is_bridge { BRIDGE_REPLAY_PACKETS } else { TOOL_REPLAY_PACKETS };
        let start = stream.key_frame.filter(|start| stream.newest - start < most);
        let replay = start.into_iter().flat_map(|start| stream.history.range(start..));
        (replay.map(|(place, packet)| (*place, packet.clone())).collect(), self.packets.subscribe())
    }

    pub fn recall(&self, sequence_number: u16) -> Option<Numbered> {
        let stream = lock(&self.stream);
        let place = stream.place_of(sequence_number);
        Some((place, stream.history.get(&place)?.clone()))
    }

    pub fn want_key_frame(&self) {
        lock(&self.stream).is_key_frame_wanted = true;
    }
}

impl Stream {
    /// Sequence numbers wrap, so each stands for the nearest place that it can.
    fn place_of(&self, sequence_number: u16) -> u64 {
        self.newest.saturating_add_signed((sequence_number.wrapping_sub(self.newest as u16) as i16).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &[u8] = &[0x67];
    const DELTA: &[u8] = &[0x41];

    fn publish(channel: &Channel, sequence_number: u16, payload: &'static [u8]) -> bool {
        let mut packet = Packet { payload: payload.into(), ..Packet::default() };
        packet.header.sequence_number = sequence_number;
        channel.publish(packet)
    }

    #[test]
    fn numbers_run_on_through_wrapping_disorder_and_a_new_publisher() {
        let channel = Channel::new(Codec::H264);
        let (_, mut packets) = channel.join();
        assert!(publish(&channel, 65_533, DELTA), "a stream has to begin with a key frame");
        for (number, payload) in [(65_534, KEY), (0, DELTA), (65_535, DELTA), (0, DELTA), (65_533, DELTA)] {
            assert!(!publish(&channel, number, payload));
        }
        channel.switch(None);
        assert!(channel.recall(1).is_none() && channel.join().0.is_empty());
        publish(&channel, 500, KEY);
        let received = std::iter::from_fn(|| packets.try_recv().ok());
        assert_eq!(received.map(|(_, packet)| packet.header.sequence_number).collect::<Vec<_>>(), [1, 3, 2, 4]);
    }

    #[test]
    fn the_replay_and_the_history_are_bounded() {
        let channel = Channel::new(Codec::H264);
        for number in 1..=70_000_u32 {
            publish(&channel, number as u16, if number % 1000 == 1 { KEY } else { DELTA });
        }
        assert!(channel.join().0.is_empty());
        assert_eq!(channel.recall(69_000_u32 as u16).map(|(place, _)| place), Some(69_000));
        assert!(channel.recall(68_000_u32 as u16).is_none());
        publish(&channel, 70_001_u32 as u16, KEY);
        publish(&channel, 70_002_u32 as u16, DELTA);
        assert_eq!(channel.join().0.len(), 2);
    }
}
