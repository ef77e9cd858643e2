//! The detector against the themes of Lichess's puzzles.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use kempelen_analysis::tactics::{self, Motif};
use kempelen_analysis::{after, legal_moves_of};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess};

/// For each motif, how often it was named rightly, was named, and was a theme.
fn tally<'a>(rows: impl Iterator<Item = &'a str>) -> BTreeMap<Motif, [u32; 3]> {
    let mut tally = BTreeMap::<Motif, [u32; 3]>::new();
    for row in rows {
        let fields: Vec<&str> = row.split(',').collect();
        let start: Chess = fields[1].parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        let moves = legal_moves_of(&start, &fields[2].split(' ').map(|uci| uci.parse().unwrap()).collect::<Vec<_>>());
        let named = tactics::find(&after(&start, moves[0]), Some(moves[0]), &moves[1..]);
        for motif in Motif::ALL {
            let is_named = named.iter().any(|tactic| tactic.motif == motif);
            let is_theme = fields[7].split(' ').any(|theme| theme == motif.theme());
            let counts = tally.entry(motif).or_default().iter_mut();
            counts
                .zip([is_named && is_theme, is_named, is_theme])
                .for_each(|(count, is_so)| *count += u32::from(is_so));
        }
    }
    tally
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn nine_in_ten_motifs_that_are_named_are_right() {
    let folder = std::env::var("KEMPELEN_TEST_DATA").unwrap();
    let file = std::fs::read_to_string(format!("{folder}/engine/puzzles/lichess_puzzles.csv")).unwrap();
    // The patterns were worked out on the other rows. A row with no length was never given its motifs, not even a mate.
    let is_tagged =
        |row: &&str| row.split([',', ' ']).any(|word| ["oneMove", "short", "long", "veryLong"].contains(&word));
    let mut tally = tally(file.lines().skip(2).step_by(2).filter(is_tagged));
    tally
        .iter()
        .for_each(|(motif, [right, named, themes])| println!("{motif:?}: {right} of {named} named, of {themes}"));
    // Mates are many and easy, and would hide the others' faults.
    tally.remove(&Motif::Mate);
    let [right, named] = [0, 1].map(|column| tally.values().map(|counts| counts[column]).sum::<u32>());
    assert!(named > 400 && right * 10 >= named * 9, "{right} of {named}");
}
