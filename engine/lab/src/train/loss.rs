//! What training makes small.

use super::Example;
use super::choices::{Choice, Preference};
use super::passes::{GROUP, Passes};
use super::sample::Sample;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The loss's derivative is added to the gradient.
    Learning,
    Measuring,
}

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

impl Passes {
    /// The summed squared error of the expected result.
    pub fn label_loss(&mut self, samples: &[impl Example], purpose: Purpose) -> f64 {
        let (mut loss, mut slopes) = (0.0, [0.0; GROUP]);
        for group in samples.chunks(GROUP) {
            for ((&output, sample), slope) in self.forward(group).iter().zip(group).zip(&mut slopes) {
                let expected = sigmoid(output);
                let error = expected - sample.label();
                loss += f64::from(error * error);
                *slope = 2.0 * error * expected * (1.0 - expected);
            }
            if purpose == Purpose::Learning {
                self.backward(&slopes[..group.len()]);
            }
        }
        loss
    }

    /// The summed cross-entropy of preferring each move played to one of its rivals, which `round` picks. Its derivative
    /// counts with the preference's weight.
    pub fn choice_loss(&mut self, choices: &[Choice], round: usize, preference: Preference, purpose: Purpose) -> f64 {
        let (mut loss, mut slopes) = (0.0, [[0.0; 2]; GROUP / 2]);
        for group in choices.chunks(GROUP / 2) {
            let pairs: Vec<[Sample; 2]> = group.iter().map(|choice| choice.played_and_rival(round)).collect();
            let outputs = self.forward(pairs.as_flattened());
            for (&[played, rival], slopes) in outputs.as_chunks().0.iter().zip(&mut slopes) {
                // The outputs are the opponent's, so the mover prefers low ones.
                let chance = sigmoid(preference.sharpness * (rival - played));
                loss -= f64::from(chance.max(f32::MIN_POSITIVE).ln());
                let slope = (1.0 - chance) * preference.sharpness * preference.weight;
                *slopes = [slope, -slope];
            }
            if purpose == Purpose::Learning {
                self.backward(slopes[..group.len()].as_flattened());
            }
        }
        loss
    }
}
