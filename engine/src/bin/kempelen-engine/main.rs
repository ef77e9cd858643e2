//! The UCI program.

#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod book;
mod options;
mod output;
mod session;
mod syzygy;
mod thinking;

use std::time::Instant;

use anyhow::{Context, Result, bail};
use kempelen_engine::uci::{Input, next_input, per_second, say};
use kempelen_engine::{InstructionSet, bench};

use crate::session::Session;

const USAGE: &str = "usage: kempelen-engine                speak UCI on standard input and output
       kempelen-engine bench [DEPTH]  search fixed positions; print the node signature and the speed";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => return speak_uci(),
        ["bench"] => run_bench(bench::DEFAULT_DEPTH),
        ["bench", depth] => run_bench(depth.parse().with_context(|| format!("{depth:?} is not a depth"))?),
        ["--help" | "-h"] => say(USAGE),
        ["--version" | "-V"] => say(concat!("kempelen-engine ", env!("CARGO_PKG_VERSION"))),
        _ => bail!("unknown arguments\n{USAGE}"),
    }
    Ok(())
}

fn run_bench(depth: u32) {
    let (set, started) = (InstructionSet::fastest(), Instant::now());
    let nodes = bench::signature(set, depth);
    say(format!("{nodes} nodes {} nps {}", per_second(nodes, started.elapsed()), set.name()));
}

fn speak_uci() -> Result<()> {
    let mut session = Session::new();
    loop {
        match next_input()? {
            Input::Line(line) if session.obey(&line).is_break() => return Ok(()),
            Input::TooLong { is_position: true } => session.forget_position(),
            Input::Line(_) | Input::TooLong { .. } => {}
            Input::End => break,
        }
    }
    session.finish();
    Ok(())
}
