//! Standard input and output, as the programs for chess and checkers both use them.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::number;

/// Far more than the longest game's `position` command; it bounds memory on input with no line ends.
const MAX_LINE_BYTES: u64 = 1 << 20;

pub enum Input {
    Line(String),
    /// It has been refused. If it was a `position`, the one before no longer holds.
    TooLong {
        is_position: bool,
    },
    End,
}

pub fn next_input() -> Result<Input> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).context("cannot read input")?;
    if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n').context("cannot read input")?;
        say(format!("info string a command may be {MAX_LINE_BYTES} bytes long at most"));
        return Ok(Input::TooLong { is_position: line.trim_ascii_start().starts_with(b"position") });
    }
    Ok(if length == 0 { Input::End } else { Input::Line(String::from_utf8_lossy(&line).into_owned()) })
}

/// Writes a line in one piece. A closed pipe is no error: the end of input follows it.
pub fn say(line: impl Display) {
    let _ = io::stdout().write_all(format!("{line}\n").as_bytes());
}

pub fn per_second(count: u64, elapsed: Duration) -> u128 {
    u128::from(count) * 1_000_000 / elapsed.as_micros().max(1)
}

/// An option that takes a whole number.
pub struct Spin {
    pub name: &'static str,
    pub default: usize,
    pub range: RangeInclusive<usize>,
}

impl Spin {
    pub const HASH: Spin = Spin { name: "Hash", default: 16, range: 1..=65_536 };
    pub const THREADS: Spin = Spin { name: "Threads", default: 1, range: 1..=256 };
    pub const MOVE_OVERHEAD: Spin =
        Spin { name: "Move Overhead", default: crate::search::Clock::DEFAULT_OVERHEAD_MS as usize, range: 0..=5_000 };

    pub fn announce(&self) {
        let Spin { name, default, range } = self;
        say(format!("option name {name} type spin default {default} min {} max {}", range.start(), range.end()));
    }

    pub fn parse(&self, value: &str) -> Result<usize> {
        let (Spin { name, range, .. }, value) = (self, number(self.name, Some(value))?);
        ensure!(range.contains(&value), "{name} must lie between {} and {}", range.start(), range.end());
        Ok(value)
    }
}

/// The value of an option that is on or off.
pub fn switch(name: &str, value: &str) -> Result<bool> {
    value.to_ascii_lowercase().parse().ok().with_context(|| format!("{name} needs true or false, not {value:?}"))
}
