//! AdamW, with a pull between weights that should be alike.

use anyhow::{Context, Result};
use kempelen_engine::nnue::Shape;
use kempelen_engine::{Adam, InstructionSet};

use super::Example;
use super::model::{Model, WEIGHT_LIMIT};

/// Everything that a run needs to go on from where it stopped.
pub struct Optimiser {
    pub model: Model,
    mean: Model,
    variance: Model,
    pub steps: u64,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub rate: f32,
    pub weight_decay: f32,
    pub smoothing: f32,
    pub batch_size: usize,
}

impl Optimiser {
    pub fn new(model: Model) -> Optimiser {
        let zeroed = model.zeroed_like();
        Optimiser { model, mean: zeroed.clone(), variance: zeroed, steps: 0 }
    }

    /// Moves the weights against the summed `gradient` of a batch, and clears it.
    pub fn step<E: Example>(&mut self, set: InstructionSet, gradient: &mut Model, step: Step) {
        self.steps += 1;
        let Step { rate, weight_decay, batch_size, smoothing } = step;
        let adam = Adam { step: self.steps, rate, weight_decay, batch_size, weight_limit: WEIGHT_LIMIT };
        let moments = [self.mean.values_mut(), self.variance.values_mut()];
        adam.apply(set, self.model.values_mut(), gradient.values_mut(), moments);
        set.vectorise(
            #[inline(always)]
            || E::smooth(&mut self.model, rate * smoothing),
        );
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.model.to_bytes(), self.mean.to_bytes(), self.variance.to_bytes(), self.steps.to_le_bytes().into()]
            .concat()
    }

    pub fn from_bytes(shape: Shape, mut bytes: &[u8]) -> Result<Optimiser> {
        let mut take = || Model::take(shape, &mut bytes);
        let (model, mean, variance) = (take()?, take()?, take()?);
        let steps = u64::from_le_bytes(bytes.try_into().context("its step count is damaged")?);
        Ok(Optimiser { model, mean, variance, steps })
    }
}

/// Moves each row and the next towards each other, by `share` of their difference.
#[inline(always)]
pub fn draw_together(rows: &mut [f32], row_length: usize, share: f32) {
    for boundary in (row_length..rows.len()).step_by(row_length) {
        let (before, after) = rows.split_at_mut(boundary);
        for (a, b) in before[boundary - row_length..].iter_mut().zip(after) {
            let shift = (*b - *a) * share;
            *a += shift;
            *b -= shift;
        }
    }
}
