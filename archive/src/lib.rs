//! PGN in and out. The `index` feature adds the compact encoding of games, their import, also from Scid and
//! ChessBase, and the indexes that find them.
//!
//! ```
//! use kempelen_archive::{Game, Reader};
//!
//! let game: Game = Reader::new("1. e4 e5 2. Nf3 1-0".as_bytes()).next().unwrap()?;
//! let mut copy = Game::new(game.start().clone(), game.result);
//! copy.tags.set("White", "Vera \"the Rook\" Lind");
//! for ply in game.plies() {
//!     copy.push(ply.chess_move().unwrap())?.clock = Some(std::time::Duration::from_secs(180));
//! }
//! assert!(copy.to_pgn().contains("1. e4 { [%clk 0:03:00] } 1... e5"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod absorb;
#[cfg(all(feature = "index", not(target_arch = "wasm32")))]
mod chessbase;
mod encoding;
mod game;
#[cfg(all(feature = "index", not(target_arch = "wasm32")))]
pub mod import;
#[cfg(all(feature = "index", not(target_arch = "wasm32")))]
pub mod index;
mod limits;
mod pgn;
#[cfg(all(feature = "index", not(target_arch = "wasm32")))]
pub mod scid;
mod steps;
#[cfg(all(feature = "index", not(target_arch = "wasm32")))]
pub mod storage;
mod tags;
pub mod tree;
pub mod view;

pub use encoding::decode;
pub use encoding_rs::Encoding;
pub use game::{Eval, Game, IllegalMove, Line, Ply, Score};
pub use limits::{MAX_GAME_BYTES, MAX_NESTING, MAX_NOTE_BYTES, MAX_PLIES, MAX_TAG_BYTES, MAX_TAGS};
pub use pgn::{
    BadTag, Cause, Chunk, Chunks, Games, Omission, Omitted, ReadError, Reader, Rejection, check_tag,
    read_chess960_position, read_position, write_position,
};
pub use tags::Tags;
