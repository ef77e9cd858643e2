//! Who has won what in a line.

use shakmaty::{Chess, Color, Move, Position, Role};

use crate::main_line::positions_of;

/// What happens later in an engine's line is too unsure to be put down to its first move.
const HORIZON: usize = 8;

/// In pawns. The king outweighs everything.
pub fn value(role: Role) -> i32 {
    match role {
        Role::Pawn => 1,
        Role::Knight | Role::Bishop => 3,
        Role::Rook => 5,
        Role::Queen => 9,
        Role::King => 100,
    }
}

pub fn name(role: Role) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][usize::from(role) - 1]
}

/// How much of a line to go by. It never stops in the middle of an exchange.
pub fn settled_plies(start: &Chess, moves: &[Move]) -> usize {
    let positions = positions_of(start, moves);
    let is_quiet = |legal: &Move| !legal.is_capture() && !legal.is_promotion();
    let is_settled = |&ply: &usize| moves.get(ply).is_some_and(is_quiet) && !positions[ply].is_check();
    (1..=HORIZON.min(moves.len())).rev().find(is_settled).unwrap_or(moves.len())
}

/// How many pieces of each kind one side has won, less those that it has lost.
#[derive(Clone, Copy)]
pub struct Trade([i32; 6]);

impl Trade {
    pub fn between(before: &Chess, after: &Chess, side: Color) -> Trade {
        let count = |position: &Chess, role: Role, side| position.board().by_piece(role.of(side)).count() as i32;
        let lead = |position: &Chess, role| count(position, role, side) - count(position, role, !side);
        Trade(Role::ALL.map(|role| lead(after, role) - lead(before, role)))
    }

    /// For the side that begins the line, as far as [`settled_plies`].
    pub fn of_line(start: &Chess, moves: &[Move]) -> Trade {
        let end = settled_plies(start, moves);
        Trade::between(start, &positions_of(start, &moves[..end])[end], start.turn())
    }

    pub fn pawns(self) -> i32 {
        Role::ALL.into_iter().zip(self.0).map(|(role, count)| value(role) * count).sum()
    }

    /// From the side that comes out ahead, such as "a rook for a knight and a pawn".
    pub fn words(self) -> String {
        let list = |sign: i32| {
            let counts = Role::ALL.into_iter().zip(self.0).rev().map(|(role, count)| (name(role), count * sign));
            let counted = |(name, count)| if count == 1 { format!("a {name}") } else { format!("{count} {name}s") };
            counts.filter(|&(_, count)| count > 0).map(counted).collect::<Vec<_>>().join(" and ")
        };
        let sign = self.pawns().signum();
        match (list(sign), list(-sign)) {
            (won, given) if given.is_empty() => won,
            (won, given) => format!("{won} for {given}"),
        }
    }
}
