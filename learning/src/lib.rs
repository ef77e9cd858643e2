//! Studies and their edits, exercises, puzzles and insights, as the browser and the server share them. Nothing here
//! does I/O or searches.

pub mod drill;
pub mod edit;
pub mod insights;
pub mod lessons;
mod merge;
pub mod notes;
pub mod puzzles;
pub mod study;

use kempelen_analysis::MainLine;
use kempelen_archive::{Game, Ply};

/// A random number that a page sends with a request, so that the server does it once however often it arrives.
pub type Nonce = i64;

pub fn main_line(game: &Game) -> MainLine {
    let mut positions = vec![game.start().clone()];
    for (index, ply) in game.plies().iter().enumerate() {
        let mut next = positions[index].clone();
        ply.play_on(&mut next);
        positions.push(next);
    }
    MainLine { positions, moves: game.plies().iter().map(Ply::chess_move).collect() }
}

#[cfg(test)]
fn steps_of(pgn: &str) -> Vec<kempelen_archive::view::Step> {
    kempelen_archive::Reader::new(format!("{pgn} *").as_bytes()).next().unwrap().unwrap().steps()
}
