//! Back-propagation of the actor's cross-entropy and the critic's.

use super::Lesson;
use crate::human::Network;
use crate::human::inference::Pass;
use crate::human::network::{CRITIC, FIRST, SECOND, TRUNK, Weights};
use crate::human::vectors::{Firing, add, add_scaled, mask};
use crate::random::Random;

/// A move whose slope is smaller than this takes part only now and then.
const SMALL_SLOPE: f32 = 0.03;

/// How the loss changes with each move's logit, and with the critic's.
pub struct Slopes {
    moves: Vec<f32>,
    value: f32,
}

impl Slopes {
    pub fn new(pass: &Pass, lesson: &Lesson, value_weight: f32) -> Slopes {
        let moves = pass.features.moves.iter().zip(&pass.probabilities);
        Slopes {
            moves: moves.map(|(described, probability)| probability - lesson.share_of(described.mv)).collect(),
            value: value_weight * (pass.value - lesson.value),
        }
    }

    /// Drops most small slopes and enlarges the rest to match, which saves two thirds of the work with no bias.
    pub fn thinned(mut self, random: &mut Random) -> Slopes {
        for slope in self.moves.iter_mut().filter(|slope| slope.abs() < SMALL_SLOPE) {
            let is_kept = random.fraction() * SMALL_SLOPE < slope.abs();
            *slope = if is_kept { SMALL_SLOPE.copysign(*slope) } else { 0.0 };
        }
        self
    }
}

pub fn accumulate(network: &Network, pass: &Pass, slopes: &Slopes, gradient: &mut Network) {
    pass.set.vectorise(
        #[inline(always)]
        || backward(&network.0, pass, slopes, &mut gradient.0),
    );
}

#[inline(always)]
fn backward(weights: &Weights, pass: &Pass, slopes: &Slopes, gradient: &mut Weights) {
    let (mut trunk_slopes, mut context_slopes, mut gate_slopes) = ([0.0; TRUNK], [0.0; FIRST], [0.0; SECOND]);
    for ((described, layers), &slope) in pass.features.moves.iter().zip(&pass.moves).zip(&slopes.moves) {
        if slope == 0.0 {
            continue;
        }
        for key in described.keys {
            add_scaled(&mut gradient.keys[key], &pass.trunk, slope);
            add_scaled(&mut trunk_slopes, &weights.keys[key], slope);
        }
        add_scaled(&mut gate_slopes, &layers.second, slope);
        let (mut second_slopes, mut first_slopes) = ([0.0; SECOND], [0.0; FIRST]);
        add_scaled(&mut second_slopes, &pass.gates, slope);
        mask(&mut second_slopes, &layers.second);
        add(&mut gradient.second_biases, &second_slopes);
        let first = (&layers.first, &Firing::of(&layers.first));
        weights.second.backward(&mut gradient.second, first, &second_slopes, &mut first_slopes);
        add(&mut context_slopes, &first_slopes);
        for &row in pass.features.rows_of(described) {
            add(&mut gradient.move_rows[usize::from(row)], &first_slopes);
        }
    }

    let mut critic_slopes = [0.0; CRITIC];
    add_scaled(&mut gradient.value, &pass.critic, slopes.value);
    add_scaled(&mut critic_slopes, &weights.value, slopes.value);
    mask(&mut critic_slopes, &pass.critic);
    add(&mut gradient.critic_biases, &critic_slopes);
    add(&mut gradient.gate_biases, &gate_slopes);

    let trunk = (&pass.trunk, &Firing::of(&pass.trunk));
    weights.critic.backward(&mut gradient.critic, trunk, &critic_slopes, &mut trunk_slopes);
    weights.gates.backward(&mut gradient.gates, trunk, &gate_slopes, &mut trunk_slopes);
    weights.context.backward(&mut gradient.context, trunk, &context_slopes, &mut trunk_slopes);
    mask(&mut trunk_slopes, &pass.trunk);
    for &row in &pass.features.position_rows {
        add(&mut gradient.position_rows[usize::from(row)], &trunk_slopes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InstructionSet;
    use crate::board::{Game, Position};
    use crate::human::Mover;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let mut game = Game::new(Position::start());
        ["e2e4", "d7d5"].into_iter().for_each(|text| _ = game.play_uci(text).unwrap());
        let policy = vec![(game.position().parse_move("e4e5").unwrap(), 1.0)];
        let lesson = Lesson { game, mover: Mover::rated(1500), policy, value: 0.5 };
        let (mut network, mut gradient) = (Network::clone(&Network::imitation()), Network::zeroed());
        let mut pass = Pass::new(InstructionSet::fastest());
        pass.run(&network, &lesson.game, lesson.mover);
        accumulate(&network, &pass, &Slopes::new(&pass, &lesson, 1.0), &mut gradient);

        let mut loss = |network: &Network| {
            pass.run(network, &lesson.game, lesson.mover);
            let (_, played) = *pass.judgement().policy.iter().find(|(mv, _)| *mv == lesson.policy[0].0).unwrap();
            let (win, taught) = (f64::from(pass.value + 1.0) / 2.0, f64::from(lesson.value + 1.0) / 2.0);
            -f64::from(played).ln() - taught * win.ln() - (1.0 - taught) * (1.0 - win).ln()
        };
        let steep = gradient.values().iter().enumerate().filter(|(_, slope)| slope.abs() > 0.02);
        let (mut checked, mut wrong) = (0, 0);
        for (index, &slope) in steep.step_by(7) {
            let (weight, nudge) = (network.values()[index], 0.002);
            let [above, below] = [weight + nudge, weight - nudge].map(|nudged| {
                network.values_mut()[index] = nudged;
                loss(&network)
            });
            network.values_mut()[index] = weight;
            let measured = ((above - below) / f64::from(2.0 * nudge)) as f32;
            checked += 1;
            wrong += usize::from((measured - slope).abs() > 0.05 * slope.abs() + 0.002);
        }
        // A nudge may cross the corner of a neuron's activation, where there is no slope.
        assert!(checked > 200 && wrong * 25 < checked, "{wrong} of {checked}");
    }
}
