use std::sync::atomic::AtomicBool;

use super::{Level, Style};
use crate::board::{Ending, FenError, Game, IllegalMove, Move, Notation, Position};
use crate::eval::MAX_ESTIMATE;
use crate::random::Random;
use crate::search::{Clock, Control, Limits, Searcher, Setup};

const TABLE_MEGABYTES: usize = 8;
/// Nobody likes to wait for a computer, however long the clock.
const MAX_THINKING_MS: u64 = 1_400;
/// Kept back from the clock for the move's way to the game, on a busy server.
const OVERHEAD_MS: u64 = 150;
/// Over these first plies even the top levels choose among near-equal moves, so that their openings vary.
const OPENING_PLIES: usize = 8;
const OPENING_CANDIDATES: usize = 4;
const OPENING_MISJUDGEMENT: u32 = 90;

/// A game in which it is the engine's move.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub start_fen: &'a str,
    pub chess960: bool,
    /// In UCI. Castling may be `e1g1` or the king taking its rook.
    pub moves: &'a [String],
    pub level: Level,
    pub clock: Option<TurnClock>,
    /// Equal turns with equal seeds get equal moves, unless time cuts the search short.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnClock {
    pub remaining_ms: u64,
    pub increment_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TurnError {
    #[error("bad start position: {0}")]
    Fen(#[from] FenError),
    #[error(transparent)]
    Move(#[from] IllegalMove),
    #[error("the game is over: there is no legal move")]
    NoLegalMove,
}

/// Plays any level in any game. It remembers nothing between turns, so one player can serve many games.
pub struct Player {
    searcher: Searcher,
}

impl Default for Player {
    fn default() -> Player {
        Player::new()
    }
}

impl Player {
    pub fn new() -> Player {
        Player { searcher: Searcher::new(Setup::new(TABLE_MEGABYTES)) }
    }

    /// Blocks for 1.5 s at most, and returns the move in UCI, with castling as king takes rook only in Chess960.
    ///
    /// `elapsed_ms` counts from the moment at which `turn.clock` was read. Setting `stop` brings the best move so far.
    pub fn choose(
        &mut self,
        turn: &Turn<'_>,
        elapsed_ms: &dyn Fn() -> u64,
        stop: &AtomicBool,
    ) -> Result<String, TurnError> {
        let mut game = Game::new(Position::from_fen(turn.start_fen)?);
        for text in turn.moves {
            game.play_uci(text)?;
        }
        let mut style = turn.level.style();
        if turn.moves.len() < OPENING_PLIES {
            style.candidates = style.candidates.max(OPENING_CANDIDATES);
            style.misjudgement = style.misjudgement.max(OPENING_MISJUDGEMENT);
        }
        let mut random = Random::new(Random::new(turn.seed).next() ^ game.position().hash() ^ turn.moves.len() as u64);

        let mut candidates = self.think(&game, style, turn.clock, Control { elapsed_ms, stop, ..Control::untimed() });
        let (best, best_score) = *candidates.first().ok_or(TurnError::NoLegalMove)?;
        let glances = random.below(100) < style.glance_percent;
        // A player who has seen the win goes straight for it; dithering there would only bore the loser.
        let choice = if best_score > MAX_ESTIMATE {
            best
        } else {
            if glances {
                candidates = self.glance(&game, style.candidates);
            }
            let mut error = || (random.below(style.misjudgement + 1) + random.below(style.misjudgement + 1)) as i32;
            let judged = candidates.into_iter().map(|(mv, score)| (mv, score + error()));
            judged.max_by_key(|&(_, score)| score).map_or(best, |(mv, _)| mv)
        };
        Ok(choice.to_uci(if turn.chess960 { Notation::Chess960 } else { Notation::Standard }))
    }

    /// The best moves by search, with their scores.
    fn think(&mut self, game: &Game, style: Style, clock: Option<TurnClock>, control: Control<'_>) -> Vec<(Move, i32)> {
        let limits = Limits {
            depth: Some(style.depth),
            soft_nodes: Some(style.nodes),
            time_ms: Some(MAX_THINKING_MS),
            clock: clock.map(|TurnClock { remaining_ms, increment_ms }| Clock {
                remaining_ms,
                increment_ms,
                moves_to_go: None,
                overhead_ms: OVERHEAD_MS,
            }),
            lines: style.candidates,
            ..Limits::default()
        };
        // What a stronger level left in the table would make a weak one play above itself.
        self.searcher.reset();
        let mut analysis = self.searcher.search(game, &limits, control);
        if analysis.depth == 0 {
            // Stopped before any scores were known; only the order of the moves says anything.
            analysis.lines.truncate(1);
        }
        analysis.lines.iter().map(|line| (line.moves[0], line.score.raw())).collect()
    }

    /// The moves that look best to someone who checks that the piece lands safely, and nothing else. Such a player
    /// trades eagerly, overlooks threats and moves defenders away, as beginners do.
    fn glance(&self, game: &Game, count: usize) -> Vec<(Move, i32)> {
        let (setup, position) = (self.searcher.setup(), game.position());
        let looks = |mv| {
            let mut after = game.clone();
            after.play(mv);
            match after.ending() {
                Some(Ending::Checkmate) => MAX_ESTIMATE,
                Some(_) => 0,
                None => -setup.network.evaluate(setup.instruction_set, after.position()),
            }
        };
        let safe = position.legal_moves().into_iter().filter(|&mv| position.exchange_reaches(mv, 0));
        let mut moves: Vec<(Move, i32)> = safe.map(|mv| (mv, looks(mv))).collect();
        moves.sort_by_key(|&(_, score)| -score);
        moves.truncate(count);
        moves
    }
}
