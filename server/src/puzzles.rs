//! The `puzzles` command.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kempelen_analysis::{Analyst, MainLine, Puzzle, written};
use kempelen_archive::{ReadError, Reader, write_position};
use kempelen_club::{Principal, Storage};
use serde::Serialize;
use shakmaty::Position;

use crate::site::{self, IfMissing};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the puzzles in a file of games. It needs no site
    Find {
        /// A PGN file
        file: PathBuf,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Add the puzzles of Lichess's CSV file to the site
    Import {
        /// The file, which may be compressed as .zst
        file: PathBuf,
        /// Take only so many from its beginning
        #[arg(long, value_name = "N")]
        most: Option<usize>,
    },
}

#[derive(Serialize)]
struct Found {
    /// The solver is to move.
    fen: String,
    solution: Vec<String>,
    san: String,
    themes: Vec<&'static str>,
    rating: u16,
    /// Counted from 1.
    game: usize,
    ply: usize,
}

pub async fn run(storage: &Storage, command: Command) -> Result<()> {
    match command {
        Command::Find { file, json } => find(&file, json),
        Command::Import { file, most } => import(storage, &file, most.unwrap_or(usize::MAX)).await,
    }
}

fn open(path: &Path) -> Result<Box<dyn std::io::Read + Send>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(if path.extension().is_some_and(|it| it == "zst") {
        Box::new(zstd::Decoder::new(file)?)
    } else {
        Box::new(file)
    })
}

fn find(path: &Path, as_json: bool) -> Result<()> {
    let (mut analyst, mut all, mut games) = (Analyst::default(), Vec::new(), 0);
    for (number, game) in (1..).zip(Reader::new(open(path)?)) {
        let line = match game {
            Ok(game) => kempelen_learning::main_line(&game),
            Err(ReadError::Rejected(rejection)) => {
                eprintln!("Skipped: {rejection}");
                continue;
            }
            Err(ReadError::Io(cause)) => return Err(cause).with_context(|| format!("cannot read {}", path.display())),
        };
        games += 1;
        let puzzles = analyst.scan(&line).map(|scores| analyst.find_puzzles(&line, &scores)).unwrap_or_default();
        for found in puzzles.into_iter().map(|puzzle| describe(&line, puzzle, number)) {
            if !as_json {
                writeln!(std::io::stdout(), "{}\t{}\t{}", found.fen, found.san, found.themes.join(" "))?;
            }
            all.push(found);
        }
    }
    ensure!(games > 0, "{} holds no game that can be read", path.display());
    if as_json {
        writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&all)?)?;
    }
    eprintln!("Games: {games}. Puzzles: {}.", all.len());
    Ok(())
}

fn describe(line: &MainLine, Puzzle { ply, solution, motifs, rating, .. }: Puzzle, game: usize) -> Found {
    let position = &line.positions[ply];
    Found {
        fen: write_position(position),
        san: written(position, &solution),
        solution: solution.iter().map(|legal| legal.to_uci(position.castles().mode()).to_string()).collect(),
        themes: motifs.iter().map(|motif| motif.theme()).collect(),
        rating,
        game,
        ply,
    }
}

async fn import(storage: &Storage, path: &Path, most: usize) -> Result<()> {
    let (file, club) = (open(path)?, site::open(storage, IfMissing::Refuse).await?);
    let report = club.training().import(&Principal::CommandLine, file, most).await;
    club.close().await;
    let report = report?;
    ensure!(
        report.imported + report.duplicates > 0,
        "{} holds no puzzles. It needs the columns FEN, Moves and Rating, with the opponent's move first",
        path.display()
    );
    println!("Imported: {}. Duplicates: {}. Rejected: {}.", report.imported, report.duplicates, report.rejected);
    for line in report.rejected_lines {
        eprintln!("Line {line} has no legal puzzle with a rating.");
    }
    Ok(())
}
