//! One H.264 stream over WebRTC, on the sans-IO `rtc` crate.
//!
//! A client makes an [`Offer`], and a server answers it on its one [`Port`]. Each gets a [`Connection`]. Carrying the
//! two descriptions, by WHIP or WHEP, is left to the caller.

mod answer;
mod connection;
mod description;
mod event;
mod feedback;
mod h264;
mod peer;
mod port;

pub use rtc::rtp::Packet;

pub use self::{
    answer::Answer,
    connection::{Connection, Offer},
    description::DescriptionError,
    event::{Event, Flow},
    h264::{CLOCK_RATE, Packetizer, starts_key_frame},
    port::Port,
};
