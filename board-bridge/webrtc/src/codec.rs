//! Video in RTP packets: H.264 (RFC 6184) and VP8 (RFC 7741).

use std::time::{Duration, Instant};

use bytes::Bytes;
use rtc::{
    media::io::sample_builder::SampleBuilder,
    rtp::{
        Header, Packet,
        codec::{
            h264::{H264Packet, H264Payloader, NALU_TYPE_BITMASK, SPS_NALU_TYPE, STAPA_NALU_TYPE},
            vp8::{Vp8Packet, Vp8Payloader},
        },
        packetizer::{Depacketizer, Payloader},
    },
};

/// Ticks of a packet's timestamp in a second.
pub const CLOCK_RATE: u32 = 90_000;

/// With its headers, a packet then fits the 1280 bytes that every IPv6 path and most tunnels carry.
const PAYLOAD_BYTES: usize = 1160;

/// A frame waits for a lost packet until this many have followed, or for this long.
const MOST_PACKETS_LATE: u16 = 1000;
const LONGEST_WAIT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Codec {
    H264,
    /// Only for a viewer that has no H.264.
    Vp8,
}

impl Codec {
    /// Whether a decoder can begin at this packet.
    pub fn starts_key_frame(self, packet: &Packet) -> bool {
        match self {
            Codec::H264 => has_sequence_parameter_set(packet),
            Codec::Vp8 => {
                let mut descriptor = Vp8Packet::default();
                let is_key = descriptor
                    .depacketize(&packet.payload)
                    .is_ok_and(|frame| frame.first().is_some_and(|tag| tag & 1 == 0));
                is_key && descriptor.s == 1 && descriptor.pid == 0
            }
        }
    }
}

/// Joins H.264 packets into frames, in order.
pub struct Assembler(SampleBuilder<H264Packet>);

impl Default for Assembler {
    fn default() -> Self {
        Self(SampleBuilder::new(MOST_PACKETS_LATE, H264Packet::default(), CLOCK_RATE).with_max_time_delay(LONGEST_WAIT))
    }
}

impl Assembler {
    /// The frames that this packet completes, in Annex B form.
    pub fn frames(&mut self, packet: Packet) -> impl Iterator<Item = Bytes> {
        self.0.push(Instant::now(), packet);
        std::iter::from_fn(|| Some(self.0.pop(Instant::now())?.data))
    }
}

/// Cuts encoded frames into numbered packets.
pub struct Packetizer {
    payloader: Box<dyn Payloader + Send + Sync>,
    sequence_number: u16,
}

impl Packetizer {
    pub fn new(codec: Codec) -> Self {
        let payloader: Box<dyn Payloader + Send + Sync> = match codec {
            Codec::H264 => Box::new(H264Payloader::default()),
            Codec::Vp8 => Box::new(Vp8Payloader::default()),
        };
        Self { payloader, sequence_number: 0 }
    }

    /// An H.264 `frame` is in Annex B form. `time` counts from the start of the stream.
    pub fn packets(&mut self, frame: Vec<u8>, time: Duration) -> Vec<Packet> {
        let payloads = self.payloader.payload(PAYLOAD_BYTES, &Bytes::from(frame)).unwrap_or_default();
        let (count, timestamp) = (payloads.len(), (time.as_micros() * u128::from(CLOCK_RATE) / 1_000_000) as u32);
        let packet = |(index, payload)| {
            self.sequence_number = self.sequence_number.wrapping_add(1);
            let (sequence_number, marker) = (self.sequence_number, index + 1 == count);
            Packet { header: Header { version: 2, marker, sequence_number, timestamp, ..Header::default() }, payload }
        };
        payloads.into_iter().enumerate().map(packet).collect()
    }
}

/// That leads each key frame.
fn has_sequence_parameter_set(packet: &Packet) -> bool {
    let kind = |unit: &[u8]| unit.first().map(|header| header & NALU_TYPE_BITMASK);
    if kind(&packet.payload) != Some(STAPA_NALU_TYPE) {
        return kind(&packet.payload) == Some(SPS_NALU_TYPE);
    }
    let mut rest = &packet.payload[1..];
    while let Some((length, units)) = rest.split_first_chunk() {
        if kind(units) == Some(SPS_NALU_TYPE) {
            return true;
        }
        rest = units.get(u16::from_be_bytes(*length).into()..).unwrap_or_default();
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_packet_of_a_key_frame_starts_one() {
        let frame = [&[0, 0, 1, 0x67, 66, 0, 0, 1, 0x68, 9, 0, 0, 1, 0x65][..], &[7; 2000]].concat();
        let packets = Packetizer::new(Codec::H264).packets(frame, Duration::from_secs(2));
        let traits =
            |packet: &Packet| (Codec::H264.starts_key_frame(packet), packet.header.marker, packet.header.timestamp);
        let expected = [(true, false, 180_000), (false, false, 180_000), (false, true, 180_000)];
        assert_eq!(packets.iter().map(traits).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_vp8_key_frame_starts_at_its_first_packet_alone() {
        let starts = |tag: u8| {
            let packets = Packetizer::new(Codec::Vp8).packets(vec![tag; 2000], Duration::ZERO);
            packets.iter().map(|packet| Codec::Vp8.starts_key_frame(packet)).collect::<Vec<_>>()
        };
        assert_eq!((starts(0x10), starts(0x11)), (vec![true, false], vec![false, false]));
    }

    #[test]
    fn a_frame_is_put_together_from_packets_out_of_order() {
        let frame = [&[0, 0, 0, 1, 0x65][..], &[7; 3000]].concat();
        let mut packetizer = Packetizer::new(Codec::H264);
        let mut packets = packetizer.packets(frame.clone(), Duration::ZERO);
        packets.swap(1, 2);
        packets.extend(packetizer.packets(vec![0, 0, 1, 0x41, 9, 9], Duration::from_millis(40)));
        let mut assembler = Assembler::default();
        let frames: Vec<_> =
            packets.into_iter().flat_map(|packet| assembler.frames(packet).collect::<Vec<_>>()).collect();
        assert_eq!(frames, [frame]);
    }

    #[test]
    fn a_parameter_set_is_found_wherever_it_is_packed() {
        for (payload, expected) in [
            (&[0x67, 1][..], true),
            (&[24, 0, 2, 9, 16, 0, 2, 0x67, 1], true),
            (&[24, 0, 2, 9, 7, 0, 2, 0x41, 7], false),
            (&[24, 255, 255, 9], false),
            (&[], false),
        ] {
            assert_eq!(
                Codec::H264.starts_key_frame(&Packet { payload: payload.into(), ..Packet::default() }),
                expected
            );
        }
    }
}
