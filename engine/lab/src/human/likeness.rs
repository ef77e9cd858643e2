//! How like people the actor-critic engine plays: which moves it expects, and how badly it errs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use kempelen_engine::board::{Ending, Game, Move, Position};
use kempelen_engine::human::learning::{self, Lesson};
use kempelen_engine::human::{Clubmate, Mover, Network};
use kempelen_engine::search::{Control, Limits, Searcher, Setup};
use serde::Deserialize;

use super::games::{self, BANDS};
use crate::{files, progress};

/// Losses are counted between scores that go no further than this, as is usual.
const MAX_CENTIPAWNS: i32 = 1_000;
/// A blunder gives away so much of the game's one point.
const BLUNDER: f64 = 0.15;

/// Measures move matching in three bands of rating, and the errors of each band's clubmate beside the people's.
#[derive(clap::Args)]
pub struct Args {
    /// PGN files, or one CSV file with the columns previous_moves, move_played and band
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// [default: the one in the program]
    #[arg(long)]
    network: Option<PathBuf>,
    /// Positions in each band, from PGN
    #[arg(long, default_value_t = 3_000)]
    positions: usize,
    /// The referee's nodes for each position; 0 leaves the errors out
    #[arg(long, default_value_t = 10_000)]
    referee_nodes: u64,
}

#[derive(Deserialize)]
struct Row {
    /// From the usual start, in UCI.
    previous_moves: String,
    move_played: String,
    band: u16,
}

pub fn run(args: &Args) -> Result<()> {
    let network = args.network.as_deref().map(files::read_actor).transpose()?.map_or_else(Network::imitation, Arc::new);
    let mut lessons = match &args.files[..] {
        [file] if file.extension().is_some_and(|extension| extension == "csv") => read_table(file)?,
        files => {
            let games = games::read(files)?;
            BANDS.iter().flat_map(|&band| games::test_positions(&games, band..band + 100, args.positions)).collect()
        }
    };
    lessons.iter_mut().for_each(|lesson| lesson.mover.rating -= lesson.mover.rating % 100);
    for band in BANDS {
        let in_band: Vec<Lesson> = lessons.iter().filter(|lesson| lesson.mover.rating == band).cloned().collect();
        if in_band.is_empty() {
            continue;
        }
        let began = Instant::now();
        let losses = learning::examine(&network, in_band.iter().cloned());
        let (count, each) = (in_band.len(), began.elapsed() / in_band.len() as u32);
        let (matching, log_loss) = (losses.move_matching(), losses.log_loss());
        println!("{band}: {matching:.1}% of {count} moves matched, log loss {log_loss:.3}, {each:.0?} a move");
        if args.referee_nodes > 0 {
            let [people, engine] = errors(&in_band, Clubmate::new(network.clone(), band, None), args.referee_nodes)?;
            println!("    people: {}\n    engine: {}", people.describe(count), engine.describe(count));
        }
    }
    Ok(())
}

fn read_table(path: &Path) -> Result<Vec<Lesson>> {
    let lesson = |row: csv::Result<Row>| -> Result<Lesson> {
        let (row, mut game) = (row?, Game::new(Position::start()));
        row.previous_moves.split_whitespace().try_for_each(|text| game.play_uci(text).map(drop))?;
        let played = game.clone().play_uci(&row.move_played)?;
        Ok(Lesson { game, mover: Mover::rated(row.band), policy: vec![(played, 1.0)], value: 0.0 })
    };
    let lessons: Result<_> = csv::Reader::from_reader(&files::read(path)?[..]).deserialize().map(lesson).collect();
    lessons.with_context(|| format!("cannot use {}", path.display()))
}

#[derive(Default)]
struct Errors {
    centipawns: i64,
    blunders: u32,
}

impl Errors {
    fn add(&mut self, best: i32, played: i32) {
        // The curve of Lichess's reviews, from centipawns to the points that a club player can expect.
        let points = |centipawns: i32| 1.0 / (1.0 + (-0.003_682_08 * f64::from(centipawns)).exp());
        self.centipawns += i64::from((best - played).max(0));
        self.blunders += u32::from(points(best) - points(played) >= BLUNDER);
    }

    fn describe(&self, moves: usize) -> String {
        let (blunders, loss) = (100.0 * f64::from(self.blunders) / moves as f64, self.centipawns as f64 / moves as f64);
        format!("{blunders:.1}% blunders, average loss {loss:.1} centipawns")
    }
}

/// The people's errors and the clubmate's, in the same positions.
fn errors(lessons: &[Lesson], mut clubmate: Clubmate, nodes: u64) -> Result<[Errors; 2]> {
    let (mut referee, mut searcher) = (Searcher::new(Setup::new(1)), Searcher::new(Setup::new(1)));
    let (bar, mut errors) = (progress::bar(lessons.len() as u64, "positions"), <[Errors; 2]>::default());
    let limits = Limits { soft_nodes: Some(nodes), ..Limits::default() };
    for (Lesson { game, policy, .. }, seed) in bar.wrap_iter(lessons.iter().zip(0..)) {
        let chosen = clubmate.choose(game, &[], &mut searcher, Control::untimed(), seed).context("it found no move")?;
        referee.reset();
        let best = referee.search(game, &limits, Control::untimed()).best_move().context("there is no move")?;
        let mut known: Vec<(Move, i32)> = Vec::new();
        let [best, played, chosen] = [best, policy[0].0, chosen.mv].map(|mv| {
            let score = known.iter().find(|(judged, _)| *judged == mv).map(|&(_, score)| score);
            let score = score.unwrap_or_else(|| score_after(game, mv, &mut referee, &limits));
            known.push((mv, score));
            score
        });
        errors[0].add(best, played);
        errors[1].add(best, chosen);
    }
    bar.finish_and_clear();
    Ok(errors)
}

fn score_after(game: &Game, mv: Move, referee: &mut Searcher, limits: &Limits) -> i32 {
    let mut after = game.clone();
    after.play(mv);
    let centipawns = match after.ending() {
        Some(Ending::Checkmate) => MAX_CENTIPAWNS,
        Some(_) => 0,
        None => -referee.search(&after, limits, Control::untimed()).lines[0].score.centipawns(),
    };
    centipawns.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS)
}
