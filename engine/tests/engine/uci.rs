use kempelen_engine::board::Position;
use kempelen_engine::nnue::{Network, Shape};
use kempelen_engine::uci;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use shakmaty::fen::Fen;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position as _};

use crate::program::Program;
use crate::{LIVELY_STARTS, position};

const CASTLING_MATES: &str = "position fen 8/8/B7/6N1/8/8/7Q/k3K2R w K - 0 1";

#[test]
fn every_announced_option_takes_its_own_default() {
    let mut program = Program::start();
    let greeting = program.replies("uci");
    assert!(greeting.starts_with("id name Kempelen") && greeting.ends_with("uciok"));
    let options: Vec<_> =
        greeting.lines().filter_map(|line| line.strip_prefix("option ")?.split_once(" type ")).collect();
    assert_eq!(options.len(), 15);
    for (name, rest) in options {
        let default = rest.split(' ').nth(2).unwrap_or_default();
        assert_eq!(program.replies(&format!("setoption {name} value {default}")), "");
    }
}

#[test]
fn perft_ends_with_its_total() {
    assert!(Program::start().replies("position startpos\ngo perft 3").ends_with("\nNodes searched: 8902"));
}

#[test]
fn mates_are_reported_and_castling_follows_the_variant() {
    let mut program = Program::start();
    let lines = program.search(&format!("setoption name UCI_ShowWDL value true\n{CASTLING_MATES}\ngo mate 1"));
    assert!(lines[lines.len() - 2].contains("score mate 1 wdl 1000 0 0"), "{lines:?}");
    assert_eq!(lines[lines.len() - 1], "bestmove e1g1");
    assert_eq!(program.best_move("setoption name UCI_Chess960 value true\ngo depth 4"), "e1h1");
    assert_eq!(
        program.search(&format!("{CASTLING_MATES} moves e1h1\ngo depth 4")),
        ["info depth 0 score mate 0", "bestmove 0000"]
    );
}

#[test]
fn searchmoves_and_multipv_choose_the_lines() {
    let lines = Program::start().search("setoption name MultiPV value 5\ngo searchmoves a2a3 h2h4 depth 5");
    let first_move = |line: &String| line.split_once(" pv ").unwrap().1[..4].to_owned();
    let mut last: Vec<String> = lines.iter().rev().skip(1).take(2).map(first_move).collect();
    last.sort();
    assert_eq!(last, ["a2a3", "h2h4"]);
    assert!(!lines.concat().contains("multipv 3"));
}

#[test]
fn infinite_and_pondering_searches_hold_their_move_until_asked() {
    let mut program = Program::start();
    for (go, release) in [("go infinite depth 2", "stop"), ("go ponder depth 2 wtime 50 btime 50", "ponderhit")] {
        program.send(format!("{CASTLING_MATES}\n{go}"));
        program.read_until("info depth 2");
        std::thread::sleep(std::time::Duration::from_millis(100));
        assert!(!program.replies("").contains("bestmove"));
        assert_eq!(program.best_move(release), "e1g1");
    }
}

#[test]
fn several_threads_search_and_stop() {
    let mut program = Program::start();
    program.send(format!("setoption name Threads value 3\nposition fen {}\ngo infinite", LIVELY_STARTS[1]));
    program.read_until("info depth 10");
    assert!(!program.replies("").contains("bestmove"));
    for command in ["stop", "go nodes 20000", "go wtime -5 btime 0"] {
        assert!(position(LIVELY_STARTS[1]).parse_move(&program.best_move(command)).is_some());
    }
}

