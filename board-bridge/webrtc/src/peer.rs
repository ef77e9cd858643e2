//! One end of a stream, as a state machine with no sockets.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::mpsc,
    time::{Duration, Instant},
};

use bytes::BytesMut;
use rtc::{
    ice::mdns::MulticastDnsMode,
    interceptor::{NackGeneratorBuilder, NackResponderBuilder, Registry, Slot},
    media_stream::MediaStreamTrack,
    peer_connection::{
        RTCPeerConnection, RTCPeerConnectionBuilder,
        configuration::{
            interceptor_registry::configure_rtcp_reports,
            media_engine::{MIME_TYPE_H264, MIME_TYPE_OPUS, MIME_TYPE_VP8, MediaEngine},
            setting_engine::SettingEngineBuilder,
        },
        event::RTCPeerConnectionEvent,
        message::{RTCMessage, TaggedRTCMessage},
        sdp::RTCSessionDescription,
        state::RTCPeerConnectionState,
        transport::{RTCDtlsRole, RTCDtlsTransportState, RTCIceCandidateInit},
    },
    rtcp::payload_feedbacks::picture_loss_indication::PictureLossIndication,
    rtp::{Header, Packet},
    rtp_transceiver::{
        RTCRtpTransceiverDirection, RTCRtpTransceiverInit,
        rtp_sender::{
            RTCPFeedback, RTCRtpCodec, RTCRtpCodecParameters, RTCRtpCodingParameters, RTCRtpEncodingParameters,
            RtpCodecKind,
        },
    },
    sansio::Protocol,
    shared::{TaggedBytesMut, TransportContext, TransportProtocol, error::Error},
};
use tracing::{Dispatch, Level, dispatcher::DefaultGuard};

use crate::{CLOCK_RATE, Codec, DescriptionError, Event, Flow, description::Description, feedback::Feedback};

/// `rtc` wants a local candidate for each family. These never leave the process: a client names no address, and a
/// server names those that reach its port.
const STAND_INS: [SocketAddr; 2] =
    [SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9), SocketAddr::new(IpAddr::V6(Ipv6Addr::LOCALHOST), 9)];

/// A viewer waits for the bridge's connection, so its checks come faster than the usual five a second.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// Enough to outlast the time that a connection has to come about.
const MOST_CHECKS: u16 = 300;

/// About a frame, so that a lost packet holds the picture up no longer than it must.
const NACK_INTERVAL: Duration = Duration::from_millis(40);
/// After that many, a key frame is the quicker cure.
const NACKS_A_PACKET: u16 = 10;

pub struct Peer {
    rtc: RTCPeerConnection,
    flow: Flow,
    pub codec: Codec,
    feedback: mpsc::Receiver<Event>,
    /// The source of the video, whichever end that is.
    ssrc: u32,
    payload_types: Vec<u8>,
    pub has_ended: bool,
}

fn video(codec: Codec) -> RTCRtpCodec {
    let (mime_type, parameters) = match codec {
        Codec::H264 => (MIME_TYPE_H264, "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f"),
        Codec::Vp8 => (MIME_TYPE_VP8, ""),
    };
    let feedback = |(typ, parameter): (&str, &str)| RTCPFeedback { typ: typ.into(), parameter: parameter.into() };
    RTCRtpCodec {
        mime_type: mime_type.into(),
        clock_rate: CLOCK_RATE,
        channels: 0,
        sdp_fmtp_line: parameters.into(),
        rtcp_feedback: [("nack", ""), ("nack", "pli")].map(feedback).into(),
    }
}

fn codecs(codec: Codec) -> Result<MediaEngine, Error> {
    let mut codecs = MediaEngine::default();
    codecs.register_codec(RTCRtpCodecParameters { rtp_codec: video(codec), payload_type: 102 }, RtpCodecKind::Video)?;
    // Tools such as OBS always send sound. It is accepted, and dropped.
    let opus = RTCRtpCodec { mime_type: MIME_TYPE_OPUS.into(), clock_rate: 48_000, channels: 2, ..Default::default() };
    codecs.register_codec(RTCRtpCodecParameters { rtp_codec: opus, payload_type: 111 }, RtpCodecKind::Audio)?;
    Ok(codecs)
}

impl Peer {
    fn new(flow: Flow, codec: Codec, settings: SettingEngineBuilder, interceptors: Registry) -> Result<Self, Error> {
        let (events, feedback) = mpsc::channel();
        let gaps = NackGeneratorBuilder::new().with_interval(NACK_INTERVAL).with_max_nacks_per_packet(NACKS_A_PACKET);
        let interceptors = match flow {
            Flow::Send => interceptors.with(Slot::Custom(0), Feedback::new(events)),
            Flow::Receive => interceptors.with(Slot::NackGenerator, gaps.build()),
        };
        let mut rtc = RTCPeerConnectionBuilder::new()
            .with_setting_engine(settings.with_multicast_dns_mode(MulticastDnsMode::Disabled).build())
            .with_media_engine(codecs(codec)?)
            .with_interceptor_registry(configure_rtcp_reports(interceptors))
            .build(Instant::now())?;
        for address in STAND_INS {
            let candidate = format!("candidate:1 1 udp 2130706431 {} {} typ host", address.ip(), address.port());
            rtc.add_local_candidate(RTCIceCandidateInit { candidate, ..Default::default() })?;
        }
        Ok(Self { rtc, flow, codec, feedback, ssrc: rand::random(), payload_types: Vec::new(), has_ended: false })
    }

