//! Matches: pairs of games from one opening with the colours swapped.

mod contestant;
mod entrant;
mod pgn;
mod playable;
mod referee;
mod statistics;
mod uci;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use kempelen_engine::board::{Color, Game};
use kempelen_engine::search::{Searcher, Setup};
use rand::SeedableRng;
use rand::rngs::StdRng;

pub use self::contestant::{Contestant, Pace, Reply, Request, Seat};
pub use self::entrant::{Entrant, split_settings};
pub use self::playable::Playable;
pub use self::referee::{PlayedGame, Rules};
pub use self::statistics::{Sprt, Tally, elo, expected_score};
pub use self::uci::Program;
use crate::openings::{self, RandomOpenings};
use crate::{progress, workers};

/// With no book, a few random moves that leave the game about level.
const OPENINGS: RandomOpenings =
    RandomOpenings { plies: 4, max_score: 150, vetting_nodes: 2_000, with_chess960: false };

/// A description from which each game thread makes its own contestant.
pub trait Player: Sync {
    type Game: Playable;

    fn seat(&self, conditions: &Conditions) -> Result<Seat<Self::Game>>;
}

/// Plays a match, and gives the first player's score and Elo difference.
///
/// A player is `self` (this build of the engine), `level=N`, `clubmate=RATING`, `tree=SIMULATIONS` (the actor-critic's
/// own search), `random`, or the path of a UCI program. Settings follow after commas: `name=` and `pace=` for any
/// player, `network=` for `self`, `clubmate` and `tree`, search parameters for `self`, and UCI options for a program,
/// as in `glaurung,Threads=1,OwnBook=false`.
#[derive(clap::Args)]
pub struct Args {
    first: Entrant,
    second: Entrant,
    #[command(flatten)]
    conditions: Conditions,
    /// Write the games here
    #[arg(long)]
    pgn: Option<PathBuf>,
}

#[derive(Clone, clap::Args)]
pub struct Conditions {
    /// Rounded up to whole pairs
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    pub games: u64,
    /// Seconds and increment, as in 2+0.02, seconds a move, as in 0.1s, or nodes a move, as in 5000
    #[arg(long, default_value = "5000")]
    pub pace: Pace,
    /// Openings, an EPD or FEN on each line [default: a few random moves, or in checkers the ballots]
    #[arg(long)]
    pub book: Option<PathBuf>,
    #[command(flatten)]
    pub rules: Rules,
    /// Stop once a sequential test tells these two Elo differences apart, as in 0,10
    #[arg(long, allow_hyphen_values = true)]
    pub sprt: Option<Sprt>,
    /// Games played at once
    #[arg(long, default_value_t = workers::default_count())]
    pub concurrency: usize,
    /// Chooses the openings
    #[arg(long, default_value_t = 1)]
    pub match_seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let (players, names) = ([&args.first, &args.second], [&args.first.name, &args.second.name]);
    report(players, names, &args.conditions.openings()?, &args.conditions, args.pgn.as_deref(), pgn::write)
}

/// Plays a match and prints how it went. The games go to `file`, as `write` words them.
pub fn report<P: Player>(
    players: [&P; 2],
    [first, second]: [&String; 2],
    openings: &[P::Game],
    conditions: &Conditions,
    file: Option<&Path>,
    write: fn(&PlayedGame<P::Game>) -> Result<String>,
) -> Result<()> {
    let create = |path: &Path| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let (mut file, mut forfeits, mut seconds) = (file.map(create).transpose()?, [0; 2], [0.0; 2]);
    let tally = play_pairs(players, openings, conditions, &conditions.bar(), |game, first_color| {
        if let Some((color, cause)) = &game.forfeit {
            forfeits[usize::from(*color != first_color)] += 1;
            eprintln!("{} forfeits: {cause}", game.names[color.index()]);
        }
        seconds[0] += game.thinking_time[first_color.index()].as_secs_f64();
        seconds[1] += game.thinking_time[(!first_color).index()].as_secs_f64();
        file.as_mut().map_or(Ok(()), |file| Ok(file.write_all(write(game)?.as_bytes())?))
    })?;
    println!("{first} against {second}: {tally}");
    println!("forfeits by time, crash or illegal move: {} and {}", forfeits[0], forfeits[1]);
    println!("seconds of thought: {:.0} and {:.0}", seconds[0], seconds[1]);
    if let Some(sprt) = conditions.sprt {
        println!("{}", sprt.describe(&tally));
    }
    Ok(())
}

