//! Long inputs: chunks, threads, line numbers and failing sources.

use std::{io, io::Read, thread};

use kempelen_archive::{Chunk, Chunks, MAX_GAME_BYTES, ReadError, Reader};

use crate::{GAME, game, read_only};

fn chunks(text: &str) -> Vec<Chunk> {
    Chunks::new(text.as_bytes(), None).map(|chunk| chunk.expect("memory can be read")).collect()
}

#[test]
fn chunks_are_parsed_apart_with_the_right_line_numbers() {
    let quoting = GAME.replace("the usual", &format!("as in 1-0\n[Event \"Other\"]\n{}", "é♘".repeat(150)));
    let pair = format!("{quoting}{}", GAME.replace("Bb5", "Bb6"));
    let (lines, expected) = (pair.lines().count() as u64, game(&quoting));
    for line_end in ["\n", "\r\n", "\r"] {
        let chunks = chunks(&pair.replace('\n', line_end).repeat(1000));
        assert!(chunks.len() > 3);
        let threads: Vec<_> = chunks.into_iter().map(|chunk| thread::spawn(|| Vec::from_iter(chunk))).collect();
        let results: Vec<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
        assert_eq!(results.len(), 2000);
        for (number, pair) in (1..).zip(results.chunks(2)) {
            assert_eq!(pair[0].as_ref(), Ok(&expected));
            assert_eq!(pair[1].as_ref().unwrap_err().line, number * lines - 1);
        }
    }
}

#[test]
fn files_with_no_plain_boundaries_are_still_cut_between_games() {
    let padding = format!("{{ {} }}", "x".repeat(100_000));
    for one in [format!("1. e4 {padding} e5 *\n"), format!("[Event \"A\"] 1. e4 {padding} e5 ")] {
        let count = MAX_GAME_BYTES / one.len() + 10;
        let chunks = chunks(&one.repeat(count));
        assert!(chunks.len() > 1);
        let plies: Vec<_> = chunks.into_iter().flatten().map(|game| game.unwrap().plies().len()).collect();
        assert_eq!(plies, vec![2; count]);
    }
}

#[test]
fn an_endless_game_is_refused_without_waiting_for_its_end() {
    let first = Reader::new(b"1. e4 {".chain(io::repeat(b'x'))).next();
    assert!(matches!(first, Some(Err(ReadError::Rejected(bad))) if bad.to_string().contains("limit of 4 MiB")));
}

#[test]
fn a_file_cut_anywhere_never_gives_a_shortened_game_in_silence() {
    let moves_start = GAME.find("e4").unwrap() + 2;
    for end in (moves_start..GAME.len()).filter(|&end| !GAME[..end].ends_with('\n')) {
        let (games, rejections) = read_only(&GAME.as_bytes()[..end]);
        assert!(games == [game(GAME)] || (games.is_empty() && rejections.len() == 1), "{}", &GAME[..end]);
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("the disk is gone"))
    }
}

#[test]
fn a_failing_source_gives_its_whole_games_and_then_the_error() {
    let text = format!("{GAME}{GAME}[Event \"Cut\"]\n\n1. e4\n");
    let results: Vec<_> = Reader::new(text.as_bytes().chain(Broken)).collect();
    assert!(matches!(&results[..], [Ok(_), Ok(_), Err(ReadError::Io(e))] if e.to_string() == "the disk is gone"));
}
