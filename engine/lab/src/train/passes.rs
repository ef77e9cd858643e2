//! The float network's forward and backward passes, written for the compiler to vectorise.
//!
//! They take some hundreds of examples through one column of tiles before they turn to the next, so that the weights in
//! use stay in the processor's nearest caches.

use kempelen_engine::InstructionSet;
use kempelen_engine::nnue::{HIDDEN_STEP, Listener, Shape};

use super::Example;
use super::model::{Model, Tile, ZERO};

/// How many examples go through at once.
pub const GROUP: usize = 256;

/// Partial sums of an output: one vector, which folds cheaply.
type Partial = [f32; 16];

/// The inputs or the relations that are on for one side.
#[derive(Clone)]
pub struct Active {
    numbers: [u16; 128],
    count: usize,
}

impl Active {
    const NONE: Active = Active { numbers: [0; 128], count: 0 };

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.numbers[..self.count].iter().map(|&number| usize::from(number))
    }
}

impl Listener for Active {
    #[inline(always)]
    fn note(&mut self, input: usize) {
        self.numbers[self.count] = input as u16;
        self.count += 1;
    }
}

/// What the network sees of an example. Each pair is for the side to move, and then the other.
#[derive(Clone)]
pub struct Sight {
    pub inputs: [Active; 2],
    pub relations: [Active; 2],
    pub head: usize,
}

impl Tile {
    #[inline(always)]
    fn add(&mut self, other: &Tile) {
        for lane in 0..HIDDEN_STEP {
            self.0[lane] += other.0[lane];
        }
    }

    /// Clips these sums in place, and adds their share of the output to `output`.
    #[inline(always)]
    fn activate(&mut self, head: &Tile, output: &mut Partial) {
        let mut products = ZERO;
        for lane in 0..HIDDEN_STEP {
            self.0[lane] = self.0[lane].clamp(0.0, 1.0);
            products.0[lane] = self.0[lane] * self.0[lane] * head.0[lane];
        }
        for (lane, sum) in output.iter_mut().enumerate() {
            *sum += (products.0[lane] + products.0[lane + 16]) + (products.0[lane + 32] + products.0[lane + 48]);
        }
    }

    /// From clipped sums and the loss's `slope` at the output: the gradients of the sums and of the head.
    #[inline(always)]
    fn differentiate(&self, head: &Tile, slope: f32) -> (Tile, Tile) {
        let (mut by_sum, mut by_head) = (ZERO, ZERO);
        for lane in 0..HIDDEN_STEP {
            let value = self.0[lane];
            by_head.0[lane] = slope * value * value;
            by_sum.0[lane] = if value < 1.0 { 2.0 * slope * value } else { 0.0 } * head.0[lane];
        }
        (by_sum, by_head)
    }
}

/// Folds halves together, an order of addition that vectorises.
#[inline(always)]
fn total(partial: &Partial) -> f32 {
    let mut four = [0.0; 4];
    for lane in 0..4 {
        four[lane] = (partial[lane] + partial[lane + 8]) + (partial[lane + 4] + partial[lane + 12]);
    }
    (four[0] + four[2]) + (four[1] + four[3])
}

/// A model's numbers, with each column of tiles in one piece.
struct Columns {
    relations: Vec<Tile>,
    columns: Vec<Vec<Tile>>,
    head_biases: Tile,
}

impl Columns {
    fn zeroed(shape: Shape, width: usize) -> Columns {
        let column = vec![ZERO; shape.inputs + 1 + 2 * shape.heads];
        Columns { relations: vec![ZERO; shape.relations], columns: vec![column; width], head_biases: ZERO }
    }

    /// Calls `visit` with each of these tiles and its like in `model`.
    #[inline(always)]
    fn pair_with(&mut self, model: &mut Model, mut visit: impl FnMut(&mut Tile, &mut Tile)) {
        let (relations, rows, head_biases) = model.parts_mut();
        self.relations.iter_mut().zip(relations).for_each(|(own, theirs)| visit(own, theirs));
        for (row, tiles) in rows.chunks_mut(self.columns.len()).enumerate() {
            self.columns.iter_mut().zip(tiles).for_each(|(column, theirs)| visit(&mut column[row], theirs));
        }
        visit(&mut self.head_biases, head_biases);
    }
}

