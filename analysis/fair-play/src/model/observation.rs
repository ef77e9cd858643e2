//! One move as the model sees it: how hard the position was, and how well the move did.

use kempelen_game::TimeControl;
use shakmaty::uci::UciMove;
use shakmaty::{Move, Position, Role};

use super::Scoring;
use super::intuition::Intuition;
use super::units::{MAX_ERROR, flag, scale, squash};
use crate::referee::TIE;
use crate::{Judgement, Pace, Turn};

/// A move is made at the usual speed if its time is within this factor of the player's median in that game.
const USUAL_SPEED: f64 = 1.5;
/// Up to this move, strong players may still be in their preparation.
const LAST_PREPARED_MOVE: f64 = 18.0;

/// Each has a weight of its own, which sets it off from slow games.
const FAST_PACES: [Pace; 3] = [Pace::Bullet, Pace::Blitz, Pace::Rapid];

/// Weaker players' ratings lag their play more. Each 400 points shrink that scatter by e to this power.
const STEADYING: f64 = 0.3;
/// Players lie far from their ratings more often than a normal curve allows: about as often as in Student's curve with
/// so many degrees of freedom. Ratings from slow games over the board are the truer ones.
const FAST_TAIL_DEGREES: f64 = 3.5;
const SLOW_TAIL_DEGREES: f64 = 8.0;

/// Each lies between 0 and 1 for a move, and is higher for an engine's.
#[derive(Clone, Copy)]
pub enum Measure {
    MoveMatch,
    EqualTop,
    /// One less the scaled error as a part of [`MAX_ERROR`].
    Accuracy,
    Combined,
    /// Whether it was made at the player's usual speed. Someone who relays moves takes as long over an obvious one.
    EvenTime,
}

impl Measure {
    pub const OF_MOVES: [Measure; 4] = [Measure::MoveMatch, Measure::EqualTop, Measure::Accuracy, Measure::Combined];
}

#[derive(Clone, Default)]
pub struct Observation {
    /// On the baseline's scale.
    pub rating: f64,
    /// How far that may be from the player's strength.
    pub doubt: f64,
    /// This must never depend on the move that was played.
    pub setting: Setting,
    /// By [`Measure`].
    pub values: [f64; 5],
    pub is_timed: bool,
    /// How likely a strong club player is to play the same move.
    pub likelihood: f64,
}

/// All that bears on what is expected of a move, but for the player's rating.
#[derive(Clone, Default)]
pub struct Setting {
    /// Features whose weights change with the rating.
    pub lead: f64,
    pub agreement: f64,
    pub preparation: f64,
    /// What the search saw.
    pub searched: [f64; 18],
    /// What people see, and what the clock allows.
    pub human: [f64; 14],
    pub pace: Option<Pace>,
    /// The logarithm of the clock's length against the usual one at that pace.
    pub leisure: f64,
}

/// What is the same for all of a player's moves in one game.
pub struct Circumstances<'a> {
    pub scoring: &'a Scoring,
    pub rating: f64,
    pub doubt: f64,
    pub pace: Option<Pace>,
    pub time_control: Option<TimeControl>,
    pub median_seconds: Option<u32>,
}

impl Circumstances<'_> {
    fn leisure(&self) -> f64 {
        let usual_seconds = match self.pace {
            Some(Pace::Bullet) => 90.0,
            Some(Pace::Blitz) => 300.0,
            Some(Pace::Rapid) => 900.0,
            Some(Pace::Slow) | None => return 0.0,
        };
        self.time_control.map_or(0.0, |control| (control.estimate().0 as f64 / 1000.0 / usual_seconds).ln())
    }
}

impl Observation {
    pub fn new(turn: &Turn, judgement: &Judgement, intuition: &Intuition, game: &Circumstances<'_>) -> Observation {
        let [matched, equalled, accuracy, combined] = game.scoring.score(turn, judgement, intuition);
        // A second is added to each, since the times are rounded.
        let seconds = turn.timing.and_then(|timing| timing.seconds).zip(game.median_seconds);
        let ratio = seconds.map(|(own, usual)| f64::from(own.max(usual) + 1) / f64::from(own.min(usual) + 1));
        let setting = Setting {
            lead: squash(gap(judgement, 0), 10.0),
            agreement: judgement.agreement(),
            preparation: (1.0 - f64::from(turn.position.fullmoves().get()) / LAST_PREPARED_MOVE).max(0.0),
            searched: searched(turn, judgement),
            human: human(turn, judgement, intuition, game.median_seconds),
            pace: game.pace,
            leisure: game.leisure(),
        };
        Observation {
            rating: game.rating,
            doubt: game.doubt,
            setting,
            values: [matched, equalled, accuracy, combined, flag(ratio.is_some_and(|ratio| ratio <= USUAL_SPEED))],
            is_timed: ratio.is_some(),
            likelihood: intuition.chance(UciMove::from_chess960(turn.played)),
        }
    }

