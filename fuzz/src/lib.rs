//! Each function feeds one parser, panics if a promise is broken, and says whether the bytes were accepted.
//!
//! A checksum would turn nearly every input away at the door, so the stored formats get theirs added here.

use std::fmt::Debug;

use kempelen_archive::index::Segment;
use kempelen_archive::storage::Block;
use kempelen_archive::{Game, Reader, scid};
use kempelen_bridge::robot::grbl::reply as grbl;
use kempelen_bridge::robot::knightr0::reply as knightr0;
use kempelen_club::backup::format as backup_format;
use kempelen_engine::uci;
use kempelen_game::bridge::BridgeMessage;
use kempelen_game::notation::read_move;
use kempelen_game::protocol::ClientMessage;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shakmaty::{Chess, Position};

pub fn socket(bytes: &[u8]) -> bool {
    let position = Chess::new();
    let typed = read_move(&position, &String::from_utf8_lossy(bytes)).ok();
    assert!(typed.is_none_or(|typed| position.is_legal(typed)));
    reads_back::<ClientMessage>(bytes) | serde_json::from_slice::<BridgeMessage>(bytes).is_ok() | typed.is_some()
}

fn reads_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) -> bool {
    let Ok(message) = serde_json::from_slice::<T>(bytes) else { return false };
    assert_eq!(serde_json::to_vec(&message).and_then(|json| serde_json::from_slice::<T>(&json)).ok(), Some(message));
    true
}

pub fn pdn(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    kempelen_checkers::pdn::is_start_of_file(&text);
    let games: Vec<_> = kempelen_checkers::pdn::read(&text).flatten().collect();
    for game in &games {
        let written = game.to_string();
        let again: Vec<_> = kempelen_checkers::pdn::read(&written).collect();
        let [Ok(again)] = &again[..] else { panic!("{written} does not read back as one game: {again:?}") };
        assert_eq!((again.positions(), again.outcome), (game.positions(), game.outcome), "{written}");
    }
    !games.is_empty()
}

/// What is read can be paired and ranked, and reads back from what is written.
pub fn trf(bytes: &[u8]) -> bool {
    use kempelen_tournament::trf::{Edition, read, write};
    let Ok(tournament) = read(&kempelen_archive::decode(bytes)) else { return false };
    (0..=tournament.paired_rounds()).for_each(|round| drop(tournament.pair(round)));
    for edition in [Edition::Trf16, Edition::Trf2026] {
        let written = write(&tournament, edition);
        let again = read(&written).unwrap_or_else(|error| panic!("{written} does not read back: {error}"));
        let results = |it: &kempelen_tournament::Tournament| -> Vec<_> {
            it.players.iter().flat_map(|player| player.entries(it.paired_rounds())).collect()
        };
        assert_eq!(results(&again), results(&tournament), "{written}");
    }
    true
}

pub fn uart(bytes: &[u8]) -> bool {
    let mut decoder = knightr0::Decoder::default();
    let mut feed = |bytes: &[u8]| bytes.iter().filter_map(|&byte| decoder.push(byte)).collect::<Vec<_>>();
    let replies = feed(bytes);
    assert_eq!(feed(b"~321"), [knightr0::Reply::Error { code: b'2', count: b'1' }], "noise hides the next reply");
    !replies.is_empty()
}

pub fn gcode(bytes: &[u8]) -> bool {
    match grbl::Reply::parse(&String::from_utf8_lossy(bytes)) {
        grbl::Reply::Status(status) => {
            let (grbl::Position::Machine(at) | grbl::Position::Work(at)) = status.position;
            assert!(at.iter().chain(status.work_offset.iter().flatten()).all(|axis| axis.is_finite()));
            true
        }
        reply => reply != grbl::Reply::Other,
    }
}

