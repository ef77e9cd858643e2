//! Tournaments: their list, each one's page and projector view, and the organiser's forms.

mod board;
mod board_tools;
mod calls;
mod chat;
mod cross_table;
mod detail_fields;
mod entrant_tools;
mod entrants;
mod feed;
mod form;
mod import;
mod list;
mod own_card;
mod page;
mod pairings;
mod projector;
mod standings;
pub mod times;

pub use self::form::FormPage;
pub use self::list::{ListPage, card_row};
pub use self::page::TournamentPage;
pub use self::projector::ProjectorPage;
