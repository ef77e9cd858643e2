//! Finds the moves that threw something away.

use kempelen_checkers::{Ending, Game, Move};
use kempelen_engine::nnue::SCORE_SCALE;
use kempelen_engine::search::{Control, Limits, Line, MATE, Score};

use crate::Searcher;

const FIRST_LOOK_NODES: u64 = 60_000;
/// A move that looks like a fault is searched again with so many, and so are its rivals.
const SECOND_LOOK_NODES: u64 = 600_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Fault {
    /// By the share of the game's one point that was lost.
    fn of(best: Score, played: Score) -> Option<Fault> {
        let points = |score: Score| 1.0 / (1.0 + (-score.raw() as f32 / SCORE_SCALE as f32).exp());
        let limits = [(0.35, Fault::Blunder), (0.2, Fault::Mistake), (0.1, Fault::Inaccuracy)];
        limits.into_iter().find(|&(least, _)| points(best) - points(played) >= least).map(|(_, fault)| fault)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    /// After the move, for the side that made it.
    pub score: Score,
    /// With the line that was better.
    pub fault: Option<(Fault, Vec<Move>)>,
}

/// One judgement for each of the legal `moves`, or fewer if `control` stops it.
pub fn review(searcher: &mut Searcher, mut game: Game, moves: &[Move], control: Control<'_, Move>) -> Vec<Judgement> {
    let mut judgements = Vec::new();
    for &played in moves.iter().take_while(|_| !control.stop.load(std::sync::atomic::Ordering::Relaxed)) {
        let mut judgement = judge(searcher, &game, played, FIRST_LOOK_NODES, control);
        if judgement.fault.is_some() {
            judgement = judge(searcher, &game, played, SECOND_LOOK_NODES, control);
        }
        game.play(played);
        match game.ending() {
            Some(Ending::NoMove) => judgement.score = Score::new(MATE),
            Some(_) => judgement.score = Score::DRAW,
            None => {}
        }
        judgements.push(judgement);
    }
    judgements
}

fn judge(searcher: &mut Searcher, game: &Game, played: Move, nodes: u64, control: Control<'_, Move>) -> Judgement {
    let mut best_of = |root_moves: Vec<Move>| -> Line<Move> {
        let limits = Limits { nodes: Some(nodes), root_moves, ..Limits::default() };
        searcher.search(game, &limits, control).lines.pop().expect("a move was played here")
    };
    let best = best_of(Vec::new());
    let score = if best.moves[0] == played { best.score } else { best_of(vec![played]).score };
    Judgement { score, fault: Fault::of(best.score, score).map(|fault| (fault, best.moves)) }
}
