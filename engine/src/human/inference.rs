//! From features to the actor's probabilities and the critic's value.

use std::sync::Arc;

use super::features::{Features, Mover};
use super::network::{CRITIC, FIRST, Network, SECOND, TRUNK, Weights};
use super::vectors::{Firing, add, dot, rectify, softmax};
use crate::InstructionSet;
use crate::board::{Game, Move};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// Every legal move with its probability.
    pub policy: Vec<(Move, f32)>,
    /// The mover's expected result, from -1 for a loss to 1 for a win.
    pub value: f32,
}

impl Judgement {
    pub fn likeliest_first(mut self) -> Vec<(Move, f32)> {
        self.policy.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.policy
    }
}

/// A network, with room to work in.
pub struct Evaluator {
    network: Arc<Network>,
    pass: Pass,
}

impl Evaluator {
    pub fn new(network: Arc<Network>) -> Evaluator {
        Evaluator { network, pass: Pass::new(InstructionSet::fastest()) }
    }

    pub fn judge(&mut self, game: &Game, mover: Mover) -> Judgement {
        self.pass.run(&self.network, game, mover);
        self.pass.judgement()
    }
}

pub(super) struct MoveLayers {
    pub first: [f32; FIRST],
    pub second: [f32; SECOND],
}

/// Everything that was computed for one position, which training then walks back through.
pub(super) struct Pass {
    pub set: InstructionSet,
    pub features: Features,
    pub trunk: [f32; TRUNK],
    pub gates: [f32; SECOND],
    pub critic: [f32; CRITIC],
    pub moves: Vec<MoveLayers>,
    pub probabilities: Vec<f32>,
    pub value: f32,
}

impl Pass {
    pub fn new(set: InstructionSet) -> Pass {
        Pass {
            set,
            features: Features::default(),
            trunk: [0.0; TRUNK],
            gates: [0.0; SECOND],
            critic: [0.0; CRITIC],
            moves: Vec::new(),
            probabilities: Vec::new(),
            value: 0.0,
        }
    }

    pub fn run(&mut self, network: &Network, game: &Game, mover: Mover) {
        self.features.extract(self.set, game, mover);
        self.set.vectorise(
            #[inline(always)]
            || self.forward(&network.0),
        );
    }

    pub fn judgement(&self) -> Judgement {
        let moves = self.features.moves.iter().map(|described| described.mv);
        Judgement { policy: moves.zip(self.probabilities.iter().copied()).collect(), value: self.value }
    }

    #[inline(always)]
    fn forward(&mut self, weights: &Weights) {
        let mut trunk = [0.0; TRUNK];
        for &row in &self.features.position_rows {
            add(&mut trunk, &weights.position_rows[usize::from(row)]);
        }
        rectify(&mut trunk);
        let firing = Firing::of(&trunk);
        let context = weights.context.forward(&trunk, &firing, [0.0; FIRST]);
        self.gates = weights.gates.forward(&trunk, &firing, weights.gate_biases);
        self.critic = weights.critic.forward(&trunk, &firing, weights.critic_biases);
        rectify(&mut self.critic);
        self.value = dot(&self.critic, &weights.value).tanh();
        self.trunk = trunk;

        self.moves.clear();
        self.probabilities.clear();
        for described in &self.features.moves {
            let mut first = context;
            for &row in self.features.rows_of(described) {
                add(&mut first, &weights.move_rows[usize::from(row)]);
            }
            rectify(&mut first);
            let mut second = weights.second.forward(&first, &Firing::of(&first), weights.second_biases);
            rectify(&mut second);
            let [leaving, arriving] = described.keys;
            let pattern = dot(&trunk, &weights.keys[leaving]) + dot(&trunk, &weights.keys[arriving]);
            self.probabilities.push(dot(&second, &self.gates) + pattern);
            self.moves.push(MoveLayers { first, second });
        }
        softmax(&mut self.probabilities);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;

    fn layer<const OUT: usize>(inputs: &[f64], weights: &[[f32; OUT]], biases: &[f32; OUT]) -> Vec<f64> {
        let sum = |out: usize| inputs.iter().zip(weights).map(|(input, row)| input * f64::from(row[out])).sum::<f64>();
        (0..OUT).map(|out| sum(out) + f64::from(biases[out])).collect()
    }

    fn embed<const WIDTH: usize>(rows: &[u16], table: &[[f32; WIDTH]]) -> Vec<f64> {
        (0..WIDTH).map(|lane| rows.iter().map(|&row| f64::from(table[usize::from(row)][lane])).sum()).collect()
    }

    fn rectified(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        values.into_iter().map(|value| value.max(0.0)).collect()
    }

    fn product<T: Copy + Into<f64>>(a: &[f64], b: &[T]) -> f64 {
        a.iter().zip(b).map(|(a, &b)| a * b.into()).sum()
    }

    /// The scalar reference: the network as it is defined, one number at a time.
    fn reference(weights: &Weights, features: &Features) -> (Vec<f64>, f64) {
        let trunk = rectified(embed(&features.position_rows, &weights.position_rows));
        let context = layer(&trunk, &weights.context.0, &[0.0; FIRST]);
        let gates = layer(&trunk, &weights.gates.0, &weights.gate_biases);
        let odds: Vec<f64> = (features.moves.iter())
            .map(|described| {
                let own = embed(features.rows_of(described), &weights.move_rows);
                let first = rectified(own.iter().zip(&context).map(|(own, context)| own + context));
                let second = rectified(layer(&first, &weights.second.0, &weights.second_biases));
                let pattern: f64 = described.keys.iter().map(|&key| product(&trunk, &weights.keys[key])).sum();
                (product(&second, &gates) + pattern).exp()
            })
            .collect();
        let critic = rectified(layer(&trunk, &weights.critic.0, &weights.critic_biases));
        let total: f64 = odds.iter().sum();
        (odds.iter().map(|odds| odds / total).collect(), product(&critic, &weights.value).tanh())
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits_and_agrees_with_the_reference() {
        let network = Network::imitation();
        for line in include_str!("../bench.epd").lines() {
            let game = Game::new(Position::from_fen(line).unwrap());
            let mut passes: Vec<Pass> = InstructionSet::available().into_iter().map(Pass::new).collect();
            passes.iter_mut().for_each(|pass| pass.run(&network, &game, Mover::rated(1500)));
            assert!(passes.iter().all(|pass| pass.judgement() == passes[0].judgement()), "{line}");
            let (probabilities, value) = reference(&network.0, &passes[0].features);
            let computed = passes[0].probabilities.iter().chain([&passes[0].value]);
            for (&computed, expected) in computed.zip(probabilities.into_iter().chain([value])) {
                assert!((f64::from(computed) - expected).abs() < 1e-4, "{line}: {computed} against {expected}");
            }
        }
    }
}
