//! The float network's forward and backward passes, written for the compiler to vectorise.

use kempelen_engine::InstructionSet;
use kempelen_engine::nnue::HIDDEN_STEP;

use super::Example;
use super::choices::{Choice, MAX_OPTIONS, Preference};
use super::model::{Model, Tile, ZERO};

/// Partial sums of an output: one vector, which folds cheaply.
type Partial = [f32; 16];

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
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

impl Tile {
    #[inline(always)]
    fn add(&mut self, other: &Tile) {
        for lane in 0..HIDDEN_STEP {
            self.0[lane] += other.0[lane];
        }
    }

    #[inline(always)]
    fn subtract(&mut self, other: &Tile) {
        for lane in 0..HIDDEN_STEP {
            self.0[lane] -= other.0[lane];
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

    /// From clipped sums and the loss's `slope` at the output: adds to the head's gradient, and returns the sums'.
    #[inline(always)]
    fn differentiate(&self, head: &Tile, slope: f32, head_gradient: &mut Tile) -> Tile {
        let mut by_sum = ZERO;
        for lane in 0..HIDDEN_STEP {
            let value = self.0[lane];
            head_gradient.0[lane] += slope * value * value;
            by_sum.0[lane] = if value < 1.0 { 2.0 * slope * value } else { 0.0 } * head.0[lane];
        }
        by_sum
    }
}

impl Model {
    /// One tile of the hidden layer before clipping.
    #[inline(always)]
    fn gather(&self, inputs: &[usize], column: usize) -> Tile {
        let mut sums = *self.tile(self.bias_row(), column);
        for &input in inputs {
            sums.add(self.tile(input, column));
        }
        sums
    }

    /// The reverse of `gather`, for a gradient.
    #[inline(always)]
    fn scatter(&mut self, inputs: &[usize], column: usize, by_sum: &Tile) {
        self.tile_mut(self.bias_row(), column).add(by_sum);
        for &input in inputs {
            self.tile_mut(input, column).add(by_sum);
        }
    }

    /// The output in log-odds. `activations` receives the clipped hidden layer for both sides.
    #[inline(always)]
    fn forward(&self, inputs: [&[usize]; 2], head: usize, activations: &mut [Tile]) -> f32 {
        let mut output = Partial::default();
        for (side, inputs) in inputs.into_iter().enumerate() {
            for column in 0..self.width() {
                let mut sums = self.gather(inputs, column);
                sums.activate(self.tile(self.head_row(head, side), column), &mut output);
                activations[side * self.width() + column] = sums;
            }
        }
        total(&output) + self.head_bias(head)
    }

    #[cfg(test)]
    pub fn output(&self, sample: &impl Example) -> f32 {
        self.forward(sample.inputs(&mut [[0; 32]; 2]), sample.head(), &mut vec![ZERO; 2 * self.width()])
    }

    /// The summed squared error of the expected result. Its derivative is added to `gradient`, if one is given.
    pub fn label_loss(&self, set: InstructionSet, samples: &[impl Example], mut gradient: Option<&mut Model>) -> f64 {
        let (mut activations, mut room) = (vec![ZERO; 2 * self.width()], [[0; 32]; 2]);
        set.vectorise(
            #[inline(always)]
            || {
                let mut loss = 0.0;
                for sample in samples {
                    let (inputs, head) = (sample.inputs(&mut room), sample.head());
                    let expected = sigmoid(self.forward(inputs, head, &mut activations));
                    let error = expected - sample.label();
                    loss += f64::from(error * error);
                    let Some(gradient) = &mut gradient else { continue };
                    let slope = 2.0 * error * expected * (1.0 - expected);
                    *gradient.head_bias_mut(head) += slope;
                    for (side, inputs) in inputs.into_iter().enumerate() {
                        for column in 0..self.width() {
                            let (active, row) = (&activations[side * self.width() + column], self.head_row(head, side));
                            let mut by_weight = ZERO;
                            let by_sum = active.differentiate(self.tile(row, column), slope, &mut by_weight);
                            gradient.tile_mut(row, column).add(&by_weight);
                            gradient.scatter(inputs, column, &by_sum);
                        }
                    }
                }
                loss
            },
        )
    }

    /// The summed cross-entropy of the moves played, under a softmax over each choice's options. Its derivative, times
    /// the preference's weight, is added to `gradient`, if one is given.
    pub fn choice_loss(
        &self,
        set: InstructionSet,
        choices: &[Choice],
        preference: Preference,
        mut gradient: Option<&mut Model>,
    ) -> f64 {
        let (mut activations, mut room) = (vec![[ZERO; MAX_OPTIONS]; 2 * self.width()], [[0; 32]; 2]);
        set.vectorise(
            #[inline(always)]
            || {
                let mut loss = 0.0;
                for choice in choices {
                    let inputs = choice.position.inputs(&mut room);
                    let chances = self.option_chances(choice, inputs, preference.sharpness, &mut activations);
                    loss -= f64::from(chances[0].ln());
                    if let Some(gradient) = &mut gradient {
                        let mut slopes = chances.map(|chance| -chance * preference.weight * preference.sharpness);
                        slopes[0] += preference.weight * preference.sharpness;
                        self.differentiate_options(choice, inputs, &activations, &slopes, gradient);
                    }
                }
                loss
            },
        )
    }

    #[inline(always)]
    fn option_chances(
        &self,
        choice: &Choice,
        inputs: [&[usize]; 2],
        sharpness: f32,
        activations: &mut [[Tile; MAX_OPTIONS]],
    ) -> [f32; MAX_OPTIONS] {
        /// Keeps the exponentials finite, however wrong an untrained network is.
        const MAX_EXPONENT: f32 = 30.0;
        let mut outputs = [Partial::default(); MAX_OPTIONS];
        for (side, inputs) in inputs.into_iter().enumerate() {
            for column in 0..self.width() {
                let (shared, head) =
                    (self.gather(inputs, column), self.tile(self.head_row(choice.position.head(), side), column));
                let kept = &mut activations[side * self.width() + column];
                for (option, step) in choice.options().iter().enumerate() {
                    let ([from, to], mut sums) = (step.inputs(choice.position.views[side]), shared);
                    sums.subtract(self.tile(from, column));
                    sums.add(self.tile(to, column));
                    sums.activate(head, &mut outputs[option]);
                    kept[option] = sums;
                }
            }
        }
        // The outputs are the opponent's, so the mover prefers low ones.
        let (played, mut odds, mut sum) = (total(&outputs[0]), [0.0; MAX_OPTIONS], 0.0);
        for option in 0..choice.options().len() {
            odds[option] = (sharpness * (played - total(&outputs[option]))).clamp(-MAX_EXPONENT, MAX_EXPONENT).exp();
            sum += odds[option];
        }
        odds.map(|odds| odds / sum)
    }

    #[inline(always)]
    fn differentiate_options(
        &self,
        choice: &Choice,
        inputs: [&[usize]; 2],
        activations: &[[Tile; MAX_OPTIONS]],
        slopes: &[f32; MAX_OPTIONS],
        gradient: &mut Model,
    ) {
        for (side, inputs) in inputs.into_iter().enumerate() {
            let row = self.head_row(choice.position.head(), side);
            for column in 0..self.width() {
                let (head, kept) = (*self.tile(row, column), &activations[side * self.width() + column]);
                let (mut by_weight, mut by_shared) = (ZERO, ZERO);
                for (option, step) in choice.options().iter().enumerate() {
                    let by_sum = kept[option].differentiate(&head, slopes[option], &mut by_weight);
                    let [from, to] = step.inputs(choice.position.views[side]);
                    gradient.tile_mut(from, column).subtract(&by_sum);
                    gradient.tile_mut(to, column).add(&by_sum);
                    by_shared.add(&by_sum);
                }
                gradient.tile_mut(row, column).add(&by_weight);
                gradient.scatter(inputs, column, &by_shared);
            }
        }
    }
}
