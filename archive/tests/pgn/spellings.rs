//! Moves, glyphs, results, dates and positions, however they are spelled.

use std::time::Duration;

use kempelen_archive::{Eval, Score};

use crate::{game, movetext};

#[test]
fn moves_in_any_notation() {
    let clean = "1. e4 Nf6 2. e5 d5 3. exd6 Qxd6 4. Bb5+ Bd7 5. Nf3 Nc6 6. O-O O-O-O 7. Re1 Kb8 *";
    for text in [
        "e4 Nf6 e5 d5 exd6e.p. Qxd6 Bb5+ Bd7 Nf3 Nc6 0-0 0-0-0 Re1 Kb8",
        "e4 Nf6 e5 d5 ed6 e.p. Qd6 Bb5 + Bd7 Ngf3 Nb8c6 o-o OOO Rfe1 Kb8",
        "Pe4 Nf6 e5 d5 e:d6 ep Q×d6 Bb5† Bd7 Nf3 Nc6 O–O 0—0—0 Re1 Kb8",
        "e2e4 g8f6 e4e5 d7d5 e5d6 d8d6 f1b5 c8d7 g1f3 b8c6 e1g1 e8a8 f1e1 c8b8",
        "e2-e4 Ng8–f6 e4-e5 d7-d5 e5xd6 Qd8xd6 Bf1-b5+ Bc8-d7 Ng1-f3 Nb8-c6 Ke1-g1 O-O-O Rf1-e1 Kc8-b8",
        "♙e4 ♞f6 e5 d5 exd6 ♛xd6 ♗b5+ ♝d7 ♘f3 ♘c6 O-O O-O-O ♖e1 ♚b8",
        "e4 nf6 e5 d5 exd6 qxd6 bb5+ bd7 nf3 nc6 o-o o-o-o re1 kb8",
        "e4 Nf6 e5 d5 exd6 qxd6 Bb5+ Bd7 nf3 Nc6 O-O O-O-O Re1 Kb8",
        "E4 NF6 E5 D5 EXD6 QXD6 BB5+ BD7 NF3 NC6 O-O O-O-O RE1 KB8",
        "E4 Nf6 pe5 Pd5 Pxd6 Qxd6 Bb5+ Bd7 Nf3 Nc6 O-O O-O-O Re1 Kb8",
        "e4 Nf6 e5 d5 ed Qxd6 Bb5+ Bd7 Nf3 Nc6 O-O O-O-O Re1 Kb8",
        "e4 Sf6 e5 d5 exd6 Dxd6 Lb5+ Ld7 Sf3 Sc6 O-O O-O-O Te1 Kb8",
        "e4 Cf6 e5 d5 exd6 Dxd6 Fb5+ Fd7 Cf3 Cc6 O-O O-O-O Te1 Rb8",
        "e4 Pf6 e5 d5 exd6 Dxd6 Lb5+ Ld7 Pf3 Pc6 O-O O-O-O Te1 Kb8",
        "e4 Кf6 e5 d5 exd6 Фxd6 Сb5+ Сd7 Кf3 Кc6 O-O O-O-O Лe1 Крb8",
    ] {
        assert_eq!(movetext(text), clean, "{text}");
    }
}

#[test]
fn promotions() {
    let promote = |word: &str| movetext(&format!("[FEN \"8/4P3/8/8/8/k7/8/K7 w - - 0 1\"] 1. {word} *"));
    for word in ["e8=Q", "e8Q", "e7e8q", "e8(Q)", "e8/Q", "e8=♕", "e8D"] {
        assert_eq!(promote(word), "1. e8=Q *");
    }
    assert_eq!(promote("e8N!"), "1. e8=N $1 *");
}

#[test]
fn a_pinned_piece_needs_no_mention() {
    for word in ["Ne2", "Nge2"] {
        assert_eq!(movetext(&format!("d4 e6 e3 d5 Nc3 Bb4 {word}")), "1. d4 e6 2. e3 d5 3. Nc3 Bb4 4. Ne2 *");
    }
}

#[test]
fn null_moves_pass_the_turn() {
    assert_eq!(movetext("1. e4 -- 2. d4 (2. Z0 e5) 0000 3. c4"), "1. e4 -- 2. d4 (2. -- e5) 2... -- 3. c4 *");
    assert_eq!(game("1. e4 --").moves(), None);
}

#[test]
fn signs_become_glyphs() {
    assert_eq!(
        movetext("1. e4!! e5?! += 2. Nf3$22 $140 Nc6± 3. Bb5N a6 +– 4. Ba4 -/+ Nf6 = *"),
        "1. e4 $3 e5 $6 $14 2. Nf3 $22 $140 Nc6 $16 3. Bb5 $146 a6 $18 4. Ba4 $17 Nf6 $10 *"
    );
}

