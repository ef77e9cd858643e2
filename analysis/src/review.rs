//! Accuracy and mistakes, by the formulas that lichess publishes.

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use shakmaty::uci::UciMove;

use crate::Score;
use crate::tactics::Motif;

/// The points of win percentage whose loss makes an inaccuracy, a mistake and a blunder.
const FAULT_LOSSES: [f64; 3] = [5.0, 10.0, 15.0];
/// In centipawns. This lead wins by force, and how quickly is a matter of taste.
const DECIDED: i32 = 500;

/// In centipawns. The engine overrates a greater lead, so what is beyond this counts half.
const CLEAR_LEAD: i32 = 250;

/// By how many points of win percentage one score is better than another.
pub fn gap(better: Score, worse: Score) -> f64 {
    let chances = |score: Score| {
        let lead = score.capped_centipawns();
        Score::Centipawns(i32::midpoint(lead, lead.clamp(-CLEAR_LEAD, CLEAR_LEAD))).win_percent()
    };
    chances(better) - chances(worse)
}

/// The points of win percentage that a move gives away. Both scores are the mover's.
pub fn loss(before: Score, after: Score) -> f64 {
    let is_decided = after.capped_centipawns() >= DECIDED || before.capped_centipawns() <= -DECIDED;
    if is_decided { 0.0 } else { gap(before, after).max(0.0) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Fault {
    pub const ALL: [Fault; 3] = [Fault::Inaccuracy, Fault::Mistake, Fault::Blunder];

    pub fn name(self) -> &'static str {
        ["Inaccuracy", "Mistake", "Blunder"][self as usize]
    }

    /// PGN's number for `?!`, `?` or `??`.
    pub fn glyph(self) -> u8 {
        [6, 2, 4][self as usize]
    }

    pub fn of_loss(loss: f64) -> Option<Fault> {
        Fault::ALL.into_iter().zip(FAULT_LOSSES).rfind(|&(_, least)| loss >= least).map(|(fault, _)| fault)
    }
}

/// A move of the main line, with the score after it.
#[derive(Clone, Copy, Debug)]
pub struct Played {
    pub mover: Color,
    /// The engine's own choice is never held against a player, whatever the next search thinks of it.
    pub was_best: bool,
    /// After a checkmate, a mate in one for the winner.
    pub score: Score,
    /// What a [`Check`](crate::Check) gave the best move and this one.
    pub checked: Option<[Score; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    /// None unless it is certain.
    pub motif: Option<Motif>,
    pub sentence: String,
    /// Arrows for what the opponent can now do.
    pub threats: Vec<UciMove>,
    /// Arrows for what the player could have done.
    pub chances: Vec<UciMove>,
}

/// A marked move, and what there is to learn from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The index of the move.
    pub ply: usize,
    pub fault: Fault,
    /// In points of win percentage.
    pub loss: f64,
    pub explanation: Explanation,
    pub better: UciMove,
    pub better_san: String,
    /// The player's, or a usual one.
    pub rating: u16,
    /// The share of the people of that rating who would play the better move.
    pub findability: f32,
}

impl Moment {
    /// A loss that the player could have avoided matters more than one that took a master.
    pub fn importance(&self) -> f64 {
        self.loss * (0.5 + f64::from(self.findability))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// One for the start, and one after each move. A checkmate counts as a mate in one.
    pub scores: Vec<Score>,
    /// One for each move.
    pub faults: Vec<Option<Fault>>,
    /// None for a side that made no move.
    pub white: Option<Performance>,
    pub black: Option<Performance>,
    pub moments: Vec<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// From 0 to 100.
    pub accuracy: f64,
    pub mean_centipawn_loss: u32,
    /// The counts, in the order of [`Fault::ALL`].
    pub faults: [usize; 3],
}

/// How far a game's review has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    NotAsked,
    Waiting {
        done: usize,
        positions: usize,
    },
    /// The server is searching the doubtful moves more deeply.
    Checking {
        done: usize,
        moves: usize,
    },
    Done(Assessment),
}

struct Judged {
    mover: Color,
    fault: Option<Fault>,
    accuracy: f64,
    centipawn_loss: i32,
    weight: f64,
}

impl Assessment {
    /// Only the moves of `moments` are marked.
    pub fn new(start: Score, moves: &[Played], moments: Vec<Moment>) -> Assessment {
        let quick: Vec<Score> = std::iter::once(start).chain(moves.iter().map(|played| played.score)).collect();
        let mut scores = quick.clone();
        for (index, checked) in
            moves.iter().enumerate().rev().filter_map(|(index, played)| Some((index, played.checked?)))
        {
            scores[index..=index + 1].copy_from_slice(&checked);
        }
        let percents: Vec<f64> = scores.iter().map(|score| score.win_percent()).collect();
        let window = (moves.len() / 10).clamp(2, 8).min(percents.len());
        let judge = |(index, played): (usize, &Played)| {
            let unchecked = [quick[index], if played.was_best { quick[index] } else { played.score }];
            let [before, after] = played.checked.unwrap_or(unchecked).map(|score| score.for_side(played.mover));
            Judged {
                mover: played.mover,
                fault: moments.iter().find(|moment| moment.ply == index).map(|moment| moment.fault),
                accuracy: move_accuracy(loss(before, after)),
                centipawn_loss: (before.capped_centipawns() - after.capped_centipawns()).max(0),
                // Moves count for more where the game swung.
                weight: deviation(&percents[(index + 2).saturating_sub(window)..][..window]).clamp(0.5, 12.0),
            }
        };
        let judged: Vec<Judged> = moves.iter().enumerate().map(judge).collect();
        let [white, black] = [Color::White, Color::Black]
            .map(|side| performance(&judged.iter().filter(|judged| judged.mover == side).collect::<Vec<_>>()));
        Assessment { scores, faults: judged.iter().map(|judged| judged.fault).collect(), white, black, moments }
    }
}

fn move_accuracy(win_percent_lost: f64) -> f64 {
    (103.1668 * (-0.043_544_15 * win_percent_lost).exp() - 2.1669).clamp(0.0, 100.0)
}

fn deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

fn performance(moves: &[&Judged]) -> Option<Performance> {
    let (count, sum) = (moves.len() as f64, |term: fn(&Judged) -> f64| moves.iter().copied().map(term).sum::<f64>());
    let weighted = sum(|judged| judged.accuracy * judged.weight) / sum(|judged| judged.weight);
    let harmonic = count / sum(|judged| 1.0 / judged.accuracy.max(1.0));
    (!moves.is_empty()).then(|| Performance {
        accuracy: f64::midpoint(weighted, harmonic),
        mean_centipawn_loss: (sum(|judged| judged.centipawn_loss.into()) / count).round() as u32,
        faults: Fault::ALL.map(|fault| moves.iter().filter(|judged| judged.fault == Some(fault)).count()),
    })
}

#[cfg(test)]
mod tests {
    use Score::{Centipawns, Mate};

    use super::*;

    /// Each move but the engine's own choice is checked, with the same result.
    fn assessment(scores: &[(Score, bool)]) -> Assessment {
        let played = |(index, &(score, was_best)): (usize, &(Score, bool))| {
            let before = index.checked_sub(1).map_or(Centipawns(0), |earlier| scores[earlier].0);
            Played {
                mover: Color::from_white(index % 2 == 0),
                was_best,
                score,
                checked: (!was_best).then_some([before, score]),
            }
        };
        let moves: Vec<Played> = scores.iter().enumerate().map(played).collect();
        let moment = |(ply, played): (usize, &Played)| {
            let [before, after] = played.checked?.map(|score| score.for_side(played.mover));
            let explanation =
                Explanation { motif: None, sentence: String::new(), threats: Vec::new(), chances: Vec::new() };
            let (fault, loss) = (fault_between(before, after)?, loss(before, after));
            Some(Moment {
                ply,
                fault,
                loss,
                explanation,
                better: UciMove::Null,
                better_san: String::new(),
                rating: 0,
                findability: 0.0,
            })
        };
        Assessment::new(Centipawns(0), &moves, moves.iter().enumerate().filter_map(moment).collect())
    }

    fn fault_between(before: Score, after: Score) -> Option<Fault> {
        Fault::of_loss(loss(before, after))
    }

    #[test]
    fn a_quick_search_marks_nothing_and_gives_way_to_a_check() {
        let played = |checked| Played { mover: Color::White, was_best: false, score: Centipawns(-400), checked };
        let judged = |checked| Assessment::new(Centipawns(0), &[played(checked)], Vec::new());
        assert_eq!(judged(None).faults, [None]);
        let cleared = judged(Some([Centipawns(10), Centipawns(5)]));
        assert_eq!((cleared.faults, cleared.scores), (vec![None], vec![Centipawns(10), Centipawns(5)]));
    }

    #[test]
    fn faults_follow_the_chances_lost() {
        let losing =
            |points: f64| (0..).map(|lead| Centipawns(-lead)).find(|score| 50.0 - score.win_percent() >= points);
        for (points, fault) in
            [(4.5, None), (5.0, Some(Fault::Inaccuracy)), (10.0, Some(Fault::Mistake)), (15.0, Some(Fault::Blunder))]
        {
            assert_eq!(fault_between(Centipawns(0), losing(points).unwrap()), fault, "{points}");
        }
        assert_eq!(fault_between(Centipawns(2_000), Centipawns(1_200)), None);
    }

    #[test]
    fn nothing_is_a_fault_while_the_game_stays_decided() {
        for (before, after, fault) in [
            (Mate(3), Centipawns(200), Some(Fault::Blunder)),
            (Centipawns(600), Centipawns(300), Some(Fault::Inaccuracy)),
            (Mate(3), Centipawns(500), None),
            (Mate(3), Mate(9), None),
            (Mate(3), Mate(-1), Some(Fault::Blunder)),
            (Centipawns(0), Mate(-2), Some(Fault::Blunder)),
            (Centipawns(-1_500), Mate(-2), None),
            (Mate(-5), Mate(-1), None),
        ] {
            assert_eq!(fault_between(before, after), fault, "{before} to {after}");
        }
    }

    #[test]
    fn each_side_answers_for_its_own_moves() {
        let assessment = assessment(&[(Centipawns(0), false), (Centipawns(600), false), (Centipawns(100), true)]);
        assert_eq!(assessment.faults, [None, Some(Fault::Blunder), None]);
        assert_eq!(assessment.white, Some(Performance { accuracy: 100.0, mean_centipawn_loss: 0, faults: [0; 3] }));
        let black = assessment.black.unwrap();
        assert_eq!((black.mean_centipawn_loss, black.faults), (600, [0, 0, 1]));
        assert!(black.accuracy < 25.0);
    }

    #[test]
    fn a_side_that_never_moved_has_no_figures() {
        assert_eq!(assessment(&[(Centipawns(20), true)]).black, None);
        assert_eq!(assessment(&[]).white, None);
    }

    #[test]
    fn move_accuracy_matches_the_published_curve() {
        assert_eq!([-3.0, 0.0, 100.0].map(move_accuracy), [100.0, 100.0, 0.0]);
        assert!((move_accuracy(10.0) - 64.58).abs() < 0.01);
    }
}
