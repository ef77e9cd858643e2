//! Reinforcement learning: rounds of self-play, each followed by training on its games.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use kempelen_engine::Level;
use kempelen_engine::human::learning::{self, Lesson, Losses, Settings, Trainer};
use kempelen_engine::human::{Evaluator, Network, TreeSearch};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::curves::{self, Point};
use super::{games, imitate};
use crate::arena::{self, Conditions, Entrant, elo};
use crate::{files, progress, workers};

const BATCH_SIZE: usize = 256;
/// Games are played in groups of this many until a round has its positions, so the threads cannot change which they are.
const GAMES_A_GROUP: u64 = 16;
const MATCHING_POSITIONS: usize = 6_000;

/// Trains the actor-critic network by self-play. Run again with the same arguments, it goes on after its last round.
#[derive(clap::Args)]
pub struct Args {
    /// The network's file. The learning curve goes to OUT.csv
    #[arg(long)]
    out: PathBuf,
    /// A network to start from [default: random weights]
    #[arg(long)]
    from: Option<PathBuf>,
    /// People's games, whose held-out part measures move matching
    #[arg(long, num_args = 1.., required = true)]
    human_games: Vec<PathBuf>,
    #[arg(long, default_value_t = 30)]
    rounds: u64,
    /// Positions in each round
    #[arg(long, default_value_t = 20_000)]
    positions: usize,
    /// Simulations for each move of self-play
    #[arg(long, default_value_t = 18, value_parser = clap::value_parser!(u32).range(6..))]
    simulations: u32,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.002)]
    rate: f32,
    /// How far the critic's target follows the game, from 0 for its own search's value to 1 for the result
    #[arg(long, default_value_t = 0.9)]
    lambda: f32,
    /// How much the critic's error counts beside the actor's
    #[arg(long, default_value_t = 2.0)]
    value_weight: f32,
    /// Each round's positions are taught so many times, and then dropped
    #[arg(long, default_value_t = 2)]
    passes: usize,
    /// The share of the starting network's policy in the actor's target, which keeps a young critic from unteaching it
    #[arg(long, default_value_t = 0.0, requires = "from")]
    anchor: f32,
    /// Rounds between two points of the curve
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    measure_every: u64,
    /// Games against the levels for each point of the curve
    #[arg(long, default_value_t = 80, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The level for every point. Without it each has the nearest, and the curve may jump where that changes
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=8))]
    level: Option<u8>,
    /// Simulations for each move of those
    #[arg(long, default_value_t = 48)]
    match_simulations: u32,
    #[arg(long, default_value_t = workers::default_count())]
    threads: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Run {
    trainer: Trainer,
    rounds: u64,
    /// Of self-play and training, without the measuring.
    processor_seconds: f64,
}

