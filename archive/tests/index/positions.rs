//! The index against a replay of every game by shakmaty.

use std::collections::HashMap;

use kempelen_archive::{Game, import::Input, read_position, view::Tally};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shakmaty::{Chess, Color, EnPassantMode, Outcome, Position, fen::Fen, san::SanPlus};

use crate::{batches, games, games_in, index_of, query, test_data};

const STARTS: [&str; 5] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/1P3pp1/2n2n2/3pP3/1pq2Q2/2N2N2/P1P3p1/R3K2R w KQkq d6 0 20",
    "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p3/8/1P1P1P2/4K3 b - - 0 9",
    "1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w GBgb - 0 1",
    "7k/2p5/8/KP5r/8/8/8/8 b - - 0 1",
];

/// Each game follows an earlier one for a while, so that positions range from common to unique.
fn branching_games(count: usize, rng: &mut StdRng) -> Vec<Game> {
    let start = |fen| Game::new(read_position(fen).expect("a legal position"), Outcome::Unknown);
    let mut games = STARTS.map(start).to_vec();
    while games.len() < count {
        let model = games.choose(rng).expect("there are games");
        let result = ["1-0", "0-1", "1/2-1/2", "*"][rng.random_range(0..4)];
        let mut game = Game::new(model.start().clone(), result.parse().expect("a result"));
        let rating = rng.random_range(1000..2000).to_string();
        ["WhiteElo", "BlackElo"].into_iter().for_each(|name| game.tags.set(name, &rating));
        let mut shared = model.moves().expect("no null moves").into_iter().take(rng.random_range(0..12));
        for _ in 0..rng.random_range(0..60) {
            let Some(next) = shared.next().or_else(|| game.end().legal_moves().choose(rng).copied()) else { break };
            game.push(next).expect("a legal move");
        }
        games.push(game);
    }
    games
}

fn positions(game: &Game) -> Vec<Chess> {
    let later = game.plies().iter().scan(game.start().clone(), |position, ply| {
        ply.play_on(position);
        Some(position.clone())
    });
    std::iter::once(game.start().clone()).chain(later).collect()
}

fn material(position: &Chess) -> String {
    let side = |color| position.board().iter().filter(move |(_, piece)| piece.color == color);
    let letters = |color| side(color).map(|(_, piece)| piece.role.upper_char()).collect::<String>();
    format!("{}v{}", letters(Color::White), letters(Color::Black))
}

fn rating(game: &Game) -> Option<u64> {
    let known = |name| game.tags.get(name)?.parse::<u64>().ok().filter(|&rating| rating > 0);
    match (known("WhiteElo"), known("BlackElo")) {
        (Some(white), Some(black)) => Some((white + black) / 2),
        (white, black) => white.or(black),
    }
}

fn tally<'a>(games: impl Iterator<Item = &'a Game> + Clone) -> Tally {
    let count = |result: &str| games.clone().filter(|game| game.result.as_str() == result).count() as u64;
    let ratings: Vec<u64> = games.clone().filter_map(rating).collect();
    let mean = (ratings.iter().sum::<u64>() as f64 / ratings.len() as f64).round();
    Tally {
        games: games.clone().count() as u64,
        white: count("1-0"),
        draws: count("1/2-1/2"),
        black: count("0-1"),
        mean_rating: (!ratings.is_empty()).then_some(mean as u16),
    }
}

/// Checks 1,000 positions, a third of them from the first moves, and returns how many games reach each.
fn check_against_replay(games: &[Game], games_per_segment: usize, rng: &mut StdRng) -> Vec<usize> {
    let index = index_of(games, games_per_segment);
    let mut sample = |n: usize| {
        let positions = positions(games.choose(rng).expect("there are games"));
        positions[rng.random_range(0..positions.len().min(if n.is_multiple_of(3) { 12 } else { usize::MAX }))].clone()
    };
    let samples: Vec<Chess> = (0..1000).map(&mut sample).collect();
    // The games that reach each sample, with the ply at which they first do.
    let mut reached: HashMap<_, Vec<(usize, usize)>> = samples.iter().map(|at| (at.clone(), Vec::new())).collect();
    let mut with_material: HashMap<_, Vec<i64>> =
        samples.iter().map(|at| (at.board().material(), Vec::new())).collect();
    for (at, game) in games.iter().enumerate() {
        for (ply, position) in positions(game).iter().enumerate() {
            if let Some(found) = reached.get_mut(position).filter(|found| found.last().is_none_or(|last| last.0 != at))
            {
                found.push((at, ply));
            }
            let id = at as i64 + 1;
            if let Some(ids) = with_material.get_mut(&position.board().material()).filter(|ids| ids.last() != Some(&id))
            {
                ids.push(id);
            }
        }
    }
    for (position, found) in &reached {
        let fen = match position.castles().mode().is_chess960() {
            true => kempelen_archive::write_position(position),
            false => Fen::from_position(position, EnPassantMode::Always).to_string(),
        };
        let ids: Vec<i64> = found.iter().map(|&(at, _)| at as i64 + 1).collect();
        assert_eq!(index.ids(&query(&[("fen", &fen)])), ids, "{fen}");
        let same_material = index.ids(&query(&[("material", &material(position))]));
        assert_eq!(same_material, with_material[&position.board().material()], "{fen}");

        for result in ["", "1-0"] {
            let explored = index.explore(&query(&[("fen", &fen), ("result", result)]));
            let found = found
                .iter()
                .map(|&(at, ply)| (&games[at], games[at].plies().get(ply).and_then(|ply| ply.chess_move())));
            let found = found.filter(|(game, _)| game.result.as_str().starts_with(result));
            assert_eq!(explored.tally, tally(found.clone().map(|(game, _)| game)), "{fen}");
            for listed in &explored.moves {
                let played = listed.san.parse::<SanPlus>().expect("SAN").san.to_move(position).ok();
                assert_eq!(listed.tally, tally(found.clone().filter(|found| found.1 == played).map(|found| found.0)));
            }
            let went_on = found.filter(|(_, next)| next.is_some()).count() as u64;
            assert_eq!(explored.moves.iter().map(|listed| listed.tally.games).sum::<u64>(), went_on, "{fen}");
        }
    }
    samples.iter().map(|position| reached[position].len()).collect()
}

