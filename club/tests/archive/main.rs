//! The archive through the club's public interface, on real databases.
#![allow(clippy::unwrap_used)]

mod access;
mod imports;
mod upkeep;

use std::fs::File;
use std::io::{Seek, Write};
use std::ops::ControlFlow;

use kempelen_archive::view::{ImportCounts, Search};
use kempelen_club::archive::{Destination, ImportError};
use kempelen_club::{Club, Member, Principal};
use kempelen_testing::{HOME, PASSWORD, Site, until};

const OPERATOR: &Principal = &Principal::CommandLine;

/// Games that differ only in their round.
fn rounds(white: &str, rounds: std::ops::Range<usize>) -> String {
    rounds.map(|round| format!("[Round \"{round}\"]\n[White \"{white}\"]\n\n1. e4 e5 1-0\n\n")).collect()
}

fn file(pgn: &str) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(pgn.as_bytes()).and_then(|()| file.rewind()).unwrap();
    file
}

fn named(collection: &str, private: bool) -> Destination {
    Destination { collection: Some(collection.to_owned()), private }
}

fn counts(imported: u64, duplicates: u64, rejected: u64) -> ImportCounts {
    ImportCounts { imported, duplicates, rejected }
}

async fn import_into(club: &Club, actor: &Principal, to: &Destination, pgn: &str) -> Result<ImportCounts, ImportError> {
    let mut import = club.archive().begin_import(actor, to).await?;
    assert!(import.add_file(file(pgn), None, |_| ControlFlow::Continue(())).await?.is_continue());
    let counts = import.counts();
    import.finish().await?;
    Ok(counts)
}

async fn import(club: &Club, actor: &Principal, pgn: &str) -> ImportCounts {
    import_into(club, actor, &Destination::default(), pgn).await.unwrap()
}

fn player(name: &str) -> Search {
    Search { player: name.to_owned(), ..Search::default() }
}

async fn count(club: &Club, actor: &Principal, name: &str) -> u64 {
    club.archive().count(actor, &player(name)).await.unwrap()
}

/// A server's search may answer from an index that is still catching up.
async fn until_count(club: &Club, name: &str, expected: u64) {
    until(async || count(club, OPERATOR, name).await == expected).await;
}

async fn export(club: &Club, actor: &Principal, search: &Search) -> String {
    let (mut export, mut pgn) = (club.archive().export(actor, search).await.unwrap(), String::new());
    while let Some(part) = export.next().await.unwrap() {
        pgn += &part;
    }
    pgn
}

async fn admin(site: &Site) -> Member {
    site.club.accounts().add_user("Admin", PASSWORD, true).await.unwrap();
    site.club
        .accounts()
        .member(&site.club.accounts().log_in("Admin", PASSWORD, HOME).await.unwrap())
        .await
        .unwrap()
        .unwrap()
}
