use kempelen_engine::InstructionSet;
use kempelen_engine::nnue::{Network, NetworkError, Shape};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::{LIVELY_STARTS, position, random_game};

/// Weights over their whole range, so that sums wrap and every lane clips.
fn extreme_network(hidden: usize, random: &mut StdRng) -> Network {
    let layers = Shape::CHESS.layers(hidden);
    let weight = |index| if layers.heads.contains(&index) { random.random_range(-127..=127) } else { random.random() };
    Network::from_weights(Shape::CHESS, hidden, &(0..layers.head_biases.end).map(weight).collect::<Vec<_>>()).unwrap()
}

#[test]
fn incremental_sums_on_every_instruction_set_equal_fresh_scalar_ones() {
    let mut random = StdRng::seed_from_u64(1);
    let sets = InstructionSet::available();
    assert_eq!(sets[0].name(), "scalar");
    for network in
        [Network::embedded(), extreme_network(64, &mut random).into(), extreme_network(320, &mut random).into()]
    {
        for start in LIVELY_STARTS.repeat(8) {
            let (positions, moves) = random_game(start, 120, &mut random);
            let expected: Vec<i32> = positions.iter().map(|position| network.evaluate(sets[0], position)).collect();
            for &set in &sets {
                assert_eq!(network.evaluate_line(set, &positions, &moves), expected, "{} from {start}", set.name());
            }
        }
    }
}

#[test]
fn swapping_colours_or_wings_changes_nothing() {
    let score = |fen| Network::embedded().evaluate(InstructionSet::fastest(), &position(fen));
    let original = score("6k1/5ppp/1n6/8/2P5/8/1R3PP1/2K5 w - -");
    assert_eq!(score("2k5/1r3pp1/8/2p5/8/1N6/5PPP/6K1 b - -"), original);
    assert_eq!(score("1k6/ppp5/6n1/8/5P2/8/1PP3R1/5K2 w - -"), original);
}

#[test]
fn the_embedded_network_has_learnt_what_pieces_are_worth() {
    let without = |officers: &str, pawns: &str| {
        let fen = format!("{officers}/{pawns}/8/8/8/8/PPPPPPPP/RNBQKBNR w - -");
        Network::embedded().evaluate(InstructionSet::fastest(), &position(&fen))
    };
    let leads = [
        without("rnbqkbnr", "pppppppp"),
        without("rnbqkbnr", "ppppp1pp"),
        without("r1bqkbnr", "pppppppp"),
        without("rnb1kbnr", "pppppppp"),
    ];
    assert!(leads[0].abs() < 150 && leads.windows(2).all(|pair| pair[0] + 50 < pair[1]), "{leads:?}");
}

#[test]
fn a_file_of_the_first_format_opens_with_no_relations() {
    let mut bytes = extreme_network(64, &mut StdRng::seed_from_u64(3)).to_bytes();
    let relations = 12..12 + 2 * Shape::CHESS.layers(64).relations.end;
    bytes[relations.clone()].fill(0);
    let network = Network::from_bytes(&bytes).unwrap();
    bytes[8] = 1;
    bytes.drain(relations);
    assert_eq!(Network::from_bytes(&bytes), Ok(network));
}

#[test]
fn no_relation_depends_on_colour_or_wing() {
    let (network, mut random) = (extreme_network(64, &mut StdRng::seed_from_u64(4)), StdRng::seed_from_u64(5));
    let score = |board: &str, turn: char| {
        network.evaluate(InstructionSet::fastest(), &position(&format!("{board} {turn} - -")))
    };
    for start in LIVELY_STARTS.repeat(4) {
        for fen in random_game(start, 150, &mut random).0.iter().map(|position| position.to_fen()) {
            let (board, rest) = fen.split_once(' ').unwrap();
            let (turn, other) = if rest.starts_with('w') { ('w', 'b') } else { ('b', 'w') };
            let mirrored: Vec<String> = board.split('/').map(|rank| rank.chars().rev().collect()).collect();
            let recolour = |c: char| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
            let swapped: Vec<String> = board.rsplit('/').map(|rank| rank.chars().map(recolour).collect()).collect();
            assert_eq!(score(&mirrored.join("/"), turn), score(board, turn), "{fen}");
            assert_eq!(score(&swapped.join("/"), other), score(board, turn), "{fen}");
        }
    }
}

#[test]
fn a_network_file_reads_back_and_each_kind_of_damage_is_named() {
    let network = extreme_network(64, &mut StdRng::seed_from_u64(2));
    let bytes = network.to_bytes();
    assert_eq!(Network::from_bytes(&bytes), Ok(network));
    assert_eq!(Network::from_bytes(&bytes[..bytes.len() - 2]), Err(NetworkError::Length(64)));
    for (offset, byte, error) in [
        (0, b'X', NetworkError::NotANetwork),
        (8, 3, NetworkError::Version(3)),
        (10, 65, NetworkError::HiddenSize(65)),
        (bytes.len() - 17, 0x40, NetworkError::WeightRange),
    ] {
        let mut damaged = bytes.clone();
        damaged[offset] = byte;
        assert_eq!(Network::from_bytes(&damaged), Err(error));
    }
}
