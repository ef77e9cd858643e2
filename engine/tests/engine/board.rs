use kempelen_engine::board::{Ending, FenError, Game, Move, Notation, Position};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position as _};

use crate::{LIVELY_STARTS, data, position, random_game};

/// Larger counts would take minutes in all, and find nothing that these miss.
const MAX_PERFT_COUNT: u64 = 1_000_000;

#[test]
fn random_games_agree_with_shakmaty_at_every_move() {
    let mut random = StdRng::seed_from_u64(1);
    for start in LIVELY_STARTS.repeat(60) {
        let mut oracle: Chess = start.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap();
        let (positions, moves) = random_game(start, 100, &mut random);
        for (ours, mv) in positions.iter().zip(moves) {
            let fen = ours.to_fen();
            assert_eq!(fen, Fen::from_position(&oracle, EnPassantMode::Legal).to_string());
            assert_eq!(&position(&fen), ours, "hashes and pins, kept move by move, equal fresh ones");
            assert_eq!(ours.has_insufficient_material(), oracle.is_insufficient_material(), "{fen}");
            let mut legal: Vec<_> = ours.legal_moves().iter().map(|mv| mv.to_uci(Notation::Chess960)).collect();
            let mut expected: Vec<_> =
                oracle.legal_moves().iter().map(|mv| mv.to_uci(CastlingMode::Chess960).to_string()).collect();
            legal.sort();
            expected.sort();
            assert_eq!(legal, expected, "{fen}");
            let uci: UciMove = mv.to_uci(Notation::Chess960).parse().unwrap();
            oracle.play_unchecked(uci.to_move(&oracle).unwrap());
        }
    }
}

#[test]
fn of_all_bit_patterns_exactly_the_generated_moves_are_legal() {
    let mut random = StdRng::seed_from_u64(2);
    for start in LIVELY_STARTS.repeat(3) {
        for position in random_game(start, 25, &mut random).0 {
            let mut generated: Vec<u16> = position.legal_moves().iter().map(|mv| mv.bits()).collect();
            generated.sort_unstable();
            let accepted = (1..=u16::MAX).filter(|&bits| position.is_legal(Move::from_bits(bits).unwrap()));
            assert_eq!(accepted.collect::<Vec<_>>(), generated, "{}", position.to_fen());
        }
    }
}

