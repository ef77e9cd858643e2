use kempelen_engine::board::{Bitboard, Position, Square};
use kempelen_engine::nnue::{Shape, View, head_for};

use super::{Example, Model, draw_together};

/// A position in 32 bytes.
#[derive(Clone, Copy)]
pub struct Sample {
    occupied: Bitboard,
    /// Four bits for each occupied square, lowest first.
    pieces: [u64; 2],
    /// For the side to move, then the other.
    pub views: [View; 2],
    /// The expected result for the side to move.
    pub label: f32,
}

impl Sample {
    pub fn new(position: &Position, label: f32) -> Sample {
        let mut pieces = [0; 2];
        for (index, piece) in position.occupied().into_iter().filter_map(|at| position.piece_at(at)).enumerate() {
            pieces[index / 16] |= (piece.index() as u64) << (index % 16 * 4);
        }
        let views = [position.turn(), !position.turn()].map(|side| View::new(side, position.king(side)));
        Sample { occupied: position.occupied(), pieces, views, label }
    }

    /// The same pieces with the other side to move.
    pub fn passed(self) -> Sample {
        Sample { views: [self.views[1], self.views[0]], label: 1.0 - self.label, ..self }
    }
}

impl Example for Sample {
    const SHAPE: Shape = Shape::CHESS;

    #[inline(always)]
    fn label(&self) -> f32 {
        self.label
    }

    #[inline(always)]
    fn head(&self) -> usize {
        head_for(self.occupied.count())
    }

    #[inline(always)]
    fn inputs<'a>(&self, room: &'a mut [[usize; 32]; 2]) -> [&'a [usize]; 2] {
        let mut pieces = u128::from(self.pieces[0]) | u128::from(self.pieces[1]) << 64;
        let [ours, theirs] = room;
        for (square, (our, their)) in self.occupied.into_iter().zip(ours.iter_mut().zip(theirs.iter_mut())) {
            let plain = (pieces as usize & 15) * 64 + Square::index(square);
            (*our, *their) = (self.views[0].renumber(plain), self.views[1].renumber(plain));
            pieces >>= 4;
        }
        let count = self.occupied.count() as usize;
        [&ours[..count], &theirs[..count]]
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
