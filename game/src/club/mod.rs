//! What pages are told about the club and its members, and what they can ask of it.

mod account;
mod admin;
mod challenge;
mod failure;
mod lobby;
mod profile;

pub use self::account::*;
pub use self::admin::*;
pub use self::challenge::*;
pub use self::failure::*;
pub use self::lobby::*;
pub use self::profile::*;
pub use crate::page::Page;
