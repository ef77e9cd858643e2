//! The self-play generator. Each shard follows from the seed and its number, so a run can stop and resume anywhere.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use kempelen_engine::board::{Color, Ending, Game, Position};
use kempelen_engine::search::{Control, Limits, Searcher, Setup};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::{GameRecord, Outcome, ScoredMove, Source, find_shards, read_shard, shard_path, write_shard};
use crate::openings::RandomOpenings;
use crate::{files, progress, workers};

/// A shard is closed at the first game's end after this many positions: some seconds of work.
const SHARD_POSITIONS: u64 = 25_000;
/// Small enough to stay in the processor's cache, and ample for such short searches.
const TABLE_MEGABYTES: usize = 1;
const OPENING_PLIES: u32 = 6;
/// A game between people is taken up at one of these plies, and then given a random move or two.
const BORROWED_PLIES: std::ops::Range<usize> = 8..70;
/// Of every four games, so many start that way. The others bring structures that people avoid.
const BORROWED_QUARTERS: u32 = 3;
const MAX_OPENING_SCORE: i32 = 600;
/// The hard node limit, as a multiple of the soft one.
const MAX_NODE_OVERRUN: u64 = 8;
const MAX_PLIES: usize = 400;
/// One game in this many is played to its end, so that the network also learns to convert.
const PLAYED_OUT_EVERY: u32 = 5;
const WIN_SCORE: i16 = 1_400;
const WIN_PLIES: usize = 4;
/// A known win ends even a game that is played out, since nothing after it is trained on.
const KNOWN_WIN_SCORE: i16 = 9_000;
const DRAW_SCORE: i16 = 25;
const DRAW_PLIES: usize = 10;
const FIRST_DRAW_PLY: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the shards
    #[arg(long)]
    pub out: PathBuf,
    /// The network that plays [default: the embedded one]
    #[arg(long)]
    pub network: Option<PathBuf>,
    /// Give each run its own, or they will play the same openings
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone, clap::Args)]
#[group(id = "self_play")]
pub struct Settings {
    #[arg(long, default_value_t = 5_000_000)]
    positions: u64,
    /// No new iteration starts after this many nodes
    #[arg(long, default_value_t = 1_000)]
    pub soft_nodes: u64,

    #[arg(long, default_value_t = workers::default_count())]
    pub threads: usize,
}

#[derive(Clone, Default, clap::Args)]
pub struct Starts {
    /// Imported games, from whose positions most games then start
    #[arg(long)]
    starts: Vec<PathBuf>,
}

pub fn run(args: &Args, Starts { starts }: &Starts) -> Result<()> {
    let network = files::network_or_embedded(args.network.as_deref())?;
    let starts = borrowed_starts(starts, &mut StdRng::seed_from_u64(args.seed.into()))?;
    args.fill_shards(|name, positions, random| {
        let mut searcher = Searcher::new(Setup { network: Arc::clone(&network), ..Setup::new(TABLE_MEGABYTES) });
        let (mut games, mut played) = (Vec::new(), 0);
        while played < positions {
            let game = play_game(&mut searcher, &starts, args.settings.soft_nodes, random);
            played += game.moves.len() as u64;
            games.push(game);
        }
        write_shard(&args.out, name, Source::SelfPlay, &games)
    })
}

impl Args {
    /// Calls `fill` on the threads for each missing shard, with its name, its positions and its random numbers.
    pub fn fill_shards(&self, fill: impl Fn(&str, u64, &mut StdRng) -> Result<()> + Sync) -> Result<()> {
        let shard_positions = self.settings.positions.clamp(1, SHARD_POSITIONS);
        let shards = self.settings.positions.div_ceil(shard_positions);
        let (bar, next_shard) = (progress::bar(shards, "shards"), AtomicU64::new(0));
        workers::run(self.settings.threads, || {
            for shard in std::iter::repeat_with(|| next_shard.fetch_add(1, Relaxed)).take_while(|&shard| shard < shards)
            {
                let name = format!("{}-{shard:05}", self.seed);
                if !shard_path(&self.out, &name).exists() {
                    fill(&name, shard_positions, &mut StdRng::seed_from_u64(u64::from(self.seed) << 32 | shard))?;
                }
                bar.inc(1);
            }
            Ok(())
        })?;
        bar.finish_and_clear();
        Ok(())
    }
}

