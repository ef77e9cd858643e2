//! Properties over seeded random games and mutated text, with shakmaty as the judge of moves.

use std::time::Duration;

use kempelen_archive::{Eval, Game, Score};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Outcome, Position, Role, Square, fen::Fen, san::San};

use crate::{GAME, game, read, read_only};

const STARTS: [(&str, CastlingMode); 4] = [
    ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", CastlingMode::Standard),
    ("r3k2r/1P3pp1/2n2n2/3pP3/1pq2Q2/2N2N2/P1P3p1/R3K2R w KQkq d6 0 20", CastlingMode::Standard),
    ("4k3/p1p1p1p1/8/1P1P1P1P/p1p1p3/8/1P1P1P2/4K3 b - - 0 9", CastlingMode::Standard),
    ("1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w KQkq - 0 1", CastlingMode::Chess960),
];

const FRAGMENTS: [&str; 44] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "\\",
    ";",
    "%",
    "\n",
    "\n\n",
    "\r",
    " ",
    "$",
    "$1",
    "!",
    "+",
    "-",
    "--",
    "=",
    ".",
    "1.",
    "1-0",
    "*",
    "0-0",
    "½",
    "…",
    "é",
    "♘",
    "\u{feff}",
    "\u{a0}",
    "”",
    "'",
    "e4",
    "Sf3",
    "x",
    "8",
    "[%clk ",
    "[%eval 1]",
    "[Event \"",
    "[Date \"1/2/3456\"]",
    "[Variant \"960\"]",
    "[FEN \"k7/8/8/8/8/8/8/K7\"]",
];

/// `KEMPELEN_FUZZ_ROUNDS` multiplies the number of cases, for a longer search.
fn seeds(cases: u64) -> impl Iterator<Item = StdRng> {
    let rounds = std::env::var("KEMPELEN_FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a whole number"));
    (0..cases * rounds).map(StdRng::seed_from_u64)
}

fn pick<T: Copy>(items: &[T], rng: &mut StdRng) -> T {
    *items.choose(rng).expect("there is something to pick")
}

fn random_text(rng: &mut StdRng) -> String {
    (0..rng.random_range(0..12)).map(|_| pick(&FRAGMENTS, rng)).collect()
}

fn random_game(rng: &mut StdRng, plies: usize) -> Game {
    let (fen, mode) = pick(&STARTS, rng);
    let start: Chess = fen.parse::<Fen>().expect("a FEN").into_position(mode).expect("a legal position");
    let mut game = Game::new(start, pick(&["1-0", "0-1", "1/2-1/2", "*"], rng).parse::<Outcome>().expect("a result"));
    game.tags.set(pick(&["White", "Event", "Annotator"], rng), &random_text(rng));
    for _ in 0..plies {
        let Some(&chess_move) = game.end().legal_moves().choose(rng) else { break };
        let ply = game.push(chess_move).expect("shakmaty's moves are legal");
        let score = pick(&[Score::Mate, Score::Centipawns], rng)(rng.random_range(-900..900));
        match rng.random_range(0..12) {
            0 => ply.clock = Some(Duration::from_millis(rng.random_range(0..10_000_000))),
            1 => ply.eval = Some(Eval { score, depth: rng.random::<bool>().then(|| rng.random()) }),
            2 => ply.add_glyph(rng.random()),
            3 => ply.add_comment(&random_text(rng).replace("[%", "[")),
            _ => {}
        }
    }
    game
}

#[test]
fn a_written_game_reads_back_the_same() {
    for mut rng in seeds(300) {
        let written = random_game(&mut rng, 120);
        let read = game(written.to_pgn());
        assert_eq!((read.end(), &read), (written.end(), &written));
    }
}

#[test]
fn a_move_is_accepted_exactly_when_shakmaty_finds_one() {
    let (mut legal, mut illegal) = (0, 0);
    for mut rng in seeds(60) {
        let plies = rng.random_range(0..40);
        let position = random_game(&mut rng, plies).end().clone();
        let fen = Fen::from_position(&position, EnPassantMode::Legal);
        for (role, to) in Role::ALL.into_iter().flat_map(|role| Square::ALL.map(|to| (role, to))) {
            let file = pick(&[None, None, Some(-1), Some(1)], &mut rng).and_then(|step| to.file().offset(step));
            let capture = if role == Role::Pawn { file.is_some() } else { position.them().contains(to) };
            let promotion = (role == Role::Pawn && to.rank() == (!position.turn()).backrank()).then_some(Role::Rook);
            let san = San::Normal { role, file, rank: None, capture, to, promotion };
            let expected = san.to_move(&position).ok();
            let (games, _) = read_only(format!("[Variant \"960\"][FEN \"{fen}\"] {san} *").as_bytes());
            assert_eq!(games.first().and_then(|game| game.plies()[0].chess_move()), expected, "{san} in {fen}");
            *(if expected.is_some() { &mut legal } else { &mut illegal }) += 1;
        }
    }
    assert!(legal > 300 && illegal > 300);
}

#[test]
fn mutated_text_gives_games_that_export_whole_or_rejections_that_point_into_it() {
    let (mut accepted, mut rejected) = (0, 0);
    let annotated = GAME.replace("Nc6", "Nc6!? ({ or } 2... d6 (2... -- 3. Nxe5) 3. d4 $14) { [%clk 0:01:00] }");
    for mut rng in seeds(6000) {
        let mut bytes = format!("{annotated}{}", random_game(&mut rng, 6).to_pgn()).into_bytes();
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..bytes.len());
            let end = bytes.len().min(start + pick(&[0, 0, 1, 3, 20], &mut rng));
            let insert = match rng.random_range(0..8) {
                0 => vec![rng.random_range(1..=u8::MAX)],
                1 => Vec::new(),
                2 => random_text(&mut rng).into_bytes(),
                _ => pick(&FRAGMENTS, &mut rng).into(),
            };
            bytes.splice(start..end, insert);
        }
        let lines = 1 + bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count() as u64;
        let (games, rejections) = read(&bytes);
        assert!(rejections.iter().all(|bad| 1 <= bad.game_line && bad.game_line <= bad.line && bad.line <= lines));
        accepted += games.len();
        rejected += rejections.len();
    }
    assert!(accepted > 1000 && rejected > 1000);
}
