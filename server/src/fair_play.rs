//! The `fair-play` and `baseline` commands.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use kempelen_archive::view::Search;
use kempelen_club::Club;
use kempelen_club::fair_play::Refit;
use kempelen_fair_play::{CAVEATS, DEFAULT_GAMES, DEFAULT_NODES, GameReport, Inquiry, Progress, Report, Split};
use kempelen_game::elo::Rating;

/// Where standard error is no terminal, progress is this many lines.
const PROGRESS_LINES: usize = 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compare a player's moves with what is expected at their rating
    FairPlay(ReportOptions),
    /// Manage what fair-play reports expect of honest players
    #[command(subcommand)]
    Baseline(BaselineCommand),
}

#[derive(clap::Args)]
pub struct ReportOptions {
    /// An account, or a name in the archive
    #[arg(long, value_name = "NAME")]
    player: String,
    /// The player's rating, instead of the one in each game
    #[arg(long, value_name = "ELO")]
    rating: Option<i32>,
    /// How many of the latest games to look at
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAMES)]
    games: u32,
    /// Count a member's casual games too, in which they may use the site's engine
    #[arg(long)]
    casual: bool,
    /// Print the whole report, with every move, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
pub enum BaselineCommand {
    /// Say where the baseline in use comes from
    Show {
        /// Print all of it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Fit a baseline on the archive's games, and use it from now on
    Fit(FitOptions),
    /// Go back to the baseline that Kempelen came with
    Reset,
}

#[derive(clap::Args)]
pub struct FitOptions {
    /// The kind of play, as reports will name it
    #[arg(long, value_name = "TEXT", default_value = "games in this site's archive")]
    play: String,
    /// Only this collection
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Only events with these words in their name, such as blitz
    #[arg(long, value_name = "WORDS")]
    event: Option<String>,
    /// How many games to judge at most
    #[arg(long, value_name = "N", default_value_t = 2000)]
    games: usize,
    /// A UCI engine to be the referee, instead of the built-in one
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
    /// The nodes in which the referee finds a position's best move
    #[arg(long, value_name = "N", default_value_t = DEFAULT_NODES)]
    nodes: u64,
}

pub async fn run(club: &Club, command: Command) -> Result<()> {
    let text = match command {
        Command::FairPlay(options) => report(club, options).await?,
        Command::Baseline(BaselineCommand::Fit(options)) => fit(club, options).await?,
        Command::Baseline(BaselineCommand::Show { json: true }) => club.fair_play().baseline().await?.to_json(),
        Command::Baseline(BaselineCommand::Show { json: false }) => provenance(club).await?,
        Command::Baseline(BaselineCommand::Reset) => {
            club.fair_play().reset_baseline().await?;
            provenance(club).await?
        }
    };
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

async fn provenance(club: &Club) -> Result<String> {
    Ok(club.fair_play().baseline().await?.provenance().to_string())
}

async fn report(club: &Club, ReportOptions { player, rating, games, casual, json }: ReportOptions) -> Result<String> {
    let report = club
        .fair_play()
        .report_now(
            &Inquiry { player, member: None, rating: rating.map(Rating), games, with_casual: casual },
            &progress()?,
        )
        .await?;
    Ok(if json { serde_json::to_string(&report)? } else { describe(&report)? })
}

async fn fit(club: &Club, FitOptions { play, collection, event, games, engine, nodes }: FitOptions) -> Result<String> {
    let search =
        Search { collection: collection.unwrap_or_default(), event: event.unwrap_or_default(), ..Search::default() };
    let refit = Refit { play, search, games, program: engine.map(program_path).transpose()?, nodes };
    Ok(club.fair_play().refit_baseline(refit, &progress()?).await?.provenance().to_string())
}

/// The server may run in another folder. A bare name is left to the `PATH`.
fn program_path(path: PathBuf) -> Result<String> {
    let path = if path.components().count() > 1 { std::path::absolute(path)? } else { path };
    Ok(path.to_str().context("the engine's path is not UTF-8")?.to_owned())
}

/// The bar goes when this is dropped.
fn progress() -> Result<impl Fn(Progress) + Sync> {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} games  {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    Ok(move |progress: Progress| {
        let Progress { done, total, .. } = progress;
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if bar.is_hidden() && done > 0 && (done == total || done.is_multiple_of(total.div_ceil(PROGRESS_LINES))) {
            eprintln!("{}.", progress.in_words());
        }
    })
}

fn describe(report: &Report) -> Result<String> {
    let mut text = format!("{}: {}\n", report.player, report.verdict.label());
    if report.moves == 0 {
        write!(text, "{}\n{}", report.explanation(), report.left_out.in_words())?;
        return Ok(text);
    }
    let (games, rating) = (report.games.len(), report.rating_in_words());
    writeln!(text, "z = {:.2}. Moves: {}. Games: {games}. Rating: {rating}.", report.z, report.moves)?;
    writeln!(text, "{}", report.explanation())?;
    if let Some(odds) = report.odds() {
        writeln!(text, "{odds}")?;
    }
    writeln!(text, "\n{:<26}{:>8}{:>10}{:>8}", "", "Actual", "Expected", "z")?;
    for (name, actual, expected, z) in report.overall.rows() {
        writeln!(text, "{name:<26}{actual:>8}{expected:>10}{z:>8.2}")?;
    }
    writeln!(text, "\n{:>5}{:>8}", "Moves", "z")?;
    for Split { situation, tally } in &report.splits {
        writeln!(text, "{:>5}{:>8.2}  {}", tally.moves, tally.z, situation.label())?;
    }
    for GameReport { heading, tally, .. } in &report.games {
        writeln!(text, "{:>5}{:>8.2}  {}: {}", tally.moves, tally.z, heading.title(), heading.details())?;
    }
    write!(text, "\n{}\n{}\n\n{}", report.left_out.in_words(), report.baseline, CAVEATS.join("\n"))?;
    Ok(text)
}
