//! The rules of chess and Chess960, shaped for search: copy-make positions and staged move generation.

pub(crate) mod attacks;
mod bitboard;
mod castling;
mod exchange;
mod fen;
mod game;
mod generate;
mod legality;
mod moves;
mod piece;
mod placement;
mod position;
mod square;
mod zobrist;

pub use bitboard::Bitboard;
pub use fen::FenError;
pub use game::{Ending, Game, IllegalMove, Played};
pub use generate::{MAX_MOVES, MoveList};
pub(crate) use legality::{Checks, Threats};
pub use moves::{Move, Notation};
pub use piece::{Color, Piece, Role};
pub use placement::Placement;
pub use position::{Change, Position};
pub use square::Square;