impl Run {
    fn to_bytes(&self) -> Vec<u8> {
        [&self.rounds.to_le_bytes()[..], &self.processor_seconds.to_le_bytes(), &self.trainer.to_bytes()].concat()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Run> {
        let (rounds, bytes) = bytes.split_first_chunk()?;
        let (seconds, trainer) = bytes.split_first_chunk()?;
        let trainer = Trainer::from_bytes(trainer)?;
        Some(Run { trainer, rounds: u64::from_le_bytes(*rounds), processor_seconds: f64::from_le_bytes(*seconds) })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (checkpoint, curve_file) = (args.out.with_added_extension("checkpoint"), args.out.with_added_extension("csv"));
    let (mut run, mut curve) = if checkpoint.exists() {
        let run = Run::from_bytes(&files::read(&checkpoint)?);
        (run.with_context(|| format!("cannot resume from {}", checkpoint.display()))?, curves::read(&curve_file)?)
    } else {
        let network = args.from.as_deref().map_or_else(|| Ok(Network::random(args.seed)), files::read_actor)?;
        (Run { trainer: Trainer::new(network), rounds: 0, processor_seconds: 0.0 }, Vec::new())
    };
    let (_, held_out) = imitate::split(games::read(&args.human_games)?);
    let human_moves = games::test_positions(&held_out, 1800..2100, MATCHING_POSITIONS);
    let bar = progress::bar(args.rounds, "rounds").with_position(run.rounds);
    loop {
        let is_due = run.rounds.is_multiple_of(args.measure_every) || run.rounds == args.rounds;
        if is_due && curve.last().is_none_or(|point| point.round < run.rounds) {
            let point = measure(&run, curve.last(), &human_moves, args)?;
            bar.suspend(|| println!("{point}"));
            curve.push(point);
            curves::write(&curve_file, &curve)?;
            files::write_whole(&args.out, &run.trainer.network().to_bytes())?;
        }
        if run.rounds >= args.rounds {
            break;
        }
        let losses = play_and_learn(&mut run, args)?;
        bar.set_message(format!("log loss {:.3}, value error {:.3}", losses.log_loss(), losses.squared_value_error()));
        bar.inc(1);
        files::write_whole(&checkpoint, &run.to_bytes())?;
    }
    bar.finish_and_clear();
    if checkpoint.exists() {
        std::fs::remove_file(checkpoint)?;
    }
    Ok(())
}

fn play_and_learn(run: &mut Run, args: &Args) -> Result<Losses> {
    let (began, seed) = (ProcessTime::now(), args.seed << 48 | run.rounds << 24);
    let mut lessons = self_play(Arc::new(run.trainer.network().clone()), seed, args)?;
    if let Some(start) = args.from.as_deref().filter(|_| args.anchor > 0.0) {
        let mut start = Evaluator::new(Arc::new(files::read_actor(start)?));
        for lesson in &mut lessons {
            // Both list the legal moves in one order.
            for (taught, first) in lesson.policy.iter_mut().zip(start.judge(&lesson.game, lesson.mover).policy) {
                taught.1 += args.anchor * (first.1 - taught.1);
            }
        }
    }
    let (mut random, mut losses) = (StdRng::seed_from_u64(seed), Losses::default());
    let settings =
        Settings { rate: args.rate, warm_up_steps: 100, weight_decay: 0.01, value_weight: args.value_weight };
    for _ in 0..args.passes {
        lessons.shuffle(&mut random);
        for batch in lessons.chunks(BATCH_SIZE) {
            run.trainer.step(batch.iter().cloned(), settings, run.rounds as f32 / args.rounds as f32, &mut losses);
        }
    }
    run.rounds += 1;
    run.processor_seconds += began.elapsed().as_secs_f64();
    Ok(losses)
}

fn self_play(network: Arc<Network>, seed: u64, args: &Args) -> Result<Vec<Lesson>> {
    let (mut lessons, mut first_game) = (Vec::new(), 0);
    while lessons.len() < args.positions {
        let (next_game, played) = (AtomicU64::new(first_game), Mutex::new(Vec::new()));
        first_game += GAMES_A_GROUP;
        workers::run(args.threads, || {
            let mut search = TreeSearch::new(network.clone());
            for game in std::iter::repeat_with(|| next_game.fetch_add(1, Relaxed)).take_while(|&game| game < first_game)
            {
                let lessons = learning::play_itself(&mut search, args.simulations, args.lambda, seed | game);
                played.lock().expect("no other thread has panicked").push((game, lessons));
            }
            Ok(())
        })?;
        let mut played = played.into_inner().expect("no thread has panicked");
        played.sort_by_key(|&(game, _)| game);
        lessons.extend(played.into_iter().flat_map(|(_, lessons)| lessons));
    }
    Ok(lessons)
}

/// The rating is on the scale of the levels, from a match against the one that is nearest in strength.
fn measure(run: &Run, before: Option<&Point>, human_moves: &[Lesson], args: &Args) -> Result<Point> {
    let network = Arc::new(run.trainer.network().clone());
    let player = Entrant::tree(network.clone(), args.match_simulations);
    let rate_against_nearest = |guess: f64, games: u64| -> Result<f64> {
        let nearest = (1..).map_while(Level::new).min_by_key(|level| level.rating().abs_diff(guess as i32));
        let level = args.level.and_then(Level::new).or(nearest).expect("there are levels");
        let opponent: Entrant = format!("level={}", level.number()).parse()?;
        let conditions = Conditions::unhurried(games, args.threads, args.seed);
        let tally = arena::play_quietly([&player, &opponent], &conditions, |_, _| Ok(()))?;
        // One imagined draw keeps a clean sweep finite.
        let games = tally.games() as f64;
        Ok(f64::from(level.rating()) + elo((tally.score() * games + 0.5) / (games + 1.0)))
    };
    let mut guess = before.map_or(1000.0, |point| point.elo);
    for _ in 0..2 {
        guess = rate_against_nearest(guess, args.games.div_ceil(8))?;
    }
    let as_it_plays = human_moves.iter().map(|lesson| Lesson { mover: TreeSearch::MOVER, ..lesson.clone() });
    Ok(Point {
        round: run.rounds,
        minutes: run.processor_seconds / 60.0,
        elo: rate_against_nearest(guess, args.games)?,
        matching: learning::examine(&network, as_it_plays).move_matching(),
    })
}
