//! The archive's commands and API, against the built program.
#![allow(clippy::unwrap_used)]

mod api;
mod commands;

use std::io::Write;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use kempelen_testing::kempelen;

const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1";

const GAMES: &str = "[Event \"Cup\"]\n[White \"Müller, <b>Ida\"]\n[Black \"Okoro, Ben\"]\n\n1. e4 { fine } e5 1-0\n\n\
                     [Event \"Cup\"]\n\n1. e4 e5\n2. Nf4 1-0\n\n\
                     [Event \"Cup\"]\n[White \"Lind, Vera\"]\n[Black \"MULLER, Ida\"]\n\n1. d4 d5 0-1\n";

fn run(words: &[&str], data: &Path, input: &[u8]) -> Output {
    let mut command = kempelen(words, data);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn printed(words: &[&str], data: &Path, input: &[u8]) -> String {
    let output = run(words, data, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

fn until(is_so: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
