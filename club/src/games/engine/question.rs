//! A game as an engine is asked about it, and how each kind of engine answers.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use kempelen_engine::board::{self, Color, Notation, Position};
use kempelen_engine::human::{self, Clocks, Clubmate, Network, Speed, TreeSearch};
use kempelen_engine::search::{Control, Searcher};
use kempelen_engine::{Level, Turn, TurnClock, TurnError};
use kempelen_game::engines::{EngineId, UnknownEngine};
use kempelen_game::{Game, Line, Millis, MoveCode, Ply, Side};

use super::EngineState;
use crate::games::record::{GameRecord, PlayingEngine};
use crate::{Error, time};

/// What the self-taught engine's rating was measured with.
const SIMULATIONS: u32 = 800;
/// Over these first plies it draws its move from the search's policy, so that its openings vary.
const VARIED_PLIES: usize = 8;

pub struct Question {
    pub engine: PlayingEngine,
    is_blind: bool,
    start_fen: String,
    chess960: bool,
    moves: Vec<String>,
    may_resign: bool,
    clocks: Option<Clocks>,
    speed: Option<Speed>,
}

pub struct Answer {
    /// None to resign.
    pub uci: Option<MoveCode>,
    /// How long a person would have taken.
    pub thinking: Millis,
}

/// The game on the engine's own board. `moves` are in UCI.
pub fn replay(start_fen: &str, moves: &[String]) -> Result<board::Game, Error> {
    let play = || -> Result<board::Game, TurnError> {
        let mut game = board::Game::new(Position::from_fen(start_fen)?);
        moves.iter().try_for_each(|text| game.play_uci(text).map(drop))?;
        Ok(game)
    };
    play().map_err(Error::invalid)
}

fn unsigned(millis: Millis) -> u64 {
    millis.0.max(0).unsigned_abs()
}

impl Question {
    pub fn new(record: &GameRecord, game: &Game, line: &Line, engine: PlayingEngine) -> Question {
        let control = game.rules().time_control;
        let clocks = game.clock_reading(time::steady()).zip(control).map(|(reading, control)| Clocks {
            own_ms: unsigned(reading.remaining[engine.side]),
            opponents_ms: unsigned(reading.remaining[!engine.side]),
            increment_ms: unsigned(control.increment()),
        });
        Question {
            engine,
            is_blind: record.was_blind,
            start_fen: line.fen_at(Ply(0)).to_string(),
            chess960: game.rules().start.chess960,
            moves: game.moves().iter().map(|played| played.uci.to_string()).collect(),
            // Whoever sets a position up wants to play it out.
            may_resign: game.has_started() && (game.rules().start.fen.is_none() || game.rules().start.chess960),
            clocks,
            speed: control
                .map(|control| Speed::of(unsigned(control.base()) / 1000, unsigned(control.increment()) / 1000)),
        }
    }

    pub fn takes_a_draw(&self, searcher: &mut Searcher) -> Result<bool, Error> {
        let color = if self.engine.side == Side::White { Color::White } else { Color::Black };
        Ok(human::takes_a_draw(&replay(&self.start_fen, &self.moves)?, color, self.clocks, searcher))
    }

    /// `trained` is the network of an engine that the club has trained, unless that has been removed.
    pub fn answer(
        &self,
        trained: Option<Arc<Network>>,
        state: &mut EngineState,
        stop: &AtomicBool,
    ) -> Result<Answer, Error> {
        let at_once = |uci| Answer { uci: Some(uci), thinking: Millis::ZERO };
        match self.engine.id {
            EngineId::Clubmate(_) | EngineId::Trained(_) => self.as_a_person(trained, state, stop),
            EngineId::SelfTaught => self.by_tree_search(stop).map(at_once),
            EngineId::Level(level) if !self.is_blind => self.at_level(level, state, stop).map(at_once),
            // Its pace, and never resigning, would give it away.
            EngineId::Level(level) => {
                let manner = self.as_a_person(None, state, stop)?;
                Ok(Answer { uci: manner.uci.map(|_| self.at_level(level, state, stop)).transpose()?, ..manner })
            }
        }
    }

    fn as_a_person(
        &self,
        trained: Option<Arc<Network>>,
        state: &mut EngineState,
        stop: &AtomicBool,
    ) -> Result<Answer, Error> {
        let (game, seed) = (replay(&self.start_fen, &self.moves)?, rand::random());
        let rating = self.engine.rating.0.try_into().unwrap_or_default();
        let mut clubmate = Clubmate::new(trained.unwrap_or_else(Network::imitation), rating, self.speed);
        let choice = clubmate.choose(&game, &[], state.short_searcher(), Control { stop, ..Control::untimed() }, seed);
        let choice = choice.ok_or(Error::invalid(TurnError::NoLegalMove))?;
        let resigns = self.may_resign && clubmate.resigns(&game, &choice, self.clocks, seed);
        let thinking = Millis(choice.thinking_ms(&game, self.clocks, seed) as i64);
        Ok(Answer { uci: (!resigns).then(|| self.write(choice.mv)), thinking })
    }

    fn by_tree_search(&self, stop: &AtomicBool) -> Result<MoveCode, Error> {
        let game = replay(&self.start_fen, &self.moves)?;
        let noise = if self.moves.len() < VARIED_PLIES { 1.0 } else { 0.0 };
        // A simulation takes well under a millisecond even on a small machine, so this spends little of a short clock.
        let simulations = self.clocks.map_or(SIMULATIONS, |clocks| (clocks.own_ms / 10).min(SIMULATIONS.into()) as u32);
        let plan = TreeSearch::new(Network::reinforced()).plan(&game, simulations, noise, rand::random(), stop);
        Ok(self.write(plan.ok_or(Error::invalid(TurnError::NoLegalMove))?.mv))
    }

    fn at_level(&self, level: u8, state: &mut EngineState, stop: &AtomicBool) -> Result<MoveCode, Error> {
        let turn = Turn {
            start_fen: &self.start_fen,
            chess960: self.chess960,
            moves: &self.moves,
            level: Level::new(level).ok_or(Error::invalid(UnknownEngine))?,
            clock: self
                .clocks
                .map(|clocks| TurnClock { remaining_ms: clocks.own_ms, increment_ms: clocks.increment_ms }),
            seed: rand::random(),
        };
        let (player, began) = (state.player.get_or_insert_default(), Instant::now());
        let uci = player.choose(&turn, &|| unsigned(began.elapsed().into()), stop).map_err(Error::invalid)?;
        Ok(uci.parse().expect("the engine writes its moves in UCI"))
    }

    fn write(&self, mv: board::Move) -> MoveCode {
        let notation = if self.chess960 { Notation::Chess960 } else { Notation::Standard };
        mv.to_uci(notation).parse().expect("the engine writes its moves in UCI")
    }
}
