use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use kempelen_engine::board::{Move, Notation};

/// Writes a line in one piece. A closed pipe is no error: the end of input follows it.
pub fn say(line: impl Display) {
    let _ = io::stdout().write_all(format!("{line}\n").as_bytes());
}

pub fn per_second(count: u64, elapsed: Duration) -> u128 {
    u128::from(count) * 1_000_000 / elapsed.as_micros().max(1)
}

pub fn best_move(line: &[Move], notation: Notation) {
    say(match line {
        [] => "bestmove 0000".to_owned(),
        [best] => format!("bestmove {}", best.to_uci(notation)),
        [best, reply, ..] => format!("bestmove {} ponder {}", best.to_uci(notation), reply.to_uci(notation)),
    });
}
