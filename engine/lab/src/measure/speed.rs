//! Speed in processor time, which other load on the machine disturbs far less than it does the wall clock.

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use kempelen_engine::board::{Move, Position};
use kempelen_engine::nnue::Network;
use kempelen_engine::{InstructionSet, bench};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::files;

/// Linux counts a process's time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;
const LINE_PLIES: usize = 100;
/// The evaluation's time is the best of this many short runs, one of which will have had the core to itself.
const EVALUATION_RUNS: usize = 300;

/// Measures the evaluation on each instruction set, and UCI programs' nodes a second on the bench positions (Linux).
#[derive(clap::Args)]
pub struct Args {
    /// UCI programs, run with their default options; the first is compared with the others
    programs: Vec<PathBuf>,
    /// For each position
    #[arg(long, default_value_t = 1_000_000)]
    nodes: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let times: Vec<_> = InstructionSet::available().into_iter().map(|set| (set, evaluation_nanoseconds(set))).collect();
    for (set, time) in &times {
        println!("{}: {time:.1} ns to update and evaluate, {:.1} times scalar speed", set.name(), times[0].1 / time);
    }
    let mut first_speed = None;
    for program in &args.programs {
        let speed =
            nodes_per_second(program, args.nodes).with_context(|| format!("cannot time {}", program.display()))?;
        let ratio = *first_speed.get_or_insert(speed) / speed;
        println!("{}: {speed:.0} nodes a second; the first is {ratio:.2} times as fast", program.display());
    }
    Ok(())
}

fn evaluation_nanoseconds(set: InstructionSet) -> f64 {
    let (network, mut random) = (Network::embedded(), StdRng::seed_from_u64(1));
    let random_line = |start| {
        let (mut positions, mut moves): (Vec<Position>, Vec<Move>) = (vec![start], Vec::new());
        while let Some(&mv) =
            positions[moves.len()].legal_moves().choose(&mut random).filter(|_| moves.len() < LINE_PLIES)
        {
            positions.push(positions[moves.len()].play(mv));
            moves.push(mv);
        }
        (positions, moves)
    };
    let lines: Vec<_> = bench::positions().map(random_line).collect();
    let time_one_run = |_| {
        let started = Instant::now();
        let evaluate =
            |(positions, moves): &(Vec<_>, Vec<_>)| black_box(network.evaluate_line(set, positions, moves)).len();
        let count: usize = lines.iter().map(evaluate).sum();
        started.elapsed().as_nanos() as f64 / count as f64
    };
    (0..EVALUATION_RUNS).map(time_one_run).fold(f64::INFINITY, f64::min)
}

/// Leaves out the program's start-up, such as loading its network.
fn nodes_per_second(program: &Path, nodes: u64) -> Result<f64> {
    let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
    let mut lines = BufReader::new(output).lines();
    let mut nodes_until = |commands: String, last_word: &str| {
        writeln!(input, "{commands}")?;
        let mut searched: u64 = 0;
        for line in lines.by_ref() {
            let line = line?;
            if line.starts_with(last_word) {
                return Ok(searched);
            }
            let count = line.split(' ').skip_while(|&word| word != "nodes").nth(1);
            searched = count.and_then(|count| count.parse().ok()).unwrap_or(searched);
        }
        bail!("it ended without sending {last_word}")
    };
    nodes_until("uci\nisready".to_owned(), "readyok")?;
    let (before, mut total) = (processor_seconds(child.id())?, 0);
    for position in bench::positions() {
        total += nodes_until(format!("position fen {}\ngo nodes {nodes}", position.to_fen()), "bestmove")?;
    }
    let seconds = processor_seconds(child.id())? - before;
    writeln!(input, "quit")?;
    child.wait()?;
    Ok(total as f64 / seconds)
}

/// User and system time, over all of the process's threads.
fn processor_seconds(process: u32) -> Result<f64> {
    let status = files::read_text(Path::new(&format!("/proc/{process}/stat")))?;
    let after_name = status.rsplit(')').next().unwrap_or_default();
    let ticks: Result<f64, _> = after_name.split_whitespace().skip(11).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}
