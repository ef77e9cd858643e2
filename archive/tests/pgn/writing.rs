//! The export format, from games built in code.

use std::time::Duration;

use kempelen_archive::Game;
use shakmaty::{Chess, Outcome, uci::UciMove};

use crate::game;

fn played(moves: &str) -> Game {
    let mut game = Game::new(Chess::new(), Outcome::Unknown);
    for uci in moves.split(' ') {
        let found = uci.parse::<UciMove>().expect("the test's moves are UCI").to_move(game.end());
        game.push(found.expect("the test's moves are legal")).expect("the test's moves are legal");
    }
    game
}

#[test]
fn a_site_game_in_export_format() {
    let mut game = Game::new(Chess::new(), "0-1".parse().unwrap());
    for (name, value) in [("TimeControl", "60+0"), ("black", "Ben"), ("White", "Nobody"), ("White", "Vera")] {
        game.tags.set(name, value);
    }
    for (chess_move, millis) in played("f2f3 e7e5 g2g4 d8h4").moves().unwrap().into_iter().zip([60_000, 59_500, 7, 0]) {
        game.push(chess_move).unwrap().clock = Some(Duration::from_millis(millis));
    }
    let expected = r#"[Event "?"]
[Site "?"]
[Date "????.??.??"]
[Round "?"]
[White "Vera"]
[Black "Ben"]
[Result "0-1"]
[TimeControl "60+0"]

1. f3 { [%clk 0:01:00] } 1... e5 { [%clk 0:00:59.5] } 2. g4
{ [%clk 0:00:00.007] } 2... Qh4# { [%clk 0:00:00] } 0-1

"#;
    assert_eq!(game.to_pgn(), expected);
}

#[test]
fn an_illegal_move_is_refused() {
    let mut game = played("e2e4");
    assert!(game.push(game.moves().unwrap()[0]).is_err());
    assert_eq!(game, played("e2e4"));
}

#[test]
fn users_text_stays_text() {
    for text in ["a\"]\n[Result \"1-0\"]\n\n1. d4 1-0", "back\\", "\\\"] [Site \"x", "} 1-0 {", "%x\r\0;", "“]"] {
        let mut written = Game::new(Chess::new(), Outcome::Unknown);
        written.tags.set("White", text);
        written.tags.set(text, "odd name");
        written.push(played("e2e4").moves().unwrap()[0]).unwrap().add_comment(&format!("{text} ").repeat(30));
        let export = written.to_pgn();
        assert_eq!(game(&export), written);
        assert_eq!(written.tags.get("White"), Some(text.replace(char::is_control, " ").as_str()));
        assert_eq!(export.lines().filter(|line| line.starts_with(['[', '%'])).count(), 8, "{export}");
    }
}

#[test]
fn tags_cannot_contradict_the_game() {
    let mut game = played("e2e4");
    for (name, value) in [("Result", "1-0"), ("fen", "8/8/8/8/8/8/8/8"), ("SetUp", "1"), ("Variant", "Chess960")] {
        game.tags.set(name, value);
    }
    assert_eq!(game.to_pgn(), played("e2e4").to_pgn());
}

#[test]
fn a_start_position_brings_its_tags() {
    let fen = "4k3/8/8/8/8/8/8/R3K3 b Q - 3 40";
    let export = game(format!("[FEN \"{fen}\"] Kd7 *")).to_pgn();
    assert!(export.ends_with(&format!("[SetUp \"1\"]\n[FEN \"{fen}\"]\n\n40... Kd7 *\n\n")), "{export}");
}

#[test]
fn lines_stay_under_eighty_columns() {
    let export = game("Nf3 { a few words, [%cal Ga1a8] } Nf6 (d5 (e6 $1)) Ng1 Ng8 ".repeat(40)).to_pgn();
    assert_eq!(export.lines().map(str::len).max(), Some(79));
}