/// One position from each game.
fn borrowed_starts(paths: &[PathBuf], random: &mut impl Rng) -> Result<Vec<Position>> {
    let mut starts = Vec::new();
    for path in find_shards(paths)? {
        for game in read_shard(&path)?.1 {
            starts.extend(game.replay()?.0.into_iter().nth(random.random_range(BORROWED_PLIES)));
        }
    }
    Ok(starts)
}

fn play_game(searcher: &mut Searcher, starts: &[Position], soft_nodes: u64, random: &mut impl Rng) -> GameRecord {
    searcher.reset();
    let openings = RandomOpenings {
        plies: OPENING_PLIES,
        max_score: MAX_OPENING_SCORE,
        vetting_nodes: soft_nodes,
        with_chess960: true,
    };
    let start = match !starts.is_empty() && random.random_ratio(BORROWED_QUARTERS, 4) {
        true => RandomOpenings { plies: 1, ..openings }.draw_from(starts, searcher, random),
        false => openings.draw(searcher, random),
    };
    let limits =
        Limits { soft_nodes: Some(soft_nodes), nodes: Some(soft_nodes * MAX_NODE_OVERRUN), ..Limits::default() };
    let win_score = if random.random_ratio(1, PLAYED_OUT_EVERY) { KNOWN_WIN_SCORE } else { WIN_SCORE };
    let (mut game, mut moves) = (Game::new(start.clone()), Vec::new());
    let outcome = loop {
        let turn = game.position().turn();
        match game.ending() {
            Some(Ending::Checkmate) => break Outcome::win_for(!turn),
            Some(_) => break Outcome::Draw,
            None => {}
        }
        let line = searcher.search(&game, &limits, Control::untimed()).lines.swap_remove(0);
        let score = if turn == Color::White { line.score.raw() } else { -line.score.raw() };
        moves.push(ScoredMove { mv: line.moves[0], score: score as i16 });
        game.play(line.moves[0]);
        if let Some(outcome) = adjudicate(&moves, win_score) {
            break outcome;
        }
    };
    GameRecord { start, moves, outcome }
}

fn adjudicate(moves: &[ScoredMove], win_score: i16) -> Option<Outcome> {
    let lately = |plies: usize, test: &dyn Fn(i16) -> bool| {
        moves.len() >= plies && moves[moves.len() - plies..].iter().all(|scored| test(scored.score))
    };
    if lately(WIN_PLIES, &|score| score >= win_score) {
        Some(Outcome::WhiteWins)
    } else if lately(WIN_PLIES, &|score| score <= -win_score) {
        Some(Outcome::BlackWins)
    } else {
        let dead = moves.len() >= FIRST_DRAW_PLY && lately(DRAW_PLIES, &|score| score.abs() <= DRAW_SCORE);
        (dead || moves.len() >= MAX_PLIES).then_some(Outcome::Draw)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resumed_run_keeps_its_shards_and_remakes_a_missing_one_exactly() {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings { positions: 600, soft_nodes: 200, threads: 2 };
        let args = Args { out: folder.path().to_owned(), network: None, seed: 7, settings };
        run(&args, &Starts::default()).unwrap();
        let [path] = find_shards(std::slice::from_ref(&args.out)).unwrap().try_into().unwrap();
        let (source, games) = read_shard(&path).unwrap();
        assert_eq!(source, Source::SelfPlay);
        assert!(games.iter().map(|game| game.replay().unwrap().1.len()).sum::<usize>() >= 600);

        std::fs::write(&path, "already there").unwrap();
        run(&args, &Starts::default()).unwrap();
        assert_eq!(files::read_text(&path).unwrap(), "already there");
        std::fs::remove_file(&path).unwrap();
        run(&args, &Starts::default()).unwrap();
        assert_eq!(read_shard(&path).unwrap().1, games);
    }
}
