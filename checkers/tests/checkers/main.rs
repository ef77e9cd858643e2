#![allow(clippy::unwrap_used)]

mod pdn;
mod rules;

use std::path::PathBuf;

use kempelen_checkers::Position;

fn position(fen: &str) -> Position {
    Position::from_fen(fen).unwrap()
}

fn data_file(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA is set"));
    std::fs::read(folder.join("checkers").join(name)).unwrap()
}

fn data_text(name: &str) -> String {
    String::from_utf8_lossy(&data_file(name)).into_owned()
}

fn data_table(name: &str) -> Vec<Vec<String>> {
    data_text(name).lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}