#[test]
fn the_end_of_input_lets_a_limited_search_finish_and_stops_an_endless_one() {
    for (go, last_words) in [("go depth 9", "info depth 9 "), ("go infinite", "bestmove")] {
        let mut program = Program::start();
        program.send(go);
        program.close_input();
        assert!(program.read_until("bestmove").concat().contains(last_words));
    }
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let mut program = Program::start();
    program.send(CASTLING_MATES);
    let not_a_network = format!("setoption name EvalFile value {}/Cargo.toml", env!("CARGO_MANIFEST_DIR"));
    let no_tables = format!("setoption name SyzygyPath value {}", env!("CARGO_MANIFEST_DIR"));
    for (command, cause) in [
        ("go perft 99", "depth 12 at most"),
        ("setoption name Hash value 0", "between 1 and"),
        ("setoption name Colour value red", "no option \"Colour\""),
        ("setoption name futility_depth value 99", "between 0 and"),
        ("setoption name BookFile value no-such-book", "no-such-book"),
        (&not_a_network, "not a Kempelen network"),
        (&no_tables, "no Syzygy tables"),
        (&"x".repeat(3 << 20), "bytes long at most"),
        ("castle", "no command \"castle\""),
    ] {
        let replies = program.replies(command);
        assert!(replies.starts_with("info string ") && replies.contains(cause), "{cause}: {replies}");
    }
    assert_eq!(program.best_move("go depth 3"), "e1g1");
}

#[test]
fn a_refused_position_is_named_and_gets_no_move() {
    let mut program = Program::start();
    for (command, cause) in [
        ("position fen 8/8/8/8/8/8/8/8 w - -", "exactly one king"),
        ("position startpos moves e2e4 e7e4", "\"e7e4\" is not a legal move"),
        ("position fen 4k3/8/8/8/8/8/8/r3K3 w - - 0 1 moves 0000", "\"0000\" is not a legal move"),
        ("position", "startpos"),
        (&format!("position startpos moves {}", "g1f3 g8f6 f3g1 f6g8 ".repeat(60_000)), "bytes long at most"),
    ] {
        assert_eq!(program.best_move(&format!("{CASTLING_MATES}\ngo depth 3")), "e1g1");
        assert!(program.replies(command).contains(cause), "{cause}");
        assert_eq!(program.best_move("go wtime 1000 btime 1000"), "0000", "{cause}");
    }
}

#[test]
fn positions_are_read_as_interfaces_send_them() {
    for (sent, meant) in [
        ("fen 4k3/8/8/8/8/8/8/R4K1R w KQkq - 3 9", "4k3/8/8/8/8/8/8/R4K1R w - - 3 9"),
        ("fen r3k1r1/8/8/8/8/8/8/4K2R b KQkq e3 0 1", "r3k1r1/8/8/8/8/8/8/4K2R b Kq - 0 1"),
        ("fen 4k3/8/8/3pP3/8/8/8/4K3 w - d6", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1"),
        ("fen 4k3/8/8/8/8/8/8/4K2R", "4k3/8/8/8/8/8/8/4K2R w - - 0 1"),
        ("fen 4k3/8/8/8/8/8/8/4K2R b", "4k3/8/8/8/8/8/8/4K2R b - - 0 1"),
        ("fen 4k3/8/8/8/8/8/8/4K2R w K - acd 20; bm O-O; hmvc 7; id \"a b\";", "4k3/8/8/8/8/8/8/4K2R w K - 7 1"),
        ("fen 4k3/8/8/8/8/8/8/R4K1R w HA - 0 1", "4k3/8/8/8/8/8/8/R4K1R w KQ - 0 1"),
        ("fen 7k/P7/8/8/8/8/8/4K3 b - - 0 1 moves 0000 a7a8Q", "Q6k/8/8/8/8/8/8/4K3 b - - 0 1"),
    ] {
        let words: Vec<&str> = sent.split(' ').collect();
        assert_eq!(uci::parse_position(&words, false).unwrap().position().to_fen(), meant);
    }
    let chess960 = ["fen", "4k3/8/8/8/8/8/8/R4K1R", "w", "KQ"];
    assert!(uci::parse_position(&chess960, true).unwrap().position().to_fen().contains(" KQ "));
}

#[test]
fn every_go_gets_a_legal_move() {
    let mut program = Program::start();
    for (go, complaint) in [
        ("go movetime -5", ""),
        ("go wtime 50.5 btime 1e3 winc 0.0 movestogo -1", ""),
        ("go depth 0 nodes -1", ""),
        ("go btime 1000", ""),
        ("go depth many", "not \"many\""),
        ("go quickly depth 2", "does not know \"quickly\""),
        ("go searchmoves a1a2 depth 2", "\"a1a2\" is not a legal move"),
        ("go movetime depth 2", "movetime needs a number"),
    ] {
        let lines = program.search(go);
        let best = lines[lines.len() - 1].split(' ').nth(1).unwrap();
        assert!(lines.concat().contains(complaint) && Position::start().parse_move(best).is_some(), "{go}: {lines:?}");
    }
    assert_eq!(program.best_move("go searchmoves a1a2 h2h3 depth 2"), "h2h3");
}

#[test]
fn no_jumble_of_words_and_bytes_crashes_it() {
    let words: Vec<&str> =
        "go position startpos fen moves depth nodes mate movetime wtime btime winc movestogo ponder \
        searchmoves infinite 0 1 -1 4294967295 9223372036854775807 18446744073709551615 e2e4 é 8/8/8/8/8/8/8/K1k5 w - \
        name value MultiPV"
            .split(' ')
            .collect();
    let openers = ["go", "go", "position", "setoption name", "stop", "ponderhit", "ucinewgame", ""];
    let (mut program, mut random) = (Program::start(), StdRng::seed_from_u64(1));
    program.send("setoption name Hash value 1");
    for _ in 0..1_500 {
        let tail: Vec<&str> = (0..random.random_range(0..5)).map(|_| *words.choose(&mut random).unwrap()).collect();
        program.send(format!("{} {}", openers.choose(&mut random).unwrap(), tail.join(" ")));
        program.send(random.random::<[u8; 6]>());
    }
    program.replies("stop\nsetoption name MultiPV value 1");
    assert_eq!(program.best_move(&format!("{CASTLING_MATES}\ngo depth 3")), "e1g1");
}

#[test]
fn a_network_file_replaces_the_embedded_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let blank = Network::from_weights(Shape::CHESS, 64, &vec![0; Shape::CHESS.layers(64).head_biases.end]).unwrap();
    std::fs::write(&file, blank.to_bytes()).unwrap();
    let mut program = Program::start();
    program.send("position fen rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1");
    for (value, blind) in [(file.path().to_str().unwrap(), true), ("<empty>", false)] {
        let lines = program.search(&format!("setoption name EvalFile value {value}\ngo depth 1"));
        assert_eq!(lines[0].contains("score cp 0 "), blind, "{lines:?}");
    }
}

