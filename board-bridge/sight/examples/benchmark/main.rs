//! Measures the camera's figures in `docs/benchmarks.md`.

mod games;
mod rendered;
mod table;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use kempelen_studio::photos;

/// The share of the board's width within which a corner counts as found.
const CORNER_TOLERANCE: f32 = 0.02;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Video,
    Stills,
    Turk,
    Moves,
    Arrivals,
    Knocks,
}

#[derive(Parser)]
struct Arguments {
    /// The folder that holds `photos` and `games`
    data: PathBuf,
    /// The parts to run; all of them by default
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Use the arrangements, games and seeds that are set aside for tuning, and list each failure
    #[arg(long)]
    tuning: bool,
    /// Games whose moves are read. A quarter as many more are played by a robot
    #[arg(long, default_value_t = 200)]
    games: usize,
    /// A folder for pictures of the rendered failures
    #[arg(long)]
    failures: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (data, wants) = (&arguments.data, |part| arguments.only.is_empty() || arguments.only.contains(&part));
    if wants(Part::Video) {
        let transcript = photos::transcribe_video(data, 800, 600)?;
        println!("Real video: {} (filmed: {})", photos::in_words(&transcript), photos::FILMED);
        transcript.doubts.iter().for_each(|doubt| println!("  {doubt}"));
    }
    if wants(Part::Stills) {
        stills(data)?;
    }
    if wants(Part::Turk) {
        turk(data, arguments.tuning)?;
    }
    if [Part::Moves, Part::Arrivals, Part::Knocks].into_iter().any(wants) {
        let games = games::read(data, arguments.tuning, arguments.games + arguments.games.div_ceil(4))?;
        let (by_hand, by_robot) = games.split_at(arguments.games);
        if wants(Part::Moves) {
            rendered::moves(by_hand, &arguments)?;
        }
        if wants(Part::Arrivals) {
            rendered::arrivals(by_robot, &arguments)?;
        }
        if wants(Part::Knocks) {
            rendered::knocks(by_robot, &arguments)?;
        }
    }
    Ok(())
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.3}%)", 100.0 * part as f64 / whole.max(1) as f64)
}

fn stills(data: &Path) -> Result<()> {
    let stills = photos::find_stills(data)?;
    let found = stills.iter().filter(|still| still.error.is_some_and(|error| error <= CORNER_TOLERANCE)).count();
    let oriented: Vec<bool> = stills.iter().filter_map(|still| still.is_oriented).collect();
    println!("Real stills: corners within 2% on {found} of {}", stills.len());
    println!("  White's side found on {} of {}", oriented.iter().filter(|&&right| right).count(), oriented.len());
    for still in stills {
        println!(
            "  {}: {}",
            still.name,
            still.error.map_or("no board".into(), |error| format!("{:.2}%", error * 100.0))
        );
    }
    Ok(())
}

fn turk(data: &Path, tuning: bool) -> Result<()> {
    let pictures = photos::classify_turk(data, tuning)?;
    let (squares, wrong) = (pictures.len() * 64, pictures.iter().map(|picture| picture.1).sum::<usize>());
    println!(
        "Real Raspberry Turk pictures: {} squares right, in {} pictures",
        share(squares - wrong, squares),
        pictures.len()
    );
    for (name, wrong) in pictures.iter().filter(|picture| tuning && picture.1 > 0) {
        println!("  {name}: {wrong} wrong");
    }
    Ok(())
}
