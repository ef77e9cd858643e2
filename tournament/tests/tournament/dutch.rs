use kempelen_tournament::{Acceleration, Breach, Color, Entry, Forbidden, NoPairing, Pairing, Points, Score, System};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::{any_score, by_number, data_files, field, play, tournament_beside};

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn every_round_of_the_reference_tournaments_is_paired_alike() {
    for path in data_files("generated", ".pairings.json") {
        let tournament = tournament_beside(&path);
        let expected: Vec<Vec<[u16; 2]>> = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        for (round, expected) in expected.iter().enumerate() {
            assert_eq!(
                &by_number(&tournament, &tournament.pair(round).unwrap()),
                expected,
                "{path:?}, round {}",
                round + 1
            );
        }
    }
    for path in data_files("rule-cases", ".next-round.txt") {
        let (tournament, text) = (tournament_beside(&path), std::fs::read_to_string(&path).unwrap());
        let expected: Vec<u16> = text.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect();
        assert_eq!(by_number(&tournament, &tournament.pair(tournament.paired_rounds()).unwrap()).concat(), expected);
    }
}

#[test]
fn everyone_present_is_paired_once_and_within_the_rules() {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..40 {
        let mut swiss = field(System::Swiss, random.random_range(14..40));
        for round in 0..6 {
            let absent = swiss.players.iter_mut().filter(|_| random.random_bool(0.08));
            absent.for_each(|player| player.set(round, Entry::Absent(Score::Draw)));
            let pairing = swiss.pair(round).unwrap();
            let mut paired = [pairing.games.concat(), pairing.byes.clone()].concat();
            paired.sort();
            assert_eq!((paired, swiss.breaches(round, &pairing)), (swiss.present(round), Vec::new()));
            play(&mut swiss, round, &pairing, |_| any_score(&mut random));
        }
    }
}

#[test]
fn it_says_when_no_pairing_is_legal_and_what_one_by_hand_breaks() {
    let mut swiss = field(System::Swiss, 3);
    for round in 0..3 {
        let pairing = swiss.pair(round).unwrap();
        play(&mut swiss, round, &pairing, |_| Score::Draw);
    }
    assert_eq!(swiss.pair(3), Err(NoPairing::NoneIsLegal));
    assert_eq!(swiss.pair(4), Err(NoPairing::RoundMissing(4)));
    let by_hand = Pairing { games: vec![[0, 1]], byes: vec![2] };
    assert_eq!(swiss.breaches(3, &by_hand), [Breach::Rematch([0, 1]), Breach::SecondBye(2)]);

    let mut swiss = field(System::Swiss, 4);
    swiss.set_game(0, [0, 1], None);
    swiss.set_game(1, [0, 2], None);
    let breaches = swiss.breaches(2, &Pairing { games: vec![[0, 3]], byes: Vec::new() });
    assert_eq!(breaches, [Breach::ThirdInARow(0, Color::White), Breach::ColorDifference(0, Color::White)]);
}

#[test]
fn acceleration_and_forbidden_pairs_change_the_first_round() {
    let mut swiss = field(System::Swiss, 8);
    swiss.accelerations.push(Acceleration { points: Points(10), rounds: 0..=1, players: 0..=3 });
    assert_eq!(by_number(&swiss, &swiss.pair(0).unwrap()), [[1, 3], [4, 2], [5, 7], [8, 6]]);
    swiss.forbidden.push(Forbidden { rounds: 0..=0, players: vec![0, 2] });
    assert_eq!(by_number(&swiss, &swiss.pair(0).unwrap())[..2], [[1, 4], [3, 2]]);
}
