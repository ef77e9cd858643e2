//! Lessons from a game that the network plays against itself.

use std::sync::atomic::AtomicBool;

use super::Lesson;
use crate::board::{Ending, Game, Position};
use crate::human::TreeSearch;

/// A game that lasts longer is cut off, and the last search's value stands in for its result.
const MAX_PLIES: usize = 220;
/// The critic's target is this much the next position's target, and the rest its own search's value: TD(λ).
const LAMBDA: f32 = 0.9;

/// The actor is taught the search's policy, and the critic what the searches and the result then made of the game.
pub fn play_itself(search: &mut TreeSearch, simulations: u32, seed: u64) -> Vec<Lesson> {
    let (mut game, mut lessons) = (Game::new(Position::start()), Vec::new());
    let mut target = loop {
        match game.ending() {
            Some(Ending::Checkmate) => break -1.0,
            Some(_) => break 0.0,
            None => {}
        }
        let plan = search.plan(&game, simulations, 1.0, seed, &AtomicBool::new(false)).expect("the game goes on");
        if lessons.len() == MAX_PLIES {
            break plan.value;
        }
        lessons.push(Lesson { game: game.clone(), mover: TreeSearch::MOVER, policy: plan.policy, value: plan.value });
        game.play(plan.mv);
    };
    for lesson in lessons.iter_mut().rev() {
        target = LAMBDA * -TreeSearch::DISCOUNT * target + (1.0 - LAMBDA) * lesson.value;
        lesson.value = target;
    }
    lessons
}
