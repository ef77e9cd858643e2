use std::path::Path;

use kempelen_testing::{Server, kempelen, on_both_databases};

on_both_databases!(fn
    a_running_site_is_backed_up_and_restored_elsewhere,
);

/// Whether the command succeeded, and what it said.
fn run(command: &str, file: &Path, data: &Path) -> (bool, String) {
    let output = kempelen(&[command, file.to_str().unwrap()], data).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

fn a_running_site_is_backed_up_and_restored_elsewhere() {
    let (server, spare) = (Server::start(), tempfile::tempdir().unwrap());
    let (file, elsewhere) = (spare.path().join("club.backup"), spare.path().join("new"));
    for name in ["Vera", "Judit"] {
        server.member(name);
        assert!(run("backup", &file, server.data.path()).0);
    }
    assert!(run("restore", &file, &elsewhere).0);
    let members = String::from_utf8(kempelen(&["user", "list"], &elsewhere).output().unwrap().stdout).unwrap();
    assert!(members.contains("Vera") && members.contains("Judit"), "{members}");

    let (notes, running) = (spare.path().join("notes.txt"), server.data.path());
    std::fs::write(&notes, "mine").unwrap();
    for ((succeeded, message), cause) in [
        (run("restore", &file, running), "another server is using"),
        (run("restore", &notes, &elsewhere), "not a backup"),
        (run("backup", &notes, running), "left alone"),
        (run("backup", &file, &spare.path().join("mistyped")), "there is no site"),
    ] {
        assert!(!succeeded && message.contains(cause), "{message}");
    }
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "mine");
}
