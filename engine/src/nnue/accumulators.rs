//! The hidden layer's sums along the search's present line, updated only when a position is evaluated.

use bytemuck::Zeroable;

use super::{INPUT_SCALE, Listener, Network, OUTPUT_SCALE, RELATIONS, SCORE_SCALE, View, find_relations, head_for};
use crate::board::{Change, Color, Move, Piece, Position, Square};
use crate::simd::{Block, InstructionSet, Simd, Task};

#[derive(Clone, Copy)]
struct Frame {
    /// The move that led here.
    change: Change,
    views: [View; 2],
    computed: [bool; 2],
}

pub(crate) struct Accumulators {
    frames: Vec<Frame>,
    /// A row for each side in each frame.
    sums: Vec<Block>,
    top: usize,
}

/// One side's first block of sums, as its relations are added.
struct Related<'a, S> {
    simd: S,
    rows: &'a [Block; RELATIONS],
    sums: Block,
}

impl<S: Simd> Listener for Related<'_, S> {
    #[inline(always)]
    fn note(&mut self, input: usize) {
        for (sum, &weight) in self.sums.vectors_mut::<S>().iter_mut().zip(self.rows[input].vectors::<S>()) {
            *sum = self.simd.add(*sum, weight);
        }
    }
}

#[inline(always)]
fn views(position: &Position) -> [View; 2] {
    [View::new(Color::White, position.king(Color::White)), View::new(Color::Black, position.king(Color::Black))]
}

impl Accumulators {
    /// Room for a line of `plies` moves.
    pub fn new(network: &Network, plies: usize) -> Accumulators {
        let nothing = (Piece::WhiteKing, Square::new(0));
        let change = Change { lifted: nothing, placed: nothing, also_lifted: None, also_placed: None };
        let frame = Frame { change, views: [View::new(Color::White, nothing.1); 2], computed: [false; 2] };
        Accumulators {
            frames: vec![frame; plies + 1],
            sums: vec![Block::ZERO; (plies + 1) * 2 * network.width()],
            top: 0,
        }
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, network: &Network, position: &Position) {
        self.top = 0;
        self.frames[0].views = views(position);
        for side in Color::ALL {
            self.refresh(simd, network, position, side);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, change: Change, after: &Position) {
        self.top += 1;
        self.frames[self.top] = Frame { change, views: views(after), computed: [false; 2] };
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.top -= 1;
    }

    /// The score of the last position pushed, for the side to move.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&mut self, simd: S, network: &Network, position: &Position) -> i32 {
        for side in Color::ALL {
            self.catch_up(simd, network, position, side);
        }
        let width = network.width();
        let (mut heads, bias) = network.head(head_for(position.occupied().count()));
        if position.turn() == Color::Black {
            heads.reverse();
        }
        let (white, black) = self.sums[self.top * 2 * width..][..2 * width].split_at(width);
        let related = |sums: &[Block]| Related { simd, rows: network.relations(), sums: sums[0] };
        let (mut first_white, mut first_black) = (related(white), related(black));
        find_relations(position.placement(), [&mut first_white, &mut first_black]);

        let mut sum = activate(simd, S::Sum::zeroed(), &first_white.sums, &heads[0][0]);
        sum = activate(simd, sum, &first_black.sums, &heads[1][0]);
        for block in 1..width {
            sum = activate(simd, sum, &white[block], &heads[0][block]);
            sum = activate(simd, sum, &black[block], &heads[1][block]);
        }
        let output = i64::from(simd.total(sum) / INPUT_SCALE + bias);
        (output * i64::from(SCORE_SCALE) / i64::from(INPUT_SCALE * OUTPUT_SCALE)) as i32
    }