    fn track(&self) -> MediaStreamTrack {
        let rtp_coding_parameters = RTCRtpCodingParameters { ssrc: Some(self.ssrc), ..Default::default() };
        let encoding =
            RTCRtpEncodingParameters { rtp_coding_parameters, codec: video(self.codec), ..Default::default() };
        MediaStreamTrack::new("board".into(), "camera".into(), "camera".into(), RtpCodecKind::Video, vec![encoding])
    }

    /// A client, and the text of its offer.
    pub fn offer(flow: Flow, codec: Codec) -> Result<(Self, String), DescriptionError> {
        let _hush = hush();
        let settings =
            SettingEngineBuilder::new().with_ice_connection_attempts(Some(CHECK_INTERVAL), Some(MOST_CHECKS));
        let resender = Registry::new().with(Slot::NackResponder, NackResponderBuilder::new().build());
        let mut peer = Self::new(flow, codec, settings, resender)?;
        let one_way = |direction| Some(RTCRtpTransceiverInit { direction, ..Default::default() });
        match flow {
            Flow::Send => {
                peer.rtc.add_transceiver_from_track(peer.track(), one_way(RTCRtpTransceiverDirection::Sendonly))?
            }
            Flow::Receive => peer
                .rtc
                .add_transceiver_from_kind(RtpCodecKind::Video, one_way(RTCRtpTransceiverDirection::Recvonly))?,
        };
        let offer = peer.rtc.create_offer(None)?;
        let text = Description::parse(&offer.sdp)?.with_candidates(&[]);
        peer.rtc.set_local_description(Instant::now(), offer)?;
        Ok((peer, text))
    }

    pub fn accept(&mut self, answer: &str) -> Result<(), DescriptionError> {
        let _hush = hush();
        self.payload_types = Description::parse(answer)?.payload_types(self.codec)?;
        Ok(self.rtc.set_remote_description(Instant::now(), RTCSessionDescription::answer(answer.into())?)?)
    }

    /// A server's end, whose ICE user name is `name`, and its answer.
    ///
    /// It never learns the offer's addresses. It answers checks where they come from, and sends video only to an
    /// address that has answered a check of its own.
    pub fn answer(
        flow: Flow,
        offer: &str,
        name: &str,
        password: String,
    ) -> Result<(Self, Description), DescriptionError> {
        let _hush = hush();
        let offer = Description::parse(offer)?;
        let codec = offer.check_offer(flow)?;
        // A client's first handshake message could arrive before this end has a path, and be dropped. So this end
        // begins, unless the client insists.
        let role = if offer.is_active() { RTCDtlsRole::Server } else { RTCDtlsRole::Client };
        let settings = SettingEngineBuilder::new()
            .with_lite(true)
            .with_ice_credentials(name.into(), password)
            // `rtc` would listen for life on its first path alone, though a browser may move its checks to another.
            .with_ice_timeouts(Some(Duration::ZERO), Some(Duration::ZERO), None)
            .with_answering_dtls_role(role);
        let mut peer = Self::new(flow, codec, settings, Registry::new())?;
        if flow == Flow::Send {
            peer.rtc.add_track(peer.track())?;
        }
        peer.rtc.set_remote_description(Instant::now(), RTCSessionDescription::offer(offer.with_candidates(&[]))?)?;
        let answer = peer.rtc.create_answer(None)?;
        let description = Description::parse(&answer.sdp)?;
        peer.payload_types = description.payload_types(codec)?;
        peer.rtc.set_local_description(Instant::now(), answer)?;
        Ok((peer, description))
    }

    pub fn receive(&mut self, from: SocketAddr, message: BytesMut) {
        let _hush = hush();
        let local_addr = STAND_INS[usize::from(from.is_ipv6())];
        let transport =
            TransportContext { local_addr, peer_addr: from, ecn: None, transport_protocol: TransportProtocol::UDP };
        note(self.rtc.handle_read(TaggedBytesMut { now: Instant::now(), transport, message }));
        self.has_ended |= self.dtls_state() == Some(RTCDtlsTransportState::Closed);
    }

