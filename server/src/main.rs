//! The `kempelen` program: the site's server, and the commands that manage it.
#![recursion_limit = "256"]

mod accounts;
mod archive;
mod boards;
mod lichess;
mod serve;
mod video;
mod web;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use kempelen_club::{Club, Storage};
use tracing_subscriber::EnvFilter;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    storage: StorageOptions,
    #[command(subcommand)]
    command: Command,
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
    /// Run the site
    Serve(serve::Options),
    /// Manage accounts
    #[command(subcommand)]
    User(accounts::UserCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(accounts::TokenCommand),
    /// Manage robot boards
    #[command(subcommand)]
    Board(boards::Command),
    #[command(flatten)]
    Archive(archive::Command),
}

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_env("KEMPELEN_LOG").unwrap_or_else(|_| "warn,kempelen=info".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_ansi(stderr().is_terminal()).init();
    match run(cli).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("kempelen: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { storage, command }: Cli) -> Result<()> {
    let storage = Storage { folder: storage.data, postgres_url: storage.database_url };
    let club = Club::open(&storage).await?;
    let outcome = match command {
        Command::Serve(options) => serve::run(&club, &storage, options).await,
        Command::Board(command) => boards::run(&club, command).await,
        Command::Archive(command) => archive::run(&club, command).await,
        Command::User(command) => accounts::run(&club, command).await,
        Command::Token(command) => accounts::run_token(&club, command).await,
    };
    club.close().await;
    outcome
}
