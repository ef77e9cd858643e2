use crate::board::Game;
use crate::random::Random;

/// One seed serves a whole game, and gives each position numbers of its own.
pub fn for_turn(seed: u64, game: &Game) -> Random {
    Random::new(Random::new(seed).next() ^ game.position().hash() ^ u64::from(game.position().move_number()))
}
