//! From judged games to a report.

use kempelen_game::elo::Rating;
use shakmaty::Position;
use shakmaty::san::SanPlus;

use super::observation::{Measure, Observation};
use super::units::MAX_ERROR;
use super::{Baseline, JudgedGame, only_timed, ratings};
use crate::{
    FLAG_Z, GameReport, Judgement, LeftOut, MIN_MOVES, MoveReport, RatingSource, Report, Scale, Situation, Split,
    Statistic, Tally, Turn, Verdict,
};

/// How far above its strongest player a baseline is trusted.
const MAX_EXTRAPOLATION: i32 = 200;

impl Baseline {
    /// The games are newest first. A given rating replaces theirs, and is taken to be on the baseline's scale.
    pub fn assess(&self, player: &str, all_games: &[JudgedGame], given: Option<Rating>) -> Report {
        let games: Vec<&JudgedGame> = all_games.iter().filter(|game| self.fits(&game.sheet)).collect();
        let (ratings, rating_source) = ratings::of_games(&games, given);
        let scales: Vec<Scale> = games.iter().map(|game| given.map_or(game.sheet.scale, |_| Scale::SAME)).collect();
        let rating = Rating(ratings.iter().map(|rating| rating.0).sum::<i32>() / ratings.len().max(1) as i32);
        let rating_offset = (scales.iter().map(|scale| scale.offset).sum::<f64>() / scales.len().max(1) as f64) as i32;
        // Someone weaker than the whole sample is held to its weakest, which errs in their favour.
        let (floor, ceiling) = (self.provenance.lowest_rating.0, self.provenance.highest_rating.0 + MAX_EXTRAPOLATION);
        let observe = |((game, rating), scale): ((&&JudgedGame, &Rating), &Scale)| {
            let rating = (f64::from(rating.0) + scale.offset).max(floor.into()).min(ceiling.into());
            game.observe(&self.scoring, rating, scale.doubt)
        };
        let observed: Vec<Vec<Observation>> = games.iter().zip(&ratings).zip(&scales).map(observe).collect();
        let reports: Vec<GameReport> = (games.iter().zip(&ratings).zip(&observed))
            .map(|((game, &rating), moves)| self.game_report(game, rating, moves))
            .collect();

        let overall = self.tally(&observed);
        let verdict = match rating_source {
            _ if games.is_empty() && !all_games.is_empty() => Verdict::NoBaseline,
            _ if overall.moves < MIN_MOVES => Verdict::TooFewMoves,
            RatingSource::Provisional => Verdict::ProvisionalRating,
            RatingSource::Assumed => Verdict::NoRating,
            _ if rating.0 + rating_offset > ceiling => Verdict::BeyondBaseline,
            _ if overall.z >= FLAG_Z => Verdict::Flagged,
            _ => Verdict::NotFlagged,
        };
        Report {
            version: Report::VERSION,
            player: player.to_owned(),
            moves: overall.moves,
            z: overall.z,
            flagged: verdict == Verdict::Flagged,
            verdict,
            rating,
            rating_source,
            rating_offset,
            overall,
            splits: self.splits(&reports, &observed),
            left_out: LeftOut { unlike_games: all_games.len() - games.len(), ..left_out(&games) },
            games: reports,
            baseline: self.provenance.clone(),
        }
    }

    fn tally(&self, games: &[Vec<Observation>]) -> Tally {
        let moves = games.iter().map(Vec::len).sum();
        if moves == 0 {
            return Tally::default();
        }
        let rounded = |Statistic { actual, expected, z }, shown: fn(f64) -> f64| Statistic {
            actual: round(shown(actual), 4),
            expected: round(shown(expected), 4),
            z: round(z, 2),
        };
        let statistic = |measure: Measure, shown| rounded(self.curve(measure).compare(games, measure), shown);
        let timed = only_timed(games);
        let even_time = self.even_time.as_ref().filter(|_| !timed.is_empty());
        Tally {
            moves,
            z: statistic(Measure::Combined, |mean| mean).z,
            move_match: statistic(Measure::MoveMatch, |share| share),
            equal_top: statistic(Measure::EqualTop, |share| share),
            scaled_error: statistic(Measure::Accuracy, |accuracy| (1.0 - accuracy) * MAX_ERROR),
            even_time: even_time.map(|curve| rounded(curve.compare(&timed, Measure::EvenTime), |share| share)),
        }
    }

    fn game_report(&self, game: &JudgedGame, rating: Rating, observed: &[Observation]) -> GameReport {
        let describe = |((turn, judgement), seen): ((&Turn, &Judgement), &Observation)| {
            let san = |legal| SanPlus::from_move(turn.position.clone(), legal).to_string();
            MoveReport {
                number: turn.position.fullmoves().get(),
                played: san(turn.played),
                best: judgement.best.0.to_move(&turn.position).map(san).unwrap_or_default(),
                value: judgement.best.1,
                loss: (judgement.best.1 - judgement.played).max(0),
                chance: round(self.curve(Measure::MoveMatch).expect(seen), 2),
                likelihood: Some(round(seen.likelihood, 3)),
                seconds: turn.timing.and_then(|timing| timing.seconds),
                time_pressure: turn.timing.map(|timing| timing.is_pressed()),
                lost_focus: game.sheet.lost_focus.as_ref().map(|plies| plies.contains(&turn.ply)),
            }
        };
        GameReport {
            heading: game.sheet.heading.clone(),
            rating,
            tally: self.tally(&[observed.to_vec()]),
            moves: game.counted().zip(observed).map(describe).collect(),
        }
    }

    fn splits(&self, games: &[GameReport], observed: &[Vec<Observation>]) -> Vec<Split> {
        let split = |situation: Situation| {
            let of_game = |(game, observed): (&GameReport, &Vec<Observation>)| {
                let moves = game.moves.iter().zip(observed).filter(|(played, _)| is_in(situation, played));
                moves.map(|(_, seen)| seen.clone()).collect()
            };
            let moves: Vec<Vec<Observation>> = games.iter().zip(observed).map(of_game).collect();
            Split { situation, tally: self.tally(&moves) }
        };
        [[Situation::TimePressure, Situation::TimeInHand], [Situation::AfterLostFocus, Situation::FocusKept]]
            .into_iter()
            .map(|pair| pair.map(split))
            .filter(|pair| pair.iter().any(|split| split.tally.moves > 0))
            .flatten()
            .collect()
    }
}

fn is_in(situation: Situation, played: &MoveReport) -> bool {
    match situation {
        Situation::TimePressure => played.time_pressure == Some(true),
        Situation::TimeInHand => played.time_pressure == Some(false),
        Situation::AfterLostFocus => played.lost_focus == Some(true),
        Situation::FocusKept => played.lost_focus == Some(false),
    }
}

fn left_out(games: &[&JudgedGame]) -> LeftOut {
    let mut all = LeftOut::default();
    for JudgedGame { sheet, judgements } in games {
        let decided = judgements.iter().filter(|judgement| judgement.is_decided()).count();
        let uncounted = judgements.iter().filter(|judgement| !judgement.counts()).count();
        all.opening += sheet.left_out.opening;
        all.late += sheet.left_out.late;
        all.repetition += sheet.left_out.repetition;
        all.forced += sheet.left_out.forced + uncounted - decided;
        all.decided += decided;
    }
    all
}

fn round(number: f64, places: i32) -> f64 {
    let unit = 10_f64.powi(places);
    // Adding zero turns a negative zero into a plain one.
    (number * unit).round() / unit + 0.0
}
