use kempelen_engine::board::{Bitboard, Color, Placement, Position, Square};
use kempelen_engine::nnue::{Listener, Shape, View, find_relations, head_for};

use super::{Example, Model, Sight, draw_together};

/// A position in 40 bytes.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Three planes for the bits of each piece's role, counted from one, and then Black's pieces.
    planes: [Bitboard; 4],
    turn: Color,
    /// The expected result for the side to move.
    pub label: f32,
}

impl Sample {
    pub fn new(position: &Position, label: f32) -> Sample {
        let &Placement { roles: [pawns, knights, bishops, rooks, queens, kings], sides } = position.placement();
        let planes = [pawns | bishops | queens, knights | bishops | kings, rooks | queens | kings, sides[1]];
        Sample { planes, turn: position.turn(), label }
    }

    /// The position after a piece has gone to an empty square.
    #[inline(always)]
    pub fn after(self, from: Square, to: Square) -> Sample {
        let shift = |plane: Bitboard| if plane.contains(from) { plane ^ from.bit() ^ to.bit() } else { plane };
        Sample { planes: self.planes.map(shift), turn: !self.turn, label: 1.0 - self.label }
    }

    #[inline(always)]
    fn placement(&self) -> Placement {
        let [ones, twos, fours, black] = self.planes;
        let only = |plane: Bitboard, a: Bitboard, b: Bitboard| plane & !(a | b);
        let (pawns, knights, rooks) = (only(ones, twos, fours), only(twos, ones, fours), only(fours, ones, twos));
        Placement {
            roles: [pawns, knights, ones & twos, rooks, ones & fours, twos & fours],
            sides: [(ones | twos | fours) ^ black, black],
        }
    }
}

impl Example for Sample {
    const SHAPE: Shape = Shape::CHESS;

    #[inline(always)]
    fn label(&self) -> f32 {
        self.label
    }

    #[inline(always)]
    fn show(&self, sight: &mut Sight) {
        let board = self.placement();
        sight.head = head_for(board.occupied().count());
        let views = [View::new(self.turn, board.king(self.turn)), View::new(!self.turn, board.king(!self.turn))];
        for square in board.occupied() {
            let bit = |plane: usize| usize::from(self.planes[plane].contains(square));
            let piece = 2 * (bit(0) + 2 * bit(1) + 4 * bit(2) - 1) + bit(3);
            sight.inputs[0].note(views[0].renumber(piece * 64 + square.index()));
            sight.inputs[1].note(views[1].renumber(piece * 64 + square.index()));
        }
        let [ours, theirs] = &mut sight.relations;
        find_relations(&board, if self.turn == Color::White { [ours, theirs] } else { [theirs, ours] });
    }

    /// Draws each input's weights towards those of the same piece on the neighbouring squares, and each head towards the
    /// next. With little data, this lets rare squares and stages borrow from common ones instead of learning noise.
    #[inline(always)]
    fn smooth(model: &mut Model, share: f32) {
        let (hidden, layers) = (model.hidden(), model.layers());
        let weights = model.values_mut();
        for piece in weights[layers.inputs].chunks_mut(64 * hidden) {
            draw_together(piece, 8 * hidden, share);
            for rank in piece.chunks_mut(8 * hidden) {
                draw_together(rank, hidden, share);
            }
        }
        draw_together(&mut weights[layers.heads], 2 * hidden, share);
    }
}
