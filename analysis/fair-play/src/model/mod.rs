//! What is expected of honest players, and how that is fitted.

mod assessment;
mod calibration;
mod curve;
mod intuition;
mod observation;
mod ratings;
mod regression;
mod scoring;
mod units;

use serde::{Deserialize, Serialize};

use self::curve::{Curve, Games};
use self::intuition::Intuition;
use self::observation::{Circumstances, Measure, Observation};
pub use self::scoring::Scoring;
use crate::{Judgement, Pace, Provenance, RefereeTerms, Scoresheet, Turn};

/// Below this the weights are mostly noise. A good fit takes many times as many.
const MIN_FIT_MOVES: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("The baseline has format {0}, which this Kempelen does not read. Fit it again, or reset it.")]
    Version(u32),
    #[error("The baseline cannot be read: {0}.")]
    Unreadable(#[from] serde_json::Error),
    #[error(
        "A baseline needs {MIN_FIT_MOVES} moves that count, by people with ratings and at one speed. These games have {0}."
    )]
    TooFewMoves(usize),
}

#[derive(Clone, Debug)]
pub struct JudgedGame {
    pub sheet: Scoresheet,
    /// One for each of the sheet's turns.
    pub judgements: Vec<Judgement>,
}

impl JudgedGame {
    fn counted(&self) -> impl Iterator<Item = (&Turn, &Judgement)> {
        self.sheet.turns.iter().zip(&self.judgements).filter(|(_, judgement)| judgement.counts())
    }

    fn with_intuition(&self) -> impl Iterator<Item = (&Turn, &Judgement, Intuition)> {
        let intuitions = Intuition::of_turns(&self.sheet, self.counted().map(|(turn, _)| turn));
        self.counted().zip(intuitions).map(|((turn, judgement), intuition)| (turn, judgement, intuition))
    }

    fn observe(&self, scoring: &Scoring, rating: f64, doubt: f64) -> Vec<Observation> {
        let mut seconds: Vec<u32> = self.sheet.turns.iter().filter_map(|turn| turn.timing?.seconds).collect();
        seconds.sort_unstable();
        let median_seconds = seconds.get(seconds.len() / 2).copied();
        let game = Circumstances {
            scoring,
            rating,
            doubt,
            pace: self.sheet.pace,
            time_control: self.sheet.time_control,
            median_seconds,
        };
        self.with_intuition()
            .map(|(turn, judgement, intuition)| Observation::new(turn, judgement, &intuition, &game))
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    provenance: Provenance,
    #[serde(default = "Scoring::without_evidence")]
    scoring: Scoring,
    /// By [`Measure`].
    curves: [Curve; 4],
    /// None unless enough of the games had clock times.
    #[serde(default)]
    even_time: Option<Curve>,
}

impl Baseline {
    /// Raise it with any change to which moves count, how the referee searches, the features or the measures. The
    /// first has no paces, evidence or times, and its weights stop short of the features that came with those.
    pub const VERSION: u32 = 2;

    pub fn shipped() -> Baseline {
        Baseline::from_json(include_str!("../../baseline.json")).expect("a test reads the shipped baseline")
    }

    pub fn from_json(json: &str) -> Result<Baseline, BaselineError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        match serde_json::from_str::<Versioned>(json)?.version {
            1..=Baseline::VERSION => Ok(serde_json::from_str(json)?),
            other => Err(BaselineError::Version(other)),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a baseline is numbers and text")
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    pub fn scoring(&self) -> &Scoring {
        &self.scoring
    }

    /// Whether it was fitted on games like this one.
    pub fn fits(&self, sheet: &Scoresheet) -> bool {
        sheet.has_pace_in(&self.provenance.paces)
    }

    /// `players` has each player's games, newest first, as that referee judged them. Games without a rating are passed
    /// over, and so are those of a pace that has too few.
    pub fn fit(
        play: &str,
        referee: &RefereeTerms,
        scoring: &Scoring,
        players: &[Vec<JudgedGame>],
    ) -> Result<Baseline, BaselineError> {
        let all_rated_at = |paces: &[Pace]| rated_at(paces, players.iter().flatten());
        let moves_at = |pace: Pace| -> usize { all_rated_at(&[pace]).iter().map(|game| game.counted().count()).sum() };
        let paces: Vec<Pace> = Pace::ALL.into_iter().filter(|&pace| moves_at(pace) >= MIN_FIT_MOVES).collect();
        let mut observed: Vec<Games> = players.iter().map(|games| observe_rated(games, &paces, scoring)).collect();
        observed.retain(|games| !games.is_empty());
        let count = |players: &[Games]| players.iter().flatten().map(Vec::len).sum::<usize>();
        let timed: Vec<Games> = observed.iter().map(|games| only_timed(games)).collect();
        let ratings = || all_rated_at(&paces).into_iter().filter_map(|game| Some(game.sheet.rating?.rating));
        let too_few = || BaselineError::TooFewMoves(Pace::ALL.map(moves_at).into_iter().max().unwrap_or(0));
        let (lowest_rating, highest_rating) = ratings().min().zip(ratings().max()).ok_or_else(too_few)?;
        let provenance = Provenance {
            play: play.to_owned(),
            referee: referee.clone(),
            paces,
            players: observed.len(),
            games: observed.iter().map(Vec::len).sum(),
            moves: count(&observed),
            lowest_rating,
            highest_rating,
        };
        Ok(Baseline {
            version: Baseline::VERSION,
            provenance,
            scoring: scoring.clone(),
            curves: Measure::OF_MOVES.map(|measure| Curve::fit(&observed, measure)),
            even_time: (count(&timed) >= MIN_FIT_MOVES).then(|| Curve::fit(&timed, Measure::EvenTime)),
        })
    }

    fn curve(&self, measure: Measure) -> &Curve {
        &self.curves[measure as usize]
    }
}

fn rated_at<'a>(paces: &[Pace], games: impl IntoIterator<Item = &'a JudgedGame>) -> Vec<&'a JudgedGame> {
    games.into_iter().filter(|game| game.sheet.rating.is_some() && game.sheet.has_pace_in(paces)).collect()
}

/// One player's games that have a rating, one of these paces and a move that counts.
fn observe_rated(games: &[JudgedGame], paces: &[Pace], scoring: &Scoring) -> Games {
    let games = rated_at(paces, games);
    let (ratings, _) = ratings::of_games(&games, None);
    let observed = games.iter().zip(ratings).map(|(game, rating)| game.observe(scoring, rating.0.into(), 0.0));
    observed.filter(|moves| !moves.is_empty()).collect()
}

/// The games that have thinking times, with only the moves that have one.
fn only_timed(games: &[Vec<Observation>]) -> Games {
    let timed = |moves: &Vec<Observation>| moves.iter().filter(|seen| seen.is_timed).cloned().collect::<Vec<_>>();
    games.iter().map(timed).filter(|moves| !moves.is_empty()).collect()
}
