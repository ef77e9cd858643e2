//! One H.264 stream over WebRTC, on the sans-IO `rtc` crate.
//!
//! A client makes an [`Offer`], and a server answers it on its one [`Port`]. Each gets a [`Connection`]. Carrying the
//! two descriptions, by WHIP or WHEP, is left to the caller.

mod connection;
mod description;
mod feedback;
mod h264;
mod peer;
mod port;

pub use rtc::rtp::Packet;

pub use self::{
    connection::{Connection, Offer},
    description::DescriptionError,
    h264::{CLOCK_RATE, Packetizer, starts_key_frame},
    peer::{Event, Flow},
    port::{Answer, Port},
};