#[test]
fn perft_matches_the_published_counts() {
    assert_eq!(position(LIVELY_STARTS[0]).perft(5), 4_865_609);
    assert_eq!(position(LIVELY_STARTS[1]).perft(4), 4_085_603);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn perft_matches_the_standard_chess960_and_tricky_suites() {
    let mut checked = 0;
    let mut check = |fen: &str, depth_and_count: &str| {
        let (depth, count) = depth_and_count.trim().split_once(' ').unwrap();
        let count: u64 = count.parse().unwrap();
        if count <= MAX_PERFT_COUNT {
            assert_eq!(position(fen).perft(depth.parse().unwrap()), count, "{fen} at depth {depth}");
            checked += 1;
        }
    };
    for line in (data("perft/standard.epd") + "\n" + &data("perft/chess960.epd")).lines() {
        let mut fields = line.split(";D");
        let fen = fields.next().unwrap();
        fields.for_each(|field| check(fen, field));
    }
    let (tricky, mut fen) = (data("perft/tricky.perft"), "");
    for line in tricky.lines() {
        fen = line.strip_prefix("epd ").unwrap_or(fen);
        line.strip_prefix("perft ").into_iter().for_each(|field| check(fen, field));
    }
    assert!(checked > 4_000, "only {checked} counts were checked");
}

#[test]
fn exchanges_have_their_exact_values() {
    for (fen, uci, value) in [
        ("4k3/8/8/3p4/4P3/8/8/4K3 w - -", "e4d5", 100),
        ("4k3/8/4p3/3p4/8/8/3Q4/4K3 w - -", "d2d5", -800),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
        ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", -400),
        ("8/8/4k3/3p4/8/1B6/3R4/4K3 w - -", "d2d5", 100),
        ("3rk3/8/8/3pP3/8/8/8/3RK3 w - d6", "e5d6", 100),
        ("7r/P3k3/8/8/8/8/8/4K3 w - -", "a7a8q", -100),
        ("4k3/8/4p3/8/8/2N5/8/4K3 w - -", "c3d5", -300),
    ] {
        let (position, mv) = (position(fen), position(fen).parse_move(uci).unwrap());
        assert!(position.exchange_reaches(mv, value) && !position.exchange_reaches(mv, value + 1), "{uci} in {fen}");
    }
}

#[test]
fn castling_is_read_in_both_notations_and_a_plain_king_move_comes_first() {
    let usual = position("4k3/8/8/8/8/8/8/4K2R w K -");
    assert!(usual.parse_move("e1g1").unwrap().is_castling());
    assert_eq!(usual.parse_move("e1g1"), usual.parse_move("e1h1"));
    let shuffled = position("4k3/8/8/8/8/8/8/5K1R w H -");
    assert!(!shuffled.parse_move("f1g1").unwrap().is_castling());
    assert!(shuffled.parse_move("f1h1").unwrap().is_castling());
}

#[test]
fn each_bad_fen_names_its_fault() {
    for (fen, error) in [
        ("", FenError::FieldCount(0)),
        ("4k3/8/8/8/8/8/4K3 w - -", FenError::Board),
        ("4k4/8/8/8/8/8/8/4K3 w - -", FenError::Board),
        ("4k3/8/8/8/8/8/8/4K3 x - -", FenError::Turn("x".into())),
        ("4k3/8/8/8/8/8/8/4K3 w K -", FenError::Castling('K')),
        ("4k3/8/8/8/8/8/8/4K3 w - e6", FenError::EnPassant("e6".into())),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", FenError::Counter("-1".into())),
        ("8/8/8/8/8/8/8/4K3 w - -", FenError::Kings),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", FenError::PawnOnBackRank),
        ("rnbqkbnr/pppppppp/8/8/8/P7/PPPPPPPP/RNBQKBNR w - -", FenError::TooManyPieces),
        ("4k3/4R3/8/8/8/8/8/4K3 w - -", FenError::OppositeCheck),
    ] {
        assert_eq!(Position::from_fen(fen), Err(error), "{fen}");
    }
}

#[test]
fn a_damaged_fen_is_refused_or_playable() {
    let (mut random, mut accepted) = (StdRng::seed_from_u64(3), 0);
    let alphabet: Vec<char> = "pnbrqkPNBRQK0123456789/ -wacehAHé".chars().collect();
    for start in LIVELY_STARTS.repeat(3_000) {
        let mut letters: Vec<char> = start.chars().collect();
        for _ in 0..random.random_range(1..3) {
            letters[random.random_range(0..start.len())] = alphabet[random.random_range(0..alphabet.len())];
        }
        if let Ok(damaged) = Position::from_fen(&letters.into_iter().collect::<String>()) {
            assert_eq!(position(&damaged.to_fen()).perft(2), damaged.perft(2));
            accepted += 1;
        }
    }
    assert!(accepted > 500, "only {accepted} were accepted");
}

#[test]
fn games_end_by_each_rule() {
    for (fen, moves, ending) in [
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", Ending::Checkmate),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", Ending::FiftyMoves),
        ("7k/8/6K1/8/8/8/8/5Q2 w - -", "f1f7", Ending::Stalemate),
        ("7k/8/8/8/8/8/r7/KB6 w - -", "a1a2", Ending::InsufficientMaterial),
        (LIVELY_STARTS[0], "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8", Ending::Repetition),
    ] {
        let mut game = Game::new(position(fen));
        for uci in moves.split(' ') {
            assert_eq!(game.ending(), None);
            game.play_uci(uci).unwrap();
        }
        assert_eq!(game.ending(), Some(ending));
    }
}
