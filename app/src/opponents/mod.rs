//! Choosing an engine, and what members think of them.

mod admin;
pub mod impression;
pub mod menu;

pub use self::admin::AdminPage;
