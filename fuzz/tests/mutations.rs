//! The fuzz targets, on seeded changes to input that each accepts.
#![allow(clippy::unwrap_used)]

use kempelen_archive::Reader;
use kempelen_archive::index::Segment;
use kempelen_archive::storage::Block;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;

const GAME: &str = "[White \"Vera\"]\n[WhiteElo \"1850\"]\n[Date \"2020.01.02\"]\n\n\
    1. e4 { [%clk 0:03:00] fine } e5 $1 (1... c5 2. Nf3) 2. Nf3 Nc6 3. Bb5 a6 4. O-O 1-0\n";
const TROUBLE: [&[u8]; 10] =
    [b"NaN", b"inf", b"-1", b"1e99", b"99999999999999999999", b"\xff\xff\xff\xff", b"\0", "é".as_bytes(), b" ", b"\""];

/// `KEMPELEN_FUZZ_CORPUS` names a folder in which to leave the samples for `cargo fuzz` to start from.
fn mutate(name: &str, target: fn(&[u8]) -> bool, cases: usize, samples: &[impl AsRef<[u8]>]) {
    for (number, sample) in samples.iter().enumerate() {
        assert!(target(sample.as_ref()), "sample {number}");
        if let Some(corpus) = std::env::var_os("KEMPELEN_FUZZ_CORPUS") {
            let folder = std::path::Path::new(&corpus).join(name);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(number.to_string()), sample).unwrap();
        }
    }
    let mut random = StdRng::seed_from_u64(1);
    let try_one = |_: &usize| {
        let mut bytes = samples.choose(&mut random).unwrap().as_ref().to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=bytes.len());
            let end = bytes.len().min(start + [0, 1, 1, 1, 5].choose(&mut random).unwrap());
            let new = match random.random_range(0..4) {
                0 => TROUBLE.choose(&mut random).unwrap().to_vec(),
                1 => Vec::new(),
                _ => vec![random.random()],
            };
            bytes.splice(start..end, new);
        }
        target(&bytes)
    };
    let accepted = (0..cases).filter(try_one).count();
    assert!(0 < accepted && accepted < cases, "{accepted} of {cases} were accepted");
}

fn block() -> Vec<u8> {
    let mut block = Block::default();
    block.push(&Reader::new(GAME.as_bytes()).next().unwrap().unwrap());
    block.pack().data
}

#[test]
fn socket_messages() {
    let samples = [
        r#"{"type":"move","ply":12,"uci":"e7e8q","thinking":1200,"lost_focus":true}"#,
        r#"{"type":"chat","text":"Good luck"}"#,
        r#"{"type":"state","state":{"kind":"ready"}}"#,
        "Nf3",
    ];
    mutate("socket", kempelen_fuzz::socket, 10_000, &samples);
}

#[test]
fn uart_replies() {
    mutate("uart", kempelen_fuzz::uart, 10_000, &["~100~000", "~321"]);
}

#[test]
fn gcode_replies() {
    let samples = ["<Idle|MPos:1,-9.500,0|FS:0,0>", "<Hold:0|WPos:1,2,0|WCO:3,4,0>", "[GC:G0 M3 S1000.]", "ALARM:1"];
    mutate("gcode", kempelen_fuzz::gcode, 10_000, &samples);
}

#[test]
fn uci_commands() {
    let samples = [
        "startpos moves e2e4 e7e5 go wtime 1000 btime 1000 movestogo 4 searchmoves g1f3",
        "fen r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 9 moves e5d6 e8g8 b7a8q go mate 2",
        "name Move Overhead value 30",
    ];
    mutate("uci", kempelen_fuzz::uci, 10_000, &samples);
}

#[test]
fn pgn_text() {
    mutate("pgn", kempelen_fuzz::pgn, 2000, &[GAME]);
}

#[test]
fn pdn_text() {
    let samples = [
        "[Black \"Ann\"]\n[Result \"1-0\"]\n1. 11-15! {Good} (1. 9-13 $2 22-18) 22-18 2. 15x22* 25x18 1-0",
        "[FEN \"B:W6,7,14,15:BK2\"] 2x9x18x11x2 /FEN \"W:W21-32:B1-12\"/ 22-18 *",
    ];
    mutate("pdn", kempelen_fuzz::pdn, 20_000, &samples);
}

#[test]
fn tournament_reports() {
    let player =
        |number: u8, rounds: &str| format!("{:89}{rounds}\n", format!("001    {number}      Player {number:26} 1500"));
    let players =
        [player(1, "     2 w 1     3 b ="), player(2, "     1 b 0  0000 - U"), player(3, "  0000 - H     1 w =")]
            .concat();
    let settings = [
        "142 3\n152 B\n162  W 3.0\n212 PTS,BH/M1,DE,TPR,KS\n240 H 003    2",
        "192 BERGER\nXXA    1  1.0\nXXP 2 3",
        "092 Knockout",
        "092 Keizer",
    ];
    let samples = settings.map(|settings| format!("{players}{settings}"));
    mutate("trf", kempelen_fuzz::trf, 10_000, &samples.each_ref().map(String::as_str));
}

#[test]
fn scid_databases() {
    let record: &[u8] =
        b"\xf3\x03Ann\0\x014k3/P7/8/8/8/8/8/R2QK3 w Q - 0 1\0\x0c\x34\x0b\x01\x0d\x23\x5e\x00\x0e\x02\x0fHm\0";
    let len = record.len() as u8;
    let index_4 = [&b"Scid.si\0\x01\x90\0\0\0\0\0\0\x01"[..], &[0; 170], &[len], &[0; 41]].concat();
    let names_4 = [&b"Scid.sn\0\0\0\0\0"[..], &[0, 0, 1].repeat(8), &b"\0\0\x01\x02Li".repeat(4)].concat();
    let index_5 = [&[0; 32][..], &(u32::from(len) << 15).to_le_bytes(), &[0; 20]].concat();
    let sample = |version: u8, index: &[u8], names: &[u8]| {
        [&[version, index.len() as u8, 0, names.len() as u8, 0], index, names, record].concat()
    };
    let samples = [sample(4, &index_4, &names_4), sample(5, &index_5, b"\x10Li\x09E\x0aS\x0b1")];
    mutate("scid", kempelen_fuzz::scid, 10_000, &samples);
}

#[test]
fn stored_games() {
    let block = block();
    // The block is small enough for each length to be one byte.
    let (records, moves) = block[2..].split_at(block[1].into());
    let [records, moves] = [records, &moves[1..]].map(|frame| zstd::decode_all(frame).unwrap());
    mutate("games", kempelen_fuzz::games, 2000, &[[vec![moves.len() as u8], records, moves].concat()]);
}

#[test]
fn index_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("segment");
    Segment::build(&[(1, block())], &path).unwrap();
    let mut file = std::fs::read(path).unwrap();
    file.drain(8..16);
    mutate("index", kempelen_fuzz::index, 2000, &[file]);
}

#[test]
fn backups() {
    let (table, mut records) = (json!({"name": "users", "columns": ["id", "name"]}), Vec::new());
    for record in
        [json!({"schemas": {"migrations": 1}}), json!({"table": table}), json!({"row": [1, "Vera"]}), json!("end")]
    {
        ciborium::into_writer(&record, &mut records).unwrap();
    }
    mutate("backup", kempelen_fuzz::backup, 2000, &[records]);
}
