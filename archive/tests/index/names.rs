//! Players by their names, and games that are one game.

use kempelen_archive::index::{Index, Merges};

use crate::{games, index_of, query};

const STORED: [&str; 36] = [
    "Lindqvist,V",
    "Lindqvist, Vera",
    "V. Lindqvist",
    "Lindqvist,H",
    "Lindqvist, Viktor",
    "Vera,L",
    "Shao Meilin",
    "Shao,M",
    "Shao Jun",
    "Shao, Mei-Lin",
    "Moreau Dulac,T",
    "Moreau-Dulac, Théo",
    "Moreau,P",
    "Van der Berg,E",
    "Berg, Els van der",
    "Vanderberg, Els",
    "Van der Meer,B",
    "O'Rourke, Sean",
    "O Rourke,S",
    "O’Rourke,M",
    "Gruenbaum,J",
    "Grünbaum, Jörg",
    "Grunbaum, Joerg",
    "Gru\u{308}nbaum,K",
    "Wrona,JK",
    "Wrona, Jan Krzysztof",
    "Wrona,K",
    "Wrona, Jerzy Adam",
    "Ibarra Soto,L",
    "Ibarra,Lu",
    "Ibarra Soto,R",
    "Su,W",
    "Sutton,W",
    "Ødegård, Åse",
    "Soto,L",
    "Shao, Ting-Meilin",
];

fn index() -> Index {
    index_of(&games(&STORED.map(|name| format!("[White \"{name}\"] 1. e4 e5 1-0\n")).concat()), 20)
}

fn found(index: &Index, typed: &str) -> Vec<&'static str> {
    index.ids(&query(&[("player", typed)])).into_iter().map(|id| STORED[id as usize - 1]).collect()
}

#[test]
fn a_full_name_finds_its_spellings_and_no_namesake() {
    let index = index();
    let cases: [(&[&str], &[&str]); 12] = [
        (&["Lindqvist, Vera", "lindqvist,vera"], &STORED[..3]),
        (&["Vera Lindqvist", "LINDQVIST VERA"], &["Lindqvist,V", "Lindqvist, Vera", "V. Lindqvist", "Vera,L"]),
        (&["Hanna Lindqvist", "Hanna, Lindqvist", "H. Lindqvist"], &["Lindqvist,H"]),
        (&["Shao Meilin", "Meilin Shao", "Mei-lin Shao", "Shao, Meilin"], &["Shao Meilin", "Shao,M", "Shao, Mei-Lin"]),
        (&["Théo Moreau-Dulac", "Moreau Dulac Theo", "Theo Moreau", "moreaudulac"], &STORED[10..12]),
        (&["Els van der Berg", "van der Berg, Els"], &STORED[13..16]),
        (&["Seán O'Rourke", "Sean ORourke", "O Rourke, Sean"], &STORED[17..19]),
        (&["Jörg Grünbaum", "Grünbaum, Jörg"], &STORED[20..23]),
        (&["Jan-Krzysztof Wrona", "Wrona, J.K."], &STORED[24..26]),
        (&["Luis Ibarra Soto", "Luis Ibarra", "Ibarra Soto, Luis"], &STORED[28..30]),
        (&["Wei Su", "Su, Wei"], &["Su,W"]),
        (&["Aase Oedegaard", "ase odegard", "ødeg"], &["Ødegård, Åse"]),
    ];
    for (spellings, expected) in cases {
        for typed in spellings {
            assert_eq!(found(&index, typed), expected, "{typed}");
        }
    }
    assert_eq!(found(&index, "gruenbaum"), ["Gruenbaum,J", "Grünbaum, Jörg", "Gru\u{308}nbaum,K"]);
    assert_eq!(found(&index, "\"wrona, jk\""), ["Wrona,JK"]);
}

#[test]
fn an_unfinished_name_is_completed() {
    let names: Vec<_> = index().players("Theo Mor").into_iter().map(|player| player.name).collect();
    assert_eq!(names, STORED[10..12]);
}

