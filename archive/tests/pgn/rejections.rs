//! A bad game is reported with its place and cause, and costs no other game.

use kempelen_archive::{Cause, Chunk, MAX_GAME_BYTES, MAX_NESTING, MAX_PLIES, Omitted, Rejection};

use crate::{GAME, game, movetext, read};

/// The rejection of `bad` between two good games, with lines counted from its own first.
#[track_caller]
fn rejection(bad: &str) -> Rejection {
    let (games, mut rejections) = read(format!("{GAME}{bad}\n\n{GAME}"));
    assert_eq!((games, rejections.len()), (vec![game(GAME); 2], 1), "{bad:.200}: {rejections:?}");
    let (rejection, lines_before) = (rejections.remove(0), GAME.lines().count() as u64);
    assert_eq!(rejection.game_line, lines_before + 1);
    Rejection { line: rejection.line - lines_before, ..rejection }
}

#[test]
fn bad_moves() {
    let white_won = Cause::ConflictingResult("1-0".to_owned());
    for (moves, token, cause) in [
        ("2. Nf4 Nc6 1-0", "Nf4", Cause::IllegalMove),
        ("2. O-O 1-0", "O-O", Cause::IllegalMove),
        ("2. Re2 1-0", "Re2", Cause::IllegalMove),
        ("2. Sf3 Sc6 3. Lc5 1-0", "Lc5", Cause::IllegalMove),
        ("2. d4 (2. d5) d4 1-0", "d4", Cause::IllegalMove),
        ("2. Ke4 d5 1-0", "Ke4", Cause::IllegalMove),
        ("2. d4 White resigns", "resigns", Cause::ConflictingResult("1-0".to_owned())),
        ("2. Qh5 a6 3. Qxe5+ -- 1-0", "--", Cause::IllegalMove),
        ("2. Nc3 a6 3. Ne2 1-0", "Ne2", Cause::AmbiguousMove),
        ("2. a4 b5 3. axb5 a6 4. b6 a5 5. b7 a4 6. bxa8 1-0", "bxa8", Cause::MissingPromotion),
        ("2. nf3 d5 3. b3 dxe4 4. h3 c5 5. h4 c4 6. bxc4 1-0", "bxc4", Cause::AmbiguousMove),
        ("2. Se2 1-0", "Se2", Cause::AmbiguousLanguage),
        ("2. Nf3 threatens 1-0", "threatens", Cause::UnknownToken),
        ("2. Nf3x 1-0", "Nf3x", Cause::UnknownToken),
        ("2. Nf3 $256 1-0", "$256", Cause::UnknownToken),
        ("2. d4 { lost 1-0", "{ lost 1-0", Cause::UnclosedComment),
        ("2. d4 (2. c4 1-0", "(2. c4 1-0", Cause::UnclosedVariation),
        ("2. d4 ) 1-0", ")", Cause::UnopenedVariation),
        ("2. d4 ((2. c4)) 1-0", "(", Cause::VariationBeforeMove),
        ("2. d4 0-1", "0-1", white_won),
        ("1-0 2. d4 d5 1-0", "2.", Cause::MovesAfterResult),
    ] {
        let found = rejection(&format!("[Result \"1-0\"]\n\n1. e4 e5\n{moves}"));
        assert_eq!((found.line, found.token.as_str(), found.cause), (4, token, cause), "{moves}");
    }
}

#[test]
fn bad_tags() {
    for (tag, cause) in [
        ("[FEN]", Cause::MalformedTag),
        ("[1. d4 d5]", Cause::MalformedTag),
        ("[White \"b\"]", Cause::ConflictingTag),
        ("[Variant \"Atomic\"]", Cause::UnsupportedVariant),
        ("[FEN \"8/8/8/8/8/8/8/K7 w - - 0 1\"]", Cause::BadPosition("illegal position: missing king".into())),
    ] {
        let found = rejection(&format!("[White \"a\"]\n{tag}\n[Black \"c\"]\n\n1. e4 *"));
        assert_eq!((found.line, found.token.as_str(), found.cause), (2, tag, cause));
    }
    assert_eq!(read("[White \"a\"]\n[Black \"cut of").1[0].cause, Cause::MalformedTag);
}