    #[inline(always)]
    fn catch_up<S: Simd>(&mut self, simd: S, network: &Network, position: &Position, side: Color) {
        let view = self.frames[self.top].views[side.index()];
        let mut known = self.top;
        while !self.frames[known].computed[side.index()] {
            known -= 1;
            // The king crossed the middle, so every input has a new number.
            if self.frames[known].views[side.index()] != view {
                return self.refresh(simd, network, position, side);
            }
        }
        let width = network.width();
        for index in known + 1..self.top + 1 {
            let frame = &mut self.frames[index];
            frame.computed[side.index()] = true;
            let (earlier, later) = self.sums.split_at_mut((index * 2 + side.index()) * width);
            let (before, after) = (&earlier[earlier.len() - 2 * width..][..width], &mut later[..width]);
            let row = |piece| network.row(view.input(piece));
            let (placed, lifted) = (row(frame.change.placed), row(frame.change.lifted));
            match (frame.change.also_lifted, frame.change.also_placed) {
                (None, _) => combine(simd, after, before, [placed], [lifted]),
                (Some(victim), None) => combine(simd, after, before, [placed], [lifted, row(victim)]),
                (Some(from), Some(to)) => combine(simd, after, before, [placed, row(to)], [lifted, row(from)]),
            }
        }
    }

    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S, network: &Network, position: &Position, side: Color) {
        let frame = &mut self.frames[self.top];
        frame.computed[side.index()] = true;
        let (view, width) = (frame.views[side.index()], network.width());
        let sums = &mut self.sums[(self.top * 2 + side.index()) * width..][..width];
        for (index, (block, biases)) in sums.iter_mut().zip(network.hidden_biases()).enumerate() {
            let mut total = *biases;
            for square in position.occupied() {
                let Some(piece) = position.piece_at(square) else { continue };
                let weights = network.row(view.input((piece, square)))[index].vectors::<S>();
                for (sum, &weight) in total.vectors_mut::<S>().iter_mut().zip(weights) {
                    *sum = simd.add(*sum, weight);
                }
            }
            *block = total;
        }
    }
}

#[inline(always)]
fn activate<S: Simd>(simd: S, mut sum: S::Sum, values: &Block, weights: &Block) -> S::Sum {
    for (&value, &weight) in values.vectors::<S>().iter().zip(weights.vectors::<S>()) {
        sum = simd.add_activated(sum, value, weight);
    }
    sum
}

/// Sets `after` to `before` plus some rows and minus others, in one pass.
#[inline(always)]
fn combine<S: Simd, const ADDED: usize, const REMOVED: usize>(
    simd: S,
    after: &mut [Block],
    before: &[Block],
    added: [&[Block]; ADDED],
    removed: [&[Block]; REMOVED],
) {
    for (block, target) in after.iter_mut().enumerate() {
        for (index, vector) in target.vectors_mut::<S>().iter_mut().enumerate() {
            let mut sum = before[block].vectors::<S>()[index];
            for row in &added {
                sum = simd.add(sum, row[block].vectors::<S>()[index]);
            }
            for row in &removed {
                sum = simd.subtract(sum, row[block].vectors::<S>()[index]);
            }
            *vector = sum;
        }
    }
}

impl Network {
    /// The bare network's score for the side to move.
    pub fn evaluate(&self, set: InstructionSet, position: &Position) -> i32 {
        self.evaluate_line(set, std::slice::from_ref(position), &[])[0]
    }

    /// The bare network's score, for the side to move, at each position of a line, with the sums updated move by move.
    /// `positions[i + 1]` must follow from `positions[i]` by `moves[i]`.
    pub fn evaluate_line(&self, set: InstructionSet, positions: &[Position], moves: &[Move]) -> Vec<i32> {
        struct Line<'a>(&'a Network, &'a [Position], &'a [Move]);
        impl Task for Line<'_> {
            type Output = Vec<i32>;

            fn perform<S: Simd>(self, simd: S) -> Vec<i32> {
                let Line(network, positions, moves) = self;
                let mut accumulators = Accumulators::new(network, moves.len());
                let mut scores = Vec::with_capacity(positions.len());
                simd.run(
                    #[inline(always)]
                    || {
                        for (index, position) in positions.iter().enumerate() {
                            match index.checked_sub(1) {
                                Some(last) => accumulators.push(positions[last].change(moves[last]), position),
                                None => accumulators.start(simd, network, position),
                            }
                            scores.push(accumulators.evaluate(simd, network, position));
                        }
                    },
                );
                scores
            }
        }
        set.dispatch(Line(self, positions, moves))
    }
}