    /// No event tells of the other end's hanging up, and `rtc` shows the transport only through a track.
    fn dtls_state(&mut self) -> Option<RTCDtlsTransportState> {
        if self.flow == Flow::Send {
            let id = self.rtc.get_senders().next()?;
            Some(self.rtc.rtp_sender(id)?.transport()?.state())
        } else {
            let id = self.rtc.get_receivers().next()?;
            Some(self.rtc.rtp_receiver(id)?.transport()?.state())
        }
    }

    /// Does what is due, and tells when more will be.
    pub fn keep_time(&mut self) -> Option<Instant> {
        let _hush = hush();
        let now = Instant::now();
        let deadline = self.rtc.poll_timeout()?;
        if deadline <= now {
            note(self.rtc.handle_timeout(now));
            return self.rtc.poll_timeout();
        }
        Some(deadline)
    }

    pub fn next_datagram(&mut self) -> Option<(SocketAddr, BytesMut)> {
        let _hush = hush();
        self.rtc.poll_write().map(|datagram| (datagram.transport.peer_addr, datagram.message))
    }

    pub fn next_event(&mut self) -> Option<Event> {
        let _hush = hush();
        while let Some(event) = self.rtc.poll_event() {
            use RTCPeerConnectionState::{Closed, Connected, Failed};
            match event {
                RTCPeerConnectionEvent::OnConnectionStateChangeEvent(Connected) => return Some(Event::Connected),
                RTCPeerConnectionEvent::OnConnectionStateChangeEvent(Closed | Failed) => self.has_ended = true,
                _ => {}
            }
        }
        while let Some(TaggedRTCMessage { message, .. }) = self.rtc.poll_read() {
            if let RTCMessage::RtpPacket(_, packet) = message
                && self.payload_types.contains(&packet.header.payload_type)
                && self.flow == Flow::Receive
            {
                self.ssrc = packet.header.ssrc;
                return Some(Event::Video(packet));
            }
        }
        self.feedback.try_recv().ok()
    }

    pub fn send(&mut self, Packet { header, payload }: Packet) {
        let Some(&payload_type) = self.payload_types.first() else { return };
        let Header { marker, sequence_number, timestamp, .. } = header;
        let header = Header {
            version: 2,
            marker,
            payload_type,
            sequence_number,
            timestamp,
            ssrc: self.ssrc,
            ..Header::default()
        };
        self.write(RTCMessage::RtpPacket(String::new(), Packet { header, payload }));
    }

    pub fn ask_for_key_frame(&mut self) {
        let request = PictureLossIndication { sender_ssrc: 0, media_ssrc: self.ssrc };
        self.write(RTCMessage::RtcpPacket(String::new(), vec![Box::new(request)]));
    }

    fn write(&mut self, message: RTCMessage) {
        note(self.rtc.handle_write(TaggedRTCMessage { now: Instant::now(), message }));
    }

    pub fn close(&mut self) {
        let _hush = hush();
        note(self.rtc.close());
    }
}

/// One bad packet is no reason to end a stream, and a stream that is past saving falls silent.
fn note(outcome: Result<(), Error>) {
    if let Err(error) = outcome {
        tracing::debug!("WebRTC: {error}");
    }
}

/// `rtc` warns of every handshake and every stray packet, which would let any visitor fill the log. It is heard only
/// when this crate is being debugged.
fn hush() -> Option<DefaultGuard> {
    (!tracing::enabled!(Level::DEBUG)).then(|| tracing::dispatcher::set_default(&Dispatch::none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Carries datagrams both ways, and counts the ends that this connects.
    fn exchange(ends: &mut [Peer; 2]) -> usize {
        let mut connected = 0;
        for (from, to) in [(0, 1), (1, 0)] {
            ends[from].keep_time();
            while let Some(event) = ends[from].next_event() {
                connected += usize::from(matches!(event, Event::Connected));
            }
            while let Some((_, datagram)) = ends[from].next_datagram() {
                ends[to].receive(([127, 0, 0, 1], 1000 + from as u16).into(), datagram);
            }
        }
        connected
    }

    #[test]
    fn either_end_hears_the_other_hang_up() {
        for (flows, leaver) in [(Flow::Send, Flow::Receive), (Flow::Receive, Flow::Send)]
            .into_iter()
            .flat_map(|flows| [(flows, 0), (flows, 1)])
        {
            let (mut client, offer) = Peer::offer(flows.0, Codec::H264).unwrap();
            let (server, answer) = Peer::answer(flows.1, &offer, "name", "p".repeat(24)).unwrap();
            client.accept(&answer.with_candidates(&[([127, 0, 0, 1], 1001).into()])).unwrap();
            let (mut ends, mut connected) = ([client, server], 0);
            while connected < 2 {
                assert!(!ends[0].has_ended && !ends[1].has_ended);
                connected += exchange(&mut ends);
                std::thread::sleep(Duration::from_millis(5));
            }
            ends[leaver].close();
            exchange(&mut ends);
            assert!(ends[1 - leaver].has_ended, "{flows:?} {leaver}");
        }
    }
}
