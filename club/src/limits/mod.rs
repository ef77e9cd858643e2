//! Limits on what one [`Source`] may do. Each service keeps its own, and `docs/limits.md` lists them all.
//!
//! These count in one server's memory. A limit on what is stored is checked in the transaction that stores it.

mod quota;
mod rate;
mod source;

pub use self::quota::{Quota, Reservation};
pub use self::rate::{Pace, Rate, RateLimit};
pub use self::source::{Network, Source};