#[test]
fn what_a_game_stands_without_is_kept_as_a_comment_and_reported() {
    for (text, expected, token, kind) in [
        ("[White \"a\"]\nin the hall\n[Black \"b\"]\n1. e4 *", "{ in the hall } 1. e4 *", "in the hall", Omitted::Tag),
        (
            "1. e4 e5\n(1... c5 2. Nf4 (2. c3) d6) 2. d4 *",
            "1. e4 e5 (1... c5 { Nf4 (2. c3) d6 }) 2. d4 *",
            "Nf4 (2. c3) d6",
            Omitted::SideLine,
        ),
        ("1. Sf3\n(1. Sf4) Sf6 (1... Sc6) *", "1. Nf3 { Sf4 } 1... Nf6 (1... Nc6) *", "Sf4", Omitted::SideLine),
        ("1. e4 e5\n2. Kd5 Ke4 1-0", "1. e4 e5 { Kd5 Ke4 } 1-0", "Kd5 Ke4", Omitted::KingsInCentre),
    ] {
        assert_eq!(movetext(text), expected);
        let mut games = Chunk::from(text.to_owned()).into_iter();
        games.next();
        let [omission] = games.omissions() else { panic!("one omission in {text}") };
        assert_eq!((omission.line, omission.token.as_str(), omission.kind), (2, token, kind));
    }
}

#[test]
fn the_message_names_line_token_and_cause() {
    assert_eq!(
        read("[Event \"A\"]\n\n1. e5 *").1[0].to_string(),
        "line 3, at \"e5\": the move is not legal in this position (the game starts on line 1)"
    );
}

#[test]
fn a_bad_game_without_tags_costs_no_other() {
    let (games, rejections) = read("1. e4 *\n1. e5 e6 *\n1. d5 * 1. d4 *\n");
    assert_eq!((games.len(), rejections.iter().map(|bad| bad.line).collect()), (2, vec![2, 3]));
}

#[test]
fn a_broken_download_is_not_taken_for_a_short_game() {
    let (games, rejections) = read(format!("{GAME}{}", GAME.split_once(" Nc6").unwrap().0));
    assert_eq!((games.len(), &rejections[0].cause), (1, &Cause::CutOff));
    assert_eq!(rejection("[PlyCount \"40\"]\n1. e4 e5").cause, Cause::CutOff);
    assert_eq!(game("[Result \"0-1\"] 1. f3 e5 2. g4 Qh4#").plies().len(), 4);
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("1. e4 {}{} *", "(1. d4 ".repeat(depth), ")".repeat(depth));
    assert_eq!(game(nested(MAX_NESTING)).plies()[0].variations().len(), 1);
    assert_eq!(rejection(&nested(MAX_NESTING + 1)).cause, Cause::TooDeep);
    assert_eq!(rejection(&nested(50_000)).cause, Cause::TooDeep);
}

#[test]
fn the_number_of_moves_is_limited() {
    assert_eq!(rejection(&"Nf3 Nf6 Ng1 Ng8\n".repeat(MAX_PLIES / 4 + 1)).cause, Cause::TooManyMoves);
}

#[test]
fn the_size_of_a_game_is_limited() {
    let filler = "x".repeat(MAX_GAME_BYTES);
    for bad in [
        format!("[Event \"A\"]\n\n1. e4 {{ {filler} }} *"),
        format!("[Event \"A\"]\n\n1. e4 {{ {filler}\n{filler} }}\n1... e5 2. d4 *"),
        format!("[Event \"{filler}{filler}\"]\n[White \"a\"]\n\n1. e4 *"),
    ] {
        assert_eq!(rejection(&bad).cause, Cause::TooLarge);
    }
}
