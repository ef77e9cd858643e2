//! The `kempelen-bridge` program.

mod board;
mod check;
mod journals;
mod keyboard;
mod peripherals;
mod play;
mod replay;
mod run;
#[cfg(unix)]
mod simulate;
mod terminal;
mod transcribe;

use std::{io::IsTerminal, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, Parser, Subcommand};
use kempelen_bridge::{CameraSettings, KeySource, Port, Robot, RobotKind, SenseSettings, Settings};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

/// Drives and watches a physical chess board, for a Kempelen site or on its own.
#[derive(Parser)]
#[command(name = "kempelen-bridge", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    board: BoardOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Connect the board to a site
    Run(run::Options),
    /// Play a game from a PGN file on the board
    Replay(replay::Options),
    /// Play the engine
    Play(play::Options),
    /// List the serial ports; with a port, home the robot and visit the board's corners; with a camera, try it
    Check(check::Options),
    /// Print the PGN of a filmed game
    Transcribe(transcribe::Options),
    /// Serve a simulated robot on a pseudo-terminal
    #[cfg(unix)]
    Simulate(simulate::Options),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Each flag overrides the settings file.
#[derive(Args)]
#[command(next_help_heading = "Board")]
struct BoardOptions {
    /// The settings file (TOML)
    #[arg(long, global = true, env = "KEMPELEN_BRIDGE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The kind of robot [default: knightr0]
    #[arg(long, global = true)]
    robot: Option<RobotKind>,
    /// The robot's serial port, such as /dev/ttyUSB0
    #[arg(long, global = true, value_name = "PATH")]
    port: Option<String>,
    /// [default: 9600 for knightr0, 115200 for grbl]
    #[arg(long, global = true, value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// The file that remembers where the pieces are
    #[arg(long, global = true, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// The camera: a device such as /dev/video0, an rtsp:// URL, a named pipe or a video file
    #[arg(long, global = true, value_name = "SOURCE")]
    camera: Option<String>,
    /// Read moves with the camera, and check the robot's
    #[arg(long, global = true)]
    see: bool,
    /// A sensor board: `terminal`, or a Linux input device such as /dev/input/event3
    #[arg(long, global = true, value_name = "SOURCE")]
    keys: Option<KeySource>,
}

impl BoardOptions {
    fn into_settings(self) -> Result<Settings> {
        let load = |path: PathBuf| Settings::load(&path).with_context(|| format!("settings file {}", path.display()));
        let file = self.config.map(load).transpose()?.unwrap_or_default();
        let settings = Settings {
            robot: self.robot.unwrap_or(file.robot),
            port: self.port.or(file.port),
            baud: self.baud.or(file.baud),
            journal: self.journal.or(file.journal),
            camera: CameraSettings { source: self.camera.or(file.camera.source.clone()), ..file.camera },
            senses: SenseSettings {
                camera: self.see || file.senses.camera,
                keys: self.keys.or(file.senses.keys.clone()),
                ..file.senses
            },
            ..file
        };
        let has_camera = settings.camera.source.is_some();
        ensure!(has_camera || !settings.senses.camera, "no camera is set to read moves with; give --camera");
        Ok(settings)
    }
}

fn serial_robot(settings: &Settings) -> Result<Robot> {
    let path =
        settings.port.clone().context("no serial port is set; give --port (`kempelen-bridge check` lists them)")?;
    Ok(Robot::new(settings, Port::Serial { path, baud: settings.baud.unwrap_or(settings.robot.default_baud()) }))
}

/// A token that is cancelled when the program is asked to end, so that it can finish its leg and free the magnet.
fn stop_on_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
            let (mut signal, stop) = (signal(kind)?, stop.clone());
            tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
        }
    }
    #[cfg(not(unix))]
    {
        let stop = stop.clone();
        tokio::spawn(async move { tokio::signal::ctrl_c().await.inspect(|()| stop.cancel()) });
    }
    Ok(stop)
}

// One worker may wait for the journal's disk while the other serves the socket.
#[tokio::main(worker_threads = 2)]
async fn main() -> Result<()> {
    let Cli { command, board } = Cli::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn"));
    let colours = std::io::stderr().is_terminal();
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).with_ansi(colours).init();
    let journal_of_run = journals::left_by_run(board.config.as_deref());
    let (mut settings, stop) = (board.into_settings()?, stop_on_signal()?);
    if let Command::Replay(_) | Command::Play(_) = command {
        settings.journal = settings.journal.or(journal_of_run);
    }
    match command {
        Command::Run(options) => run::main(options, settings, stop).await,
        Command::Replay(options) => replay::main(options, settings, stop).await,
        Command::Play(options) => play::main(options, settings, stop).await,
        Command::Transcribe(options) => transcribe::main(options, settings, stop).await,
        Command::Check(options) => check::main(options, settings, stop).await,
        #[cfg(unix)]
        Command::Simulate(options) => simulate::main(options, settings, stop).await,
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "kempelen-bridge", &mut std::io::stdout());
            Ok(())
        }
    }
}