    /// For a player of that rating. Stored weights follow this order, so a new feature goes at the end.
    pub fn features(&self, rating: f64) -> Vec<f64> {
        let (Setting { lead, agreement, preparation, searched, human, pace, leisure }, strength) =
            (&self.setting, strength(rating));
        let pace = &FAST_PACES.map(|fast| flag(*pace == Some(fast)));
        let mut features = vec![1.0];
        features.extend([1.0, strength, *lead, *agreement, *preparation].map(|feature| strength * feature));
        features.extend([preparation, lead]);
        features.extend(&searched[..4]);
        features.push(*agreement);
        features.extend(searched[4..].iter().chain(human).chain(pace).chain([leisure]));
        features.extend(human[..2].iter().chain(pace).map(|feature| strength * feature));
        features
    }

    /// How far players of this rating stray from it, as a multiple of those rated 2000.
    pub fn unsteadiness(&self) -> f64 {
        (-STEADYING * strength(self.rating)).exp()
    }

    pub fn tail_degrees(&self) -> f64 {
        let is_fast = self.setting.pace.is_some_and(|pace| FAST_PACES.contains(&pace));
        if is_fast { FAST_TAIL_DEGREES } else { SLOW_TAIL_DEGREES }
    }
}

fn strength(rating: f64) -> f64 {
    (rating - 2000.0) / 400.0
}

/// How far the rival of that rank is behind the best move.
fn gap(judgement: &Judgement, rank: usize) -> i32 {
    judgement.gaps().take(rank + 1).last().map_or(0, |gap| gap.clamp(-100, 300))
}

fn human(turn: &Turn, judgement: &Judgement, intuition: &Intuition, median_seconds: Option<u32>) -> [f64; 14] {
    let best = intuition.chance(judgement.best.0);
    let top_value = judgement.survey.first().map_or(0, |top| top.1);
    let rivals = || judgement.survey.iter().filter(|rival| rival.0 != judgement.best.0);
    let chance_within = |margin: i32| -> f64 {
        rivals().filter(|rival| top_value - rival.1 <= margin).map(|rival| intuition.chance(rival.0)).sum()
    };
    let likely_loss: f64 =
        rivals().map(|rival| intuition.chance(rival.0) * scale(top_value - rival.1).min(MAX_ERROR)).sum();
    let surveyed = (best + chance_within(i32::MAX)).min(1.0);
    let shortage = turn.timing.map_or(0.0, |timing| (0.5 - timing.share_left).max(0.0));
    [
        best,
        surveyed,
        best.ln(),
        best * best,
        chance_within(10),
        chance_within(30),
        likely_loss,
        (1.0 - surveyed) * scale(gap(judgement, 2).max(0)).min(MAX_ERROR),
        surveyed.ln(),
        intuition.top_chance(),
        intuition.entropy(),
        shortage,
        flag(turn.timing.is_some_and(|timing| timing.is_pressed())),
        median_seconds.map_or(0.0, |seconds| 1.0 / f64::from(seconds + 1)),
    ]
}

fn searched(turn: &Turn, judgement: &Judgement) -> [f64; 18] {
    let (position, value, earlier) = (&turn.position, judgement.best.1, &judgement.earlier);

    let gap = |rank: usize| gap(judgement, rank);
    let agrees = |iteration: usize| earlier.get(iteration).is_none_or(|found| found.0 == judgement.best.0);

    let swing = earlier.iter().map(|found| (found.1 - value).abs().min(200)).sum::<i32>() / earlier.len().max(1) as i32;

    let best = judgement.best.0.to_move(position).ok();
    let best_is = |test: &dyn Fn(Move) -> bool| flag(best.is_some_and(test));
    let advance =
        |best: Move| best.from().map_or(0, |from| best.to().rank() - from.rank()) * position.turn().fold_wb(1, -1);
    let recaptures = |best: Move| turn.previous.is_some_and(|last| last.is_capture() && last.to() == best.to());
    [
        scale(gap(0)),
        flag(gap(0) > 0),
        squash(gap(1), 10.0),
        squash(gap(2), 10.0),
        flag(agrees(0)),
        flag(agrees(earlier.len().saturating_sub(1))),
        squash(swing, 10.0),
        scale(value),
        scale(value).abs(),
        flag(value.abs() <= TIE),
        best_is(&Move::is_capture),
        best_is(&recaptures),
        best_is(&|best| advance(best) < 0),
        best_is(&|best| best.role() == Role::Pawn && !best.is_capture()),
        flag(position.is_check()),
        (position.legal_moves().len() as f64 / 30.0).ln(),
        position.board().occupied().count() as f64 / 32.0,
        flag(position.board().queens().any()),
    ]
}
