//! The archive's commands and routes.

mod duplicates;
mod import;
pub mod routes;
mod search;

use anyhow::Result;
use kempelen_archive::Encoding;
use kempelen_club::Club;

pub use self::routes::{download, routes};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add PGN or PDN files, or Scid or ChessBase databases, to the archive
    Import(import::Options),
    /// Print the archive as PGN, in the order of import
    Export(Box<search::Filters>),
    /// Print the archive's games of checkers as PDN
    ExportCheckers(crate::checkers::Filters),
    /// Print the archive's games that match, or their number
    Search(Box<search::Options>),
    /// List or merge the archive's games that look like copies of others
    Duplicates(duplicates::Options),
}

pub async fn run(club: &Club, command: Command) -> Result<()> {
    match command {
        Command::Import(options) => import::run(club, options).await,
        Command::Export(filters) => search::export(club, *filters).await,
        Command::ExportCheckers(filters) => crate::checkers::print(club, filters).await,
        Command::Search(options) => search::run(club, *options).await,
        Command::Duplicates(options) => duplicates::run(club, options).await,
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding, String> {
    // People write `latin-1` and `utf_8`, where the standard has `latin1` and `utf-8`.
    let spellings = [name.replace('_', "-"), name.replace(['-', '_'], ""), name.to_owned()];
    let known = spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    known.ok_or_else(|| format!("\"{name}\" is not a known encoding; try one such as windows-1250, latin1 or utf-16le"))
}