/// Plays the match, showing each game to `observe` along with the first player's colour in it.
pub fn play(
    entrants: [&Entrant; 2],
    conditions: &Conditions,
    observe: impl FnMut(&PlayedGame, Color) -> Result<()> + Send,
) -> Result<Tally> {
    play_pairs(entrants, &conditions.openings()?, conditions, &conditions.bar(), observe)
}

/// For callers that show their own progress.
pub fn play_quietly(
    entrants: [&Entrant; 2],
    conditions: &Conditions,
    observe: impl FnMut(&PlayedGame, Color) -> Result<()> + Send,
) -> Result<Tally> {
    play_pairs(entrants, &conditions.openings()?, conditions, &ProgressBar::hidden(), observe)
}

fn play_pairs<P: Player>(
    players: [&P; 2],
    openings: &[P::Game],
    conditions: &Conditions,
    bar: &ProgressBar,
    observe: impl FnMut(&PlayedGame<P::Game>, Color) -> Result<()> + Send,
) -> Result<Tally> {
    let pairs = conditions.games.div_ceil(2);
    let next_pair = AtomicU64::new(0);
    let shared = Mutex::new((Tally::default(), observe));
    workers::run(conditions.concurrency, || {
        let (mut first, mut second) = (players[0].seat(conditions)?, players[1].seat(conditions)?);
        for pair in std::iter::repeat_with(|| next_pair.fetch_add(1, Relaxed)).take_while(|&pair| pair < pairs) {
            let (opening, seed) = (&openings[pair as usize % openings.len()], conditions.match_seed << 32 | pair << 1);
            let as_white = referee::play([&mut first, &mut second], opening, conditions.rules, seed)?;
            let as_black = referee::play([&mut second, &mut first], opening, conditions.rules, seed | 1)?;
            let (tally, observe) = &mut *shared.lock().expect("no other thread has panicked");
            tally.add([as_white.outcome.half_points(Color::White), as_black.outcome.half_points(Color::Black)]);
            observe(&as_white, Color::White).and_then(|()| observe(&as_black, Color::Black))?;
            bar.set_message(tally.to_string());
            bar.inc(1);
            if conditions.sprt.is_some_and(|sprt| sprt.verdict(tally).is_some()) {
                next_pair.store(pairs, Relaxed);
            }
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    Ok(shared.into_inner().expect("no thread has panicked").0)
}

impl Conditions {
    /// For players that set their own pace.
    pub fn unhurried(games: u64, concurrency: usize, match_seed: u64) -> Conditions {
        let (pace, rules) = (Pace::Nodes(0), Rules::default());
        Conditions { games, pace, book: None, rules, sprt: None, concurrency, match_seed }
    }

    fn bar(&self) -> ProgressBar {
        progress::bar(self.games.div_ceil(2), "pairs")
    }

    fn openings(&self) -> Result<Vec<Game>> {
        let mut random = StdRng::seed_from_u64(self.match_seed);
        if let Some(book) = &self.book {
            return Ok(openings::read_book(book, &mut random, openings::epd_position)?
                .into_iter()
                .map(Game::new)
                .collect());
        }
        let mut searcher = Searcher::new(Setup::new(1));
        let openings = RandomOpenings { with_chess960: self.rules.chess960, ..OPENINGS };
        Ok((0..self.games.div_ceil(2)).map(|_| Game::new(openings.draw(&mut searcher, &mut random))).collect())
    }
}