pub struct Passes {
    set: InstructionSet,
    /// The number of the hidden biases' row, which the heads' rows follow.
    bias_row: usize,
    weights: Columns,
    gradient: Columns,
    sights: Vec<Sight>,
    /// The clipped hidden layer: by column, example and side.
    activations: Vec<Vec<[Tile; 2]>>,
    outputs: Vec<f32>,
}

impl Passes {
    pub fn new(model: &mut Model) -> Passes {
        let (shape, width) = (model.shape(), model.hidden() / HIDDEN_STEP);
        let sight = Sight { inputs: [Active::NONE; 2], relations: [Active::NONE; 2], head: 0 };
        let mut passes = Passes {
            set: InstructionSet::fastest(),
            bias_row: shape.inputs,
            weights: Columns::zeroed(shape, width),
            gradient: Columns::zeroed(shape, width),
            sights: vec![sight; GROUP],
            activations: vec![vec![[ZERO; 2]; GROUP]; width],
            outputs: Vec::new(),
        };
        passes.load(model);
        passes
    }

    /// Takes up the model's present weights.
    pub fn load(&mut self, model: &mut Model) {
        self.weights.pair_with(model, |own, theirs| *own = *theirs);
    }

    /// Moves the sum of all backward passes since the last call into `gradient`.
    pub fn take_gradient(&mut self, gradient: &mut Model) {
        self.gradient.pair_with(gradient, |own, theirs| *theirs = std::mem::replace(own, ZERO));
    }

    /// The outputs in log-odds, for at most [`GROUP`] examples.
    pub fn forward(&mut self, examples: &[impl Example]) -> &[f32] {
        let Passes { set, bias_row, weights, sights, activations, outputs, .. } = self;
        let (sights, bias_row) = (&mut sights[..examples.len()], *bias_row);
        set.vectorise(
            #[inline(always)]
            || {
                for (example, sight) in examples.iter().zip(sights.iter_mut()) {
                    sight.inputs.iter_mut().chain(&mut sight.relations).for_each(|active| active.count = 0);
                    example.show(sight);
                }
                let mut partials = [Partial::default(); GROUP];
                for (index, (column, activations)) in weights.columns.iter().zip(activations).enumerate() {
                    for ((sight, activations), partial) in sights.iter().zip(activations).zip(&mut partials) {
                        for side in 0..2 {
                            let mut sums = column[bias_row];
                            for input in sight.inputs[side].iter() {
                                sums.add(&column[input]);
                            }
                            if index == 0 {
                                for relation in sight.relations[side].iter() {
                                    sums.add(&weights.relations[relation]);
                                }
                            }
                            sums.activate(&column[bias_row + 1 + 2 * sight.head + side], partial);
                            activations[side] = sums;
                        }
                    }
                }
                outputs.clear();
                for (sight, partial) in sights.iter().zip(&partials) {
                    outputs.push(total(partial) + weights.head_biases.0[sight.head]);
                }
            },
        );
        outputs
    }

    /// Adds to the gradient, given the loss's slope at each output of the last forward pass.
    pub fn backward(&mut self, slopes: &[f32]) {
        let Passes { set, bias_row, weights, gradient, sights, activations, .. } = self;
        let bias_row = *bias_row;
        set.vectorise(
            #[inline(always)]
            || {
                for (index, column) in gradient.columns.iter_mut().enumerate() {
                    let (column, relations) = (column.as_mut_slice(), gradient.relations.as_mut_slice());
                    for ((sight, activations), &slope) in sights.iter().zip(&activations[index]).zip(slopes) {
                        for (side, active) in activations.iter().enumerate() {
                            let head = bias_row + 1 + 2 * sight.head + side;
                            let (by_sum, by_head) = active.differentiate(&weights.columns[index][head], slope);
                            column[head].add(&by_head);
                            column[bias_row].add(&by_sum);
                            for input in sight.inputs[side].iter() {
                                column[input].add(&by_sum);
                            }
                            if index == 0 {
                                for relation in sight.relations[side].iter() {
                                    relations[relation].add(&by_sum);
                                }
                            }
                        }
                    }
                }
                for (sight, slope) in sights.iter().zip(slopes) {
                    gradient.head_biases.0[sight.head] += slope;
                }
            },
        );
    }
}
