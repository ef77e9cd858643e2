use std::io::Write;
use std::process::{Command, Stdio};

fn converse(commands: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_kempelen-checkers"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(program.stdin.take().unwrap(), "setoption name TablesPath value {}\n{commands}", folder.path().display())
        .unwrap();
    String::from_utf8(program.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn it_counts_and_searches_with_each_kind_of_limit() {
    assert!(converse("position fen B:W21-32:B1-12\ngo perft 5\n").ends_with("Nodes searched: 7361\n"));
    for limit in ["depth 6", "nodes 2000", "movetime 20", "wtime 900 btime 900", "infinite\nstop", "depth x"] {
        let said =
            converse(&format!("setoption name Threads value 2\nposition startpos moves 11-15 22-18\ngo {limit}\n"));
        assert!(said.ends_with("bestmove 15x22\n"), "{limit}: {said}");
    }
}

#[test]
fn a_refused_command_is_explained_and_every_go_is_answered() {
    let said = converse(
        "position startpos moves 11-18\ngo depth 1\nposition fen W:W29:B22,25\ngo depth 1\nposition startpos\nprobe\n",
    );
    assert_eq!(
        said,
        "info string 11-18 is not a legal move\ninfo string the last position was refused\nbestmove 0000\nbestmove 0000\n\
         info string the tables hold up to 5 pieces, and this position has 24\n"
    );
}
