//! The fair-play commands, against the built program.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use kempelen_testing::{Server, kempelen, on_both_databases};
use serde_json::Value;

on_both_databases!(fn
    a_report_is_made_beside_a_running_server,
    a_baseline_is_fitted_shown_and_reset,
);

const GAMES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../analysis/fair-play/tests/games.pgn");

/// What it printed if it succeeded, and otherwise its complaint.
fn run(words: &[&str], data: &Path) -> Result<String, String> {
    let output = kempelen(words, data).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn a_report_is_made_beside_a_running_server() {
    let server = Server::start();
    let data = server.data.path();
    run(&["import", GAMES], data).unwrap();
    let output = kempelen(&["fair-play", "--player", "automaton", "--games", "4", "--json"], data).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Judged 4 of 4 games."));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["moves"].as_u64().unwrap() > 60 && report["z"].as_f64().unwrap() >= 3.0, "{}", report["overall"]);
    assert_eq!(report["flagged"], true);

    let text = run(&["fair-play", "--player", "Automaton", "--games", "1", "--rating", "2100"], data).unwrap();
    for part in ["Too few moves", "2100 (as given)", "Equal-top match", "over the board", "clears nobody"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(run(&["fair-play", "--player", "Nobody"], data).unwrap_err().contains("no such member"));
}

fn a_baseline_is_fitted_shown_and_reset() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    run(&["user", "invite"], data).unwrap();
    assert!(run(&["baseline", "fit"], data).unwrap_err().contains("These games have 0."));
    assert!(run(&["baseline", "fit", "--engine", "./absent"], data).unwrap_err().contains("cannot be started"));
    run(&["import", GAMES], data).unwrap();
    let fitted = run(&["baseline", "fit", "--play", "club nights", "--nodes", "1000"], data).unwrap();
    assert!(fitted.contains("club nights") && fitted.contains("at 1000 nodes"), "{fitted}");
    assert_eq!(run(&["baseline", "show"], data).unwrap(), fitted);
    assert!(run(&["baseline", "reset"], data).unwrap().contains("over the board"));
}
