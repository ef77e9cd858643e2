//! AdamW, which trains all of our networks.

use crate::InstructionSet;

const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// One step of the optimiser.
#[derive(Clone, Copy)]
pub struct Adam {
    /// Counted from 1.
    pub step: u64,
    pub rate: f32,
    pub weight_decay: f32,
    pub batch_size: usize,
    pub weight_limit: f32,
}

impl Adam {
    /// Moves `weights` against the summed `gradient` of a batch, and clears it.
    pub fn apply(
        self,
        set: InstructionSet,
        weights: &mut [f32],
        gradient: &mut [f32],
        [means, variances]: [&mut [f32]; 2],
    ) {
        let warmed = |memory: f32| 1.0 - memory.powf(self.step as f32);
        let rate = self.rate * warmed(VARIANCE_MEMORY).sqrt() / warmed(MOMENTUM);
        let (kept, per_sample) = (1.0 - self.rate * self.weight_decay, 1.0 / self.batch_size.max(1) as f32);
        let limit = self.weight_limit.abs();
        set.vectorise(
            #[inline(always)]
            || {
                let moments = means.iter_mut().zip(variances);
                for ((weight, summed), (mean, variance)) in weights.iter_mut().zip(gradient).zip(moments) {
                    // The tiny term keeps the moments of unused inputs from decaying into slow denormal numbers.
                    let slope = std::mem::take(summed) * per_sample + 1e-15;
                    *mean += (slope - *mean) * (1.0 - MOMENTUM);
                    *variance += (slope * slope - *variance) * (1.0 - VARIANCE_MEMORY);
                    let moved = *weight * kept - rate * *mean / (variance.sqrt() + EPSILON);
                    *weight = moved.min(limit).max(-limit);
                }
            },
        );
    }
}
