//! The engine as its users see it. One test program, since each takes seconds to link.
//!
//! Ignored tests read the folder that `KEMPELEN_TEST_DATA` names.

// The helpers are test code too, which the lint's own exemption misses.
#![allow(clippy::unwrap_used)]

mod board;
mod endings;
mod human;
mod levels;
mod network;
mod program;
mod search;
mod uci;

use std::path::PathBuf;

use kempelen_engine::board::{Move, Position};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

fn data_path(name: &str) -> PathBuf {
    let folder = std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA names the folder of test data");
    PathBuf::from(folder).join("engine").join(name)
}

fn data(name: &str) -> String {
    std::fs::read_to_string(data_path(name)).unwrap()
}

fn position(fen: &str) -> Position {
    Position::from_fen(fen).unwrap()
}

/// Starts that soon reach castling of every shape, promotions and captures in passing.
const LIVELY_STARTS: [&str; 6] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w HAha - 0 1",
    "1r3kr1/P6P/4q3/8/8/3Q4/p6p/1R3KR1 b GBgb - 0 1",
    "qr1k1r1r/8/8/8/8/8/8/QR1K1R1R w FBfb - 0 1",
    "3r4/1p1p1p2/8/K1P1P1Pr/R1p1p1pk/8/1P1P1P2/b7 w - - 0 1",
];

/// A game of random moves: its positions, and the moves between them.
fn random_game(start: &str, plies: usize, random: &mut StdRng) -> (Vec<Position>, Vec<Move>) {
    let (mut positions, mut moves) = (vec![position(start)], Vec::new());
    while let Some(&mv) = positions[moves.len()].legal_moves().choose(random).filter(|_| moves.len() < plies) {
        positions.push(positions[moves.len()].play(mv));
        moves.push(mv);
    }
    (positions, moves)
}
