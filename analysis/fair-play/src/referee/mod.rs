//! The engine that says what moves are worth.

mod built_in;
mod uci;

use std::io;
use std::ops::RangeInclusive;

use kempelen_engine::bench::SIGNATURE;
use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use self::built_in::BuiltIn;
use self::uci::Program;
use crate::{EngineName, RefereeTerms};

pub const DEFAULT_NODES: u64 = 6_000;
const THIS_BUILD: EngineName = EngineName::BuiltIn { signature: SIGNATURE };
/// With fewer a search may not finish one iteration, and with more one report takes hours.
const NODES: RangeInclusive<u64> = 1_000..=10_000_000;
/// A position is decided when a side leads by more centipawns than this.
const DECIDED: i32 = 300;
/// A move is forced if it is seen at once and every other is this much worse.
const FORCED_GAP: i32 = 200;
/// Stands for a mate, and bounds all other values.
const MAX_VALUE: i32 = 2000;
/// Every engine accepts this depth, and none reaches it in an open game.
const MAX_DEPTH: u32 = 60;
/// The best moves are surveyed in this many lines, with this part of the nodes.
const SURVEY_LINES: usize = 4;
const SURVEY_DIVISOR: u64 = 3;
/// A move ties with the first choice if it is at most this many centipawns behind.
pub(crate) const TIE: i32 = 5;
/// Many of the losses that a short search finds are its own mistakes, so each is checked with this many times the nodes.
const SECOND_LOOK: u64 = 3;

#[derive(Debug, thiserror::Error)]
pub enum RefereeError {
    #[error("A referee searches {} to {} nodes.", NODES.start(), NODES.end())]
    Nodes,
    #[error("The referee {program} cannot be started: {cause}.")]
    Start { program: String, cause: io::Error },
    #[error("The referee failed: {0}.")]
    Failed(String),
    #[error("The baseline was fitted with {fitted}, but the referee is now {found}. Fit it again, or reset it.")]
    Changed { fitted: Box<RefereeTerms>, found: Box<RefereeTerms> },
}

/// A move, with castling as the king taking its rook, and its worth to the mover in centipawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Candidate(pub UciMove, pub i32);

/// A search ends with the iteration that reaches either limit.
#[derive(Clone, Copy)]
struct Effort {
    nodes: u64,
    depth: u32,
    lines: usize,
}

struct Findings {
    /// What the engine would play.
    choice: UciMove,
    /// The best move of each iteration. Never empty.
    iterations: Vec<Candidate>,
    /// The last iteration's.
    lines: Vec<Candidate>,
    depth: u32,
}

trait Engine: Send {
    /// Clears all that earlier searches left.
    fn forget(&mut self) -> Result<(), RefereeError>;

    /// The position must have a legal move.
    fn search(&mut self, position: &Chess, effort: Effort) -> Result<Findings, RefereeError>;
}

/// What the referee made of a position and of the move played in it. Only `played` depends on that move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub(crate) best: Candidate,
    /// The best move of each iteration before the last.
    pub(crate) earlier: Vec<Candidate>,
    /// The few best moves by a shorter search, best first.
    pub(crate) survey: Vec<Candidate>,
    pub(crate) played: i32,
}

impl Judgement {
    /// Whether a move in this position counts.
    pub fn counts(&self) -> bool {
        !self.is_decided() && !self.is_forced()
    }

    pub(crate) fn is_decided(&self) -> bool {
        self.best.1.abs() > DECIDED
    }

    fn is_forced(&self) -> bool {
        let was_obvious = self.earlier.iter().all(|candidate| candidate.0 == self.best.0);
        was_obvious && self.gaps().next().is_some_and(|gap| gap >= FORCED_GAP)
    }

    /// The share of the iterations that had the same best move.
    pub(crate) fn agreement(&self) -> f64 {
        let agreeing = self.earlier.iter().filter(|found| found.0 == self.best.0).count();
        (agreeing + 1) as f64 / (self.earlier.len() + 1) as f64
    }

    /// How far each other surveyed move is behind the best, or ahead of it if negative.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = i32> {
        let is_best = |candidate: &&Candidate| candidate.0 == self.best.0;
        let best = self.survey.iter().find(is_best).or(self.survey.last()).map_or(0, |candidate| candidate.1);
        self.survey.iter().filter(move |candidate| !is_best(candidate)).map(move |rival| best - rival.1)
    }
}

