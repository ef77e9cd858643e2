//! Checks against sample files from outside the project, in the folder that `KEMPELEN_TEST_DATA` names.

use std::{env, fs, path::PathBuf};

use kempelen_archive::{Cause, Game, Rejection};
use serde_json::{Value, json};
use shakmaty::{EnPassantMode, fen::Fen};

fn sample(path: &str) -> Vec<u8> {
    let data = env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA names the folder of test data");
    fs::read(PathBuf::from(data).join(path)).expect("the test data is complete")
}

fn expectations(folder: &str) -> Value {
    serde_json::from_slice(&sample(&format!("{folder}/expected.json"))).expect("the expectations are JSON")
}

fn read(path: &str) -> (Vec<Game>, Vec<Rejection>) {
    crate::read(sample(path))
}

fn assert_games(path: &str, games: &[Game], expected: &Value) {
    let expected = expected.as_array().expect("games are a list");
    assert_eq!(games.len(), expected.len(), "{path}");
    for (game, expected) in games.iter().zip(expected) {
        for (field, value) in expected.as_object().expect("a game is an object") {
            let actual = match field.as_str() {
                "result" => json!(game.result.as_str()),
                "plies" => json!(game.plies().len()),
                "final_fen" => json!(Fen::from_position(game.end(), EnPassantMode::Legal).to_string()),
                "variant" => json!(if game.is_chess960() { "chess960" } else { "standard" }),
                "null_move_in_main_line" => json!(game.moves().is_none()),
                tag => json!(game.tags.get(tag).unwrap_or("?")),
            };
            assert_eq!(actual, *value, "{path}: {field}");
        }
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn files_as_people_save_them() {
    let files = expectations("pgn-wild");
    assert!(files.as_object().unwrap().len() > 20);
    for (name, expected) in files.as_object().unwrap() {
        let (games, rejections) = read(&format!("pgn-wild/{name}"));
        assert_eq!(expected["rejected"], rejections.len(), "{name}: {rejections:?}");
        assert_games(name, &games, &expected["games"]);
        for (index, rejection) in rejections.iter().enumerate() {
            assert_eq!(expected["rejections"][index]["line"], rejection.line);
            assert_eq!(expected["rejections"][index]["token"], rejection.token);
        }
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn files_that_people_have_reported() {
    let files = expectations("pgn-reported");
    assert!(files.as_object().unwrap().len() > 5);
    for (name, expected) in files.as_object().unwrap() {
        assert_games(name, &read(&format!("pgn-reported/{name}")).0, &expected["games"]);
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn files_that_other_readers_agree_on() {
    let mut agreed = 0;
    for (name, expected) in expectations("pgn-cases")["files"].as_object().unwrap() {
        let (games, rejections) = read(&format!("pgn-cases/{name}"));
        if expected["status"] == "agreed" {
            agreed += 1;
            assert_eq!(rejections, [], "{name}");
            assert_games(name, &games, &expected["games"]);
        } else if expected["status"] == "other-variant" {
            assert_eq!(expected["game_count"], rejections.len(), "{name}");
            assert!(games.is_empty() && rejections.iter().all(|bad| bad.cause == Cause::UnsupportedVariant), "{name}");
        }
    }
    assert!(agreed > 40);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn files_that_other_readers_split_wrongly() {
    for (name, count) in [
        ("python-chess/utf8-bom.pgn", 2),
        ("pgn-extract/barnes-horton.pgn", 1),
        ("pgn-extract/test-stalemate.pgn", 3),
        ("chessops/leading-whitespace.pgn", 4),
        ("scalachess/FWWRC.pgn", 605),
        ("scid/res_gameLatin1.pgn", 1),
    ] {
        let (games, rejections) = read(&format!("pgn-cases/{name}"));
        assert_eq!((games.len(), rejections), (count, vec![]), "{name}");
    }
}