#[test]
fn positions_material_and_the_explorer_agree_with_a_replay() {
    let mut rng = StdRng::seed_from_u64(1);
    let counts = check_against_replay(&branching_games(1500, &mut rng), 1000, &mut rng);
    for range in [1..2, 2..16, 16..2000] {
        assert!(counts.iter().filter(|&count| range.contains(count)).count() > 50, "few samples have {range:?} games");
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn positions_of_real_games_agree_with_a_replay() {
    let mut games = Vec::new();
    for (name, chunks) in [("twic-1200-1283", 30), ("pgnmentor-players", 5), ("tcec-chess960-finals", 3)] {
        let inputs = Input::at_paths(&[test_data(&format!("games/{name}.pgn.zst"))]);
        games.extend(batches(inputs).take(chunks).flat_map(|batch| games_in(&batch)));
    }
    assert!(games.len() > 10_000);
    check_against_replay(&games, 8000, &mut StdRng::seed_from_u64(2));
}

#[test]
fn the_rules_decide_which_positions_are_the_same() {
    let pgn = "1. e4 e5 2. Nf3 Nc6 *  1. Nf3 Nc6 2. e4 e5 *  1. e4 e5 2. Ke2 Ke7 3. Ke1 Ke8 4. Nf3 Nc6 *
               1. e4 e5 2. Nf3 Nc6 3. Ng1 Nb8 4. Nf3 Nc6 *  1. d4 (1. e4 e5 2. Nf3 Nc6) *  1. e4 e5 2. Nf3 -- 3. -- Nc6 *
               1. e4 e6 2. e5 d5 *  1. e4 d5 2. e5 e6 *
               [FEN \"7k/2p5/8/KP5r/8/8/8/8 b - - 0 1\"] 1... c5 *";
    let index = index_of(&games(pgn), 100);
    let cases: [(&str, &[i64]); 5] = [
        ("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq e6", &[1, 2, 4, 6]),
        ("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w - -", &[3]),
        ("rnbqkbnr/ppp2ppp/4p3/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6", &[7]),
        ("rnbqkbnr/ppp2ppp/4p3/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq -", &[8]),
        // The pawn is pinned, so there is no capture en passant to tell positions apart.
        ("7k/8/8/KPp4r/8/8/8/8 w - -", &[9]),
    ];
    for (fen, ids) in cases {
        assert_eq!(index.ids(&query(&[("fen", fen)])), ids, "{fen}");
    }
}

#[test]
fn material_and_pieces_are_found_at_one_moment_and_with_colours_either_way() {
    let pgn = "1. Nc3 d6 2. Nd5 *  1. d3 Nc6 2. a3 Nd4 *  1. Nc3 a6 2. Nd5 a5 3. Ne3 d6 *
               [FEN \"4k3/P7/8/8/8/8/7r/4K3 w - - 0 1\"] 1. a8=Q+ Ke7 *";
    let index = index_of(&games(pgn), 100);
    type Fields<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Fields<'_>, &[i64]); 7] = [
        (&[("pieces", "Nd5 pd6")], &[1]),
        (&[("pieces", "Nd5, pd6"), ("colours", "either")], &[1, 2]),
        (&[("material", "KRvKP")], &[]),
        (&[("material", "KRvK*"), ("colours", "either")], &[4]),
        (&[("material", "KQvKR"), ("pieces", "ke7")], &[4]),
        (&[("material", "KPvKR"), ("pieces", "ke7")], &[]),
        (&[("colours", "either")], &[1, 2, 3, 4]),
    ];
    for (fields, ids) in cases {
        assert_eq!(index.ids(&query(fields)), ids, "{fields:?}");
    }
}

#[test]
fn the_explorer_counts_transpositions_and_other_starts() {
    let pgn = "1. d4 Nf6 2. c4 *  1. c4 Nf6 2. d4 *  1. c4 Nf6 2. d4 1-0  [FEN \"4k3/8/8/8/8/8/8/4K3 w - - 0 1\"] *";
    let index = index_of(&games(pgn), 100);
    assert_eq!(index.explore(&query(&[])).other_starts, 1);
    let fen = "rnbqkb1r/pppppppp/5n2/8/3P4/8/PPP1PPPP/RNBQKBNR w KQkq -";
    for (result, transposed) in [("", 2), ("*", 1)] {
        let explored = index.explore(&query(&[("fen", fen), ("result", result)]));
        assert_eq!(
            (explored.moves[0].tally.games, explored.moves[0].transposed, explored.other_starts),
            (1, transposed, 0)
        );
    }
}
