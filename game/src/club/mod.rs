//! What pages are told about the club and its members, and what they can ask of it.

mod account;
mod admin;
mod challenge;
mod clubhouse;
mod correspondence;
mod failure;
mod inbox;
mod lobby;
mod members;
mod profile;
mod safety;

pub use self::account::*;
pub use self::admin::*;
pub use self::challenge::*;
pub use self::clubhouse::*;
pub use self::correspondence::*;
pub use self::failure::*;
pub use self::inbox::*;
pub use self::lobby::*;
pub use self::members::*;
pub use self::profile::*;
pub use self::safety::*;
pub use crate::page::Page;
