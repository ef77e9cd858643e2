use std::collections::HashSet;

use kempelen_checkers::{Color, Ending, FenError, Game, MoveError, Position, Square, Squares, ballots};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use crate::{data_table, position};

fn moves(fen: &str) -> Vec<String> {
    let mut moves: Vec<String> = position(fen).legal_moves().iter().map(ToString::to_string).collect();
    moves.sort();
    moves
}

#[test]
fn perft_agrees_with_the_published_counts() {
    let counts = [7, 49, 302, 1_469, 7_361, 36_768, 179_740, 845_931, 3_963_680, 18_391_564, 85_242_128];
    assert_eq!((1..=11).map(|depth| Position::START.perft(depth)).collect::<Vec<_>>(), counts);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn perft_agrees_in_tricky_positions() {
    for row in data_table("perft.tsv") {
        for (count, depth) in row[2].split(' ').zip(1..=10) {
            assert_eq!(position(&row[1]).perft(depth).to_string(), count, "{} at depth {depth}", row[0]);
        }
    }
}

#[test]
fn captures_follow_the_rules() {
    assert_eq!(moves("B:W14,16,22:B9,12"), ["12x19", "9x18x25"], "any capture may be chosen, but must be finished");
    assert_eq!(moves("B:W26,27:B22"), ["22x31"], "crowning ends the move");
    assert_eq!(moves("W:W18:B22,K14"), ["18x9"], "a man takes a king, but not backwards");
    assert_eq!(moves("B:W6,7,14,15:BK2"), ["2x11x18x9x2", "2x9x18x11x2"], "a king may end where it began");
    let crowned = position("B:W26,27:B22");
    assert_eq!(crowned.play(crowned.legal_moves()[0]).to_string(), "W:W27:BK31");
}

#[test]
fn a_move_is_written_short_unless_that_is_ambiguous() {
    let fork = position("B:W6,7,14,15:B2");
    assert!(matches!(fork.parse_move("2x18"), Err(MoveError::Ambiguous { .. })));
    assert_eq!(fork.notation(fork.parse_move("2-9-18").unwrap()), "2x9x18");
    let double = position("B:W6,14:B2");
    assert_eq!(double.notation(double.parse_move("02x09x18").unwrap()), "2x18");
    assert_eq!(double.parse_move("2-7"), Err(MoveError::CaptureDue("2-7".to_owned())));
    assert_eq!(double.parse_move("2x9"), Err(MoveError::Illegal("2x9".to_owned())));
    assert!(matches!(double.parse_move("2-33"), Err(MoveError::Unreadable(_))));
}

#[test]
fn fen_is_read_as_people_write_it_and_checked() {
    for text in ["B:W21-32:B1-12", " b:B12-1 : w21-24,25-32. ", "\"R:W21-32:R1-12:H0:F1\""] {
        assert_eq!(position(text), Position::START, "{text}");
    }
    assert_eq!(position("B:W2:B9"), position("B:WK2:B9"));
    let square = |number| Square::from_number(number).unwrap();
    for (text, error) in [
        ("", FenError::Shape),
        ("B:X5", FenError::Shape),
        ("B:é", FenError::Shape),
        ("W::.", FenError::Empty),
        ("B:W33:B1", FenError::Square("33".to_owned())),
        ("B:W9:B9", FenError::Crowded(square(9))),
        ("B:W1-12:B21-32", FenError::Uncrowned(Color::White)),
        ("B:W32:B1-13", FenError::TooMany(Color::Black)),
    ] {
        assert_eq!(Position::from_fen(text), Err(error), "{text}");
    }
}

#[test]
fn a_game_ends_when_blocked_repeated_or_without_progress() {
    assert_eq!(Game::new(position("W:W29:B22,25")).ending(), Some(Ending::NoMove));
    let mut game = Game::new(position("B:WK32:BK1"));
    for text in ["1-5", "32-28", "5-1", "28-32"].repeat(2) {
        assert_eq!(game.ending(), None);
        game.play(game.position().parse_move(text).unwrap());
    }
    assert_eq!(game.ending(), Some(Ending::Repetition));

    // Black's king goes round a longer ring than White's, so that no position comes a third time.
    let (black, white) = ([1, 5, 9, 14, 10, 15, 11, 7, 2, 6], [32, 28, 24, 27, 31, 26, 30, 25, 29, 25, 30, 26, 31, 27]);
    let mut game = Game::new(position("B:WK32:BK1"));
    for turn in 0..40 {
        for ring in [&black[..], &white] {
            assert_eq!(game.ending(), None);
            let text = format!("{}-{}", ring[turn % ring.len()], ring[(turn + 1) % ring.len()]);
            game.play(game.position().parse_move(&text).unwrap());
        }
    }
    assert_eq!(game.ending(), Some(Ending::FortyMoves));
}

#[test]
fn any_position_and_move_read_back_from_their_text() {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..5_000 {
        let mut squares: Vec<Square> = Squares::ALL.collect();
        squares.shuffle(&mut random);
        let [ours, theirs] =
            [0, 12].map(|first| squares[first..][..random.random_range(1..=12)].iter().copied().collect());
        let kings = Squares::from_dense(random.random::<u32>() | 0xf000_000f);
        let at = Position::new(*[Color::Black, Color::White].choose(&mut random).unwrap(), ours, theirs, kings);
        assert_eq!(position(&at.to_string()), at);
        for mv in at.legal_moves() {
            assert_eq!((at.parse_move(&at.notation(mv)), at.parse_move(&mv.to_string())), (Ok(mv), Ok(mv)), "{at}");
        }
        assert_eq!(Square::at(squares[0].row(), squares[0].column()), Some(squares[0]));
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn the_ballots_are_the_published_ones() {
    let ours = |ballots: Vec<ballots::Ballot>| ballots.iter().map(ballots::Ballot::position).collect::<HashSet<_>>();
    let published = |name| {
        let rows = data_table(name).into_iter().filter(|row| row[2] != "barred");
        rows.map(|row| position(row.last().unwrap())).collect::<HashSet<_>>()
    };
    assert_eq!((ballots::three_move().len(), ballots::eleven_man().len()), (156, 2_500));
    assert!(ours(ballots::three_move()) == published("openings/three-move.tsv"));
    assert!(ours(ballots::eleven_man()) == published("openings/eleven-man.tsv"));
}
