//! Measures the archive, through the same calls as the command line and the pages. It runs on Linux.
//!
//! `archive_bench GAMES.pgn [--scid SCRIPT] [--database SAME.si4] [--times N] [--live]`
//!
//! `--scid` runs a script that times Scid on the same file, `--database` imports the same games from Scid's
//! files too, `--times` goes on to an archive that many times as large, and `--live` plays games during imports.

mod generate;
mod live;
mod scid;
mod searches;

use std::error::Error;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use kempelen_archive::import::Input;
use kempelen_club::archive::Destination;
use kempelen_club::{Club, Principal, Storage};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// As in the program itself.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const IMPORT_RUNS: usize = 3;

#[tokio::main]
async fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let option = |name: &str| words.iter().skip_while(|word| *word != name).nth(1);
    let pgn = Path::new(
        words
            .first()
            .ok_or("usage: archive_bench GAMES.pgn [--scid SCRIPT] [--database SAME.si4] [--times N] [--live]")?,
    );
    if let Some(folder) = option("--import-into") {
        return import(pgn, Path::new(folder)).await;
    }

    let scid = option("--scid").map(|script| scid::Report::run(script, pgn)).transpose()?.unwrap_or_default();
    let work = tempfile::tempdir()?;
    let folder = work.path().join("real");
    let rate = measure_import(pgn, &folder, IMPORT_RUNS)?;
    if let Some(scid_rate) = scid.games_per_second() {
        println!("  Scid: {scid_rate:.0} games/s, so {:.1} times as fast", rate / scid_rate);
    }
    if let Some(database) = option("--database") {
        let own = measure_import(Path::new(database), &work.path().join("database"), IMPORT_RUNS)?;
        println!("  From the database: {:.2} times as fast as from PGN", own / rate);
    }
    let club = open(&folder).await?;
    let games = club.archive().count(&Principal::CommandLine, &Default::default()).await?;
    report_disk(&folder, games, scid.bytes_per_game())?;
    let cases = searches::cases(&scid);
    searches::counts(&club, &cases, &scid).await?;
    searches::pages(&club, &cases).await?;

    let mut largest = pgn.to_owned();
    if let Some(times) = option("--times") {
        let folder = work.path().join("large");
        largest = work.path().join("large.pgn");
        generate::branch(pgn, &largest, times.parse()?)?;
        measure_import(&largest, &folder, 1)?;
        let club = open(&folder).await?;
        report_disk(&folder, club.archive().count(&Principal::CommandLine, &Default::default()).await?, None)?;
        searches::pages(&club, &cases).await?;
    }
    if words.iter().any(|word| word == "--live") {
        live::measure(&largest, &work.path().join("live")).await?;
    }
    Ok(())
}

async fn open(folder: &Path) -> Result<Club> {
    Ok(Club::open(&Storage { folder: folder.to_owned(), postgres_url: None }).await?)
}

fn load() -> String {
    fs::read_to_string("/proc/loadavg").unwrap_or_default().split(' ').next().unwrap_or_default().to_owned()
}

/// An import is a process of its own, so that its time and memory are its own too.
fn importer(pgn: &Path, folder: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(pgn).arg("--import-into").arg(folder);
    Ok(command)
}

/// Prints the games read, CPU seconds and peak megabytes.
async fn import(pgn: &Path, folder: &Path) -> Result<()> {
    let club = open(folder).await?;
    let mut import = club.archive().begin_import(&Principal::CommandLine, &Destination::default()).await?;
    let _never_stopped =
        import.add(Input::at_paths(&[pgn.to_owned()]), Default::default(), |_| ControlFlow::Continue(())).await?;
    let counts = import.counts();
    import.finish().await?;
    club.close().await;

    let (stat, status) = (fs::read_to_string("/proc/self/stat")?, fs::read_to_string("/proc/self/status")?);
    let ticks: f64 = stat.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum();
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).ok_or("no peak of memory")?;
    println!("{} {} {}", counts.imported + counts.duplicates, ticks / 100.0, peak.parse::<f64>()? * 1024.0 / 1e6);
    Ok(())
}

/// The games a second of the middle run, indexing included.
fn measure_import(pgn: &Path, folder: &Path, runs: usize) -> Result<f64> {
    let mut rates = Vec::new();
    for _ in 0..runs {
        fs::remove_dir_all(folder).ok();
        let began = Instant::now();
        let output = importer(pgn, folder)?.output()?;
        let wall = began.elapsed().as_secs_f64();
        let figures: Vec<f64> = str::from_utf8(&output.stdout)?.split_whitespace().flat_map(str::parse).collect();
        let [games, cpu, peak] = figures[..] else { return Err(String::from_utf8_lossy(&output.stderr).into()) };
        println!(
            "import: {games} games in {wall:.2} s, {cpu:.2} CPU s, {:.0} games/s, peak {peak:.0} MB, load {}",
            games / wall,
            load()
        );
        rates.push(games / wall);
    }
    rates.sort_by(f64::total_cmp);
    Ok(rates[runs / 2])
}

fn report_disk(folder: &Path, games: u64, scid: Option<f64>) -> Result<()> {
    let per_game = |folder: &Path, prefix: &str| -> Result<f64> {
        let files =
            fs::read_dir(folder)?.flatten().filter(|file| file.file_name().to_string_lossy().starts_with(prefix));
        Ok(files.flat_map(|file| file.metadata()).map(|file| file.len()).sum::<u64>() as f64 / games as f64)
    };
    let (stored, index) = (per_game(folder, "archive.db")?, per_game(&folder.join("archive-index"), "")?);
    println!("disk: {:.0} B a game: {stored:.0} for the games and {index:.0} for the indexes", stored + index);
    if let Some(scid) = scid {
        println!("  Scid: {scid:.0} B a game, so {:.2} times as much", (stored + index) / scid);
    }
    Ok(())
}
