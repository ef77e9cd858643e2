//! Lessons from a game that the network plays against itself.

use std::sync::atomic::AtomicBool;

use super::Lesson;
use crate::board::{Ending, Game, Position};
use crate::human::TreeSearch;

/// A game that lasts longer is cut off, and the last search's value stands in for its result.
const MAX_PLIES: usize = 220;

/// The actor is taught the search's policy, and the critic what the searches and the result then made of the game. Its
/// target is `lambda` times the next position's, and the rest its own search's value: TD(λ).
pub fn play_itself(search: &mut TreeSearch, simulations: u32, lambda: f32, seed: u64) -> Vec<Lesson> {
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
        target = lambda * -TreeSearch::DISCOUNT * target + (1.0 - lambda) * lesson.value;
        lesson.value = target;
    }
    lessons
}
