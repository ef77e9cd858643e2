//! Says in one sentence what was wrong with a move.

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position, Square};

use crate::main_line::{legal_moves_of, positions_of};
use crate::material::{Trade, settled_plies};
use crate::review::Explanation;
use crate::tactics::{self, Motif, Tactic};
use crate::{Check, MainLine, Score};

/// A tactic that begins later in a line is not what a player overlooked.
const LATEST_TACTIC: usize = 2;
const PLIES_QUOTED: usize = 4;
/// A mate in three, and no more, is written out.
const MATE_PLIES_QUOTED: usize = 5;

/// A line that the move allowed or missed.
struct Consequence<'a> {
    verb: &'static str,
    start: &'a Chess,
    last_move: Option<Move>,
    moves: &'a [Move],
}

/// A motif, a sentence and arrows.
type Told = (Option<Motif>, String, Vec<UciMove>);

/// `check` is of the move of this index, and has found it to be a fault.
pub fn explain(line: &MainLine, ply: usize, check: &Check) -> Explanation {
    let (before, mover) = (&line.positions[ply], line.positions[ply].turn());
    let (best, played) = (legal_moves_of(before, &check.best.moves), legal_moves_of(before, &check.played.moves));
    let replies = played.get(1..).unwrap_or_default();
    let allowed =
        Consequence { verb: "allows", start: &line.positions[ply + 1], last_move: line.moves[ply], moves: replies };
    let missed = Consequence { verb: "misses", start: before, last_move: line.move_into(ply), moves: &best };
    let threat = |(motif, sentence, threats): Told| Explanation { motif, sentence, threats, chances: arrows(&best, 1) };
    let chance = |(motif, sentence, chances): Told| Explanation { motif, sentence, threats: Vec::new(), chances };

    if let Some(draw) = draw_in(line, ply, &played).filter(|_| check.played.score == Score::Centipawns(0)) {
        return threat((None, draw, arrows(replies, 1)));
    }
    if let Score::Mate(moves @ ..0) = check.played.score.for_side(mover) {
        return threat(allowed.mate(-moves));
    }
    if let Score::Mate(moves @ 1..) = check.best.score.for_side(mover) {
        return chance(missed.mate(moves));
    }
    if best.first().is_some_and(|_| line.would_repeat(ply, &positions_of(before, &best[..1])[1])) {
        return chance((
            None,
            format!("This misses {}, which draws by repetition.", missed.quote(1)),
            arrows(&best, 1),
        ));
    }
    let (won, lost) = (Trade::of_line(before, &best), Trade::of_line(before, &played));
    let cost = format!("the score goes from {} to {}", check.best.score, check.played.score);
    // Material explains the fault only if the better move would have kept it.
    match won.pawns() - lost.pawns() {
        1.. if -lost.pawns() >= won.pawns().max(1) => {
            threat(allowed.tactic().unwrap_or_else(|| allowed.gain(lost, settled_plies(before, &played) - 1)))
        }
        1.. if won.pawns() > 0 => {
            chance(missed.tactic().unwrap_or_else(|| missed.gain(won, settled_plies(before, &best))))
        }
        _ if replies.is_empty() => threat((None, format!("With this {cost}."), Vec::new())),
        _ => threat((None, format!("After {} {cost}.", allowed.quote(PLIES_QUOTED)), arrows(replies, 1))),
    }
}

fn draw_in(line: &MainLine, ply: usize, played: &[Move]) -> Option<String> {
    let positions = positions_of(&line.positions[ply], played);
    let draw = |position: &Chess| match () {
        () if position.is_stalemate() => Some("stalemate"),
        () if line.would_repeat(ply, position) => Some("repetition"),
        () => (position.halfmoves() >= 100).then_some("the fifty-move rule"),
    };
    let next = positions.get(1)?;
    draw(next).map(|rule| format!("This draws by {rule}.")).or_else(|| {
        let rule = draw(positions.get(2)?)?;
        Some(format!("This allows {}, which draws by {rule}.", written(next, &played[1..2])))
    })
}

impl Consequence<'_> {
    fn quote(&self, plies: usize) -> String {
        written(self.start, &self.moves[..plies.min(self.moves.len())])
    }

    fn mate(&self, moves: i32) -> Told {
        let tactics = tactics::find(self.start, None, self.moves);
        let motif = tactics.iter().map(|tactic| tactic.motif).min().filter(|&motif| motif <= Motif::Mate);
        let place = if motif == Some(Motif::BackRank) { " on the back rank" } else { "" };
        let line = match motif {
            Some(_) if self.moves.len() <= MATE_PLIES_QUOTED => format!(": {}", self.quote(MATE_PLIES_QUOTED)),
            _ if self.moves.is_empty() => String::new(),
            _ => format!(", beginning with {}", self.quote(1)),
        };
        (
            motif.or(Some(Motif::Mate)),
            format!("This {} mate in {moves}{place}{line}.", self.verb),
            arrows(self.moves, 1),
        )
    }

    fn tactic(&self) -> Option<Told> {
        let tactics = tactics::find(self.start, self.last_move, self.moves);
        let Tactic { motif, ply, deed, attacks } = tactics.into_iter().next().filter(|it| it.ply <= LATEST_TACTIC)?;
        let arrows = arrows(self.moves, ply + 1).into_iter().chain(attacks.into_iter().map(arrow)).collect();
        Some((Some(motif), format!("This {} {}, which {deed}.", self.verb, self.quote(ply + 1)), arrows))
    }

    /// The trade comes about within so many plies.
    fn gain(&self, trade: Trade, plies: usize) -> Told {
        let last_capture = self.moves[..plies].iter().rposition(|legal| legal.is_capture() || legal.is_promotion());
        let line = self.quote(last_capture.map_or(PLIES_QUOTED, |ply| ply + 1));
        (None, format!("This {} {line}, which wins {}.", self.verb, trade.words()), arrows(self.moves, 1))
    }
}

fn arrow((from, to): (Square, Square)) -> UciMove {
    UciMove::Normal { from, to, promotion: None }
}

/// For the moves of the side that begins, among the first plies.
fn arrows(moves: &[Move], plies: usize) -> Vec<UciMove> {
    moves.iter().take(plies).step_by(2).map(|legal| legal.to_uci(shakmaty::CastlingMode::Standard)).collect()
}

/// Such as "12… Nf6 13. e5".
pub fn written(start: &Chess, moves: &[Move]) -> String {
    let write = |(ply, (position, &legal)): (usize, (Chess, &Move))| {
        let (number, turn) = (position.fullmoves(), position.turn());
        let san = SanPlus::from_move(position, legal);
        if turn.is_white() || ply == 0 {
            format!("{number}{} {san}", turn.fold_wb('.', '…'))
        } else {
            san.to_string()
        }
    };
    positions_of(start, moves).into_iter().zip(moves).enumerate().map(write).collect::<Vec<_>>().join(" ")
}
