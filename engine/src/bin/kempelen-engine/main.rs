//! The UCI program.

#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod book;
mod options;
mod output;
mod session;
mod syzygy;
mod thinking;

use std::io::{self, BufRead, Read};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use kempelen_engine::{InstructionSet, bench};

use crate::output::say;
use crate::session::Session;

/// Far more than the longest game's `position` command; it bounds memory on input with no line ends.
const MAX_LINE_BYTES: u64 = 1 << 20;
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
    say(format!("{nodes} nodes {} nps {}", output::per_second(nodes, started.elapsed()), set.name()));
}

fn speak_uci() -> Result<()> {
    let (mut session, mut input, mut line) = (Session::new(), io::stdin().lock(), Vec::new());
    loop {
        line.clear();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).context("cannot read input")?;
        if length == 0 {
            session.finish();
            return Ok(());
        }
        if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').context("cannot read input")?;
            session.refuse(&line);
            say(format!("info string a command may be {MAX_LINE_BYTES} bytes long at most"));
        } else if session.obey(&String::from_utf8_lossy(&line)).is_break() {
            return Ok(());
        }
    }
}