impl RefereeTerms {
    /// Fails if they name another build of the built-in engine.
    pub fn check_build(&self) -> Result<(), RefereeError> {
        match self.engine {
            EngineName::BuiltIn { .. } => self.require(RefereeTerms { engine: THIS_BUILD, nodes: self.nodes }),
            EngineName::Uci { .. } => Ok(()),
        }
    }

    fn require(&self, found: RefereeTerms) -> Result<(), RefereeError> {
        if *self != found {
            return Err(RefereeError::Changed { fitted: Box::new(self.clone()), found: Box::new(found) });
        }
        Ok(())
    }
}

pub struct Referee {
    terms: RefereeTerms,
    engine: Box<dyn Engine>,
}

impl Referee {
    /// With no program, the built-in engine.
    pub fn new(program: Option<&str>, nodes: u64) -> Result<Referee, RefereeError> {
        if !NODES.contains(&nodes) {
            return Err(RefereeError::Nodes);
        }
        let (name, engine): (EngineName, Box<dyn Engine>) = match program {
            None => (THIS_BUILD, Box::new(BuiltIn::new())),
            Some(path) => {
                let program = Program::start(path)?;
                (EngineName::Uci { program: path.to_owned(), name: program.name().to_owned() }, Box::new(program))
            }
        };
        Ok(Referee { terms: RefereeTerms { engine: name, nodes }, engine })
    }

    /// The referee that a baseline was fitted with. Another build or version of it is refused.
    pub fn on_terms(terms: &RefereeTerms) -> Result<Referee, RefereeError> {
        let program = match &terms.engine {
            EngineName::BuiltIn { .. } => None,
            EngineName::Uci { program, .. } => Some(program.as_str()),
        };
        let referee = Referee::new(program, terms.nodes)?;
        terms.require(referee.terms.clone())?;
        Ok(referee)
    }

    pub fn terms(&self) -> &RefereeTerms {
        &self.terms
    }

    /// The move that the engine would play.
    pub fn choose(&mut self, position: &Chess) -> Result<Move, RefereeError> {
        legal(self.search_afresh(position)?.choice, position)
    }

    /// The answer does not depend on what was judged before.
    pub fn judge(&mut self, position: &Chess, played: Move) -> Result<Judgement, RefereeError> {
        let Findings { iterations: mut earlier, depth, .. } = self.search_afresh(position)?;
        let best = earlier.pop().expect("a search has at least one iteration");
        let mut judgement = Judgement { best, earlier, survey: Vec::new(), played: best.1 };
        if judgement.is_decided() {
            return Ok(judgement);
        }
        let nodes = self.terms.nodes;
        let survey = Effort { nodes: nodes / SURVEY_DIVISOR, depth, lines: SURVEY_LINES };
        judgement.survey = self.engine.search(position, survey)?.lines;
        if UciMove::from_chess960(played) != best.0 {
            judgement.played = self.value(position, played, Effort { nodes, depth: depth.max(2) - 1, lines: 1 })?;
        }
        if best.1 - judgement.played > TIE {
            let best_move = legal(best.0, position)?;
            judgement.played = best.1 - (self.look_again(position, best_move)? - self.look_again(position, played)?);
        }
        Ok(judgement)
    }

    fn look_again(&mut self, position: &Chess, chosen: Move) -> Result<i32, RefereeError> {
        self.engine.forget()?;
        self.value(position, chosen, Effort { nodes: self.terms.nodes * SECOND_LOOK, depth: MAX_DEPTH, lines: 1 })
    }

    fn search_afresh(&mut self, position: &Chess) -> Result<Findings, RefereeError> {
        self.engine.forget()?;
        self.engine.search(position, Effort { nodes: self.terms.nodes, depth: MAX_DEPTH, lines: 1 })
    }

    /// Searches the reply. Not every engine can be told to search one move.
    fn value(&mut self, position: &Chess, played: Move, effort: Effort) -> Result<i32, RefereeError> {
        let mut after = position.clone();
        after.play_unchecked(played);
        if after.legal_moves().is_empty() {
            return Ok(if after.is_check() { MAX_VALUE } else { 0 });
        }
        Ok(self.engine.search(&after, effort)?.iterations.last().map_or(0, |reply| -reply.1))
    }
}

fn legal(choice: UciMove, position: &Chess) -> Result<Move, RefereeError> {
    choice.to_move(position).map_err(|_| RefereeError::Failed(format!("it chose the illegal move {choice}")))
}
