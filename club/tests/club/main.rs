//! The club through its public interface, on real databases.
#![allow(clippy::unwrap_used)]

mod accounts;
mod admin;
mod backups;
mod board_troubles;
mod boards;
mod cache;
mod challenges;
mod checkers;
mod clubhouse;
mod deadlines;
mod deletion;
mod games;
mod inbox;
mod limits;
mod mail;
mod no_help;
mod opponents;
mod repeats;
mod reviews;
mod roster;
mod safety;
mod saves;
mod secrets;
mod senses;
mod slow_games;
mod studies;
mod training;
