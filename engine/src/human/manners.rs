//! What an opponent does besides moving: how long it thinks, and when it resigns or takes a draw.

use super::{Choice, Clubmate, chance};
use crate::board::{Color, Game};
use crate::search::{Control, Limits, Searcher};

/// Half of people's middlegame moves take less than this share of their clock, and half of the increment.
const MEDIAN_SHARE_OF_CLOCK: f32 = 1.0 / 60.0;
/// The spread of the logarithm of people's times.
const TIME_SPREAD: f32 = 0.7;
/// Nobody comes to a computer to wait for it, so slow games get the pace of a rapid one, and untimed ones a brisk pace.
const MAX_MEDIAN_MS: f32 = 6_000.0;
const UNTIMED_MEDIAN_MS: f32 = 1_200.0;
const MAX_TIMES_THE_MEDIAN: f32 = 4.0;
/// The opening is played from memory, ever more slowly up to this move.
const OPENING_MOVES: f32 = 10.0;

/// Beginners play on to mate, and those who play them need the practice.
const LEAST_RATING_TO_RESIGN: u16 = 1100;
const HOPELESS_CENTIPAWNS: i32 = 700;
/// People play on against someone who may yet run out of time.
const HOPE_OF_A_FLAG_MS: u64 = 30_000;
const RESIGNING_PERCENT: u32 = 30;

const NODES_FOR_A_DRAW: u64 = 20_000;
const WORSE_CENTIPAWNS: i32 = 150;
const LEVEL_CENTIPAWNS: i32 = 50;
/// Before this move there is too much play left to agree to a draw in a level position.
const FIRST_MOVE_TO_DRAW: u16 = 30;

#[derive(Clone, Copy, Debug)]
pub struct Clocks {
    pub own_ms: u64,
    pub opponents_ms: u64,
    pub increment_ms: u64,
}

impl Choice {
    /// Log-normal, as people's times are, and short for an obvious move. It never takes over an eighth of the clock.
    pub fn thinking_ms(&self, game: &Game, clocks: Option<Clocks>, seed: u64) -> u64 {
        let median = clocks.map_or(UNTIMED_MEDIAN_MS, |clocks| {
            (clocks.own_ms as f32 * MEDIAN_SHARE_OF_CLOCK + clocks.increment_ms as f32 / 2.0).min(MAX_MEDIAN_MS)
        });
        let opening = (f32::from(game.position().move_number()) / OPENING_MOVES).min(1.0);
        let luck = (TIME_SPREAD * chance::for_turn(!seed, game).normal()).exp();
        let thinking = median * (opening * (0.2 + 0.55 * self.doubt) * luck).min(MAX_TIMES_THE_MEDIAN);
        (thinking as u64).min(clocks.map_or(u64::MAX, |clocks| clocks.own_ms / 8))
    }
}

/// Whether `color` agrees to a draw: when it is worse, or when nothing is left to play for, unless the other's flag is
/// about to fall.
pub fn takes_a_draw(game: &Game, color: Color, clocks: Option<Clocks>, searcher: &mut Searcher) -> bool {
    searcher.reset();
    let limits = Limits { nodes: Some(NODES_FOR_A_DRAW), ..Limits::default() };
    let Some(best) = searcher.search(game, &limits, Control::untimed()).lines.pop() else { return false };
    let lead = best.score.centipawns() * if game.position().turn() == color { 1 } else { -1 };
    let is_ahead_on_time =
        clocks.is_some_and(|clocks| has_hope_of_a_flag(clocks) && clocks.own_ms > 2 * clocks.opponents_ms);
    let is_played_out = lead <= LEVEL_CENTIPAWNS && game.position().move_number() >= FIRST_MOVE_TO_DRAW;
    let is_worse = lead <= -WORSE_CENTIPAWNS && game.position().move_number() > OPENING_MOVES as u16;
    is_worse || (is_played_out && !is_ahead_on_time)
}

impl Clubmate {
    /// Only once the material is gone for all to see, and never just before a mate, which the winner has earned.
    pub fn resigns(&self, game: &Game, choice: &Choice, clocks: Option<Clocks>, seed: u64) -> bool {
        let (position, us) = (game.position(), game.position().turn());
        let deficit = position.material(!us) - position.material(us) - position.immediate_gain(choice.mv);
        self.rating() >= LEAST_RATING_TO_RESIGN
            && choice.score.centipawns() <= -HOPELESS_CENTIPAWNS
            && deficit >= HOPELESS_CENTIPAWNS
            && choice.score.mate_in().is_none()
            && !clocks.is_some_and(has_hope_of_a_flag)
            && chance::for_turn(seed.rotate_left(32), game).below(100) < RESIGNING_PERCENT
    }
}

fn has_hope_of_a_flag(clocks: Clocks) -> bool {
    clocks.opponents_ms + 20 * clocks.increment_ms < HOPE_OF_A_FLAG_MS
}
