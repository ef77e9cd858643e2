//! Importing games, as the command does.

use std::io::{Seek, Write};
use std::ops::ControlFlow;

use kempelen_archive::import::Input;
use kempelen_archive::view::ImportCounts;
use kempelen_club::archive::{Destination, Reading};
use kempelen_club::{Club, Error, Principal};

pub fn pgn_file(pgn: &str) -> Vec<Input> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(pgn.as_bytes()).and_then(|()| file.rewind()).unwrap();
    vec![Input::new("games.pgn", file)]
}

pub async fn import(club: &Club, actor: &Principal, to: &Destination, pgn: &str) -> Result<ImportCounts, Error> {
    let mut import = club.archive().begin_import(actor, to).await?;
    assert!(import.add(pgn_file(pgn), Reading::default(), |_| ControlFlow::Continue(())).await?.is_continue());
    let counts = import.counts();
    import.finish().await.map(|_| counts)
}
