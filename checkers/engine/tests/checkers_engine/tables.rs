use std::cmp::Ordering;
use std::path::PathBuf;
use std::sync::Arc;

use kempelen_checkers::{Ending, Game};
use kempelen_checkers_engine::tables::{MAX_PIECES, Material, Tables};
use kempelen_checkers_engine::{Searcher, Setup};
use kempelen_engine::search::{Control, Limits};

use crate::{FOUR_PIECES, game};

fn data_table(name: &str) -> Vec<Vec<String>> {
    let folder = PathBuf::from(std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA is set"));
    let text = std::fs::read_to_string(folder.join("checkers/endgames").join(name)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

/// Whether the engine, to move, beats the longest defence under all the rules.
fn converts(tables: &Arc<Tables>, mut game: Game) -> bool {
    let (winner, limits) = (game.position().turn(), Limits { nodes: Some(100), ..Limits::default() });
    let mut searcher = Searcher::new(Setup { endgames: Some(tables.clone()), ..Setup::new(1) });
    while game.ending().is_none() {
        game.play(match game.position().turn() == winner {
            true => searcher.search(&game, &limits, Control::untimed()).best_move().unwrap(),
            false => tables.rank_moves(&game)[0].mv,
        });
    }
    game.ending() == Some(Ending::NoMove) && game.position().turn() != winner
}

#[test]
fn the_counts_are_the_published_ones() {
    for (pieces, expected) in
        [(2, [402, 2_370, 716]), (3, [87_305, 8_477, 100_250]), (4, [1_917_090, 1_717_922, 2_574_304])]
    {
        let slices =
            Material::all(pieces).into_iter().filter(|it| it.pieces() == pieces).map(|it| FOUR_PIECES.count(it));
        assert_eq!(slices.fold([0; 3], |sum, counts| [0, 1, 2].map(|index| sum[index] + counts[index])), expected);
    }
}

#[test]
fn first_position_is_won_unless_the_forty_moves_run_out() {
    let first_position = game("B:W21,K5:BK10,K14");
    assert!(converts(&FOUR_PIECES, first_position));

    // Two kings need some moves to drive one out of the double corner.
    let mut late = game("B:WK32:BK1,K2");
    assert_eq!(FOUR_PIECES.rank_moves(&late)[0].result, Ordering::Greater);
    for text in ["2-7", "32-28", "7-2", "28-32"].repeat(19) {
        late.play(late.position().parse_move(text).unwrap());
    }
    assert_eq!(FOUR_PIECES.rank_moves(&late)[0].result, Ordering::Equal);
}

#[test]
fn making_them_can_be_called_off_and_a_damaged_file_is_not_used() {
    assert!(Tables::generate(MAX_PIECES, |done| done < 0.001).is_none());
    let folder = tempfile::tempdir().unwrap();
    FOUR_PIECES.save(folder.path()).unwrap();
    assert!(Tables::load(folder.path()).is_none());
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn five_pieces_agree_with_the_reference_and_the_longest_wins_are_converted() {
    let folder = tempfile::tempdir().unwrap();
    Tables::generate(MAX_PIECES, |_| true).unwrap().save(folder.path()).unwrap();
    let tables = Arc::new(Tables::load(folder.path()).unwrap());
    for row in data_table("slices.tsv") {
        let number = |column: usize| row[column].parse::<u64>().unwrap();
        let material = Material { men: [1, 3].map(|at| number(at) as u32), kings: [2, 4].map(|at| number(at) as u32) };
        assert_eq!(tables.count(material), [7, 8, 6].map(number), "{material:?}");
        assert!(number(6) == 0 || converts(&tables, game(&row[10])), "{}", row[10]);
    }
    for row in data_table("samples.tsv") {
        let expected = ["loss", "draw", "win"].iter().position(|result| *result == row[1]).unwrap().cmp(&1);
        assert_eq!(tables.probe(game(&row[0]).position()), Some(expected), "{}", row[0]);
    }
}
