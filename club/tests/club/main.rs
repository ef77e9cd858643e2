//! The club through its public interface, on real databases.
#![allow(clippy::unwrap_used)]

#[macro_use]
mod harness;
mod accounts;
mod admin;
mod backups;
mod boards;
mod bridge;
mod challenges;
mod games;
mod limits;
mod play;
mod reviews;
mod saves;
mod secrets;
mod senses;
mod store;
