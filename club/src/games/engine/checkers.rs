//! A game of checkers as the engine is asked about it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use kempelen_checkers::Move;
use kempelen_checkers_engine::tables::Tables;
use kempelen_checkers_engine::{Level, Searcher, hundredths_of_a_man};
use kempelen_engine::search::{Clock, Control, Limits};
use kempelen_game::Game;
use kempelen_game::checkers::CheckersLine;
use kempelen_game::engines::EngineId;

use crate::engines::Endgames;
use crate::games::record::PlayingEngine;
use crate::{Error, Invalid, time};

const DRAW_OFFER_NODES: u64 = 200_000;
/// It takes a draw once so few pieces are left, unless it leads by more than so many hundredths of a man.
const FEW_PIECES: u32 = 10;
const SMALL_LEAD: i32 = 15;

pub struct CheckersQuestion {
    game: kempelen_checkers::Game,
    level: Option<Level>,
    is_engines_turn: bool,
    clock: Option<Clock>,
    endgames: Option<Arc<Tables>>,
}

impl CheckersQuestion {
    pub fn new(game: &Game, line: &CheckersLine, engine: PlayingEngine, endgames: &Arc<Endgames>) -> CheckersQuestion {
        let clock = game.clock_reading(time::steady()).zip(game.rules().time_control).map(|(reading, control)| Clock {
            remaining_ms: reading.remaining[engine.side].0.max(0).unsigned_abs(),
            increment_ms: control.increment().0.unsigned_abs(),
            moves_to_go: None,
            overhead_ms: Clock::DEFAULT_OVERHEAD_MS,
        });
        let level = if let EngineId::Level(number) = engine.id { Level::new(number) } else { None };
        let endgames = level.filter(|level| level.uses_tables()).and_then(|_| endgames.get().ok());
        CheckersQuestion {
            game: line.game(),
            level,
            is_engines_turn: game.line().turn() == engine.side,
            clock,
            endgames,
        }
    }

    pub fn answer(self, searcher: &mut Searcher, stop: &AtomicBool) -> Result<Move, Error> {
        let (level, began) = (self.level.ok_or(Invalid::CheckersEngine)?, Instant::now());
        let control = Control { elapsed_ms: &|| began.elapsed().as_millis() as u64, stop, ..Control::untimed() };
        let chosen = level.choose(searcher, self.endgames, &self.game, (self.clock, control), &mut rand::rng());
        Ok(chosen.ok_or(Invalid::OverAtTheStart)?)
    }

    pub fn takes_a_draw(self, searcher: &mut Searcher) -> bool {
        searcher.use_endgames(self.endgames);
        let limits = Limits { nodes: Some(DRAW_OFFER_NODES), ..Limits::default() };
        let Some(best) = searcher.search(&self.game, &limits, Control::untimed()).lines.pop() else { return false };
        let lead = hundredths_of_a_man(best.score) * if self.is_engines_turn { 1 } else { -1 };
        lead < -SMALL_LEAD || lead <= SMALL_LEAD && self.game.position().occupied().size() <= FEW_PIECES
    }
}
