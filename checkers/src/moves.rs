//! Moves, and finding the legal ones.

use arrayvec::ArrayVec;

use crate::{Direction, Position, Square, Squares};

/// A jumping piece keeps to eight squares, joined by nine jumps, which gives each of twelve kings 16 paths at most.
pub type MoveList = ArrayVec<Move, 192>;

const SQUARE_BITS: u32 = 6;
const PATH_START: u32 = 2 * SQUARE_BITS;

/// A step, or a whole capture. A king's loop in one direction is not the same move as in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The start, the end, and two bits for each jump's direction.
    route: u32,
    /// No piece on the edge can be taken, so these fit.
    captured: u32,
}

impl Move {
    #[inline(always)]
    fn step(from: Square, to: Square) -> Move {
        Move { route: u32::from(from.0) | u32::from(to.0) << SQUARE_BITS, captured: 0 }
    }

    /// This move, and then a jump in one of [`Direction::ALL`].
    #[inline(always)]
    fn then_jump(self, way: usize) -> Move {
        let over = self.to().towards(Direction::ALL[way]);
        let path = self.route >> PATH_START | (way as u32) << (2 * self.captured.count_ones());
        let ends = Move::step(self.from(), over.towards(Direction::ALL[way]));
        Move { route: ends.route | path << PATH_START, captured: self.captured | 1 << over.0 }
    }

    #[inline(always)]
    pub fn from(self) -> Square {
        Square(self.route as u8 % 64)
    }

    #[inline(always)]
    pub fn to(self) -> Square {
        Square((self.route >> SQUARE_BITS) as u8 % 64)
    }

    #[inline(always)]
    pub fn captured(self) -> Squares {
        Squares(self.captured.into())
    }

    #[inline(always)]
    pub fn is_capture(self) -> bool {
        self.captured != 0
    }

    /// Every square on which the piece stands, from the first to the last.
    pub fn path(self) -> Vec<Square> {
        if !self.is_capture() {
            return vec![self.from(), self.to()];
        }
        let mut path = vec![self.from()];
        for jump in 0..self.captured.count_ones() {
            let direction = Direction::ALL[(self.route >> (PATH_START + 2 * jump)) as usize % 4];
            path.push(path[jump as usize].towards(direction).towards(direction));
        }
        path
    }
}

impl Position {
    /// The move must be legal.
    #[inline(always)]
    #[must_use]
    pub fn play(&self, mv: Move) -> Position {
        let (from, to) = (mv.from().alone(), mv.to().alone());
        let crowned = if self.kings.contains(mv.from()) { to } else { to & self.turn.far_row() };
        Position {
            ours: self.theirs ^ mv.captured(),
            theirs: self.ours ^ from ^ to,
            kings: self.kings & !(from | mv.captured()) | crowned,
            turn: !self.turn,
        }
    }

    /// Whether the move can never be undone: a capture, or a man's step.
    #[inline(always)]
    pub fn is_progress(&self, mv: Move) -> bool {
        mv.is_capture() || !self.kings.contains(mv.from())
    }

    /// Always in the same order.
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.add_legal_moves(&mut moves);
        moves
    }

    /// As [`Position::legal_moves`], without copying the list.
    #[inline(always)]
    pub fn add_legal_moves(&self, moves: &mut MoveList) {
        let jumpers = self.jumpers();
        if jumpers.is_empty() {
            let empty = !self.occupied();
            for (direction, movers) in self.movers() {
                for from in movers & empty.shifted(direction.opposite()) {
                    moves.push(Move::step(from, from.towards(direction)));
                }
            }
        }
        for from in jumpers {
            self.add_captures(Move::step(from, from), moves);
        }
    }

    /// The pieces that can capture. If there are any, one of them must.
    #[inline(always)]
    pub fn jumpers(&self) -> Squares {
        let (empty, mut jumpers) = (!self.occupied(), Squares::NONE);
        for (direction, movers) in self.movers() {
            let back = direction.opposite();
            jumpers = jumpers | movers & (empty.shifted(back) & self.theirs()).shifted(back);
        }
        jumpers
    }

    /// Whether a piece has an empty square to step to, were no capture compulsory.
    #[inline(always)]
    pub fn has_step(&self) -> bool {
        let mut reached = Squares::NONE;
        for (direction, movers) in self.movers() {
            reached = reached | movers.shifted(direction);
        }
        !(reached & !self.occupied()).is_empty()
    }

    #[inline(always)]
    fn movers(&self) -> [(Direction, Squares); 4] {
        let ([left, right], kings) = (self.turn().forwards(), self.ours() & self.kings());
        [(left, self.ours()), (right, self.ours()), (left.opposite(), kings), (right.opposite(), kings)]
    }

    /// A man stays a man until the move is over, so it stops on the far row.
    fn add_captures(&self, so_far: Move, moves: &mut MoveList) {
        let (prey, empty) = (self.theirs() ^ so_far.captured(), !self.occupied() | so_far.from().alone());
        let forwards = 2 * self.turn() as usize;
        let ways = if self.kings().contains(so_far.from()) { 0..4 } else { forwards..forwards + 2 };
        let mut is_over = true;
        for way in ways {
            let direction = Direction::ALL[way];
            if !((so_far.to().alone().shifted(direction) & prey).shifted(direction) & empty).is_empty() {
                self.add_captures(so_far.then_jump(way), moves);
                is_over = false;
            }
        }
        if is_over {
            moves.push(so_far);
        }
    }
}
