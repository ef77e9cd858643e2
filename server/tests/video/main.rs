//! The built program's video relay, with real WebRTC connections on loopback.
#![allow(clippy::unwrap_used)]

mod refusals;
mod rig;
mod streams;
