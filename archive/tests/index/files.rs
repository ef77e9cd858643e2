use std::io::{Cursor, Write};

use crate::{games, games_in, import};

fn numbered(count: usize) -> String {
    (0..count).map(|round| format!("[Event \"{:90}\"]\n[Round \"{round}\"]\n\n1. e4 e5 *\n\n", "Open")).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("it packs in memory")
}

fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        packer.start_file(*name, zip::write::SimpleFileOptions::default()).expect("a new name");
        packer.write_all(text.as_bytes()).expect("it packs in memory");
    }
    packer.finish().expect("it packs in memory").into_inner()
}

fn failure(bytes: &[u8]) -> String {
    import(bytes).pop().and_then(Result::err).expect("the file is refused").to_string()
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
        zip(&[("readme.txt", "1. d4 *"), ("__MACOSX/._a.PGN", "\0\u{5}"), ("games/a.PGN", &text)]),
    ];
    for file in files {
        let read: Vec<_> = import(&file).into_iter().flat_map(|batch| games_in(&batch.unwrap())).collect();
        assert_eq!(read, games(&text));
    }
}

#[test]
fn threads_keep_the_order_of_games_and_the_lines_of_rejections() {
    let text = numbered(9000) + "[Event \"Bad\"]\n\n1. e5 *\n";
    let batches: Vec<_> = import(&zip(&[("a.pgn", &text)])).into_iter().map(Result::unwrap).collect();
    let rounds =
        batches.iter().flat_map(games_in).map(|game| game.tags.get("Round").unwrap().parse::<usize>().unwrap());
    assert!(batches.len() > 3 && rounds.eq(0..9000));
    let last = batches.last().unwrap();
    assert_eq!((last.entry.as_deref(), last.rejections[0].line), (Some("a.pgn"), 45_003));
}

#[test]
fn a_cut_off_download_gives_its_whole_games_and_then_an_error() {
    let packed = gzip(numbered(3000).as_bytes());
    let mut batches = import(&packed[..packed.len() / 2]);
    assert_eq!(batches.pop().unwrap().err().unwrap().to_string(), "the compressed file is cut off");
    let read: Vec<_> = batches.into_iter().flat_map(|batch| games_in(&batch.unwrap())).collect();
    assert!(read.len() > 1000 && read == games(&numbered(read.len())));
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert!(failure(&zip(&[("games.cbh", "")])).contains("no .pgn file"));
    assert!(failure(b"PK\x03\x04 and no more").contains("zip file cannot be read"));
    assert!(failure(b"\xFD7zXZ\0 and so on").contains("unpack it first"));
}

#[test]
fn a_bomb_is_refused() {
    let frame = zstd::encode_all(&b"a".repeat(1 << 20)[..], 1).unwrap();
    assert!(failure(&frame.repeat(4000)).contains("more than 250 times its size"));
}
