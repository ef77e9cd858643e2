//! The evaluation: for each stage of the game, 128 inputs, a hidden layer seen from both sides, and one output.

use std::sync::{Arc, LazyLock};

use kempelen_checkers::{Color, Position};
use kempelen_engine::InstructionSet;
use kempelen_engine::nnue::{INPUT_SCALE, Network, NetworkError, OUTPUT_SCALE, SCORE_SCALE, Shape};
use kempelen_engine::search::MAX_PLY;
use kempelen_engine::simd::{Block, Simd, Task};

pub const STAGES: usize = 4;
/// Men and kings of each side, on 32 squares.
pub const STAGE_INPUTS: usize = 128;
pub const SHAPE: Shape = Shape { magic: *b"KEMPCHKR", relations: 0, inputs: STAGES * STAGE_INPUTS, heads: STAGES };
/// It is fixed, so that the sums stay in registers while pieces are added to them.
pub const HIDDEN: usize = 128;
const WIDTH: usize = HIDDEN / Block::LANES;

type Row = [Block; WIDTH];

/// The opening, the middle game before the first king and after it, and the ending.
#[inline(always)]
pub fn stage(position: &Position) -> usize {
    match position.occupied().size() {
        ..=8 => 3,
        _ if !position.kings().is_empty() => 2,
        9..=16 => 1,
        _ => 0,
    }
}

/// One bit for each input of a stage that is on, as Black sees the board: its men and kings, then White's.
#[inline(always)]
pub fn inputs(position: &Position) -> u128 {
    let kings = position.kings().dense();
    let side = |pieces: u32| u128::from(u64::from(pieces & !kings) | u64::from(pieces & kings) << 32);
    side(position.pieces(Color::Black).dense()) | side(position.pieces(Color::White).dense()) << 64
}

/// The same input as White sees it, with the colours swapped and the board turned round.
#[inline(always)]
pub fn for_white(input: usize) -> usize {
    input ^ 0b101_1111
}

/// A network of this game's shape and size.
#[derive(Clone)]
pub struct Weights {
    inputs: Box<[[Row; STAGE_INPUTS]; STAGES]>,
    hidden_biases: Row,
    heads: [([Row; 2], i32); STAGES],
}

impl Weights {
    /// Those inside the program.
    pub fn embedded() -> Arc<Weights> {
        static EMBEDDED: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            let weights = Weights::from_bytes(include_bytes!("../networks/checkers.nnue"));
            Arc::new(weights.expect("the embedded network is well formed"))
        });
        Arc::clone(&EMBEDDED)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Weights, NetworkError> {
        let network = Network::read(SHAPE, bytes)?;
        if network.hidden() != HIDDEN {
            return Err(NetworkError::Length(HIDDEN));
        }
        let row = |blocks: &[Block]| Row::try_from(blocks).expect("the width was checked");
        let head = |stage| (network.head(stage).0.map(row), network.head(stage).1);
        let mut inputs = bytemuck::zeroed_box::<[[Row; STAGE_INPUTS]; STAGES]>();
        for (index, input) in inputs.as_flattened_mut().iter_mut().enumerate() {
            *input = row(network.row(index));
        }
        Ok(Weights { inputs, hidden_biases: row(network.hidden_biases()), heads: std::array::from_fn(head) })
    }

    /// The scores of a line of positions, each for its side to move, and each found by updating the one before.
    pub fn evaluate(&self, set: InstructionSet, line: &[Position]) -> Vec<i32> {
        struct Line<'a>(&'a Weights, &'a [Position]);
        impl Task for Line<'_> {
            type Output = Vec<i32>;

            fn perform<S: Simd>(self, simd: S) -> Vec<i32> {
                let mut sums = Accumulators::new(self.0);
                let score = |(ply, position)| sums.evaluate(simd, self.0, position, ply % MAX_PLY);
                self.1.iter().enumerate().map(score).collect()
            }
        }
        set.dispatch(Line(self, line))
    }
}

/// The hidden layer's sums for some pieces, as Black sees them and as White does.
#[derive(Clone, Copy)]
struct Accumulator {
    sums: [Row; 2],
    inputs: u128,
    stage: usize,
}

/// Each remembers its own pieces, so any of the right stage can be updated to any position, and a near one cheaply.
pub(crate) struct Accumulators {
    /// The last one made at each ply.
    by_ply: Vec<Accumulator>,
    /// The last one made on entering each stage.
    by_stage: [Accumulator; STAGES],
}

#[inline(always)]
fn combine<S: Simd>(sums: &mut Row, row: &Row, operation: impl Fn(S::Vector, S::Vector) -> S::Vector) {
    let (sums, row) = (bytemuck::cast_slice_mut::<_, S::Vector>(sums), bytemuck::cast_slice::<_, S::Vector>(row));
    for (sum, &weights) in sums.iter_mut().zip(row) {
        *sum = operation(*sum, weights);
    }
}

impl Accumulator {
    #[inline(always)]
    fn updated<S: Simd>(&self, simd: S, weights: &Weights, inputs: u128) -> Accumulator {
        let (rows, [mut black, mut white]) = (&weights.inputs[self.stage % STAGES], self.sums);
        let (mut gone, mut come) = (self.inputs & !inputs, inputs & !self.inputs);
        while gone != 0 {
            let input = gone.trailing_zeros() as usize;
            combine::<S>(&mut black, &rows[input], |sum, row| simd.subtract(sum, row));
            combine::<S>(&mut white, &rows[for_white(input)], |sum, row| simd.subtract(sum, row));
            gone &= gone - 1;
        }
        while come != 0 {
            let input = come.trailing_zeros() as usize;
            combine::<S>(&mut black, &rows[input], |sum, row| simd.add(sum, row));
            combine::<S>(&mut white, &rows[for_white(input)], |sum, row| simd.add(sum, row));
            come &= come - 1;
        }
        Accumulator { sums: [black, white], inputs, stage: self.stage }
    }
}

impl Accumulators {
    pub fn new(weights: &Weights) -> Accumulators {
        let empty = |stage| Accumulator { sums: [weights.hidden_biases; 2], inputs: 0, stage };
        Accumulators { by_ply: vec![empty(0); MAX_PLY + 1], by_stage: std::array::from_fn(empty) }
    }

    /// For the side to move. `slot` is one more than that of the last position evaluated on the way here.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&mut self, simd: S, weights: &Weights, position: &Position, slot: usize) -> i32 {
        let (stage, parent) = (stage(position), &self.by_ply[slot.saturating_sub(1)]);
        let is_new_stage = parent.stage != stage;
        let nearest = if is_new_stage { &self.by_stage[stage] } else { parent };
        let accumulator = nearest.updated(simd, weights, inputs(position));
        self.by_ply[slot] = accumulator;
        if is_new_stage {
            self.by_stage[stage] = accumulator;
        }

        let ((head, bias), mut sum) = (&weights.heads[stage], bytemuck::Zeroable::zeroed());
        for (side, sums) in accumulator.sums.iter().enumerate() {
            let head = &head[side ^ position.turn() as usize];
            for (&values, &weights) in bytemuck::cast_slice(sums).iter().zip(bytemuck::cast_slice(head)) {
                sum = simd.add_activated(sum, values, weights);
            }
        }
        (simd.total(sum) / INPUT_SCALE + bias) * SCORE_SCALE / (INPUT_SCALE * OUTPUT_SCALE)
    }
}
