//! Kempelen's own engine as the referee.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use kempelen_engine::board::{Game, Notation, Position};
use kempelen_engine::search::{Analysis, Control, Limits, Line, Searcher, Setup};
use shakmaty::fen::Fen;
use shakmaty::{Chess, EnPassantMode};

use super::{Candidate, DECIDED, Effort, Engine, Findings, MAX_VALUE, RefereeError};

/// The table is cleared for every position, so a larger one would cost more than it saves.
const TABLE_MEGABYTES: usize = 2;
/// An iteration is given up at this many times the nodes.
const MAX_OVERRUN: u64 = 4;
/// From this depth, a lead of twice what decides a game ends the search.
const ROUT_DEPTH: u32 = 5;

pub struct BuiltIn(Searcher);

impl BuiltIn {
    pub fn new() -> BuiltIn {
        BuiltIn(Searcher::new(Setup::new(TABLE_MEGABYTES)))
    }
}

impl Engine for BuiltIn {
    fn forget(&mut self) -> Result<(), RefereeError> {
        self.0.reset();
        Ok(())
    }

    fn search(&mut self, position: &Chess, effort: Effort) -> Result<Findings, RefereeError> {
        let fen = Fen::from_position(position, EnPassantMode::Legal).to_string();
        let game = Game::new(Position::from_fen(&fen).map_err(|error| RefereeError::Failed(error.to_string()))?);
        let limits = Limits {
            depth: Some(effort.depth),
            soft_nodes: Some(effort.nodes),
            nodes: Some(effort.nodes * MAX_OVERRUN),
            lines: effort.lines,
            ..Limits::default()
        };
        let (iterations, stop) = (RefCell::new(Vec::new()), AtomicBool::new(false));
        let note = |analysis: &Analysis| {
            let best = candidate(&analysis.lines[0]);
            iterations.borrow_mut().push(best);
            stop.fetch_or(analysis.depth >= ROUT_DEPTH && best.1.abs() > 2 * DECIDED, Ordering::Relaxed);
        };
        let control = Control { stop: &stop, report: Some(&note), ..Control::untimed() };
        let analysis = self.0.search(&game, &limits, control);

        let lines: Vec<Candidate> = analysis.lines.iter().map(candidate).collect();
        let &first = lines.first().ok_or_else(|| RefereeError::Failed(format!("it found no move in {fen}")))?;
        let mut iterations = iterations.take();
        if iterations.is_empty() {
            iterations.push(first);
        }
        Ok(Findings { choice: first.0, iterations, lines, depth: analysis.depth.max(1) })
    }
}

fn candidate(line: &Line) -> Candidate {
    let uci = line.moves[0].to_uci(Notation::Chess960).parse().expect("the engine writes valid UCI");
    Candidate(uci, line.score.centipawns().clamp(-MAX_VALUE, MAX_VALUE))
}
