//! PDN 3.0, the file format for games, read as people really write it.
//!
//! ```
//! use kempelen_checkers::pdn::{self, Outcome};
//!
//! let game = pdn::read("[Black \"Tinsley\"] 1. 11-15 {The best.} 23-18 1-0").next().unwrap().unwrap();
//! assert_eq!((game.tag("Black"), game.outcome, game.main_line().len()), (Some("Tinsley"), Some(Outcome::BlackWins), 2));
//! ```

mod lexer;
mod parse;
mod variant;
mod write;

pub use parse::{Cause, Rejection, is_start_of_file, read};

use crate::{Move, Position};

/// Of the main line and all variations together.
pub const MAX_MOVES: usize = 5_000;
pub const MAX_NESTING: usize = 64;
pub const MAX_GAME_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    BlackWins,
    WhiteWins,
    Draw,
    BothForfeit,
}

impl Outcome {
    /// The first number is that of Black, who moves first.
    pub fn as_str(self) -> &'static str {
        match self {
            Outcome::BlackWins => "1-0",
            Outcome::WhiteWins => "0-1",
            Outcome::Draw => "1/2-1/2",
            Outcome::BothForfeit => "0-0",
        }
    }

    /// Some programs score two points a game, as in international draughts.
    pub fn parse(text: &str) -> Option<Outcome> {
        match text.trim().replace('–', "-").as_str() {
            "1-0" | "2-0" => Some(Outcome::BlackWins),
            "0-1" | "0-2" => Some(Outcome::WhiteWins),
            "1/2-1/2" | "½-½" | "1/2" | "1-1" => Some(Outcome::Draw),
            "0-0" => Some(Outcome::BothForfeit),
            _ => None,
        }
    }
}

/// A piece of a game's text. A variation is an alternative to the move before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Move(Move),
    Comment(String),
    /// A numeric annotation glyph: 1 is `!`, 2 is `?`.
    Glyph(u8),
    /// The line goes on from another position.
    SetUp(Position),
    VariationStart,
    VariationEnd,
}

/// A game whose moves are all legal, and whose variations are all closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// All but those for the result, the start and the kind of game.
    pub tags: Vec<(String, String)>,
    pub start: Position,
    pub items: Vec<Item>,
    pub outcome: Option<Outcome>,
}

impl Record {
    /// None if it is missing, or says that nobody knows.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let (_, value) = self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name))?;
        value.contains(|character: char| !"?.-".contains(character)).then_some(value)
    }

    /// The moves that were played, up to any new set-up.
    pub fn main_line(&self) -> Vec<Move> {
        let (mut depth, mut moves) = (0, Vec::new());
        for item in &self.items {
            match item {
                Item::VariationStart => depth += 1,
                Item::VariationEnd => depth -= 1,
                Item::SetUp(_) if depth == 0 => break,
                Item::Move(mv) if depth == 0 => moves.push(*mv),
                _ => {}
            }
        }
        moves
    }

    /// Those of the main line, from the first to the last.
    pub fn positions(&self) -> Vec<Position> {
        let mut positions = vec![self.start];
        for (ply, mv) in self.main_line().into_iter().enumerate() {
            positions.push(positions[ply].play(mv));
        }
        positions
    }
}
