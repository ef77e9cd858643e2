//! The opening book, which `kempelen-lab checkers book` makes by our own analysis.

use std::collections::HashMap;
use std::sync::LazyLock;

use kempelen_checkers::{Move, Position};
use rand::seq::IndexedRandom;

/// The first line, which gives the format's version. Each other line is the moves to a position, a colon, and the moves
/// that are as good as any there.
pub const HEADING: &str = "Kempelen checkers book 1";

static BOOK: LazyLock<HashMap<Position, Vec<Move>>> = LazyLock::new(|| {
    let text = include_str!("../networks/book.txt").strip_prefix(HEADING).expect("the book is of this version");
    let legal = |position: &Position, text| position.parse_move(text).expect("the book's moves are legal");
    let entry = |(line, choices): (&'static str, &'static str)| {
        let position = line.split_whitespace().fold(Position::START, |at, text| at.play(legal(&at, text)));
        (position, choices.split_whitespace().map(|text| legal(&position, text)).collect())
    };
    text.lines().filter_map(|line| line.split_once(':')).map(entry).collect()
});

pub fn moves(position: &Position) -> &'static [Move] {
    BOOK.get(position).map_or(&[], Vec::as_slice)
}

pub fn choose(position: &Position, random: &mut impl rand::Rng) -> Option<Move> {
    moves(position).choose(random).copied()
}
