//! Teaching the shipped network the habits of one player, or of one club.

use super::{Course, HumanGame, Losses, Settings, Trainer, examine};
use crate::human::Network;

/// Fewer say nothing of anyone's habits, and leave none to check by.
pub const MIN_GAMES: usize = 10;
/// One game in this many is held out.
const CHECK_EVERY: usize = 10;
const MAX_CHECKED_MOVES: usize = 10_000;
const EPOCHS: f32 = 2.0;
/// A few games are gone over more often, up to `MAX_EPOCHS` times, to make so many lessons.
const MIN_LESSONS: f32 = 4_000.0;
const MAX_EPOCHS: f32 = 12.0;
/// A few minutes' work.
const MAX_LESSONS: f32 = 1_500_000.0;
/// The batches grow with the games, so that a few games still make many steps.
const STEPS: usize = 1_500;
const BATCH_SIZES: [usize; 2] = [32, 1024];
const SETTINGS: Settings = Settings { rate: 0.0005, warm_up_steps: 10, weight_decay: 0.0, value_weight: 0.1 };

pub struct FineTuned {
    pub network: Network,
    /// On the held-out games.
    pub before: Losses,
    pub after: Losses,
}

/// `report` is told the steps done, and their number. None if there are too few games.
pub fn fine_tune(base: &Network, mut games: Vec<HumanGame>, mut report: impl FnMut(usize, usize)) -> Option<FineTuned> {
    games.retain(|game| (0..game.moves.len().min(2)).any(|ply| game.ratings[game.turn_at(ply).index()].is_some()));
    if games.len() < MIN_GAMES {
        return None;
    }
    let mut numbers = 1..;
    let (held_out, training): (Vec<_>, Vec<_>) =
        games.into_iter().partition(|_| numbers.next().is_some_and(|number| number % CHECK_EVERY == 0));
    let checks = || {
        let lessons = held_out.iter().flat_map(|game| (0..game.moves.len()).filter_map(|ply| game.lesson(ply)));
        lessons.take(MAX_CHECKED_MOVES)
    };

    let plies: usize = training.iter().map(|game| game.moves.len()).sum();
    let epochs = (EPOCHS * plies as f32).clamp(MIN_LESSONS, MAX_LESSONS) / plies as f32;
    let course = Course::new(&training, epochs.min(MAX_EPOCHS), 1, |_, _| 1.0);
    let batch_size = (course.len() / STEPS).clamp(BATCH_SIZES[0], BATCH_SIZES[1]);
    let (steps, mut trainer) = (course.len().div_ceil(batch_size), Trainer::new(base.clone()));
    for step in 0..steps {
        trainer.step(course.batch(step, batch_size), SETTINGS, step as f32 / steps as f32, &mut Losses::default());
        report(step + 1, steps);
    }
    let network = trainer.network;
    Some(FineTuned { before: examine(base, checks()), after: examine(&network, checks()), network })
}
