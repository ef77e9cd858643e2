//! Training the network. It reads no files and starts no threads, so the lab and the site share it.

mod fine_tuning;
mod gradient;
mod imitation;
mod self_play;

use std::f32::consts::PI;

pub use self::fine_tuning::{FineTuned, MIN_GAMES, fine_tune};
pub use self::imitation::{Course, HumanGame};
pub use self::self_play::play_itself;
use super::inference::Pass;
use super::network::WEIGHT_LIMIT;
use super::{Mover, Network};
use crate::board::{Game, Move};
use crate::random::Random;
use crate::{Adam, InstructionSet};

/// What the network should say of one position.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub game: Game,
    pub mover: Mover,
    /// Probabilities that sum to one. A move that is left out has none.
    pub policy: Vec<(Move, f32)>,
    pub value: f32,
}

/// Sums over lessons.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub lessons: u64,
    policy: f64,
    value: f64,
    matches: u64,
}

impl Losses {
    /// In nats.
    pub fn log_loss(&self) -> f64 {
        self.policy / self.lessons as f64
    }

    pub fn squared_value_error(&self) -> f64 {
        self.value / self.lessons as f64
    }

    /// The percentage of lessons in which the network's first choice is the lesson's.
    pub fn move_matching(&self) -> f64 {
        100.0 * self.matches as f64 / self.lessons as f64
    }

    fn record(&mut self, pass: &Pass, lesson: &Lesson) {
        let likeliest = |policy: &[(Move, f32)]| policy.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|&(mv, _)| mv);
        let policy = pass.judgement().policy;
        let surprise = |&(mv, share): &(Move, f32)| -lesson.share_of(mv) * share.max(f32::MIN_POSITIVE).ln();
        self.lessons += 1;
        self.policy += f64::from(policy.iter().map(surprise).sum::<f32>());
        self.value += f64::from((pass.value - lesson.value).powi(2));
        self.matches += u64::from(likeliest(&policy) == likeliest(&lesson.policy));
    }
}

impl Lesson {
    fn share_of(&self, mv: Move) -> f32 {
        self.policy.iter().find(|&&(taught, _)| taught == mv).map_or(0.0, |&(_, share)| share)
    }
}

/// How well `network` knows `lessons` already.
pub fn examine(network: &Network, lessons: impl IntoIterator<Item = Lesson>) -> Losses {
    let (mut pass, mut losses) = (Pass::new(InstructionSet::fastest()), Losses::default());
    for lesson in lessons {
        pass.run(network, &lesson.game, lesson.mover);
        losses.record(&pass, &lesson);
    }
    losses
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The peak learning rate.
    pub rate: f32,
    /// The rate climbs over these first steps, while Adam's moments are still guesses.
    pub warm_up_steps: u32,
    pub weight_decay: f32,
    /// How much the critic's error counts beside the actor's.
    pub value_weight: f32,
}

/// A network, with all that its training needs to go on from where it stopped.
pub struct Trainer {
    network: Network,
    mean: Network,
    variance: Network,
    steps: u64,
    gradient: Network,
    pass: Pass,
}

impl Trainer {
    pub fn new(network: Network) -> Trainer {
        let (mean, variance, gradient) = (Network::zeroed(), Network::zeroed(), Network::zeroed());
        Trainer { network, mean, variance, steps: 0, gradient, pass: Pass::new(InstructionSet::fastest()) }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Learns from one batch. `progress` runs from 0 to 1 over the whole training, and the rate falls with it.
    pub fn step(
        &mut self,
        batch: impl IntoIterator<Item = Lesson>,
        settings: Settings,
        progress: f32,
        losses: &mut Losses,
    ) {
        let (mut random, set, mut batch_size) = (Random::new(self.steps), self.pass.set, 0);
        for lesson in batch {
            self.pass.run(&self.network, &lesson.game, lesson.mover);
            losses.record(&self.pass, &lesson);
            let slopes = gradient::Slopes::new(&self.pass, &lesson, settings.value_weight).thinned(&mut random);
            gradient::accumulate(&self.network, &self.pass, &slopes, &mut self.gradient);
            batch_size += 1;
        }
        self.steps += 1;
        let share =
            (self.steps as f32 / settings.warm_up_steps.max(1) as f32).min(1.0) * (1.0 + (PI * progress).cos()) / 2.0;
        let Settings { rate, weight_decay, .. } = settings;
        let adam = Adam { step: self.steps, rate: rate * share, weight_decay, batch_size, weight_limit: WEIGHT_LIMIT };
        let moments = [self.mean.values_mut(), self.variance.values_mut()];
        adam.apply(set, self.network.values_mut(), self.gradient.values_mut(), moments);
    }

    /// A checkpoint, which only this build need read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let numbers = [&self.network, &self.mean, &self.variance].into_iter().flat_map(Network::values);
        self.steps.to_le_bytes().into_iter().chain(numbers.flat_map(|number| number.to_le_bytes())).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Trainer> {
        let (steps, numbers) = bytes.split_first_chunk()?;
        let mut trainer = Trainer { steps: u64::from_le_bytes(*steps), ..Trainer::new(Network::zeroed()) };
        let is_whole = numbers.len() == 3 * size_of_val(trainer.network.values());
        let slots = [&mut trainer.network, &mut trainer.mean, &mut trainer.variance].into_iter();
        for (slot, &number) in slots.flat_map(Network::values_mut).zip(numbers.as_chunks().0) {
            *slot = f32::from_le_bytes(number);
        }
        is_whole.then_some(trainer)
    }
}
