//! H.264 in RTP packets (RFC 6184).

use std::time::Duration;

use bytes::Bytes;
use rtc::rtp::{
    Header, Packet,
    codec::h264::{H264Payloader, NALU_TYPE_BITMASK, SPS_NALU_TYPE, STAPA_NALU_TYPE},
    packetizer::Payloader,
};

/// Ticks of a packet's timestamp in a second.
pub const CLOCK_RATE: u32 = 90_000;

/// With its headers, a packet then fits the 1280 bytes that every IPv6 path and most tunnels carry.
const PAYLOAD_BYTES: usize = 1160;

/// Cuts encoded frames into numbered packets.
#[derive(Default)]
pub struct Packetizer {
    payloader: H264Payloader,
    sequence_number: u16,
}

impl Packetizer {
    /// `frame` is in Annex B form, and `time` counts from the start of the stream.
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

/// Whether a decoder can begin at this packet: it holds the sequence parameter set that leads a key frame.
pub fn starts_key_frame(packet: &Packet) -> bool {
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
        let packets = Packetizer::default().packets(frame, Duration::from_secs(2));
        let traits = |packet: &Packet| (starts_key_frame(packet), packet.header.marker, packet.header.timestamp);
        let expected = [(true, false, 180_000), (false, false, 180_000), (false, true, 180_000)];
        assert_eq!(packets.iter().map(traits).collect::<Vec<_>>(), expected);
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
            assert_eq!(starts_key_frame(&Packet { payload: payload.into(), ..Packet::default() }), expected);
        }
    }
}
