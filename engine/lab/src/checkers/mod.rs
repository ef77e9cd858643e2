//! The lab's commands for checkers, on the trainer and the match runner that chess has.

mod book;
mod entrant;
mod matches;
mod self_play;
mod training;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use kempelen_checkers_engine::network::Weights;
use kempelen_checkers_engine::tables::{MAX_PIECES, Tables};

use crate::{files, progress};

#[derive(clap::Subcommand)]
pub enum Command {
    Generate(self_play::Args),
    Train(training::Args),
    Match(Box<matches::Args>),
    Book(book::Args),
}

impl Command {
    pub fn run(&self) -> Result<()> {
        match self {
            Command::Generate(args) => self_play::run(args),
            Command::Train(args) => training::run(args),
            Command::Match(args) => matches::run(args),
            Command::Book(args) => book::run(args),
        }
    }
}

#[derive(clap::Args)]
struct Endgames {
    /// The folder for the endgame tables, which are made if they are not there [default: play without]
    #[arg(long)]
    tables: Option<PathBuf>,
}

impl Endgames {
    fn open(&self) -> Result<Option<Arc<Tables>>> {
        let Some(folder) = &self.tables else { return Ok(None) };
        if let Some(tables) = Tables::load(folder) {
            return Ok(Some(Arc::new(tables)));
        }
        let bar = progress::bar(100, "percent of the endgame tables");
        let show = |done: f32| {
            bar.set_position((100.0 * done) as u64);
            true
        };
        let tables = Tables::generate(MAX_PIECES, show).expect("nothing calls it off");
        bar.finish_and_clear();
        tables.save(folder)?;
        Ok(Some(Arc::new(tables)))
    }
}

fn read_weights(path: &Path) -> Result<Arc<Weights>> {
    Ok(Arc::new(Weights::from_bytes(&files::read(path)?).with_context(|| format!("cannot use {}", path.display()))?))
}
