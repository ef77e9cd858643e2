//! One video stream over WebRTC, on the sans-IO `rtc` crate.
//!
//! A client makes an [`Offer`], and a server answers it on its one [`Port`]. Each gets a [`Connection`]. Carrying the
//! two descriptions, by WHIP or WHEP, is left to the caller.

mod answer;
mod codec;
mod connection;
mod description;
mod event;
mod feedback;

mod peer;
mod port;

pub use rtc::rtp::Packet;

pub use self::{
    answer::Answer,
    codec::{Assembler, CLOCK_RATE, Codec, Packetizer},
    connection::{Connection, Offer},
    description::DescriptionError,
    event::{Event, Flow},
    port::Port,
};
