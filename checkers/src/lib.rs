//! Checkers, or English draughts: the rules, FEN and PDN. Black starts on squares 1 to 12 and moves first.
//!
//! ```
//! use kempelen_checkers::{Game, Position};
//!
//! let mut game = Game::new(Position::START);
//! for text in ["11-15", "22-18"] {
//!     game.play(game.position().parse_move(text)?);
//! }
//! let moves = game.position().legal_moves();
//! assert_eq!(moves.len(), 1, "capturing is compulsory");
//! assert_eq!(game.position().notation(moves[0]), "15x22");
//! # Ok::<(), kempelen_checkers::MoveError>(())
//! ```

pub mod ballots;
mod fen;
mod game;
mod moves;
mod notation;
pub mod pdn;
mod position;
mod square;

pub use fen::FenError;
pub use game::{Ending, Game, QUIET_PLY_LIMIT};
pub use moves::{Move, MoveList};
pub use notation::MoveError;
pub use position::{Color, Piece, Position};
pub use square::{Direction, Square, Squares};
