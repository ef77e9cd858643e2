//! Stored games, their import and their index, through the public API.

mod databases;
mod files;
mod headers;
mod names;
mod positions;
mod storage;

use std::{
    fs::File,
    io::{Seek, Write},
    sync::Arc,
};

use kempelen_archive::{
    Game, Reader,
    import::{Batch, Batches, Input, Options},
    index::{Index, Query, Segment},
    storage::Block,
    view::Search,
};

fn games(pgn: &str) -> Vec<Game> {
    Reader::new(pgn.as_bytes()).collect::<Result<_, _>>().expect("the games are legal")
}

fn pack(games: &[Game]) -> Vec<u8> {
    let mut block = Block::default();
    games.iter().for_each(|game| block.push(game));
    block.pack().data
}

/// The games have the ids from 1, and each segment is a collection of its own, numbered from 0.
fn index_of(games: &[Game], games_per_segment: usize) -> Index {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let segment = |(at, games): (usize, &[Game])| {
        let blocks = [((at * games_per_segment) as i64 + 1, pack(games))];
        (at as i64, Arc::new(Segment::build(&blocks, &folder.path().join(at.to_string())).expect("it builds")))
    };
    games.chunks(games_per_segment).enumerate().map(segment).collect()
}

fn search(fields: &[(&str, &str)]) -> Search {
    Search::from_fields(|name| fields.iter().find(|(other, _)| *other == name).map(|(_, value)| value.to_string()))
}

#[track_caller]
fn query(fields: &[(&str, &str)]) -> Query {
    Query::new(&search(fields)).expect("the search is well formed")
}

fn batches(inputs: Vec<Input>) -> impl Iterator<Item = Batch> {
    let options = Options {
        encoding: None,
        threads: 3,
        most_notes: 100,
        scratch: std::env::temp_dir(),
        most_scratch_bytes: 32 << 20,
        spawn: |work| drop(std::thread::spawn(work)),
    };
    Batches::new(inputs, options).map(|batch| batch.expect("no thread fails"))
}

fn input(name: &str, bytes: &[u8]) -> Input {
    let mut file: File = tempfile::tempfile().expect("a temporary file");
    file.write_all(bytes).and_then(|()| file.rewind()).expect("room on the disk");
    Input::new(name, file)
}

/// The games, and each note after its file's name.
fn import_all(inputs: Vec<Input>) -> (Vec<Game>, Vec<String>) {
    let all: Vec<Batch> = batches(inputs).collect();
    let notes = all.iter().flat_map(|batch| batch.notes.iter().map(|note| format!("{}: {note}", batch.origin)));
    (all.iter().flat_map(games_in).collect(), notes.collect())
}

fn import(bytes: &[u8]) -> (Vec<Game>, Vec<String>) {
    import_all(vec![input("file", bytes)])
}

fn zip(entries: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        packer.start_file(*name, zip::write::SimpleFileOptions::default()).expect("a new name");
        packer.write_all(bytes.as_ref()).expect("it packs in memory");
    }
    packer.finish().expect("it packs in memory").into_inner()
}

fn test_data(path: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA names the test data"))
        .join(path)
}

fn games_in(batch: &Batch) -> Vec<Game> {
    let blocks = batch.blocks.iter().map(|packed| Block::unpack(&packed.data).expect("an intact block"));
    let game = |block: &Block, slot| block.game(slot).expect("an intact game").expect("a full slot");
    blocks.flat_map(|block| (0..block.slots()).map(move |slot| game(&block, slot))).collect()
}