#[test]
fn merged_spellings_are_one_player() {
    let merges: Merges = ["Su,W", "Shao Jun"].into_iter().map(|spelling| (spelling.into(), "Su, Wei".into())).collect();
    let index = index().with_merges(merges);
    for typed in ["Jun Shao", "\"Su, Wei\""] {
        assert_eq!(found(&index, typed), ["Shao Jun", "Su,W"], "{typed}");
    }
    let [player] = &index.players("Shao J")[..] else { panic!("one player") };
    assert_eq!((&*player.name, player.games, player.spellings.len()), ("Su, Wei", 2, 2));
}

#[test]
fn a_report_gives_results_and_openings_by_colour() {
    let pgn = r#"[White "Lind,V"] [WhiteElo "2000"] [BlackElo "1800"] [Date "2020.03.??"] 1. e4 c5 1-0
        [White "Lind, Vera"] [BlackElo "1900"] [Date "2021.01.02"] 1. e4 c5 1/2-1/2
        [White "Lind,V"] 1. d4 d5 2. c4 0-1
        [Black "Lind,V"] 1. e4 e6 0-1
        [Black "Lind,H"] 1. e4 e6 1-0"#;
    let report = index_of(&games(pgn), 2).report(&query(&[("player", "Vera Lind")]));
    let (white, black) = (&report.white, &report.black);
    assert_eq!([white.tally.white, white.tally.draws, white.tally.black, black.tally.games, black.tally.black], [1; 5]);
    let favourite = &white.openings[0];
    assert_eq!(
        (&*favourite.name, favourite.tally.games, favourite.tally.mean_rating),
        ("Sicilian Defense", 2, Some(1850))
    );
    assert_eq!((&*report.first_date, &*report.last_date, report.best_rating), ("2020-03", "2021-01-02", Some(2000)));
    assert_eq!(report.players.iter().map(|player| player.games).collect::<Vec<_>>(), [3, 1]);
}

#[test]
fn copies_under_other_spellings_or_with_a_move_more_look_alike() {
    let long = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 O-O 6. Nf3 h6 7. Bh4 b6 8. cxd5 Nxd5 9. Bxe7 Qxe7 \
                10. Nxd5 exd5 11. Rc1 Be6 12. Qa4 c5 13. Qa3 Rc8 14. Bb5 a6 15. dxc5 bxc5";
    let short = long.split(" 7.").next().unwrap();
    let game = |white: &str, date: &str, moves: &str| {
        format!("[White \"{white}\"] [Black \"Okoro,B\"] [Date \"{date}\"] {moves}\n")
    };
    let pgn = [
        game("Korsakov, Ilya", "2020.05.17", &format!("{long} 1-0")),
        game("Ilya Korsakov", "2020", &format!("{long} *")),
        game("Korssakoff,I", "2020.05.17", &format!("{long} 16. O-O 1-0")),
        game("Korsakov, Ilya", "2021.05.17", &format!("{long} 1-0")),
        game("Lind, Vera", "2020.05.17", &format!("{long} 1-0")),
        game("Lind, Vera", "2020.05.17", &format!("{short} 1-0")),
        game("Lind,V", "2020.05.17", &format!("{short} 1-0")),
        game("Lind,H", "2020.05.17", &format!("{short} 1-0")),
        game("Lind, Vera", "2020.05.17", &format!("{short} 0-1")),
    ];
    let index = index_of(&games(&pgn.concat()), 4);
    let pairs = |distinct: (i64, i64)| -> Vec<_> {
        let found = index.lookalikes(10, |one, other| (one, other) == distinct);
        found.pairs.iter().map(|pair| (pair.original.id, pair.copy.id)).collect()
    };
    assert_eq!(pairs((0, 0)), [(2, 1), (2, 3), (6, 7)]);
    assert_eq!(pairs((6, 7)), [(2, 1), (2, 3)]);
}
