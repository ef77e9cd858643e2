//! Tournaments as the database holds them.

mod load;
mod save;

pub use self::load::{PERSON, json, load, revision};
pub use self::save::touch_events_of;
