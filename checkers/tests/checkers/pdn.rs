use kempelen_checkers::pdn::{self, Cause, Item, Outcome, Record, Rejection};

use crate::{data_file, data_text, position};

const CLEAN: &str = "[Black \"Ann\"]\n[White \"Bo\"]\n[Result \"1-0\"]\n[GameType \"21\"]\n\n1. 9-13 22-18 2. 10-15 18-14 3. 6-10 24-19 4. 10x17 *\n\n";

fn read(text: &str) -> Vec<Result<Record, Rejection>> {
    pdn::read(text).collect()
}

fn one(text: &str) -> Record {
    let [game] = read(text).try_into().unwrap();
    game.unwrap()
}

fn assert_reads_back(game: &Record) {
    assert_eq!(&one(&game.to_string()), game, "{game}");
}

#[test]
fn a_game_as_people_write_it_is_the_clean_one() {
    assert_eq!(one(CLEAN).to_string(), CLEAN);
    let tags = "[Black \"Ann\"] [White Bo]\n";
    for moves in [
        "1.09-13 22-18 2.10-15 18-14 3.06-10 24-19 4.10:17 1-0",
        "9x13, 22x18, 10x15, 18x14, 6x10, 24x19, 10-17 2-0",
        "% exported\n1.  9 - 13 1. ... 22–18 2\n10-15 18-14 3. 6-10 24-19 4. 10×17 1–0\u{1a}",
    ] {
        assert_eq!(one(&format!("\u{feff}Our games\n{tags}{moves}").replace('\n', "\r\n")), one(CLEAN), "{moves}");
    }
}

#[test]
fn comments_marks_variations_and_set_ups_are_kept() {
    let game = one(
        "[Event \"a \\\"b\\\"] \\\\\"][Site \"the \"Crown\"\"] {First} 1. 11-15! (1. 9-13(?) $14 (1. 9-14) 22-18) 22-18 \
         2. 15x22* (2. 1-2 3-4) 25x18 ; why not\n/FEN \"B:W32:B1\"/ 1-5 0-1",
    );
    assert_eq!((game.tag("Event"), game.tag("Site")), (Some("a \"b\"] \\"), Some("the \"Crown\"")));
    assert_eq!((game.main_line().len(), game.outcome), (4, Some(Outcome::WhiteWins)));
    for item in [Item::Glyph(7), Item::Comment("1-2 3-4".to_owned()), Item::SetUp(position("B:W32:B1"))] {
        assert!(game.items.contains(&item), "{item:?}");
    }
    assert_reads_back(&game);
}

#[test]
fn a_bad_game_is_named_and_costs_no_other() {
    for (bad, message) in [
        ("1. 11-15 22-18\n2. 9-13 25-22 1-0", "line 3: at move 2, 9-13 is not legal, since a capture must be made"),
        ("1. 11-15 2z-18 *", "is not a move"),
        ("1. 11-15 {Good", "a comment is never closed"),
        ("1. 11-15 (1. 9-13 *", "a variation is never closed"),
        ("[Result \"0-1\"] 1. 11-15 1-0", "its Result tag says 0-1, but its moves end with 1-0"),
        ("[FEN \"W::.\"] *", "there are no pieces"),
        ("[GameType \"25\"] 1. c3-d4 *", "Russian draughts"),
        ("1. 32-28 18-23 2-0", "international draughts"),
        ("[FEN \"W:W31-50:B1-20\"] *", "international draughts"),
        (&"(".repeat(100), "64 variations"),
    ] {
        let games = read(&format!(
            "[Event \"?\"]\n{}\n\n{CLEAN}",
            if bad.starts_with('(') { format!("11-15 {bad}") } else { bad.to_owned() }
        ));
        let [Err(rejection), Ok(good)] = &games[..] else { panic!("{bad}: {games:?}") };
        assert!(rejection.to_string().contains(message), "{rejection}");
        assert_eq!(*good, one(CLEAN));
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn real_files_give_the_expected_games() {
    let expected: serde_json::Value = serde_json::from_slice(&data_file("expected.json")).unwrap();
    for (file, expected) in expected.as_object().unwrap() {
        let (games, expected) = (read(&data_text(file)), expected.as_array().unwrap());
        assert_eq!(games.len(), expected.len(), "{file}");
        for (number, (game, expected)) in games.iter().zip(expected).enumerate() {
            let place = format!("{file}, game {}: {game:?}", number + 1);
            let is_playable = expected["error"].is_null() && expected["fen"] != "W:W:B";
            assert_eq!(game.is_ok(), is_playable, "{place} against {expected}");
            let Ok(game) = game else { continue };
            assert_eq!(game.main_line().len() as u64, expected["plies"], "{place}");
            assert_eq!(game.positions().pop(), Some(position(expected["fen"].as_str().unwrap())), "{place}");
            assert_eq!(game.outcome, expected["result"].as_str().and_then(Outcome::parse), "{place}");
            assert_reads_back(game);
        }
    }
    let archive = String::from_utf8(zstd::decode_all(&data_file("games/acf-archive.pdn.zst")[..]).unwrap()).unwrap();
    assert_eq!(pdn::read(&archive).map(|game| game.unwrap().main_line().len()).sum::<usize>(), 460_287);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn other_kinds_of_draughts_are_refused_by_name() {
    for (file, name) in [
        ("international-kurnik", "international"),
        ("international-nk-round-1", "international"),
        ("italian-2005", "Italian"),
        ("russian-mrcd2000", "Russian"),
    ] {
        let games = read(&data_text(&format!("other-variants/{file}.pdn")));
        assert!(!games.is_empty());
        for game in games {
            let is_named = matches!(game, Err(Rejection { cause: Cause::Variant(kind), .. }) if kind.contains(name));
            assert!(is_named, "{file}: {game:?}");
        }
    }
}

#[test]
fn a_file_is_told_from_chess_by_its_start() {
    for text in [CLEAN, "1. 11-15 23-18", "[FEN \"W:W18:B1\"]", "[Event \"?\"] 1. 32-28"] {
        assert!(pdn::is_start_of_file(text), "{text}");
    }
    for text in [
        "",
        "Played 11-15 May\n[Event \"11-15\"] {9-13} 1. e4 { 11-15 }",
        "1. Nf3 0-0",
        "[FEN \"8/8/8/8/8/8/8/Kk6 w - - 0 1\"] 1-0",
    ] {
        assert!(!pdn::is_start_of_file(text), "{text}");
    }
}
