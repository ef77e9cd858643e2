use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use kempelen_testing::{kempelen, on_both_databases};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{AFTER_E4, GAMES, printed, run, until};

on_both_databases!(fn
    import_search_and_export,
    mistakes_fail_with_their_cause,
    copies_are_listed_and_merged,
    a_killed_import_is_completed_by_running_it_again,
);

/// Padded games with comments that do not compress: 300 of them make a commit of half a megabyte.
fn bulky(games: usize) -> String {
    let comment = || (0..100).map(|_| format!("{:x} ", rand::random::<u128>())).collect::<String>();
    (0..games).map(|round| format!("[Round \"{round}\"]\n\n1. e4 {{ {} }} 1-0{:25000}\n\n", comment(), "")).collect()
}

fn rounds_in(pgn: &str) -> Vec<usize> {
    pgn.lines().filter_map(|line| line.strip_prefix("[Round \"")?.strip_suffix("\"]")?.parse().ok()).collect()
}

fn import_search_and_export() {
    let folder = TempDir::new().unwrap();
    let (data, file) = (&folder.path().join("data"), folder.path().join("cup.pgn"));
    fs::write(&file, GAMES).unwrap();
    let output = run(&["import", file.to_str().unwrap(), "--json"], data, b"");
    assert!(output.status.success());
    let counts: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(counts, json!({"imported": 2, "duplicates": 0, "rejected": 1}));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cup.pgn: line 10, at \"Nf4\": the move is not legal"));

    assert_eq!(printed(&["search", "--player", "muller", "--count"], data, b""), "2");
    assert_eq!(printed(&["search", "--player", "muller", "--fen", AFTER_E4, "--count"], data, b""), "1");
    assert!(printed(&["search", "--black", "muller"], data, b"").ends_with("\n\n1. d4 d5 0-1"));
    assert_eq!(
        printed(&["search", "--list", "--result", "0-1"], data, b""),
        "2\t\tLind, Vera\tMULLER, Ida\t0-1\tD00\tCup"
    );
    let exported = printed(&["export"], data, b"");
    assert_eq!(printed(&["import", "-"], data, exported.as_bytes()), "Imported: 0. Duplicates: 2. Rejected: 0.");

    printed(
        &["import", "-", "--encoding", "cp1250", "--collection", "Polish"],
        data,
        b"[White \"\xA3\xB9ka\"] 1. c4 *",
    );
    assert!(printed(&["export", "--collection", "polish"], data, b"").contains("[White \"Łąka\"]"));
}

fn copies_are_listed_and_merged() {
    let data = TempDir::new().unwrap();
    let game =
        |white: &[u8]| [b"[White \"", white, b"\"] [Black \"B\"] e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 *\n"].concat();
    let output =
        run(&["import", "-"], data.path(), &[game(b"Dvo\xf8\xe1\xe8ek, Ji\xf8\xed"), game(b"Dvoracek,J")].concat());
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(report.contains("read as windows-1250") && report.contains("copies of others: 1"), "{report}");
    assert_eq!(printed(&["duplicates"], data.path(), b"").lines().count(), 2);
    assert_eq!(printed(&["duplicates", "--merge"], data.path(), b""), "Pairs merged in Imported games: 1.");
    assert_eq!(printed(&["export"], data.path(), b"").matches("[White \"Dvořáček, Jiří\"]").count(), 1);
    assert_eq!(printed(&["search", "--count"], data.path(), b""), "1");
}

fn mistakes_fail_with_their_cause() {
    let folder = TempDir::new().unwrap();
    let (data, good, bad) = (folder.path(), folder.path().join("good.pgn"), folder.path().join("bad.zip"));
    fs::write(&good, GAMES).and_then(|()| fs::write(&bad, b"PK\x03\x04")).unwrap();
    let (good, bad) = (good.to_str().unwrap(), bad.to_str().unwrap());
    let cases: [(&[&str], _, _); 6] = [
        (&["import", good, "missing.pgn"], "cannot read missing.pgn", "0"),
        (&["import", data.to_str().unwrap()], "is a folder", "0"),
        (&["import", good, "--encoding", "klingon"], "not a known encoding", "0"),
        (&["search", "--fen", "e4"], "The position cannot be used", "0"),
        (&["export", "--collection", "None"], "no such collection", "0"),
        (&["import", bad, good], "bad.zip: the zip file cannot be read", "2"),
    ];
    for (words, cause, games) in cases {
        let output = run(words, data, b"");
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(printed(&["search", "--count"], data, b""), games);
    }
}

/// After `interrupt`, the archive must hold the file's first games, and a second import the rest.
fn survives(interrupt: impl FnOnce(&std::path::Path, &std::path::Path)) {
    let folder = TempDir::new().unwrap();
    let (data, file) = (&folder.path().join("data"), folder.path().join("games.pgn"));
    fs::write(&file, bulky(1000)).unwrap();
    printed(&["user", "invite"], data, b"");
    interrupt(data, &file);

    let stored = rounds_in(&printed(&["export"], data, b""));
    assert!((1..1000).contains(&stored.len()) && stored.iter().copied().eq(0..stored.len()), "{}", stored.len());
    assert_eq!(printed(&["search", "--count", "--fen", AFTER_E4], data, b""), stored.len().to_string());
    let counts: Value = printed(&["import", file.to_str().unwrap(), "--json"], data, b"").parse().unwrap();
    assert_eq!(counts, json!({"imported": 1000 - stored.len(), "duplicates": stored.len(), "rejected": 0}));
    assert_eq!(printed(&["search", "--count", "--fen", AFTER_E4], data, b""), "1000");
}

fn a_killed_import_is_completed_by_running_it_again() {
    survives(|data, file| {
        let mut import = kempelen(&["import", "-"], data).stdin(Stdio::piped()).spawn().unwrap();
        let pgn = fs::read(file).unwrap();
        import.stdin.as_ref().unwrap().write_all(&pgn[..pgn.len() * 9 / 10]).unwrap();
        until(|| printed(&["search", "--count"], data, b"") != "0");
        import.kill().unwrap();
        import.wait().unwrap();
    });
}

#[cfg(unix)]
#[test]
fn an_import_that_runs_out_of_room_is_completed_by_running_it_again() {
    survives(|data, file| {
        // Files may grow to 700 kB. The database and its log together then hold more than one commit, and less than all.
        let script = r#"trap '' XFSZ; ulimit -f 1400; exec "$0" import "$1" --data "$2""#;
        let mut limited = Command::new("sh");
        limited
            .args(["-c", script, env!("CARGO_BIN_EXE_kempelen")])
            .args([file, data])
            .env_remove("KEMPELEN_DATABASE_URL");
        let output = limited.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("running it again completes it"), "{output:?}");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn an_import_from_the_command_line_gives_way_to_play() {
    let data = tempfile::tempdir().unwrap();
    let mut import =
        kempelen(&["import", "-"], data.path()).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let niceness = |name: &str| -> Vec<i32> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", import.id())).unwrap();
        let stats = threads.filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("stat")).ok());
        stats.filter(|stat| stat.contains(name)).map(|stat| stat.split(' ').nth(18).unwrap().parse().unwrap()).collect()
    };
    until(|| {
        let (usual, importing) = (niceness("(kempelen)")[0], niceness("(import)"));
        importing.len() >= 2 && importing.iter().all(|&own| own == (usual + 19).min(19))
    });
    drop(import.stdin.take());
    import.wait().unwrap();
}
