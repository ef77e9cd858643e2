use kempelen_engine::board::{Color, Ending, Game, Position};
use kempelen_engine::search::{Control, Limits, Searcher, Setup};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess};
use shakmaty_syzygy::{Tablebase, Wdl};

use crate::data_path;
use crate::program::Program;

/// A legal position with these pieces on random squares.
fn scatter(pieces: &str, turn: char, random: &mut StdRng) -> Position {
    let mut squares: Vec<char> = format!("{pieces:1<64}").chars().collect();
    loop {
        squares.shuffle(random);
        let ranks: Vec<String> = squares.chunks(8).map(String::from_iter).collect();
        if let Ok(position) = Position::from_fen(&format!("{} {turn} - -", ranks.join("/"))) {
            return position;
        }
    }
}

fn syzygy_result(tables: &Tablebase<Chess>, position: &Position) -> Option<Wdl> {
    let chess: Chess = position.to_fen().parse::<Fen>().unwrap().into_position(CastlingMode::Standard).ok()?;
    Some(tables.probe_wdl_after_zeroing(&chess).unwrap())
}

fn syzygy() -> Tablebase<Chess> {
    let mut tables = Tablebase::new();
    tables.add_directory(data_path("syzygy")).unwrap();
    tables
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn the_pawn_bitbase_agrees_with_syzygy() {
    let (tables, mut random, mut searcher) = (syzygy(), StdRng::seed_from_u64(1), Searcher::new(Setup::new(1)));
    // A search stopped before its first node reports the evaluation.
    let limits = Limits { nodes: Some(0), ..Limits::default() };
    for (pieces, turn) in [("KPk", 'w'), ("KPk", 'b'), ("Kpk", 'w'), ("Kpk", 'b')].repeat(10_000) {
        let position = scatter(pieces, turn, &mut random);
        let analysis = searcher.search(&Game::new(position.clone()), &limits, Control::untimed());
        if let Some((line, expected)) = analysis.lines.first().zip(syzygy_result(&tables, &position)) {
            assert_eq!(line.score.raw().signum(), expected.signum(), "{}", position.to_fen());
        }
    }
}

/// Plays White with `attacker` against a defence that the tables make perfect, from random won positions.
fn converts(attacker: &mut Program, pieces: &str, games: usize, nodes: u64) {
    let (tables, mut random, mut defender) = (syzygy(), StdRng::seed_from_u64(2), Program::with_syzygy());
    let starts = std::iter::repeat_with(|| scatter(pieces, 'w', &mut random));
    for start in starts.filter(|start| syzygy_result(&tables, start) == Some(Wdl::Win)).take(games) {
        let (mut game, mut command) = (Game::new(start.clone()), format!("position fen {} moves", start.to_fen()));
        while game.ending().is_none() {
            let (player, nodes) =
                if game.position().turn() == Color::White { (&mut *attacker, nodes) } else { (&mut defender, 100) };
            let uci = player.best_move(&format!("{command}\ngo nodes {nodes}"));
            game.play_uci(&uci).unwrap();
            command += &format!(" {uci}");
        }
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{command}");
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn won_endings_are_converted_without_tables() {
    for pieces in ["KQk", "KRk", "KBBk", "KPk"] {
        converts(&mut Program::start(), pieces, 6, 20_000);
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn with_tables_hard_endings_need_no_search() {
    for pieces in ["KBNk", "KQkr"] {
        converts(&mut Program::with_syzygy(), pieces, 3, 100);
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn with_tables_every_line_asked_for_comes_and_the_fifty_moves_count() {
    let mut program = Program::with_syzygy();
    let last_info = |lines: &[String]| lines[lines.len() - 2].clone();
    let too_late = program.search("position fen 8/8/8/3k4/8/8/8/R3K3 w - - 80 80\ngo depth 8");
    assert!(last_info(&too_late).contains("score cp 0 "), "{too_late:?}");

    // Taking the rook wins, and nothing else does.
    let lines =
        program.search("setoption name MultiPV value 4\nposition fen 8/8/8/5k2/8/8/2r3R1/K7 w - - 0 1\ngo depth 6");
    assert!(
        last_info(&lines).contains("multipv 4 ") && lines[lines.len() - 1].starts_with("bestmove g2c2"),
        "{lines:?}"
    );
}
