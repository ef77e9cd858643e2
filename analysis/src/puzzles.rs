//! Finds the positions of a game in which one line, and no other, wins.

use shakmaty::{CastlingMode, Chess, Color, Move, Position};

use crate::main_line::{after, legal_moves_of};
use crate::material::Trade;
use crate::tactics::{self, Motif};
use crate::{Analyst, MainLine, Score, Situation, Variation};

/// For two lines. Most candidates fail the first search, which is cheap.
const SEARCHES: [u64; 2] = [60_000, 1_000_000];
/// In points of win percentage: what the opponent's move must have given away.
const LEAST_SWING: f64 = 10.0;
/// In the same points, by which the best move must beat the second.
const LEAST_GAP: f64 = 15.0;
/// In the engine's centipawns, of which a piece is worth about 200. The best move has to reach the first, and the second best must stay under the other.
const WINNING: i32 = 160;
const NOT_WINNING: i32 = 80;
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
    /// Whether the game went another way.
    pub was_missed: bool,
}

impl Analyst {
    /// `scores` are those of [`Analyst::scan`].
    pub fn find_puzzles(&mut self, line: &MainLine, scores: &[Score]) -> Vec<Puzzle> {
        let mut puzzles: Vec<Puzzle> = Vec::new();
        for ply in 1..line.positions.len() {
            let [before, now] = [ply - 1, ply].map(|ply| scores[ply].for_side(line.positions[ply].turn()));
            let has_swung = now.win_percent() - (100.0 - before.win_percent()) >= LEAST_SWING;
            if has_swung && now.capped_centipawns() >= NOT_WINNING {
                // A chance that stays on the board for several moves is one puzzle.
                let is_new = |found: &Puzzle| puzzles.last().is_none_or(|last| last.solution[0] != found.solution[0]);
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
        let was_missed = |solution: &[Move]| {
            solution.iter().zip(&line.moves[ply..]).step_by(2).any(|(&it, &played)| Some(it) != played)
        };
        let mut solution = Vec::new();
        for nodes in SEARCHES {
            solution = self.solve(&situation, start, &line.positions[ply - 1], nodes)?;
            // Nobody learns from a piece that was left hanging and was taken.
            if solution.len() == 1 && !was_missed(&solution) && !after(start, solution[0]).is_checkmate() {
                return None;
            }
        }
        let mut motifs: Vec<Motif> =
            tactics::find(start, Some(last_move), &solution).iter().map(|it| it.motif).collect();
        motifs.sort();
        motifs.dedup();
        Some(Puzzle { ply, motifs, rating: rating(&situation, &solution), was_missed: was_missed(&solution), solution })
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
            if !is_last_mate && !is_only_win(&lines, solver) {
                return None;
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

fn is_only_win(lines: &[Variation], solver: Color) -> bool {
    let best = lines[0].score.for_side(solver);
    let is_worse = |second: Score| {
        second.capped_centipawns() < NOT_WINNING && best.win_percent() - second.win_percent() >= LEAST_GAP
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

    fn puzzles(fen: &str, moves: &str) -> Vec<(String, Vec<Motif>, bool)> {
        let (line, mut analyst) = (MainLine::read(fen, moves), Analyst::default());
        let scores = analyst.scan(&line).unwrap();
        let describe = |it: Puzzle| (written(&line.positions[it.ply], &it.solution), it.motifs, it.was_missed);
        analyst.find_puzzles(&line, &scores).into_iter().map(describe).collect()
    }

    #[test]
    fn a_puzzle_ends_when_the_gain_is_plain() {
        let found = puzzles("r3k3/pp4pp/8/3N4/8/8/PP3PPP/4K3 b - - 0 20", "h6 h3");
        let [(solution, motifs, true)] = &found[..] else { panic!("{found:?}") };
        assert!(solution.starts_with("21. Nc7+ K") && solution.ends_with(" 22. Nxa8"), "{solution}");
        assert_eq!(motifs, &[Motif::Fork]);
    }

    #[test]
    fn exchanges_and_gifts_that_were_taken_are_no_puzzles() {
        assert_eq!(puzzles("", "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 Ng5 Qxg5"), []);
    }
}
