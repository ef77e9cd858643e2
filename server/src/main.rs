//! The `kempelen` program: the site's server, and the commands that manage it.
#![recursion_limit = "256"]

mod accounts;
mod analysis;
mod archive;
mod backup;
mod boards;
mod checkers;
mod duties;
mod fair_play;
mod https;
mod lichess;
mod metrics;
mod opponents;
mod panics;
mod pictures;
mod puzzles;
mod roster;
mod router;
mod serve;
mod settings;
mod site;
mod spreadsheet;
mod studies;
mod tournaments;
mod video;
mod web;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use kempelen_club::Storage;
use tracing_subscriber::EnvFilter;

use crate::accounts::UserCommand;
use crate::site::IfMissing;

/// The C library's allocator keeps what each import's threads have freed, which doubles a busy server's memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    storage: StorageOptions,
    /// A TOML file of settings, named like these flags and those of serve
    #[arg(long, global = true, value_name = "FILE", env = "KEMPELEN_CONFIG")]
    config: Option<PathBuf>,
    /// What to log to standard error, as levels by module
    #[arg(long, global = true, value_name = "FILTER", env = "KEMPELEN_LOG", default_value = "warn,kempelen=info")]
    log: String,
    /// Lines for people to read, or a JSON object on each
    #[arg(long, global = true, value_name = "FORMAT", env = "KEMPELEN_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    #[command(subcommand)]
    command: Command,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Args)]
struct StorageOptions {
    /// The folder for the site's data
    #[arg(long, global = true, value_name = "DIR", env = "KEMPELEN_DATA", default_value = "kempelen-data")]
    data: PathBuf,
    /// A PostgreSQL database to use instead of SQLite in the data folder
    #[arg(long, global = true, value_name = "URL", env = "KEMPELEN_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    OnData(DataCommand),
    /// Save the whole site to one file, even while it is being served
    Backup { file: PathBuf },
    /// Put a backup into the data folder, or into an empty PostgreSQL database
    Restore { file: PathBuf },
    /// Pair or rank the tournament in a TRF file
    #[command(subcommand)]
    Tournament(tournaments::commands::Command),
    /// Find puzzles in games, or import Lichess's
    #[command(subcommand)]
    Puzzles(puzzles::Command),
    /// Lend this machine to a site's analysis queue
    Worker(analysis::worker::Options),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// These open the site's database.
#[derive(Subcommand)]
enum DataCommand {
    /// Run the site
    Serve(Box<serve::Options>),
    /// Manage accounts
    #[command(subcommand)]
    User(UserCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(accounts::TokenCommand),
    /// Manage robot boards
    #[command(subcommand)]
    Board(boards::Command),
    /// Manage the engines that members play
    #[command(subcommand)]
    Opponent(opponents::Command),
    #[command(flatten)]
    Archive(archive::Command),
    #[command(flatten)]
    FairPlay(fair_play::Command),
}

impl DataCommand {
    /// Only what can begin a site creates one.
    fn if_missing(&self) -> IfMissing {
        match self {
            DataCommand::Serve(_)
            | DataCommand::User(
                UserCommand::Add { .. }
                | UserCommand::Import { .. }
                | UserCommand::Invite
                | UserCommand::Registration { .. },
            )
            | DataCommand::Board(boards::Command::Add { .. })
            | DataCommand::Archive(archive::Command::Import(_)) => IfMissing::Create,
            _ => IfMissing::Refuse,
        }
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("kempelen: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A flag overrules the environment, which overrules the settings file.
fn read_settings() -> Result<Cli> {
    let cli = Cli::parse();
    let Some(path) = &cli.config else { return Ok(cli) };
    Ok(Cli::from_arg_matches(&settings::apply(Cli::command(), path)?.get_matches())?)
}

fn start_logging(filter: &str, format: LogFormat) -> Result<()> {
    let filter = EnvFilter::try_new(filter).with_context(|| format!("cannot log by the filter {filter:?}"))?;
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr);
    match format {
        LogFormat::Text => logger.with_ansi(stderr().is_terminal()).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
    Ok(())
}

async fn run() -> Result<()> {
    let Cli { storage, log, log_format, command, .. } = read_settings()?;
    start_logging(&log, log_format)?;
    let storage = Storage { folder: storage.data, postgres_url: storage.database_url };
    match command {
        Command::OnData(command) => run_on_data(&storage, command).await,
        Command::Backup { file } => backup::save(&storage, &file).await,
        Command::Restore { file } => backup::restore(&storage, &file).await,
        Command::Tournament(command) => tournaments::commands::run(command),
        Command::Puzzles(command) => puzzles::run(&storage, command).await,
        Command::Worker(options) => analysis::worker::run(options).await,
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "kempelen", &mut std::io::stdout());
            Ok(())
        }
    }
}

async fn run_on_data(storage: &Storage, command: DataCommand) -> Result<()> {
    let club = site::open(storage, command.if_missing()).await?;
    let outcome = match command {
        DataCommand::Serve(options) => serve::run(&club, storage, *options).await,
        DataCommand::Board(command) => boards::run(&club, command).await,
        DataCommand::Opponent(command) => opponents::run(&club, command).await,
        DataCommand::Archive(command) => archive::run(&club, command).await,
        DataCommand::FairPlay(command) => fair_play::run(&club, command).await,
        DataCommand::User(command) => accounts::run(&club, command).await,
        DataCommand::Token(command) => accounts::run_token(&club, command).await,
    };
    club.close().await;
    outcome
}
