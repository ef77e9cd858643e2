//! The built program, over real sockets.
#![allow(clippy::unwrap_used)]

mod bridge;
mod harness;
mod http;
mod lichess;
mod program;
mod socket;
