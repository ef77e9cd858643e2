//! Finds the positions of a game in which one winning line is clearly the best.

use shakmaty::{CastlingMode, Chess, Color, Move, Position};

use crate::main_line::{after, legal_moves_of};
use crate::material::Trade;
use crate::tactics::{self, Motif};
use crate::{Analyst, MainLine, Score, Situation, Variation};

/// For two lines. Most candidates fail the first search, which is cheap.
const FIRST_NODES: u64 = 60_000;
const VERIFYING_NODES: u64 = 1_000_000;
/// In points of win percentage: what the opponent's move must have given away.
const LEAST_SWING: f64 = 8.0;
/// In the same points, by which the best move must beat the second: at the first step, and at a later one.
const LEAST_GAPS: [f64; 2] = [11.0, 9.0];
/// With this gap it does not matter that the second best move wins too.
const WIDE_GAP: f64 = 18.0;
/// In the engine's centipawns, of which a piece is worth about 200. Each of the solver's moves has to reach it.
const WINNING: i32 = 130;
/// In pawns.
const PLAIN_GAIN: i32 = 2;
const MAX_SOLVER_MOVES: usize = 5;
const RATINGS: std::ops::RangeInclusive<u16> = 600..=2400;
/// Solvers know that there is something to find, so they need less than even chances of finding it in a game.
const FOUND_IN_A_GAME: f32 = 0.4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    /// The index of the position in which the solver is to move. It is never the first.
    pub ply: usize,
    /// The solver's moves and the replies, ending with the solver's.
    pub solution: Vec<Move>,
    pub motifs: Vec<Motif>,
    /// The first rating at which people would find it.
    pub rating: u16,
}

impl Analyst {
    /// `scores` are those of [`Analyst::scan`].
    pub fn find_puzzles(&mut self, line: &MainLine, scores: &[Score]) -> Vec<Puzzle> {
        let mut puzzles: Vec<Puzzle> = Vec::new();
        for ply in 1..line.positions.len() {
            let [before, now] = [scores[ply - 1], scores[ply]].map(|score| score.for_side(line.positions[ply].turn()));
            if now.win_percent() - before.win_percent() >= LEAST_SWING && now.capped_centipawns() >= WINNING / 2 {
                // A chance that stays on the board is one puzzle, and so is a combination that is played out.
                let is_new =
                    |found: &Puzzle| puzzles.iter().all(|earlier| !earlier.solution.contains(&found.solution[0]));
                let found = self.puzzle_at(line, ply).filter(is_new);
                puzzles.extend(found);
            }
        }
        puzzles
    }

    fn puzzle_at(&mut self, line: &MainLine, ply: usize) -> Option<Puzzle> {
        let (start, last_move, situation) = (&line.positions[ply], line.move_into(ply)?, line.situation(ply));
        // A solver is shown no history, so the solution must not depend on it.
        if start.legal_moves().len() < 2 || line.can_repeat(ply) {
            return None;
        }
        let mut solve = |nodes| self.solve(&situation, start, &line.positions[ply - 1], nodes);
        let solution = solve(FIRST_NODES).and_then(|_| solve(VERIFYING_NODES))?;
        let mut motifs: Vec<Motif> =
            tactics::find(start, Some(last_move), &solution).iter().map(|it| it.motif).collect();
        motifs.sort();
        motifs.dedup();
        Some(Puzzle { ply, motifs, rating: rating(&situation, &solution), solution })
    }

    /// The gain is counted from `earlier` too, the position before the opponent's move, so that a recapture is none.
    fn solve(&mut self, situation: &Situation, start: &Chess, earlier: &Chess, nodes: u64) -> Option<Vec<Move>> {
        let (solver, mut position, mut solution) = (start.turn(), start.clone(), Vec::new());
        let gain = |position: &Chess| {
            [earlier, start].map(|from| Trade::between(from, position, solver).pawns()).into_iter().min()
        };
        for _ in 0..MAX_SOLVER_MOVES {
            let lines = self.lines(&situation.then(&in_uci(&solution)), nodes, 2, &[]);
            let moves = legal_moves_of(&position, &lines.first()?.moves);
            let next = after(&position, *moves.first()?);
            // Any other mate is accepted too, so the last move need not be the only one.
            let is_last_mate = next.is_checkmate() && !solution.is_empty();
            if !is_last_mate && !is_clearly_best(&lines, solver, solution.is_empty()) {
                // A line that has won a pawn, and the game with it, is over too.
                solution.pop();
                return Some(solution).filter(|solution| !solution.is_empty() && gain(&position) > Some(0));
            }
            solution.push(moves[0]);
            if next.is_checkmate() {
                return Some(solution);
            }
            position = after(&next, *moves.get(1)?);
            let is_mating = matches!(lines[0].score, Score::Mate(_));
            let given_back = (-Trade::of_line(&position, &moves[2..]).pawns()).max(0);
            if !is_mating && gain(&position) >= Some(PLAIN_GAIN + given_back) {
                return Some(solution);
            }
            solution.push(moves[1]);
        }
        None
    }
}

fn is_clearly_best(lines: &[Variation], solver: Color, is_first: bool) -> bool {
    let best = lines[0].score.for_side(solver);
    let is_worse = |second: Score| {
        let gap = crate::review::gap(best, second);
        let is_only_win = second.capped_centipawns() < WINNING || gap >= WIDE_GAP;
        gap >= LEAST_GAPS[usize::from(!is_first)] && (is_only_win || !is_first)
    };
    best.capped_centipawns() >= WINNING && lines.get(1).is_none_or(|second| is_worse(second.score.for_side(solver)))
}

fn in_uci(moves: &[Move]) -> Vec<shakmaty::uci::UciMove> {
    moves.iter().map(|legal| legal.to_uci(CastlingMode::Chess960)).collect()
}

fn rating(situation: &Situation, solution: &[Move]) -> u16 {
    let moves = in_uci(solution);
    let chance = |rating| -> f32 {
        (0..moves.len()).step_by(2).map(|ply| situation.then(&moves[..ply]).findability(moves[ply], rating)).product()
    };
    RATINGS.step_by(100).find(|&rating| chance(rating) >= FOUND_IN_A_GAME).unwrap_or(*RATINGS.end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::written;

    fn puzzles(fen: &str, moves: &str) -> Vec<(String, Vec<Motif>)> {
        let (line, mut analyst) = (MainLine::read(fen, moves), Analyst::default());
        let scores = analyst.scan(&line).unwrap();
        let describe = |it: Puzzle| (written(&line.positions[it.ply], &it.solution), it.motifs);
        analyst.find_puzzles(&line, &scores).into_iter().map(describe).collect()
    }

    #[test]
    fn a_puzzle_ends_when_the_gain_is_plain() {
        let found = puzzles("r3k3/pp4pp/8/3N4/8/8/PP3PPP/4K3 b - - 0 20", "h6 h3");
        let [(solution, motifs)] = &found[..] else { panic!("{found:?}") };
        assert!(solution.starts_with("21. Nc7+ K") && solution.ends_with(" 22. Nxa8"), "{solution}");
        assert_eq!(motifs, &[Motif::Fork]);
    }

    #[test]
    fn a_recapture_is_no_puzzle() {
        assert_eq!(puzzles("", "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 d3"), []);
    }
}
