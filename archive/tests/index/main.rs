//! Stored games, their import and their index, through the public API.

mod files;
mod headers;
mod positions;
mod storage;

use std::{
    fs::File,
    io::{self, Seek, Write},
    sync::Arc,
};

use kempelen_archive::{
    Game, Reader,
    import::{Batch, Batches, Options},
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

fn batches(file: File) -> Batches {
    Batches::new(
        file,
        Options { encoding: None, threads: 3, most_rejections: 100, spawn: |work| drop(std::thread::spawn(work)) },
    )
}

fn import(bytes: &[u8]) -> Vec<io::Result<Batch>> {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(bytes).and_then(|()| file.rewind()).expect("room on the disk");
    batches(file).collect()
}

fn games_in(batch: &Batch) -> Vec<Game> {
    let blocks = batch.blocks.iter().map(|packed| Block::unpack(&packed.data).expect("an intact block"));
    let game = |block: &Block, slot| block.game(slot).expect("an intact game").expect("a full slot");
    blocks.flat_map(|block| (0..block.slots()).map(move |slot| game(&block, slot))).collect()
}
