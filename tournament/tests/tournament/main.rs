#![allow(clippy::unwrap_used)]

mod dutch;
mod matching;
mod other_systems;
mod standings;
mod trf;

use std::path::PathBuf;

use kempelen_tournament::{Entry, Pairing, Player, Score, System, Tournament};
use rand::Rng;

/// The files of one kind in a folder of the test data.
fn data_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let data = PathBuf::from(std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA is set"));
    let files = std::fs::read_dir(data.join("tournaments").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = files.filter(|path| path.to_str().unwrap().ends_with(extension)).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// The tournament whose answers are in this file.
fn tournament_beside(answers: &std::path::Path) -> Tournament {
    let path = answers.with_extension("").with_extension("trf");
    let tournament = kempelen_tournament::trf::read(&std::fs::read_to_string(&path).unwrap());
    tournament.unwrap_or_else(|error| panic!("{path:?}: {error}"))
}

fn field(system: System, players: u16) -> Tournament {
    let player = |number| Player { rating: Some(2500 - number), ..Player::new(number, &format!("Player {number}")) };
    Tournament::new(system, (1..=players).map(player).collect())
}

fn by_number(tournament: &Tournament, pairing: &Pairing) -> Vec<[u16; 2]> {
    let number = |player: usize| tournament.players[player].number;
    pairing.games.iter().map(|game| game.map(number)).chain(pairing.byes.iter().map(|&it| [number(it), 0])).collect()
}

/// `result` gives White's score.
fn play(tournament: &mut Tournament, round: usize, pairing: &Pairing, mut result: impl FnMut([usize; 2]) -> Score) {
    for &game in &pairing.games {
        let white = result(game);
        tournament.set_game(round, game, Some([white, [Score::Win, Score::Draw, Score::Loss][white as usize]]));
    }
    pairing.byes.iter().for_each(|&player| tournament.players[player].set(round, Entry::PairingBye));
}

fn any_score(random: &mut impl Rng) -> Score {
    [Score::Win, Score::Draw, Score::Loss][random.random_range(0..3)]
}
