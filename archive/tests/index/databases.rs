//! Scid's and ChessBase's databases.

use std::{fs, path::Path, process::Command};

use kempelen_archive::{Game, Reader, import::Input};

use crate::{batches, games, import_all, input, test_data, zip};

/// The three files of a Scid 5 database in which each game has the same names.
fn scid(records: &[(&[u8], bool)]) -> [(&'static str, Vec<u8>); 3] {
    let mut names = Vec::new();
    for (kind, name) in [(0, &b"M\xfcller, J\xfcrgen"[..]), (0, "Łąka".as_bytes()), (1, b"Cup"), (2, b"?"), (3, b"1")]
    {
        names.push((name.len() << 3) as u8 | kind);
        names.extend(name);
    }
    let (mut index, mut games) = (Vec::new(), Vec::new());
    for &(record, is_deleted) in records {
        let (rated, len) = (2105 << 20 | 2020 << 9 | 5 << 5, (record.len() as u32) << 15);
        let words = [0, 1, 0, 0, 0, rated, 0, u32::from(is_deleted) << 3, len, games.len() as u32, 0, 1 << 16, 0, 0];
        index.extend(words.into_iter().flat_map(u32::to_le_bytes));
        games.extend(record);
    }
    [("club.si5", index), ("club.sn5", names), ("club.sg5", games)]
}

fn read(files: &[(&str, Vec<u8>)]) -> (Vec<Game>, Vec<String>) {
    import_all(files.iter().map(|(name, bytes)| input(name, bytes)).collect())
}

const ANNOTATED: &[u8] = b"\xf3\x03Ann\0\0\x0c\xcf\x0b\x01\x0c\x0d\xbf\x00\x0e\xcf\x0fFirst\0Good [%clk 0:01:00]\0";
const ANNOTATED_PGN: &str = r#"[Event "Cup"] [Date "2020.05.??"] [Round "1"] [White "Müller, Jürgen"] [Black "Łąka"]
    [WhiteElo "2105"] [Annotator "Ann"] { First } 1. e4! { Good [%clk 0:01:00] } (1. d4 --) e5 1-0"#;

#[test]
fn a_damaged_record_costs_only_its_game() {
    let records: [(&[u8], bool); 6] = [
        (b"\0\0\xcf\xcf\xcf\x0f", false),
        (ANNOTATED, true),
        (&ANNOTATED[..12], false),
        (b"\0\0\x0d\xcf\x0e\x0f", false),
        (ANNOTATED, false),
        (ANNOTATED, false),
    ];
    let mut files = scid(&records);
    files[2].1.pop();
    let (read, notes) = read(&files);
    assert_eq!(read, games(ANNOTATED_PGN));
    let expected = [
        "read as windows-1252",
        "game 1: move 2 is not legal",
        "game 3: its record is cut short",
        "game 4: its variations or annotations are out of order",
        "game 6: its record lies outside the game file",
    ];
    assert_eq!(notes, expected.map(|note| format!("club.si5: {note}")));
    let deleted: u64 = batches(vec![input("club.zip", &zip(&files))]).map(|batch| batch.left_out.marked_deleted).sum();
    assert_eq!(deleted, 1);
}

#[test]
fn any_of_a_databases_files_brings_the_others_and_a_missing_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let files = scid(&[(ANNOTATED, false)]);
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name.to_uppercase()), bytes).unwrap());
    for named in [&["CLUB.SG5"][..], &["CLUB.SI5", "CLUB.SN5"]] {
        let paths: Vec<_> = named.iter().map(|name| folder.path().join(name)).collect();
        assert_eq!(import_all(Input::at_paths(&paths)).0, games(ANNOTATED_PGN));
    }
    assert_eq!(read(&files[..2]).1, ["club.si5: the database cannot be read without club.sg5"]);
}

/// A game with its tags in order, and its comments without the spaces and line ends that exports change.
fn comparable(game: &Game) -> String {
    let pgn = game.to_pgn();
    let (tags, moves) = pgn.split_once("\n\n").expect("a blank line follows the tags");
    let mut tags: Vec<&str> = tags.lines().collect();
    tags.sort_unstable();
    tags.join("\n") + &moves.replace(char::is_whitespace, "")
}

fn pgn_at(path: &Path) -> Vec<u8> {
    let packed = path.with_extension("pgn.zst");
    let bytes = fs::read(path).or_else(|_| zstd::decode_all(fs::File::open(packed)?));
    bytes.expect("the test data is complete")
}

