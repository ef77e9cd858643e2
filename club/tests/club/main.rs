//! The club through its public interface, on real databases.
#![allow(clippy::unwrap_used)]

#[macro_use]
mod harness;
mod accounts;
mod boards;
mod games;
mod play;