#[test]
fn clocks_and_evaluations_become_numbers() {
    let game = game(
        "1. e4 { [%eval -0.3,21] good [%clk 1:02:03.4] [%csl Ga1] } e5 {[%clk\n0:00:09]} {[%eval #-3]} \
         2. d4 { [%eval 0.123] [%clk soon] } *",
    );
    let [first, second, third] = game.plies() else { panic!("three plies") };
    assert_eq!(first.clock, Some(Duration::from_millis(3_723_400)));
    assert_eq!(first.eval, Some(Eval { score: Score::Centipawns(-30), depth: Some(21) }));
    assert_eq!(first.comment(), "good [%csl Ga1]");
    assert_eq!(second.clock, Some(Duration::from_secs(9)));
    assert_eq!(second.eval, Some(Eval { score: Score::Mate(-3), depth: None }));
    assert_eq!((third.clock, third.eval, third.comment()), (None, None, "[%eval 0.123] [%clk soon]"));
}

#[test]
fn results() {
    for (spellings, expected) in [
        (&["1–0", "1:0", "1 - 0"][..], "1-0"),
        (&["0—1", "0 : 1"], "0-1"),
        (&["1/2", "½", "½-½", "½ – ½", "0.5-0.5", "0,5:0,5", "1/2 - 1/2"], "1/2-1/2"),
    ] {
        for spelling in spellings {
            assert_eq!(movetext(&format!("1. e4 {spelling}")), format!("1. e4 {expected}"));
            assert_eq!(movetext(&format!("[Result \"{spelling}\"] 1. e4 *")), format!("1. e4 {expected}"));
        }
    }
}

#[test]
fn results_in_words() {
    for (text, expected) in [
        ("1. e4 Black resigns 1-0", "1. e4 { Black resigns } 1-0"),
        ("1. e4 e5 and White lost on time.", "1. e4 e5 { and White lost on time. } 0-1"),
        ("1. e4 DRAW AGREED\n½-½", "1. e4 { DRAW AGREED } 1/2-1/2"),
        ("1. e4 e5 2. Resigns", "1. e4 e5 { Resigns } 0-1"),
        ("[Result \"0-1\"] 1. e4 resigns", "1. e4 { resigns } 0-1"),
    ] {
        assert_eq!(movetext(&format!("{text}\n")), expected);
    }
}

#[test]
fn forfeits_keep_their_spelling() {
    for (text, plies, result, original) in [
        ("[Result \"-/+\"]\n\n-/+ -/+\n", 0, "0-1", "-/+"),
        ("[Result \"0-0\"]\n\n0-0 0-0\n", 0, "*", "0-0"),
        ("[Result \"0-0\"]\n\n1. e4 0-0\n", 1, "*", "0-0"),
        ("[Result \"1/2-0\"]\n\n1. e4 1/2-0\n", 1, "*", "1/2-0"),
        ("[Event \"A\"]\n\n+:-\n", 0, "1-0", "+:-"),
        ("[Result \"1-0 (time)\"]\n\n1. e4\n", 1, "1-0", "1-0 (time)"),
    ] {
        let game = game(text);
        assert_eq!((game.plies().len(), game.result.as_str()), (plies, result), "{text}");
        assert_eq!(game.tags.get("OriginalResult"), Some(original));
    }
}

#[test]
fn dates() {
    for (spellings, expected, keeps_original) in [
        (&["2019-04-06", "2019/4/6", "6.4.2019", "6 April 2019", "Apr 6th, 2019", "20190406"][..], "2019.04.06", false),
        (&["26/04/2019", "4/26/2019", "26-Apr-2019"], "2019.04.26", false),
        (&["2019.04", "04/2019", "April 2019", "2019-04-00"], "2019.04.??", false),
        (&["2019"], "2019.??.??", false),
        (&["", "?", "??.??.????"], "????.??.??", false),
        (&["06/04/2019", "2019-26-04", "spring 2019"], "2019.??.??", true),
        (&["2019-04-06T18:30:00Z", "2019.04.06 18:30"], "2019.04.06", true),
        (&["6.4.19", "last week"], "????.??.??", true),
    ] {
        for &spelling in spellings {
            let tags = game(format!("[Date \"{spelling}\"] *")).tags;
            assert_eq!(tags.get("Date"), Some(expected), "{spelling}");
            assert_eq!(tags.get("OriginalDate"), keeps_original.then_some(spelling));
        }
    }
}

#[test]
fn set_up_positions() {
    assert_eq!(movetext("[fen \" 4k3/8/8/8/8/8/8/R3K3  b KQkq - 3 40\"] 1... Kd7 2. Ra7"), "40... Kd7 41. Ra7+ *");
    assert!(!game("[FEN \"4k3/8/8/8/8/8/8/R4K1R w KQ - 0 1\"] *").is_chess960());
}

#[test]
fn chess960_by_name_or_by_position() {
    let tags =
        |variant, rights| format!("[FEN \"qnbbrkrn/pppppppp/8/8/8/8/PPPPPPPP/QNBBRKRN w {rights} - 0 1\"]{variant}");
    for tags in [
        tags("[Variant \"Chess 960\"]", "KQkq"),
        tags("[Variant \"Fischerandom\"]", "GEge"),
        tags("", "GEge"),
        tags("", "KQkq"),
    ] {
        let text = format!("{tags} 1. O-O f8g8 *");
        assert!(game(&text).is_chess960());
        assert_eq!(movetext(&text), "1. O-O O-O *");
    }
    assert!(game("[Variant \"chess960\"] 1. e4 *").is_chess960());
}
