//! A game's moves, whichever game it is. Clocks, offers and endings need to know no more than this.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Position, Role};

use crate::checkers::{CheckersLine, CheckersStart, Route};
use crate::{Ending, Line, LineError, Ply, Side, Start, helpmate};

/// What each piece is worth in pawns, from the queen down.
pub const PIECE_VALUES: [(Role, i32); 5] =
    [(Role::Queen, 9), (Role::Rook, 5), (Role::Bishop, 3), (Role::Knight, 3), (Role::Pawn, 1)];
/// Someone this far down has little hope.
const HOPELESS_PAWNS: i32 = 4;
const HOPELESS_MEN: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GameKind {
    #[default]
    Chess,
    Checkers,
}

impl GameKind {
    /// The side that moves first in a usual game, and the other.
    pub fn sides(self) -> [Side; 2] {
        if self == GameKind::Chess { [Side::White, Side::Black] } else { [Side::Black, Side::White] }
    }

    pub fn is_chess(&self) -> bool {
        *self == GameKind::Chess
    }
}

/// A move as it is sent and stored: `e2e4` or `11-15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveCode {
    Chess(UciMove),
    Checkers(Route),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a move is written as e2e4 or e7e8q in chess, and as 11-15 or 15x22x31 in checkers")]
pub struct UnreadableMove;

impl From<UciMove> for MoveCode {
    fn from(uci: UciMove) -> MoveCode {
        MoveCode::Chess(uci)
    }
}

impl From<kempelen_checkers::Move> for MoveCode {
    fn from(mv: kempelen_checkers::Move) -> MoveCode {
        MoveCode::Checkers(mv.into())
    }
}

impl FromStr for MoveCode {
    type Err = UnreadableMove;

    fn from_str(text: &str) -> Result<MoveCode, UnreadableMove> {
        text.parse().map(MoveCode::Chess).or_else(|_| text.parse().map(MoveCode::Checkers).map_err(|()| UnreadableMove))
    }
}

impl fmt::Display for MoveCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MoveCode::Chess(uci) => uci.fmt(f),
            MoveCode::Checkers(route) => route.fmt(f),
        }
    }
}

impl Serialize for MoveCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for MoveCode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<MoveCode, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum AnyLine {
    Chess(Line),
    Checkers(CheckersLine),
}

impl Default for AnyLine {
    fn default() -> AnyLine {
        AnyLine::Chess(Line::default())
    }
}

impl AnyLine {
    /// It is a game of checkers if it has such a start.
    pub fn new(
        chess: &Start,
        checkers: Option<&CheckersStart>,
        moves: impl IntoIterator<Item = MoveCode>,
    ) -> Result<AnyLine, LineError> {
        let mut line = match checkers {
            Some(start) => AnyLine::Checkers(CheckersLine::new(start)),
            None => AnyLine::Chess(Line::new(chess, [])?),
        };
        for code in moves {
            line.play(code).ok_or_else(|| LineError::Move(code.to_string()))?;
        }
        Ok(line)
    }

    pub fn chess(&self) -> Option<&Line> {
        if let AnyLine::Chess(line) = self { Some(line) } else { None }
    }

    pub fn checkers(&self) -> Option<&CheckersLine> {
        if let AnyLine::Checkers(line) = self { Some(line) } else { None }
    }

    pub fn into_chess(self) -> Result<Line, LineError> {
        if let AnyLine::Chess(line) = self { Ok(line) } else { Err(LineError::NotChess) }
    }

    pub fn ply(&self) -> Ply {
        match self {
            AnyLine::Chess(line) => line.ply(),
            AnyLine::Checkers(line) => line.ply(),
        }
    }

    pub fn turn(&self) -> Side {
        self.mover_at(self.ply())
    }

    /// Who makes, or made, the move at `ply`.
    pub fn mover_at(&self, ply: Ply) -> Side {
        let first = match self {
            AnyLine::Chess(line) => line.mover_at(Ply(0)),
            AnyLine::Checkers(line) => line.position_at(Ply(0)).turn().into(),
        };
        if ply.0.is_multiple_of(2) { first } else { !first }
    }

    /// The number that a scoresheet gives the move at `ply`.
    pub fn number_at(&self, ply: Ply) -> u32 {
        match self {
            AnyLine::Chess(line) => line.position_at(ply).fullmoves().get(),
            AnyLine::Checkers(line) => line.number_at(ply),
        }
    }

    /// The move in this game's one spelling, if it is legal at `ply`.
    pub fn spelling_at(&self, ply: Ply, code: MoveCode) -> Option<MoveCode> {
        match (self, code) {
            (AnyLine::Chess(line), MoveCode::Chess(uci)) => {
                Some(line.uci(uci.to_move(line.position_at(ply)).ok()?).into())
            }
            (AnyLine::Checkers(line), MoveCode::Checkers(route)) => {
                Some(line.position_at(ply).parse_move(&route.to_string()).ok()?.into())
            }
            _ => None,
        }
    }

    /// None, and no change, if the move is not legal.
    pub fn play(&mut self, code: MoveCode) -> Option<()> {
        match (self, code) {
            (AnyLine::Chess(line), MoveCode::Chess(uci)) => line.push(line.resolve(uci).ok()?),
            (AnyLine::Checkers(line), MoveCode::Checkers(route)) => {
                line.push(line.position().parse_move(&route.to_string()).ok()?)
            }
            _ => return None,
        }
        Some(())
    }

    pub fn truncate(&mut self, ply: Ply) {
        match self {
            AnyLine::Chess(line) => line.truncate(ply),
            AnyLine::Checkers(line) => line.truncate(ply),
        }
    }

    /// Each move as a scoresheet has it.
    pub fn notation(&self) -> Vec<String> {
        match self {
            AnyLine::Chess(line) => {
                let san = |(ply, &played)| SanPlus::from_move(line.position_at(Ply(ply)).clone(), played).to_string();
                line.moves().iter().enumerate().map(san).collect()
            }
            AnyLine::Checkers(line) => line.position_at(Ply(0)).line_notation(line.moves()),
        }
    }

    /// The ending that the moves alone bring about.
    pub fn ending(&self) -> Option<Ending> {
        match self {
            AnyLine::Chess(line) => Ending::on_the_board(line),
            AnyLine::Checkers(line) => line.ending(),
        }
    }

    /// By some legal moves. In checkers any last piece could still trap another.
    pub(crate) fn can_win(&self, side: Side) -> bool {
        self.chess().is_none_or(|line| helpmate::can_mate(line.position(), side.into()))
    }

    pub(crate) fn is_hopeless_for(&self, side: Side) -> bool {
        match self {
            AnyLine::Chess(line) => {
                let count =
                    |role: Role, side: Side| line.position().board().by_piece(role.of(side.into())).count() as i32;
                let deficit =
                    PIECE_VALUES.iter().map(|&(role, value)| (count(role, !side) - count(role, side)) * value);
                deficit.sum::<i32>() >= HOPELESS_PAWNS
            }
            AnyLine::Checkers(line) => {
                let count = |side: Side| line.position().pieces(side.into()).size();
                count(!side) >= count(side) + HOPELESS_MEN
            }
        }
    }
}
