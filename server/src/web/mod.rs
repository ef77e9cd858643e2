//! What all routes share, and the routes that belong to no larger subject.

pub mod admission;
pub mod asker;
pub mod assets;
pub mod calendar;
pub mod connections;
pub mod cors;
pub mod costs;
pub mod error;
pub mod game_socket;
pub mod guards;
pub mod installation;
pub mod member;
pub mod members_only;
pub mod page_state;
pub mod peer;
pub mod personal_data;
pub mod reach;
