//! PGN in and out, through the public API.

mod copies;
mod corpus;
mod generated;
mod layout;
mod rejections;
mod spellings;
mod streams;
mod writing;

use kempelen_archive::{Game, ReadError, Reader, Rejection};

const GAME: &str = "[Event \"Harbour Cup\"]\n[Date \"2020.05.17\"]\n[White \"Lind, Vera\"]\n[Black \"Okoro, Ben\"]\n\
                    [Result \"1-0\"]\n\n1. e4 e5 2. Nf3 { the usual } Nc6\n3. Bb5 a6 1-0\n\n";

fn read_only(input: &[u8]) -> (Vec<Game>, Vec<Rejection>) {
    let (mut games, mut rejections) = (Vec::new(), Vec::new());
    for game in Reader::new(input) {
        match game {
            Ok(game) => games.push(game),
            Err(ReadError::Rejected(rejection)) => rejections.push(rejection),
            Err(error) => panic!("{error}"),
        }
    }
    (games, rejections)
}

/// Reads the input, and checks that its games survive being written and read again.
#[track_caller]
fn read(input: impl AsRef<[u8]>) -> (Vec<Game>, Vec<Rejection>) {
    let (games, rejections) = read_only(input.as_ref());
    let export: String = games.iter().map(Game::to_pgn).collect();
    let (again, lost) = read_only(export.as_bytes());
    assert!(again == games && lost.is_empty(), "the export reads differently: {lost:?}\n{export}");
    (games, rejections)
}

#[track_caller]
fn games(input: impl AsRef<[u8]>) -> Vec<Game> {
    let (games, rejections) = read(&input);
    assert_eq!(rejections, [], "in {}", String::from_utf8_lossy(input.as_ref()));
    games
}

#[track_caller]
fn game(input: impl AsRef<[u8]>) -> Game {
    let mut games = games(&input);
    assert_eq!(games.len(), 1, "in {}", String::from_utf8_lossy(input.as_ref()));
    games.remove(0)
}

/// The exported moves of the one game in the input, on one line.
#[track_caller]
fn movetext(input: &str) -> String {
    let export = game(input).to_pgn();
    export.split_once("\n\n").expect("a blank line follows the tags").1.trim().replace('\n', " ")
}
