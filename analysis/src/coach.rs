//! Searches that know the game's history: checking a move, and what people would find.

use kempelen_engine::board::{Game, Position};
use kempelen_engine::human::{Evaluator, Mover, Network};
use kempelen_engine::search::{Control, Limits};
use shakmaty::Position as _;
use shakmaty::uci::UciMove;

use crate::analyst::variation;
use crate::{Analyst, Check, Key, MainLine, Score, Situation, Suspect, Variation};

/// Each of a check's two searches has about four times the nodes of a review's first.
const CHECK_NODES: u64 = 600_000;
/// Enough to see where a game swung.
const SCAN_NODES: u64 = 12_000;

impl Situation {
    fn game(&self) -> Game {
        let mut game =
            Game::new(Position::from_fen(&self.fen).expect("the engine reads every position that has a key"));
        for uci in &self.moves {
            game.play_uci(&uci.to_string()).expect("a situation's moves are legal");
        }
        game
    }

    pub(crate) fn then(&self, moves: &[UciMove]) -> Situation {
        Situation { fen: self.fen.clone(), moves: [&self.moves, moves].concat() }
    }

    /// The share of the people of this rating who would play the move.
    pub fn findability(&self, uci: UciMove, rating: u16) -> f32 {
        let game = self.game();
        let wanted = game.position().parse_move(&uci.to_string());
        let policy = Evaluator::new(Network::imitation()).judge(&game, Mover::rated(rating)).likeliest_first();
        policy.into_iter().find(|&(legal, _)| Some(legal) == wanted).map_or(0.0, |(_, share)| share)
    }
}

impl Analyst {
    /// The better move is sought among `candidates`, or among all if there are none.
    pub fn check(&mut self, suspect: &Suspect, candidates: &[UciMove]) -> Check {
        let best = self.line_among(&suspect.situation, candidates);
        let is_best = best.moves[0] == suspect.played;
        Check {
            played: if is_best { best.clone() } else { self.line_among(&suspect.situation, &[suspect.played]) },
            best,
        }
    }

    /// The best line that begins with one of these moves, searched as deeply as in a check.
    pub fn line_among(&mut self, situation: &Situation, moves: &[UciMove]) -> Variation {
        self.lines(situation, CHECK_NODES, 1, moves).swap_remove(0)
    }

    /// A quick score for each position, or nothing if the engine cannot analyse the game.
    pub fn scan(&mut self, line: &MainLine) -> Option<Vec<Score>> {
        Key::of(&line.positions[0]).ok()?;
        let score = |(ply, position): (usize, &shakmaty::Chess)| match position.is_checkmate() {
            true => Score::Mate(-1).for_side(position.turn()),
            false => {
                self.lines(&line.situation(ply), SCAN_NODES, 1, &[]).first().map_or(Score::Centipawns(0), |it| it.score)
            }
        };
        Some(line.positions.iter().enumerate().map(score).collect())
    }

    pub(crate) fn lines(
        &mut self,
        situation: &Situation,
        nodes: u64,
        lines: usize,
        among: &[UciMove],
    ) -> Vec<Variation> {
        let game = situation.game();
        let root_moves = among.iter().filter_map(|uci| game.position().parse_move(&uci.to_string())).collect();
        let mover = shakmaty::Color::from_white(game.position().turn() == kempelen_engine::board::Color::White);
        self.0.reset();
        // An iteration that is cut short leaves a line of one move, which explains nothing.
        let limits =
            Limits { soft_nodes: Some(nodes * 3 / 4), nodes: Some(nodes * 4), lines, root_moves, ..Limits::default() };
        self.0.search(&game, &limits, Control::untimed()).lines.iter().map(|line| variation(line, mover)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain;
    use crate::review::Fault;

    /// Of the last move.
    fn judged(fen: &str, moves: &str) -> Option<(Fault, String)> {
        let line = MainLine::read(fen, moves);
        let ply = line.moves.len() - 1;
        let check = Analyst::default().check(&line.suspect(ply).unwrap(), &[]);
        Some((check.fault(&line.positions[ply])?, explain(&line, ply, &check).sentence))
    }

    #[test]
    fn a_mistake_is_told_by_what_it_allows_or_misses() {
        for (fen, moves, sentence) in [
            ("", "e4 e5 Bc4 Nc6 Qh5 Nf6", "This allows mate in 1: 4. Qxf7#."),
            ("", "e4 e5 Bc4 Nc6 Qh5 Nf6 Qh3", "This misses mate in 1: 4. Qxf7#."),
            ("", "e4 e5 Nf3 Nc6 Ng5", "This allows 3… Qxg5, which takes the undefended knight."),
            (
                "r3k3/pp4pp/8/3N4/8/8/PP3PPP/4K3 b - - 0 20",
                "h6",
                "This allows 21. Nc7+, which forks the king and the rook.",
            ),
            ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 50", "Qf7", "This draws by stalemate."),
        ] {
            assert_eq!(judged(fen, moves), Some((Fault::Blunder, sentence.to_owned())), "{moves}");
        }
    }

    #[test]
    fn letting_the_loser_repeat_for_the_third_time_is_a_blunder() {
        let (fen, moves) = ("6k1/5ppp/8/8/8/8/5PPP/Q5K1 w - - 0 30", "Qb2 Kh8 Qa1 Kg8 Qb2 Kh8 Qa1");
        let sentence = "This allows 33… Kg8, which draws by repetition.";
        assert_eq!(judged(fen, moves), Some((Fault::Blunder, sentence.to_owned())));
        assert!(MainLine::read(fen, moves).is_near_repetition(6));
        assert_eq!(judged(fen, "Qb2 Kh8 Qa1"), None);
    }

    #[test]
    fn a_slower_way_to_a_sure_win_is_no_fault() {
        assert_eq!(judged("6k1/8/6K1/8/8/8/8/R7 w - - 0 60", "Kg5"), None);
        assert_eq!(judged("8/8/8/4k3/8/8/8/R3K3 w - - 0 60", "Ke2 Kd5 Ra4"), None);
        assert!(judged("8/8/8/4k3/8/8/8/R3K3 w - - 0 60", "Ke2 Kd5 Ra4 Kc5 Rc4+").is_some());
    }
}
