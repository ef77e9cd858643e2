use kempelen_tournament::{Entry, Score, System, TieBreak};

use crate::{data_files, field, tournament_beside};

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn every_tie_break_and_rank_is_the_references() {
    for path in ["generated", "round-robin", "real"].into_iter().flat_map(|folder| data_files(folder, ".tiebreaks.tsv"))
    {
        let (mut tournament, text) = (tournament_beside(&path), std::fs::read_to_string(&path).unwrap());
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
        let codes: Vec<&str> = rows[0][3..].iter().copied().take_while(|code| !code.ends_with("V2024")).collect();
        tournament.tie_breaks = TieBreak::list(&codes.join(",")).unwrap();
        for standing in tournament.standings(tournament.paired_rounds()) {
            let expected: Vec<Option<f64>> = rows[standing.player + 1][1..3 + codes.len()]
                .iter()
                .map(|it| it.parse().ok().filter(|_| *it != "-0"))
                .collect();
            let found = [vec![Some(standing.rank as f64), Some(standing.points)], standing.tie_breaks].concat();
            assert_eq!(found, expected, "{path:?}, player {}: {codes:?}", standing.player + 1);
        }
    }
}

#[test]
fn unplayed_rounds_count_against_a_dummy_and_a_withdrawal_as_draws() {
    let (win, mut swiss) = (Some([Score::Win, Score::Loss]), field(System::Swiss, 4));
    swiss.set_game(0, [0, 2], win);
    swiss.set_game(0, [1, 3], win);
    swiss.set_game(1, [1, 0], win);
    swiss.players[2].set(1, Entry::PairingBye);
    swiss.tie_breaks = TieBreak::list("bh, BH-C1").unwrap();
    let table: Vec<_> = swiss.standings(2).into_iter().map(|it| (it.player, it.points, it.tie_breaks)).collect();
    let row = |player, points, whole, cut| (player, points, vec![Some(whole), Some(cut)]);
    assert_eq!(table, [row(1, 2.0, 1.5, 1.0), row(0, 1.0, 3.0, 2.0), row(2, 1.0, 2.0, 1.0), row(3, 0.0, 2.0, 2.0)]);
    assert!(TieBreak::list("BH,DE/C1").unwrap_err().to_string().starts_with("\"DE/C1\" is not a tie-break"));
}
