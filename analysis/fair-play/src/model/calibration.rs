//! Finds the scale of a pool's ratings.
//!
//! A site's ratings all start at 1500 and move only against each other, so 1500 is a strong player in one club and a
//! beginner in the next. The offset is read from how well the pool's other players play.

use super::curve::{Deviation, Games};
use super::observation::Measure;
use super::{Baseline, JudgedGame, observe_rated};
use crate::Scale;

/// How far a pool that nothing is known of may lie from the baseline, in rating points.
const UNKNOWN_DOUBT: f64 = 350.0;
/// No one player counts as further than this from the rest, in standard deviations, since some may cheat.
const MAX_PULL: f64 = 2.0;
const STEPS: usize = 8;

impl Baseline {
    /// `peers` has each player's games in the pool. With few of them the doubt stays large, and fewer are flagged.
    pub fn calibrate(&self, peers: &[Vec<JudgedGame>]) -> Scale {
        let observe = |games: &Vec<JudgedGame>| observe_rated(games, &self.provenance.paces, &self.scoring);
        let mut players: Vec<Games> = peers.iter().map(observe).collect();
        let (curve, mut scale) = (self.curve(Measure::Accuracy), Scale { offset: 0.0, doubt: UNKNOWN_DOUBT });
        for _ in 0..STEPS {
            let (mut pull, mut precision) = (-scale.offset / UNKNOWN_DOUBT.powi(2), UNKNOWN_DOUBT.powi(-2));
            for games in &players {
                let Deviation { size, sensitivity } = curve.deviation(games, Measure::Accuracy);
                pull += sensitivity * size.clamp(-MAX_PULL, MAX_PULL);
                precision += sensitivity * sensitivity;
            }
            let step = pull / precision;
            players.iter_mut().flatten().flatten().for_each(|seen| seen.rating += step);
            scale = Scale { offset: scale.offset + step, doubt: precision.sqrt().recip() };
        }
        scale
    }
}
