//! Encodings, line ends, layout and stray text leave the games as they are.

use kempelen_archive::{Encoding, Reader};

use crate::{GAME, game, games, movetext};

#[test]
fn layout_does_not_change_the_games() {
    let clean = GAME.repeat(2);
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\r\r\n"),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', " "),
        clean.replace('\n', " \t\n   "),
        clean.replace("\n\n", "\n").trim().to_owned(),
        clean.replace(" 1-0\n", "\n"),
        clean.replace(". ", "."),
        clean.replace(". ", " "),
        clean.replace(". ", ".\u{a0}"),
        clean.replace(". ", ") "),
        clean.replace(". ", ": "),
        clean.replace(". ", "-"),
        clean.replace(". ", ""),
        clean.replace("1. ", "(1) ").replace("2. ", "02. ").replace("3. ", "3/ "),
        clean.replace(" e5", " - e5"),
        clean.replace('"', ""),
        clean.replace("Vera\"]", "Vera]").replace("Ben\"]", "Ben\"").replace("[Date", "Date"),
        clean.replace("[White", "[]\n[White"),
        clean.replace("e5 ", "e5, "),
        clean.replace(" Nc6", " 2… Nc6"),
        clean.replace(" Nc6", " 2. ... Nc6"),
        clean.replace("the usual", "the\n\n  usual"),
        clean.replace("{ the usual }", "; the usual\n"),
        clean.replace("\n3.", "\n% an escaped line 3. Ke2\n3."),
        clean.replace("[White ", "[ white  ").replace("\"]", "\" ]"),
        clean.replace(" \"", " “").replace("\"]", "”]"),
        clean.replace('"', "'"),
        clean.replace("Harbour Cup", "Harbour\nCup"),
        clean.replace("[Black", "[White \"Lind, Vera\"]\n[Black"),
        format!("\u{feff}{GAME}\u{feff}{GAME}\u{1a}\0\0"),
        format!("Harbour Cup (hall b3), 1. round\n*****\n\n{GAME}--------\nb3 hall\nWith 1. e4 e5 2. Nf3\n\n{GAME}"),
        format!("{{ typed\nup }}\n{GAME}; board 2\n\n{{ never closed\n{GAME}The end."),
    ] {
        assert_eq!(games(&text), games(&clean), "{text}");
    }
}

#[test]
fn encodings_are_detected() {
    for (label, name) in [
        ("utf-8", "Šťastný, Åsa"),
        ("windows-1252", "Müller, Jürgen"),
        ("windows-1252", "O’Neill, Seán"),
        ("windows-1252", "Sørensen, Bjørn"),
        ("windows-1252", "Lefèvre, Benoît-André"),
        ("windows-1250", "Dvořáček, Jiří"),
        ("windows-1250", "Łęczyński, Paweł"),
        ("windows-1254", "Yıldız, Çağrı Işık"),
        ("windows-1253", "Παπαδόπουλος"),
        ("windows-1251", "Смирнова, Ольга"),
        ("shift_jis", "たなか さくら"),
    ] {
        let text = GAME.replace("Lind, Vera", name);
        let bytes = Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0;
        assert_eq!(game(bytes).tags.get("White"), Some(name), "{label}");
    }
}

#[test]
fn utf16_needs_a_byte_order_mark_or_its_name() {
    let text = GAME.replace("Vera", "Véra");
    let encode = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(game(encode(&format!("\u{feff}{text}"), unit)), game(&text));
    }
    let bare = encode(&text, u16::to_le_bytes);
    assert!(Reader::new(&bare[..]).all(|read| read.is_err()));
    assert_eq!(Reader::with_encoding(&bare[..], Encoding::for_label(b"utf-16le")).next().unwrap().unwrap(), game(text));
}

#[test]
fn a_named_encoding_overrides_detection() {
    let mut reader = Reader::with_encoding(&b"[White \"M\x9fller\"] *"[..], Encoding::for_label(b"macintosh"));
    assert_eq!(reader.next().unwrap().unwrap().tags.get("White"), Some("Müller"));
}

#[test]
fn games_need_no_tags_moves_or_results() {
    for (text, plies) in [
        ("e4 e5 *\nd4 1-0\n1. c4", &[2, 1, 1][..]),
        ("1. e4 e5 1-0 1. d4 0-1", &[2, 1]),
        ("1. e4 e5\n\n1. d4 d5 2. c4", &[2, 3]),
        ("Game one: 1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4", &[7]),
        ("[Event \"A\"]\n[White \"a\"]\n[Event \"B\"]\n[White \"b\"]\n1. e4", &[0, 1]),
        ("[White \"a\"]\n[Round \"1\"]\n\n[Site \"B\"]\n[White \"b\"]\n", &[0, 0]),
        ("Only a title\n", &[]),
        ("", &[]),
    ] {
        assert_eq!(games(text).iter().map(|game| game.plies().len()).collect::<Vec<_>>(), plies, "{text}");
    }
    let split = games("[White \"a\"]\n\n[Site \"B\"]\n[White \"b\"]\n");
    assert_eq!([split[0].tags.get("Site"), split[1].tags.get("Site")], [None, Some("B")]);
}

#[test]
fn comments_keep_their_places() {
    for (text, expected) in [
        ("{ first } 1. e4 { a } { b } *", "{ first } 1. e4 { a b } *"),
        ("[Event \"A\"] ; casual\n[White \"a\"]\n\n{ first }\n\n1. e4 *", "{ casual first } 1. e4 *"),
        ("1. e4 1-0 { on time }\n{ sadly }\n\n{ of no game }", "1. e4 { on time sadly } 1-0"),
        ("1. e4 ({ or } 1. d4 { d } (1. c4)) { so } e5 *", "1. e4 ({ or } 1. d4 { d } (1. c4)) { so } 1... e5 *"),
        ("1. e4 () ({ hm }) (1. d4 1-0) *", "1. e4 { hm } (1. d4 { 1-0 }) *"),
        ("1. e4 { see\n[Event \"B\"]\n1. d4 } e5 *", "1. e4 { see [Event \"B\"] 1. d4 } 1... e5 *"),
    ] {
        assert_eq!(movetext(text), expected);
    }
}

#[test]
fn tags_keep_their_order_and_values() {
    let game = game(concat!(
        "[Zeta \"3\\\" \\\\ \\' \\n\"]\n[White \"A \"B\" C\"]\n[Site \"C:\\Games\\\"]\n",
        "[Best? \"]\"] [Zeta \"\"]\n*"
    ));
    let expected =
        [("Zeta", "3\" \\ ' \\n"), ("White", "A \"B\" C"), ("Site", "C:\\Games\\"), ("Best_", "]"), ("Zeta", "")];
    assert_eq!(game.tags.iter().collect::<Vec<_>>(), expected);
}
