//! Two copies of a game become one that has all that either had.

use crate::game;

#[test]
fn annotations_are_joined_and_joining_again_changes_nothing() {
    for (stored, copy, expected) in [
        (
            "1. e4 e5 *",
            "{ a } 1. e4! { [%clk 0:01:00] b } e5 2. d4 1-0",
            "{ a } 1. e4! { [%clk 0:01:00] b } e5 2. d4 1-0",
        ),
        (
            "1. e4! { good } e5 { so } *",
            "1. e4 $14 { very good } e5 { hm } *",
            "1. e4! $14 { very good } e5 { so hm } *",
        ),
        (
            "1. e4 (1. d4 d5 2. c4) *",
            "1. e4 (1. c4) (1. d4 { x } Nf6) *",
            "1. e4 (1. d4 { x } d5 (1... Nf6) 2. c4) (1. c4) *",
        ),
        (
            "1. e4 (1. d4 d5) *",
            "1. e4 (1. d4 Nf6 (1... d5 2. c4) (1... f5)) *",
            "1. e4 (1. d4 d5 (1... Nf6) (1... f5) 2. c4) *",
        ),
    ] {
        let mut stored = game(stored);
        for _ in 0..2 {
            stored.absorb_moves(&game(copy));
            stored.absorb_tags(&game(copy));
            assert_eq!((stored.to_pgn(), stored.end()), (game(expected).to_pgn(), game(expected).end()));
        }
    }
}

#[test]
fn fuller_tags_are_taken_and_others_stand() {
    let mut stored =
        game(r#"[White "Lind,V"] [Black "Okoro, Ben"] [Date "2020"] [Round "1"] [Site "Wien"] [Annotator "A"] *"#);
    let copy = r#"[White "Lind, Vera"] [Black "Okoro,B"] [Date "2020.05.17"] [Round "12"] [Site "Graz AUT"] [Annotator "B"] [WhiteElo "2105"] *"#;
    (0..2).for_each(|_| stored.absorb_tags(&game(copy)));
    let expected = r#"[White "Lind, Vera"] [Black "Okoro, Ben"] [Date "2020.05.17"] [Round "1"] [Site "Wien"] [Annotator "A; B"] [WhiteElo "2105"] *"#;
    assert_eq!(stored, game(expected));
}
