use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

use crate::{Ply, Side};

/// Where a game begins. The default is standard chess from the usual position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub fen: Option<Fen>,
    pub chess960: bool,
}

impl Start {
    /// The Chess960 position with Scharnagl's number, from 0 to 959. Number 518 is the usual one.
    pub fn chess960(number: usize) -> Start {
        let mut rank = [None; 8];
        rank[number % 4 * 2 + 1] = Some('b');
        rank[number / 4 % 4 * 2] = Some('b');
        let mut knights = (0..5).flat_map(|first| (first + 1..5).map(move |second| (first, second)));
        let (first, second) = knights.nth(number / 96 % 10).expect("there are ten pairs");
        // Each goes on the free square of that index, so the later knight is placed first.
        for (index, piece) in [(number / 16 % 6, 'q'), (second, 'n'), (first, 'n'), (0, 'r'), (0, 'k'), (0, 'r')] {
            *rank.iter_mut().filter(|square| square.is_none()).nth(index).expect("enough squares are free") =
                Some(piece);
        }
        let black: String = rank.into_iter().flatten().collect();
        let fen = format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", black.to_uppercase());
        Start { fen: fen.parse().ok(), chess960: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum LineError {
    #[error("the start position is not legal: {0}")]
    Start(String),
    #[error("{0} is not a legal move")]
    Move(String),
    #[error("this is a game of checkers")]
    NotChess,
}

/// Legal moves from a start, with the position after each.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    moves: Vec<Move>,
    /// Always one longer than `moves`.
    positions: Vec<Chess>,
}

impl Default for Line {
    fn default() -> Line {
        Line { moves: Vec::new(), positions: vec![Chess::default()] }
    }
}

impl Line {
    pub fn new(start: &Start, moves: impl IntoIterator<Item = UciMove>) -> Result<Line, LineError> {
        let fen = start.fen.clone().unwrap_or_default();
        let first = fen.into_position(CastlingMode::from_chess960(start.chess960));
        let first = first.map_err(|error| LineError::Start(error.to_string()))?;
        let mut line = Line { moves: Vec::new(), positions: vec![first] };
        for uci in moves {
            line.push(line.resolve(uci)?);
        }
        Ok(line)
    }

    pub fn ply(&self) -> Ply {
        Ply(self.moves.len())
    }

    pub fn is_chess960(&self) -> bool {
        self.positions[0].castles().mode().is_chess960()
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The latest position.
    pub fn position(&self) -> &Chess {
        self.position_at(self.ply())
    }

    /// The position after `ply` moves, or the latest if there are fewer.
    pub fn position_at(&self, ply: Ply) -> &Chess {
        &self.positions[ply.min(self.ply()).0]
    }

    pub fn fen_at(&self, ply: Ply) -> Fen {
        Fen::from_position(self.position_at(ply), EnPassantMode::Legal)
    }

    /// The move that led to the position at `ply`.
    pub fn move_into(&self, ply: Ply) -> Option<Move> {
        self.moves.get(ply.0.checked_sub(1)?).copied()
    }

    pub fn turn(&self) -> Side {
        self.position().turn().into()
    }

    /// Who makes, or made, the move at `ply`.
    pub fn mover_at(&self, ply: Ply) -> Side {
        let first = Side::from(self.positions[0].turn());
        if ply.0.is_multiple_of(2) { first } else { !first }
    }

    /// Finds the legal move that `uci` names. Castling may be written either way.
    pub fn resolve(&self, uci: UciMove) -> Result<Move, LineError> {
        uci.to_move(self.position()).map_err(|_| LineError::Move(uci.to_string()))
    }

    /// A move in this game's own spelling: castling is king-takes-rook only in Chess960.
    pub fn uci(&self, played: Move) -> UciMove {
        played.to_uci(self.positions[0].castles().mode())
    }

    /// Adds a move, which must be legal in the latest position.
    pub fn push(&mut self, legal: Move) {
        let mut position = self.position().clone();
        position.play_unchecked(legal);
        self.moves.push(legal);
        self.positions.push(position);
    }

    pub fn truncate(&mut self, ply: Ply) {
        self.moves.truncate(ply.0);
        self.positions.truncate(self.moves.len() + 1);
    }

    /// How often the latest position has stood. An en passant square counts only when the capture is legal.
    pub(crate) fn occurrences(&self) -> usize {
        let latest = self.position();
        let since_irreversible = self.positions.iter().rev().take(latest.halfmoves() as usize + 1);
        since_irreversible.filter(|&earlier| earlier == latest).count()
    }
}
