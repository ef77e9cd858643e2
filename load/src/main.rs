//! Puts a server of its own under load, on loopback and for a set time. `docs/benchmarks.md` has the figures.

mod arena;
mod event;
mod fan_out;
mod flood;
mod site;
mod table;
mod timings;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
struct Options {
    /// The `kempelen` program, built for release
    #[arg(long, default_value = "target/release/kempelen")]
    program: PathBuf,
    #[command(subcommand)]
    scenario: Scenario,
}

#[derive(Subcommand)]
enum Scenario {
    /// Many games at a move a second each, with spectators
    Event(event::Options),
    /// An arena, from its first pairings on
    Arena(arena::Options),
    /// One game's crowd, beside a bare broadcast to as many
    FanOut(fan_out::Options),
    /// The server of that bare broadcast
    #[command(hide = true)]
    Bare,
}

fn main() -> Result<()> {
    let Options { program, scenario } = Options::parse();
    // The clients keep to one thread, so that they take no more than a core from the server.
    let mut runtime = match scenario {
        Scenario::Bare => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(async {
        match scenario {
            Scenario::Event(options) => event::run(&program, options).await,
            Scenario::Arena(options) => arena::run(&program, options).await,
            Scenario::FanOut(options) => fan_out::run(&program, options).await,
            Scenario::Bare => fan_out::serve_bare().await,
        }
    });
    runtime.shutdown_background();
    outcome
}
