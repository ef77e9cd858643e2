//! A move in two bytes, which can be replayed without generating moves.

use shakmaty::{Chess, Move, Position, Role, Square};

/// From the top: four bits of kind, six of the target square and six of the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MoveCode(pub u16);

impl MoveCode {
    /// Kinds 2 to 5 are promotions, numbered as [`Role`] is.
    pub const PLAIN: u8 = 0;
    pub const EN_PASSANT: u8 = 6;
    /// The target is the rook's square.
    pub const CASTLE: u8 = 7;
    pub const NULL: MoveCode = MoveCode(8 << 12);
    /// Stands for the move after a game's last.
    pub const END: MoveCode = MoveCode(u16::MAX);

    pub fn new(chess_move: Option<Move>) -> MoveCode {
        let (kind, from, to) = match chess_move {
            Some(Move::Normal { from, to, promotion, .. }) => (promotion.map_or(Self::PLAIN, u8::from), from, to),
            Some(Move::EnPassant { from, to }) => (Self::EN_PASSANT, from, to),
            Some(Move::Castle { king, rook }) => (Self::CASTLE, king, rook),
            Some(Move::Put { .. }) | None => return Self::NULL,
        };
        MoveCode(u16::from(kind) << 12 | u16::from(to) << 6 | u16::from(from))
    }

    pub fn all(bytes: &[u8]) -> impl ExactSizeIterator<Item = MoveCode> {
        bytes.as_chunks().0.iter().map(|&pair| MoveCode(u16::from_le_bytes(pair)))
    }

    pub fn kind(self) -> u8 {
        (self.0 >> 12) as u8
    }

    pub fn origin(self) -> usize {
        usize::from(self.0 & 63)
    }

    pub fn target(self) -> usize {
        usize::from(self.0 >> 6 & 63)
    }

    /// The move, if it is a legal one.
    pub fn in_position(self, position: &Chess) -> Option<Move> {
        let (from, to, board) = (Square::ALL[self.origin()], Square::ALL[self.target()], position.board());
        let normal = |promotion| {
            Some(Move::Normal { role: board.role_at(from)?, from, capture: board.role_at(to), to, promotion })
        };
        let chess_move = match self.kind() {
            Self::PLAIN => normal(None)?,
            Self::EN_PASSANT => Move::EnPassant { from, to },
            Self::CASTLE => Move::Castle { king: from, rook: to },
            role => normal(Some(Role::try_from(role).ok()?))?,
        };
        position.is_legal(chess_move).then_some(chess_move)
    }
}