pub fn uci(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let words: Vec<&str> = text.split_whitespace().collect();
    let (position, limits) = words.split_at(words.iter().position(|&word| word == "go").unwrap_or(words.len()));
    let has_go = |game: kempelen_engine::board::Game| {
        uci::Go::parse(limits.get(1..).unwrap_or_default(), game.position()).complaints.is_empty()
    };
    uci::parse_option(&words).is_ok() | uci::parse_position(position, false).is_ok_and(has_go)
}

pub fn pgn(bytes: &[u8]) -> bool {
    let games: Vec<Game> = Reader::new(bytes).flatten().collect();
    survive_storage(&games)
}

/// The bytes are the version, two bytes each for the lengths of the index and the names, and the three files.
pub fn scid(bytes: &[u8]) -> bool {
    let read = || {
        let (&[version, a, b, c, d], files) = bytes.split_first_chunk()?;
        let (index, rest) = files.split_at_checked(u16::from_le_bytes([a, b]).into())?;
        let (names, games) = rest.split_at_checked(u16::from_le_bytes([c, d]).into())?;
        let version = if version == 4 { scid::Version::Four } else { scid::Version::Five };
        let (names, records) =
            scid::open(version, [index, names, games].map(std::io::Cursor::new), None, 1 << 20).ok()?;
        let games =
            |stretch: scid::Stretch| stretch.games(&names).filter_map(|(_, game)| game?.ok()).collect::<Vec<_>>();
        Some(records.flatten().flat_map(games).collect::<Vec<_>>())
    };
    survive_storage(&read().unwrap_or_default())
}

/// Whether there are any games. Each must read back the same from its PGN and from a block.
fn survive_storage(games: &[Game]) -> bool {
    for game in games {
        let exported = game.to_pgn();
        let again: Vec<_> = Reader::new(exported.as_bytes()).map(|read| read.map(|game| game.moves()).ok()).collect();
        assert_eq!(again, [Some(game.moves())], "{exported}");
        let mut block = Block::default();
        block.push(game);
        assert_eq!(
            Block::unpack(&block.pack().data).and_then(|block| block.game(0)).ok().flatten().as_ref(),
            Some(game)
        );
    }
    !games.is_empty()
}

/// The bytes are a block's two parts before compression, after one byte for the length of the second.
pub fn games(bytes: &[u8]) -> bool {
    let Some((&moves, parts)) = bytes.split_first() else { return false };
    let mut data = vec![1];
    for part in <[_; 2]>::from(parts.split_at(parts.len().saturating_sub(moves.into()))) {
        let frame = zstd::bulk::compress(part, 1).expect("it is in memory");
        let mut length = frame.len();
        while length >= 0x80 {
            data.push(length as u8 | 0x80);
            length >>= 7;
        }
        data.push(length as u8);
        data.extend(frame);
    }
    let Ok(block) = Block::unpack(&data) else { return false };
    let folder = tempfile::tempdir().expect("a temporary folder");
    Segment::build(&[(1, data)], &folder.path().join("segment")).ok();
    (0..block.slots()).filter_map(|slot| Some(block.game(slot).ok()??.to_pgn())).count() > 0
}

/// The bytes are a segment's version, and what follows its checksum.
pub fn index(bytes: &[u8]) -> bool {
    let Some((version, body)) = bytes.split_at_checked(8) else { return false };
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let checksum = xxhash_rust::xxh3::xxh3_64(body).to_ne_bytes();
    std::fs::write(file.path(), [version, &checksum, body].concat()).expect("room for it");
    Segment::open(file.path()).is_ok()
}

/// The bytes are a backup's records before compression.
pub fn backup(bytes: &[u8]) -> bool {
    let file = [&b"Kempelen backup 1\n"[..], &zstd::bulk::compress(bytes, 1).expect("it is in memory")].concat();
    let mut reader = backup_format::Reader::new(&file[..]).expect("the first line is right");
    std::iter::from_fn(|| reader.read().ok()).any(|record| record == backup_format::BackupRecord::End)
}
