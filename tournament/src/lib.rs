//! Pairings, standings and FIDE's tournament report file (TRF), with no I/O.
//!
//! ```
//! use kempelen_tournament::{Player, System, Tournament};
//!
//! let players = ["Vera", "Judit", "Nona", "Maia"].iter().zip(1..).map(|(name, number)| Player::new(number, name));
//! let swiss = Tournament::new(System::Swiss, players.collect());
//! assert_eq!(swiss.pair(0)?.games, [[0, 2], [3, 1]]);
//! # Ok::<(), kempelen_tournament::NoPairing>(())
//! ```

pub mod arena;
mod colors;
mod dutch;
mod entry;
mod keizer;
pub mod knockout;
mod matching;
mod model;
mod pairing;
mod points;
pub mod round_robin;
mod rounds;
mod standings;
mod system;
mod tie_break;
pub mod trf;

pub use crate::entry::{Color, Entry, Score};
pub use crate::matching::Matchings;
pub use crate::model::{Acceleration, Forbidden, Player, Tournament};
pub use crate::pairing::{Breach, NoPairing, Pairing};
pub use crate::points::{Points, Scoring};
pub use crate::standings::Standing;
pub use crate::system::System;
pub use crate::tie_break::{TieBreak, UnknownTieBreak};

/// In one section. Pairing takes memory that grows with its square.
pub const MAX_PLAYERS: usize = 1_000;
pub const MAX_ROUNDS: usize = 60;
