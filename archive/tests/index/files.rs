use std::io::Write;

use crate::{games, import, zip};

fn numbered(count: usize) -> String {
    (0..count).map(|round| format!("[Event \"{:90}\"]\n[Round \"{round}\"]\n\n1. e4 e5 *\n\n", "Open")).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("it packs in memory")
}

fn failure(bytes: &[u8]) -> String {
    import(bytes).1.pop().expect("the file is refused")
}

#[test]
fn every_packing_gives_the_same_games() {
    let text = numbered(20);
    let (first, second) = text.split_at(text.len() / 2 - 5);
    let bzip = |part: &str| {
        let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        packer.write_all(part.as_bytes()).and_then(|()| packer.finish()).unwrap()
    };
    let zstd = |part: &str| zstd::encode_all(part.as_bytes(), 1).unwrap();
    let files = [
        text.clone().into_bytes(),
        [gzip(first.as_bytes()), gzip(second.as_bytes())].concat(),
        [bzip(first), bzip(second)].concat(),
        [vec![0x50, 0x2A, 0x4D, 0x18, 0, 0, 0, 0], zstd(first), zstd(second)].concat(),
        zip(&[("games/", ""), ("__MACOSX/._a.PGN", "\0\u{5}"), ("games/a.PGN", &text)]),
    ];
    for file in files {
        assert_eq!(import(&file), (games(&text), vec![]));
    }
}

#[test]
fn threads_keep_the_order_of_games_and_the_lines_of_rejections() {
    let text = numbered(9000) + "[Event \"Bad\"]\n\n1. e5 *\n";
    let (games, notes) = import(&zip(&[("a.pgn", &text)]));
    assert!(games.iter().map(|game| game.tags.get("Round").unwrap().parse::<usize>().unwrap()).eq(0..9000));
    assert!(notes[0].starts_with("file (a.pgn): line 45003,"), "{notes:?}");
}

#[test]
fn a_cut_off_download_gives_its_whole_games_and_then_an_error() {
    let packed = gzip(numbered(3000).as_bytes());
    let (read, notes) = import(&packed[..packed.len() / 2]);
    assert_eq!(notes, ["file: the compressed file is cut off"]);
    assert!(read.len() > 1000 && read == games(&numbered(read.len())));
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert!(failure(&zip(&[("games.2cbh", "")])).contains("ChessBase 17"));
    assert!(failure(b"PK\x03\x04 and no more").contains("zip file cannot be read"));
    assert!(failure(b"\xFD7zXZ\0 and so on").contains("unpack it first"));
}

#[test]
fn a_bomb_is_refused() {
    let frame = zstd::encode_all(&b"a".repeat(1 << 20)[..], 1).unwrap();
    assert!(failure(&frame.repeat(4000)).contains("more than 250 times its size"));
}

#[test]
fn everything_in_a_zip_is_read_or_named() {
    let nested = zip(&[("c.pgn.gz", gzip(b"1. c4 *"))]);
    let entries: [(&str, &[u8]); 7] = [
        ("locked.pgn", b"1. h4 *"),
        ("a.TXT", b"1. a4 *"),
        ("readme.txt", b"Dear all, here are the games."),
        ("logo.png", b"\x89PNG"),
        ("old/more.zip", &nested),
        ("half.sg4", b""),
        ("b", b"[White \"J\xfcrgen M\xfcller\"] 1. b4 *"),
    ];
    let mut file = zip(&entries);
    // The lowest bit of an entry's flags, in the list at the end, says that it is encrypted.
    let listed = file.windows(4).enumerate().filter(|(_, bytes)| bytes == b"PK\x01\x02").map(|(at, _)| at);
    let first = listed.into_iter().find(|&at| file[at + 46..].starts_with(b"locked")).unwrap();
    file[first + 8] |= 1;
    let (read, notes) = import(&file);
    assert_eq!(read, games("1. a4 * 1. c4 *\n\n[White \"Jürgen Müller\"] 1. b4 *"));
    let expected = [
        "file (locked.pgn): it is locked with a password",
        "file (readme.txt): skipped: no game was found",
        "file (logo.png): skipped: files of this kind hold no games",
        "file (half.si4): the database cannot be read without half.si4, half.sn4",
        "file (b): read as windows-1252",
    ];
    assert!(
        notes.len() == expected.len() && notes.iter().zip(expected).all(|(note, start)| note.starts_with(start)),
        "{notes:#?}"
    );
}

#[test]
fn nesting_and_unpacking_are_limited() {
    let deep = (0..5).fold(b"1. e4 *".to_vec(), |inner, _| zip(&[("a.zip", inner)]));
    assert!(failure(&deep).contains("too many other files"));
    let large = zip(&[("a.si5", vec![0; 33 << 20])]);
    assert!(failure(&large).contains("limit of 32 MiB"));
}
