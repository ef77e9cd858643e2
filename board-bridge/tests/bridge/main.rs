//! The bridge against its simulators: in simulated time, over a real socket, and as processes on a pseudo-terminal.

// The helpers here are test code too, though not inside a `#[test]`.
#![allow(clippy::unwrap_used)]

mod button;
mod faults;
mod games;
#[cfg(unix)]
mod program;
mod rig;
mod socket;