#[test]
fn a_polyglot_book_is_followed_while_it_lasts() {
    // The format's published keys for the start position and for 1. e4, with 1. h3, a weightless 1. a3, and 1... a5.
    let entries: [(u64, u16, u16); 3] =
        [(0x463b_9618_1691_fc9c, 0o1020, 0), (0x463b_9618_1691_fc9c, 0o1727, 5), (0x823c_9b50_fd11_4196, 0o6040, 1)];
    let bytes =
        entries.map(|(key, mv, weight)| u128::from(key) << 64 | u128::from(mv) << 48 | u128::from(weight) << 32);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes.map(u128::to_be_bytes).concat()).unwrap();
    let mut program = Program::start();
    program.send(format!("setoption name BookFile value {}", file.path().display()));
    assert_eq!(program.search("position startpos\ngo depth 5"), ["bestmove h2h3"]);
    assert_eq!(program.search("position startpos moves e2e4\ngo depth 5"), ["bestmove a7a5"]);
    assert!(program.search("position startpos moves d2d4\ngo depth 5").len() > 5);
}

#[test]
fn a_book_counts_a_pinned_pawn_as_able_to_take_en_passant() {
    let (before, after) = ("8/2p5/8/KP5r/8/8/8/7k b - - 0 1", "8/8/8/KPp4r/8/8/8/7k w - c6 0 2");
    let chess: Chess = after.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
    let key = |mode| chess.zobrist_hash::<Zobrist64>(mode).0;
    assert_ne!(key(EnPassantMode::Always), key(EnPassantMode::Legal));
    let file = tempfile::NamedTempFile::new().unwrap();
    let entry = u128::from(key(EnPassantMode::Always)) << 64 | 0o4030 << 48 | 1 << 32;
    std::fs::write(&file, entry.to_be_bytes()).unwrap();
    let mut program = Program::start();
    program.send(format!("setoption name BookFile value {}", file.path().display()));
    for position in [format!("{before} moves c7c5"), after.to_owned()] {
        assert_eq!(program.search(&format!("position fen {position}\ngo depth 5")), ["bestmove a5a4"]);
    }
}
