//! Who attacks which squares.

use crate::board::{Bitboard, Color, Position, Role, Square, attacks};

/// The squares that one side attacks or defends.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub by_role: [Bitboard; 6],
    pub any: Bitboard,
    pub twice: Bitboard,
    /// The moves of its knights, bishops, rooks and queens, with pins ignored.
    pub mobility: i32,
}

impl Reach {
    #[inline(always)]
    fn of(position: &Position, color: Color) -> Reach {
        let (mut reach, occupied) = (Reach::default(), position.occupied());
        let advanced = position.pieces(color, Role::Pawn).ahead(color);
        reach.include(Role::Pawn, advanced.west());
        reach.include(Role::Pawn, advanced.east());
        for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
            for from in position.pieces(color, role) {
                let squares = attacks::of(color, role, from, occupied);
                reach.mobility += (squares & !position.side(color)).count() as i32;
                reach.include(role, squares);
            }
        }
        reach.include(Role::King, attacks::king(position.king(color)));
        reach
    }

    #[inline(always)]
    fn include(&mut self, role: Role, squares: Bitboard) {
        self.by_role[role.index()] |= squares;
        self.twice |= self.any & squares;
        self.any |= squares;
    }

    #[inline(always)]
    pub fn cheapest(&self, square: Square) -> Option<Role> {
        let mut roles = 0u32;
        for (index, squares) in self.by_role.iter().enumerate() {
            roles |= u32::from(squares.contains(square)) << index;
        }
        Role::ALL.get(roles.trailing_zeros() as usize).copied()
    }

    /// Zero, one, or two for more.
    #[inline(always)]
    pub fn count(&self, square: Square) -> usize {
        usize::from(self.any.contains(square)) + usize::from(self.twice.contains(square))
    }

    /// The squares attacked by something worth less than `role`.
    #[inline(always)]
    pub fn cheaper_than(&self, role: Role) -> Bitboard {
        let [pawns, knights, bishops, rooks, ..] = self.by_role;
        match role {
            Role::Pawn => Bitboard::EMPTY,
            Role::Knight | Role::Bishop => pawns,
            Role::Rook => pawns | knights | bishops,
            Role::Queen => pawns | knights | bishops | rooks,
            Role::King => self.any,
        }
    }
}

/// One side's pieces that seem to be there for the taking.
#[derive(Clone, Copy, Default)]
pub struct Hanging {
    pub pieces: Bitboard,
    /// What the worst capture would cost.
    pub loss: i32,
}

pub struct Survey {
    reach: [Reach; 2],
    hanging: [Hanging; 2],
}

impl Survey {
    #[inline(always)]
    pub fn of(position: &Position) -> Survey {
        let reach = [Reach::of(position, Color::White), Reach::of(position, Color::Black)];
        let white = hanging(position, Color::White, &reach[0], &reach[1]);
        Survey { hanging: [white, hanging(position, Color::Black, &reach[1], &reach[0])], reach }
    }

    #[inline(always)]
    pub fn reach(&self, color: Color) -> &Reach {
        &self.reach[color.index()]
    }

    #[inline(always)]
    pub fn hanging(&self, color: Color) -> Hanging {
        self.hanging[color.index()]
    }

    /// Where one of `color`'s pieces could go without being lost, given that it no longer guards the square itself.
    #[inline(always)]
    pub fn safe_squares(&self, position: &Position, color: Color, role: Role) -> Bitboard {
        let (own, enemy) = (self.reach(color), self.reach(!color));
        !position.side(color) & !enemy.cheaper_than(role) & (!enemy.any | own.twice)
    }
}

#[inline(always)]
fn hanging(position: &Position, color: Color, own: &Reach, enemy: &Reach) -> Hanging {
    let mut hanging = Hanging::default();
    for square in position.side(color) & enemy.any & !position.role(Role::King) {
        let worth = position.piece_at(square).map_or(0, |piece| piece.role().value());
        let loss = match (enemy.cheapest(square), own.cheapest(square)) {
            (_, None) => worth,
            (None | Some(Role::King), _) => 0,
            (Some(_), Some(Role::King)) if enemy.twice.contains(square) && !own.twice.contains(square) => worth,
            (Some(taker), Some(guard)) if enemy.count(square) > own.count(square) => {
                worth.min(worth - taker.value() + guard.value())
            }
            (Some(taker), Some(_)) => worth - taker.value(),
        };
        if loss > 0 {
            hanging = Hanging { pieces: hanging.pieces | square.bit(), loss: hanging.loss.max(loss) };
        }
    }
    hanging
}
