//! The built program, over real sockets.
#![allow(clippy::unwrap_used)]

mod bridge;
mod harness;
mod http;
mod program;
mod socket;
