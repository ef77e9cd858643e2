//! The checkers engine as a program, which speaks a protocol like UCI.

mod options;
mod session;
mod thinking;

use anyhow::{Result, bail};
use kempelen_engine::uci::{Input, next_input, say};

use crate::session::Session;

const USAGE: &str = "usage: kempelen-checkers    read commands like UCI's on standard input, such as
    position startpos moves 11-15 23-19
    position fen B:W18,24,K10:B12,16,K22
    go movetime 1000
    go perft 9
    probe";

fn main() -> Result<()> {
    match std::env::args_os().nth(1).as_ref().map(|word| word.to_string_lossy()).as_deref() {
        None => converse()?,
        Some("--help" | "-h") => say(USAGE),
        Some("--version" | "-V") => say(concat!("kempelen-checkers ", env!("CARGO_PKG_VERSION"))),
        Some(_) => bail!("unknown arguments\n{USAGE}"),
    }
    Ok(())
}

fn converse() -> Result<()> {
    let mut session = Session::new();
    loop {
        match next_input()? {
            Input::Line(line) if line.trim() == "quit" => break session.stop(),
            Input::Line(line) => session.obey(&line),
            Input::TooLong { is_position: true } => session.forget_position(),
            Input::TooLong { .. } => {}
            Input::End => break session.finish(),
        }
    }
    Ok(())
}
