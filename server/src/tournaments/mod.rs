//! Tournaments as files: the command line's pairing engine, and a tournament's downloads.

pub mod commands;
pub mod downloads;
