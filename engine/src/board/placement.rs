use super::{Bitboard, Color, Role, Square};

/// Where the pieces stand, and nothing else about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub roles: [Bitboard; 6],
    pub sides: [Bitboard; 2],
}

impl Placement {
    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.sides[0] | self.sides[1]
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.sides[color.index()]
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        self.roles[role.index()]
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.role(role)
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.pieces(color, Role::King).lowest()
    }
}
