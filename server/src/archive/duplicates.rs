//! The `duplicates` command.

use anyhow::{Result, ensure};
use kempelen_archive::view::Lookalike;
use kempelen_club::{Club, Principal};

use super::search::{line, print};

#[derive(clap::Args)]
pub struct Options {
    /// Only this collection [default: all of the club's]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Merge every pair: the first game takes the second's annotations, fuller tags and further moves
    #[arg(long)]
    merge: bool,
}

pub async fn run(club: &Club, Options { collection: wanted, merge }: Options) -> Result<()> {
    let (archive, principal) = (club.archive(), &Principal::CommandLine);
    let mut collections = archive.collections(principal).await?;
    collections.retain(|one| match &wanted {
        Some(name) => one.name.to_lowercase() == name.trim().to_lowercase() || name.trim().parse() == Ok(one.id),
        None => !one.personal && !one.site,
    });
    ensure!(wanted.is_none() || !collections.is_empty(), "there is no such collection");
    for collection in collections {
        let mut found = archive.lookalikes(principal, collection.id).await?;
        if !merge {
            let pair = |Lookalike { original, copy }| format!("{}{}\n", line(original), line(copy));
            print(&found.pairs.into_iter().map(pair).collect::<String>())?;
            eprintln!("Pairs in {}: {}.", collection.name, found.total);
            continue;
        }
        let mut merged = 0;
        while !found.pairs.is_empty() {
            let pairs: Vec<_> = found.pairs.iter().map(|pair| (pair.original.id, pair.copy.id)).collect();
            archive.merge_games(principal, collection.id, &pairs).await?;
            merged += pairs.len();
            found = archive.lookalikes(principal, collection.id).await?;
        }
        println!("Pairs merged in {}: {merged}.", collection.name);
    }
    Ok(())
}
