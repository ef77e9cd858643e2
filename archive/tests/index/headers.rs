use kempelen_archive::index::{Index, Query, opening_of};

use crate::{games, index_of, query, search};

const GAMES: &str = r#"
[Event "Novi Sad Open"] [Date "2019.05.04"] [White "Đurić, Stefan"] [Black "Müller, Karsten"]
[WhiteElo "2450"] [BlackElo "2550"] 1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 1-0

[Event "Open de Paris"] [Date "2020.??.??"] [White "MULLER,K"] [Black "O'Kelly, Albéric"] [ECO "D30"]
[Opening "QGD"] [Variation "Lowmarsh line"] [WhiteElo "2600"] [BlackElo "2700"] 1. d4 d5 2. c4 e6 1/2-1/2

[Event "Club night"] [White "Таль, Михаил"] [Black "Djuric, Stefan"] [WhiteElo "1500"] 1. e4 e5 0-1

[Event "Club night"] [Date "2020.12.31"] [White "Schmuller, Ida"] [Black "Đurić, Stefan"] 1. c4 *
"#;

type Fields = &'static [(&'static str, &'static str)];

fn index() -> Index {
    index_of(&games(GAMES), 3)
}

#[test]
fn each_field_narrows_the_search() {
    let index = index();
    let cases: [(Fields, &[i64]); 25] = [
        (&[], &[1, 2, 3, 4]),
        (&[("player", "müller")], &[1, 2]),
        (&[("player", "Karsten Muller")], &[1, 2]),
        (&[("player", "\"muller, k\"")], &[2]),
        (&[("player", "okelly")], &[2]),
        (&[("player", "таль")], &[3]),
        (&[("player", "%")], &[]),
        (&[("white", "Muller")], &[2]),
        (&[("black", "đurić")], &[3, 4]),
        (&[("player", "Muller"), ("opponent", "Đurić")], &[1]),
        (&[("player", "Muller"), ("opponent", "Muller")], &[]),
        (&[("event", "paris open")], &[2]),
        (&[("from", "2020")], &[2, 4]),
        (&[("to", "2019-05")], &[1]),
        (&[("from", "2019-05-05"), ("to", "2020.12.30")], &[2]),
        (&[("min_rating", "2500")], &[2]),
        (&[("max_rating", "2550")], &[1]),
        (&[("result", "1/2-1/2")], &[2]),
        (&[("eco", "b9")], &[1]),
        (&[("eco", "B90-D29")], &[1, 3]),
        (&[("opening", "Sicilian defence najdorf")], &[1]),
        (&[("opening", "lowmarsh line")], &[2]),
        (&[("opening", "queen's gambit")], &[2]),
        (&[("material", "KQRRBBNNPPPPPPP v KQRRBBNN*")], &[1]),
        (&[("fen", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"), ("event", "club")], &[3]),
    ];
    for (fields, ids) in cases {
        assert_eq!(
            (index.ids(&query(fields)), index.count(&query(fields))),
            (ids.to_vec(), ids.len() as u64),
            "{fields:?}"
        );
    }
    assert_eq!(index.within(&[1]).ids(&query(&[])), [4]);
}

#[test]
fn results_are_sorted_and_described() {
    let index = index();
    let orders = [
        ("newest", [4, 2, 1, 3]),
        ("oldest", [1, 2, 4, 3]),
        ("rating", [2, 1, 3, 4]),
        ("longest", [1, 2, 3, 4]),
        ("shortest", [4, 3, 2, 1]),
        ("added", [4, 3, 2, 1]),
    ];
    for (sort, ids) in orders {
        assert_eq!(index.search(&query(&[("sort", sort)])).games.iter().map(|game| game.id).collect::<Vec<_>>(), ids);
    }
    let game = index.search(&query(&[("result", "1-0")])).games.remove(0);
    let najdorf = "Sicilian Defense: Najdorf Variation";
    assert_eq!([game.white, game.date, game.eco, game.opening], ["Đurić, Stefan", "2019-05-04", "B90", najdorf]);
    assert_eq!((game.black_rating, game.plies), (Some(2550), 10));
    assert_eq!(opening_of(&games(GAMES)[0]).unwrap().name, najdorf);
}

#[test]
fn pages_hold_every_game_once_in_order() {
    let pgn: String = (0..333).map(|n| format!("[WhiteElo \"{}\"] 1. e4 *\n", 1000 + n * 37 % 101)).collect();
    let index = index_of(&games(&pgn), 100);
    let page = |page: u32| index.search(&query(&[("sort", "rating"), ("page", &page.to_string())]));
    let listed: Vec<_> = (1..=15).flat_map(|n| page(n).games).map(|game| (game.white_rating, game.id)).collect();
    assert_eq!((listed.len(), page(1).total, page(1).pages), (333, 333, 14));
    assert!(listed.is_sorted_by(|a, b| a > b));
}

#[test]
fn names_are_completed_with_the_most_games_first() {
    let names: Vec<_> = index().players("ste").into_iter().map(|player| (player.name, player.games)).collect();
    assert_eq!(names, [("Đurić, Stefan".to_owned(), 2), ("Djuric, Stefan".to_owned(), 1)]);
}

#[test]
fn a_field_that_makes_no_sense_is_refused() {
    let long = "x".repeat(301);
    let bad = [
        ("from", "yesterday"),
        ("to", "2020-13"),
        ("min_rating", "-5"),
        ("eco", "F10"),
        ("eco", "é"),
        ("result", "win"),
        ("material", "KRP"),
        ("material", "KXvK"),
        ("fen", "8/8/8/8/8/8/8/8 w - -"),
        ("pieces", "d5"),
        ("colours", "both"),
        ("sort", "best"),
        ("page", "0"),
        ("player", &long),
    ];
    for field in bad {
        assert!(Query::new(&search(&[field])).is_err(), "{field:?}");
    }
}

#[test]
fn openings_are_found_as_people_name_them_whatever_the_order_of_moves_or_the_tags() {
    let all = games(
        r#"1. e4 e5 2. Nf3 Nc6 3. Bb5 *
        [Opening "Sicilian"] [ECO "B20"] 1. Nf3 Nc6 2. e4 e5 3. Bb5 a6 *
        [FEN "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3"] 3. Bb5 Nf6 *
        1. d4 Nf6 2. c4 g6 3. Nc3 d5 *
        1. c4 g6 2. Nc3 Bg7 3. d4 Nf6 4. e4 d6 *
        1. e4 c5 2. Nf3 e6 *
        1. e4 e6 *
        1. Nf3 c5 2. Ng1 d6 3. e4 a6 4. Nf3 Nf6 5. d4 cxd4 6. Nxd4 Ng8 7. Nc3 Nf6 8. Nf3 Ng8 9. Nd4 Nf6 *
        [Opening "Caro-Kann Defence"] [ECO "B10"] [Result "1-0"] 1-0"#,
    );
    let index = index_of(&all, 4);
    let cases: [(&[&str], &[i64]); 7] = [
        (&["Ruy Lopez", "Spanish", "the spanish opening", "ruy-lópez"], &[1, 2, 3]),
        (&["Berlin", "Spanish Berlin Defence", "\"Ruy Lopez: Berlin Defense\""], &[3]),
        (&["Grünfeld", "Gruenfeld Defence", "grunfeld defense"], &[4]),
        (&["Kings Indian", "King’s Indian Defence", "KID"], &[5]),
        (&["French", "french defence"], &[7]),
        (&["Najdorf", "Najdorf Defence", "sicilian najdorf"], &[8]),
        (&["Caro Kann", "carokann"], &[9]),
    ];
    for (names, ids) in cases {
        names.iter().for_each(|name| assert_eq!(index.ids(&query(&[("opening", name)])), ids, "{name}"));
    }
    assert_eq!(index.ids(&query(&[("eco", "C60-C99")])), [1, 2, 3]);
    for listed in index.search(&query(&[])).games {
        let on_its_page = opening_of(&all[listed.id as usize - 1]).unwrap();
        assert_eq!((listed.eco, listed.opening), (on_its_page.eco, on_its_page.name));
    }
}