#[track_caller]
fn assert_same_as_export(index: &Path, export: &[u8], deleted: &[usize]) {
    let (read, notes) = import_all(Input::at_paths(&[index.to_owned()]));
    // A database may hold text in two encodings, and a PGN file has one.
    let mut lines = Vec::new();
    for line in export.split_inclusive(|&byte| byte == b'\n') {
        lines.push(
            String::from_utf8(line.to_vec()).unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(line).0.into_owned()),
        );
    }
    let exported: Vec<_> = Reader::new(lines.concat().as_bytes()).collect();
    let expected: Vec<_> = (1..).zip(exported).filter(|(number, _)| !deleted.contains(number)).collect();
    assert_eq!(read.len(), expected.len(), "{index:?}: {notes:?}");
    for (game, (number, expected)) in read.iter().zip(expected) {
        assert_eq!(comparable(game), comparable(&expected.expect("Scid's export is read")), "{index:?}, game {number}");
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn scid_samples_give_the_games_that_scid_exports() {
    let unpacked = tempfile::tempdir().unwrap();
    let mut indexes = vec![test_data("scid/real/res_database.si4"), test_data("scid/scid5/chess960.si5")];
    for version in [4, 5] {
        let names = ["annotated", "cases", "edited", "empty", "twic"];
        indexes.extend(names.map(|name| test_data(&format!("scid/scid{version}/{name}.si{version}"))));
        let folder = unpacked.path().join(version.to_string());
        fs::create_dir(&folder).unwrap();
        let packed = test_data(&format!("scid/scid{version}/many-names.tar.zst"));
        assert!(Command::new("tar").arg("-xf").arg(packed).current_dir(&folder).status().unwrap().success());
        indexes.push(folder.join(format!("many-names.si{version}")));
    }
    for index in indexes {
        let deleted: &[usize] = if index.file_stem().unwrap() == "edited" { &[2, 5, 9] } else { &[] };
        assert_same_as_export(&index, &pgn_at(&index.with_extension("pgn")), deleted);
    }
}

#[test]
#[ignore = "needs Debian's scid"]
fn a_database_that_scid_makes_from_our_export_gives_the_same_games() {
    let folder = tempfile::tempdir().unwrap();
    let more = r#"[White "Lind, Vera"] [EventDate "2019.12.30"] [Date "2020.01.02"] [ECO "C69a1"] [Homemade "x"]
        1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=N Qd7 6. Qh5+ Bf7 7. Nf3 O-O-O (7... Qg4 { or } (7... a6)) 8. Bc4 a6 9. O-O 0-1
        [FEN "4k3/2q3P1/8/8/8/1B6/6p1/R3K3 b Q - 3 40"] 40... g1=R+ 41. Ke2 Qg3 $14 *"#;
    let export: String = games(&format!("{ANNOTATED_PGN}\n\n{more}")).iter().map(Game::to_pgn).collect();
    fs::write(folder.path().join("in.pgn"), &export).unwrap();
    let script = "proc progressCallBack {args} {}\nset db [sc_base create SCID4 new]\nsc_base import $db in.pgn\nsc_base close $db\nexit 0";
    fs::write(folder.path().join("make.tcl"), script).unwrap();
    let mut scid = Command::new("/usr/games/tkscid");
    assert!(scid.arg("make.tcl").env_remove("DISPLAY").current_dir(&folder).output().unwrap().status.success());
    assert_same_as_export(&folder.path().join("new.si4"), export.as_bytes(), &[]);
}

/// A `.cbv` whose members are stored in blocks without compression.
fn cbv(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    const ENTRY_BYTES: usize = 173;
    let (mut table, mut pool) = (vec![8, 0, files.len() as u8, 0, 0xAD, 0, 3, 0], Vec::new());
    for (name, bytes) in files {
        let (start, offset) = (pool.len(), 8 + files.len() * ENTRY_BYTES + pool.len());
        for block in bytes.chunks(5000) {
            pool.extend([&(block.len() as u16 + 1).to_le_bytes()[..], &[0; 3], block].concat());
        }
        let numbers = [offset, pool.len() - start, bytes.len()];
        table.extend(name.bytes().chain(std::iter::repeat(0)).take(128));
        table.extend(numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes()).chain([0; 9]));
        table.extend(numbers.into_iter().flat_map(|number| (number as u64).to_le_bytes()));
    }
    [table, pool].concat()
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn chessbase_samples_give_the_games_of_their_pgn() {
    let folders: Vec<_> = fs::read_dir(test_data("chessbase"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert_eq!(folders.len(), 9);
    // Some of the PGN files are the databases' sources, so only what ChessBase keeps as it was is compared.
    let essence = |game: &Game| {
        // It has two fields for a name, and drops a title after a second comma.
        let stored = |name: &str| name.split(',').take(2).collect::<Vec<_>>().join(",");
        let names = ["White", "Black"].map(|side| stored(game.tags.get(side).unwrap_or("")));
        let names = names.map(|name| kempelen_archive::index::folded(&name));
        let moves: Vec<_> = game
            .steps()
            .into_iter()
            .map(|step| (step.depth, step.fen.split(' ').take(2).collect::<String>()))
            .collect();
        (names.map(|name| name.chars().take(20).collect::<String>()), game.result, moves)
    };
    for folder in folders {
        let mut paths: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let (pgn, parts): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.to_string_lossy().contains(".pgn"));
        let ((mut expected, _), (read, notes)) =
            (import_all(Input::at_paths(&pgn)), import_all(Input::at_paths(&parts[..1])));
        // The crate cannot read an old encoding, nor moves that lack their end mark.
        let unread = if folder.ends_with("UnusualStart") || folder.ends_with("NormalNoPop") { 2 } else { 0 };
        assert!(notes.len() == unread && notes.iter().all(|note| note.contains(": its moves ")), "{notes:?}");
        expected.drain(..unread);
        assert_eq!(read.len(), expected.len(), "{folder:?}");
        for (number, (game, expected)) in (1..).zip(read.iter().zip(&expected)) {
            assert_eq!(essence(game), essence(expected), "{folder:?}, game {number}");
        }
        let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
        let packed = cbv(&parts.iter().map(|path| (name(path), fs::read(path).unwrap())).collect::<Vec<_>>());
        assert_eq!(import_all(vec![input("all.zip", &zip(&[("a.cbv", packed)]))]).0, read, "{folder:?}");
    }
}
