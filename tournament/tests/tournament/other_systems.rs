use std::collections::{HashMap, HashSet};

use kempelen_tournament::arena::{self, Outcome, Sheet, Waiting};
use kempelen_tournament::{Color, Entry, NoPairing, Score, System, round_robin};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::{any_score, by_number, data_files, field, play};

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn round_robins_follow_the_berger_tables() {
    let file = std::fs::read(&data_files("round-robin", "berger-tables.json")[0]).unwrap();
    for (players, table) in serde_json::from_slice::<HashMap<u16, Vec<Vec<[u16; 2]>>>>(&file).unwrap() {
        let all = field(System::RoundRobin, players);
        assert_eq!((0..).map_while(|round| Some(by_number(&all, &all.pair(round).ok()?))).collect::<Vec<_>>(), table);
    }
}

#[test]
fn in_a_double_round_robin_all_meet_with_each_colour_and_none_comes_thrice() {
    for players in 2..=14 {
        let (mut all, mut games) = (field(System::DoubleRoundRobin, players), HashSet::new());
        let rounds = round_robin::rounds(players.into(), all.system);
        for round in 0..rounds {
            let pairing = all.pair(round).unwrap();
            play(&mut all, round, &pairing, |_| Score::Draw);
            games.extend(pairing.games);
        }
        assert_eq!(
            (games.len(), all.pair(rounds)),
            (usize::from(players * (players - 1)), Err(NoPairing::NoMoreRounds))
        );
        for player in all.players.iter().filter(|_| players > 4) {
            let colors: Vec<_> = player.entries(rounds).map(|entry| entry.played().map(|it| it.1)).collect();
            assert!(colors.array_windows().all(|[a, b, c]| a != b || b != c), "{players}: {colors:?}");
        }
    }
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_and_replays_draws() {
    let mut cup = field(System::Knockout, 6);
    let mut next = |round, result: &dyn Fn([usize; 2]) -> Score| {
        let pairing = cup.pair(round).unwrap();
        play(&mut cup, round, &pairing, result);
        by_number(&cup, &pairing)
    };
    assert_eq!(
        next(0, &|[white, _]| if white == 3 { Score::Draw } else { Score::Loss }),
        [[4, 5], [3, 6], [1, 0], [2, 0]]
    );
    assert_eq!(next(1, &|_| Score::Draw), [[5, 4]]);
    assert_eq!(next(2, &|_| Score::Draw), [[4, 5]], "Armageddon");
    assert_eq!(next(3, &|_| Score::Win), [[5, 1], [6, 2]]);
    assert_eq!(next(4, &|_| Score::Win), [[6, 5]]);
    let ranks: Vec<_> = cup.standings(5).iter().map(|it| (it.player + 1, it.rank)).collect();
    assert_eq!(
        (ranks, cup.pair(5)),
        (vec![(6, 1), (5, 2), (1, 3), (2, 3), (3, 5), (4, 5)], Err(NoPairing::NoMoreRounds))
    );
}

#[test]
fn a_keizer_ladder_pairs_whoever_comes_and_pays_by_the_opponents_place() {
    let mut ladder = field(System::Keizer, 4);
    ladder.players[0].set(0, Entry::Absent(Score::Draw));
    let pairing = ladder.pair(0).unwrap();
    assert_eq!(by_number(&ladder, &pairing), [[2, 3], [4, 0]]);
    play(&mut ladder, 0, &pairing, |_| Score::Loss);
    let table: Vec<_> = ladder.standings(1).iter().map(|it| (it.player + 1, it.points)).collect();
    assert_eq!(table, [(3, 4.0 + 5.0), (1, 6.0 + 2.0), (2, 5.0), (4, 3.0 + 2.0)]);

    let (mut season, mut random) = (field(System::Keizer, 30), StdRng::seed_from_u64(1));
    for round in 0..25 {
        let absent = season.players.iter_mut().filter(|_| random.random_bool(0.3));
        absent.for_each(|player| player.set(round, Entry::Absent(Score::Loss)));
        let pairing = season.pair(round).unwrap();
        for &[white, black] in &pairing.games {
            assert!(season.players[white].entries(round).rev().take(6).all(|entry| entry.opponent() != Some(black)));
        }
        play(&mut season, round, &pairing, |_| any_score(&mut random));
    }
}

#[test]
fn an_arena_doubles_streaks_and_pays_nothing_for_easy_draws() {
    let (mut sheet, [w, d, l]) = (Sheet::default(), [Score::Win, Score::Draw, Score::Loss]);
    let games = [
        (w, 6, true),
        (w, 7, true),
        (w, 9, true),
        (d, 11, false),
        (l, 9, true),
        (d, 29, false),
        (d, 30, false),
        (w, 9, false),
        (d, 10, false),
    ];
    for (score, moves, went_berserk) in games {
        sheet.add(Outcome { score, moves, went_berserk, color: Color::White, opponents_rating: 1500 });
    }
    assert_eq!((&sheet.points[..], sheet.performance()), (&[2, 3, 5, 2, 0, 0, 1, 2, 0][..], Some(1666)));
}

#[test]
fn an_arena_pairs_neighbours_but_no_rematch_unless_two_are_alone() {
    let sheet = Sheet::default();
    let waiting = |player, last_opponent| Waiting { player, rank: player, rating: 1500, last_opponent, sheet: &sheet };
    let just_met = [waiting(0, Some(1)), waiting(1, Some(0))];
    assert_eq!((arena::pair(&just_met, 4), arena::pair(&just_met, 2)), (Vec::new(), vec![[0, 1]]));
    let five = [just_met[0], just_met[1], waiting(7, None), waiting(9, None), waiting(8, None)];
    let mut paired = arena::pair(&five, 5).concat();
    assert!(paired.chunks(2).all(|pair| pair[0] + pair[1] != 1));
    paired.sort();
    assert_eq!(paired, [0, 1, 7, 9], "the last to come waits");
}
