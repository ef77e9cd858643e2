//! The archive through the club's public interface, on real databases.
#![allow(clippy::unwrap_used)]

mod access;
mod copies;
mod imports;
mod upkeep;

use kempelen_archive::view::{ImportCounts, Search};
use kempelen_club::archive::Destination;
use kempelen_club::{Club, Member, Principal};
use kempelen_testing::{HOME, PASSWORD, Site, import as import_into, until};

const OPERATOR: &Principal = &Principal::CommandLine;

/// Games that differ only in their round.
fn rounds(white: &str, rounds: std::ops::Range<usize>) -> String {
    rounds.map(|round| format!("[Round \"{round}\"]\n[White \"{white}\"]\n\n1. e4 e5 1-0\n\n")).collect()
}

fn named(collection: &str, private: bool) -> Destination {
    Destination { collection: Some(collection.to_owned()), private }
}

fn counts(imported: u64, duplicates: u64, rejected: u64) -> ImportCounts {
    ImportCounts { imported, duplicates, rejected, ..ImportCounts::default() }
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

/// A finished game reaches the archive through the outbox.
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
