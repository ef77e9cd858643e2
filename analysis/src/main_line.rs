//! A game's moves with their history, which a [`Key`](crate::Key) leaves out and the rules on repetition need.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

/// After so many plies with no capture or pawn move the game is drawn, whatever came before.
const FIFTY_MOVES: usize = 100;
/// The human-like engine looks back this far.
const RECENT_PLIES: usize = 4;

#[derive(Clone, Debug)]
pub struct MainLine {
    /// The start, and the position after each move.
    pub positions: Vec<Chess>,
    /// `None` is a null move.
    pub moves: Vec<Option<Move>>,
}

/// A position, given by an earlier one and the moves since, so that a search sees what would repeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Situation {
    pub fen: String,
    pub moves: Vec<UciMove>,
}

impl MainLine {
    /// The position in which the move of this index is made.
    pub fn situation(&self, ply: usize) -> Situation {
        let wanted = (self.positions[ply].halfmoves() as usize).clamp(RECENT_PLIES, FIFTY_MOVES);
        let since: Vec<Move> = self.moves[..ply].iter().rev().take(wanted).map_while(|&played| played).collect();
        let mut setup = self.positions[ply - since.len()].to_setup(EnPassantMode::Legal);
        (setup.halfmoves, setup.fullmoves) = (setup.halfmoves.min(FIFTY_MOVES as u32), NonZeroU32::MIN);
        let fen = Fen::try_from_setup(setup).expect("a position has a FEN").to_string();
        Situation { fen, moves: since.iter().rev().map(|played| played.to_uci(CastlingMode::Chess960)).collect() }
    }

    /// The move that led to the position of this index.
    pub fn move_into(&self, ply: usize) -> Option<Move> {
        self.moves[ply.checked_sub(1)?]
    }

    /// Whether `position` would stand on the board for the third time, if it came after the one of this index.
    pub fn would_repeat(&self, ply: usize, position: &Chess) -> bool {
        let recent = self.positions[..=ply].iter().rev().take(position.halfmoves() as usize);
        recent.filter(|&earlier| earlier == position).count() >= 2
    }

    /// Whether the side to move has a move that draws by repetition.
    pub fn can_repeat(&self, ply: usize) -> bool {
        let position = &self.positions[ply];
        position.legal_moves().into_iter().any(|legal| self.would_repeat(ply, &after(position, legal)))
    }
}

pub fn after(position: &Chess, legal: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(legal);
    next
}

/// The moves, for as long as they are legal.
pub fn legal_moves_of(start: &Chess, moves: &[UciMove]) -> Vec<Move> {
    let mut position = start.clone();
    moves.iter().map_while(|uci| uci.to_move(&position).ok().inspect(|&legal| position.play_unchecked(legal))).collect()
}

/// The start, and the position after each move.
pub fn positions_of(start: &Chess, moves: &[Move]) -> Vec<Chess> {
    let mut positions = vec![start.clone()];
    for (ply, &legal) in moves.iter().enumerate() {
        positions.push(after(&positions[ply], legal));
    }
    positions
}

#[cfg(test)]
impl MainLine {
    /// From a FEN, or the usual start if that is empty, and moves in SAN.
    pub(crate) fn read(fen: &str, moves: &str) -> MainLine {
        let read = |fen: Fen| fen.into_position(CastlingMode::Standard).unwrap();
        let mut line = MainLine { positions: vec![fen.parse().map_or_else(|_| Chess::new(), read)], moves: Vec::new() };
        for (ply, san) in moves.split_whitespace().enumerate() {
            let legal = san.parse::<shakmaty::san::SanPlus>().unwrap().san.to_move(&line.positions[ply]).unwrap();
            line.positions.push(after(&line.positions[ply], legal));
            line.moves.push(Some(legal));
        }
        line
    }
}
