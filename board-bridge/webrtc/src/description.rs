//! Checks and edits of offers and answers (SDP).

use std::{io::Cursor, net::SocketAddr};

use rtc::sdp::{MediaDescription, SessionDescription, description::common::Attribute};

use crate::{Codec, Flow};

/// The priority of a host candidate with the highest local preference (RFC 8445, section 5.1.2).
const TOP_PRIORITY: usize = 2_130_706_431;

#[derive(Debug, thiserror::Error)]
pub enum DescriptionError {
    #[error("it is not SDP: {0}")]
    Syntax(String),
    #[error("it must have one video track, at most one audio track, and nothing else")]
    Tracks,
    #[error("its video goes the wrong way; publish with WHIP and watch with WHEP")]
    Direction,
    #[error("it does not offer H.264 with packetization-mode=1, for which only a viewer may offer VP8")]
    Codec,
    #[error("it is ICE-lite, but only the server may be")]
    Lite,
    #[error("it cannot be negotiated: {0}")]
    Negotiation(#[from] rtc::shared::error::Error),
}

pub struct Description(SessionDescription);

impl Description {
    pub fn parse(text: &str) -> Result<Self, DescriptionError> {
        let parsed = SessionDescription::unmarshal(&mut Cursor::new(text));
        parsed.map(Self).map_err(|error| DescriptionError::Syntax(error.to_string()))
    }

    /// `flow` is what the answering side is to do. Returns the codec to answer with.
    pub fn check_offer(&self, flow: Flow) -> Result<Codec, DescriptionError> {
        let (videos, audios) = (self.sections("video").count(), self.sections("audio").count());
        if videos != 1 || audios > 1 || self.0.media_descriptions.len() > videos + audios {
            return Err(DescriptionError::Tracks);
        }
        let wrong = if flow == Flow::Send { "sendonly" } else { "recvonly" };
        if self.video_attributes().any(|attribute| attribute.key == wrong || attribute.key == "inactive") {
            return Err(DescriptionError::Direction);
        }
        if self.0.attributes.iter().any(|attribute| attribute.key == "ice-lite") {
            return Err(DescriptionError::Lite);
        }
        match self.payload_types(Codec::H264) {
            Err(_) if flow == Flow::Send => self.payload_types(Codec::Vp8).map(|_| Codec::Vp8),
            found => found.map(|_| Codec::H264),
        }
    }

    /// Whether its author insists on beginning the DTLS handshake.
    pub fn is_active(&self) -> bool {
        let mut attributes = self.0.attributes.iter().chain(self.video_attributes());
        attributes.any(|attribute| attribute.key == "setup" && attribute.value.as_deref() == Some("active"))
    }

    /// In order of preference, and never empty.
    pub fn payload_types(&self, codec: Codec) -> Result<Vec<u8>, DescriptionError> {
        let types_with = |key: &str, text: &str| -> Vec<u8> {
            let values = self.video_attributes().filter(|attribute| attribute.key == key);
            let values = values.filter_map(|attribute| attribute.value.as_ref()?.split_once(' '));
            let matching = values.filter(|(_, rest)| rest.to_ascii_lowercase().contains(text));
            matching.filter_map(|(number, _)| number.parse().ok()).collect()
        };
        let fragmenting = types_with("fmtp", "packetization-mode=1");
        let types: Vec<u8> = match codec {
            Codec::H264 => {
                types_with("rtpmap", "h264/").into_iter().filter(|number| fragmenting.contains(number)).collect()
            }
            Codec::Vp8 => types_with("rtpmap", "vp8/"),
        };
        if types.is_empty() { Err(DescriptionError::Codec) } else { Ok(types) }
    }

    pub fn has_ipv4_candidate(&self) -> bool {
        let candidates = self.video_attributes().filter(|attribute| attribute.is_ice_candidate());
        candidates.filter_map(|attribute| attribute.value.as_ref()?.split(' ').nth(4)).any(|ip| !ip.contains(':'))
    }

    /// The description's text with these candidates, best first, in place of its own.
    pub fn with_candidates(mut self, addresses: &[SocketAddr]) -> String {
        let is_kept = |attribute: &Attribute| !attribute.is_ice_candidate() && attribute.key != "end-of-candidates";
        self.0.attributes.retain(is_kept);
        for section in &mut self.0.media_descriptions {
            section.attributes.retain(is_kept);
            for (index, address) in addresses.iter().enumerate() {
                let (priority, ip, port) = (TOP_PRIORITY - (index << 8), address.ip(), address.port());
                let candidate = format!("{} 1 udp {priority} {ip} {port} typ host", index + 1);
                section.attributes.push(Attribute::new("candidate".into(), Some(candidate)));
            }
            if !addresses.is_empty() {
                section.attributes.push(Attribute::new("end-of-candidates".into(), None));
            }
        }
        self.0.marshal()
    }

    fn sections(&self, kind: &str) -> impl Iterator<Item = &MediaDescription> {
        self.0.media_descriptions.iter().filter(move |section| section.media_name.media == kind)
    }

    fn video_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.sections("video").flat_map(|section| &section.attributes)
    }
}
