//! The built program, over real sockets.
#![allow(clippy::unwrap_used)]

mod analysis;
mod backup;
mod bridge;
mod crashes;
mod exports;
mod http;
mod large_input;
mod lichess;
mod logins;
mod moving_in;
mod program;
mod releases;
mod sessions;
mod several;
mod socket;
mod stalls;
mod tournaments;
