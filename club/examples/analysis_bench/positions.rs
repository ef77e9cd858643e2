//! What the engine says of positions from real games.

use kempelen_analysis::cache::{Branching, BranchingCount};
use kempelen_analysis::{Analyst, Effort, Key, Score, Task};
use kempelen_archive::{Game, Ply};
use shakmaty::Position;

use crate::Result;

/// Lichess's winning chances for each of Stockfish's centipawns.
const LICHESS_SCALE: f64 = 0.003_682_08;
/// Neighbouring positions say much the same.
const SCALE_STRIDE: usize = 29;
const BRANCHING_STRIDE: usize = 163;

/// Every so many positions of the games, each with the move that led to it.
fn sample(games: &[Game], stride: usize) -> impl Iterator<Item = (Key, &Ply)> {
    let all = games.iter().flat_map(|game| {
        game.plies().iter().scan(game.start().clone(), |position, ply| {
            ply.play_on(position);
            Some((position.clone(), ply))
        })
    });
    let open = all.step_by(stride).filter(|(position, _)| !position.is_game_over());
    open.filter_map(|(position, ply)| Some((Key::of(&position).ok()?, ply)))
}

fn win_percent(scale: f64, centipawns: i32) -> f64 {
    100.0 / (1.0 + (-scale * f64::from(centipawns.clamp(-1_000, 1_000))).exp())
}

/// Finds the scale by which our centipawns give the winning chances that lichess shows.
pub fn fit_scale(games: &[Game]) -> Result<()> {
    let (mut analyst, mut pairs) = (Analyst::default(), Vec::new());
    for (position, ply) in sample(games, SCALE_STRIDE) {
        if let Some(kempelen_archive::Score::Centipawns(theirs)) = ply.eval.map(|eval| eval.score) {
            let ours: Score = analyst.evaluate(&Task { position, effort: Effort::REVIEW }).lines[0].score;
            pairs.push((ours, win_percent(LICHESS_SCALE, theirs)));
        }
    }
    let error = |percent: &dyn Fn(Score) -> f64| {
        (pairs.iter().map(|&(ours, theirs)| (percent(ours) - theirs).powi(2)).sum::<f64>() / pairs.len() as f64).sqrt()
    };
    let error_at = |scale: f64| error(&|score| win_percent(scale, score.capped_centipawns()));
    let scales = (100..1_000).map(|step| f64::from(step) / 100_000.0).filter(|_| !pairs.is_empty());
    let best = scales.min_by(|a, b| error_at(*a).total_cmp(&error_at(*b))).ok_or("the games have no evaluations")?;
    println!(
        "{} positions: the best scale is {best}, {:.1} points of win percentage from lichess's",
        pairs.len(),
        error_at(best)
    );
    println!("the scale in use is {:.1} points from it", error(&Score::win_percent));
    Ok(())
}

pub fn count_strong_moves(games: &[Game]) -> Result<()> {
    let (mut analyst, effort) = (Analyst::default(), Effort::stages(Effort::MAX_LINES).next().ok_or("no stage")?);
    let count = |(position, _)| {
        let strong_moves = analyst.evaluate(&Task { position, effort }).strong_moves() as u8;
        BranchingCount { lines: effort.lines, strong_moves, results: 1 }
    };
    let counts: Vec<_> = sample(games, BRANCHING_STRIDE).map(count).collect();
    println!("{:.2?}", Branching::estimate(&counts).ok_or("there are no positions")?);
    Ok(())
}
