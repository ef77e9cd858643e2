use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use kempelen_engine::board::{Move, Notation};
use kempelen_engine::search::Analysis;

use crate::options::Options;

/// Writes a line in one piece. A closed pipe is no error: the end of input follows it.
pub fn say(line: impl Display) {
    let _ = io::stdout().write_all(format!("{line}\n").as_bytes());
}

pub fn per_second(count: u64, elapsed: Duration) -> u128 {
    u128::from(count) * 1_000_000 / elapsed.as_micros().max(1)
}

/// `nodes` counts all threads.
pub fn report(analysis: &Analysis, nodes: u64, elapsed: Duration, options: &Options) {
    let Analysis { depth, deepest_ply, tablebase_hits, .. } = analysis;
    let (speed, fullness, ms) = (per_second(nodes, elapsed), options.setup.table.fullness(), elapsed.as_millis());
    for (line, rank) in analysis.lines.iter().zip(1..) {
        let mut score = match line.score.mate_in() {
            Some(moves) => format!("mate {moves}"),
            None => format!("cp {}", line.score.centipawns()),
        };
        if options.show_chances {
            let [win, draw, loss] = line.score.win_draw_loss();
            score += &format!(" wdl {win} {draw} {loss}");
        }
        let moves: Vec<String> = line.moves.iter().map(|mv| mv.to_uci(options.notation)).collect();
        say(format!(
            "info depth {depth} seldepth {deepest_ply} multipv {rank} score {score} nodes {nodes} nps {speed} \
             hashfull {fullness} tbhits {tablebase_hits} time {ms} pv {}",
            moves.join(" ")
        ));
    }
}

pub fn best_move(line: &[Move], notation: Notation) {
    say(match line {
        [] => "bestmove 0000".to_owned(),
        [best] => format!("bestmove {}", best.to_uci(notation)),
        [best, reply, ..] => format!("bestmove {} ponder {}", best.to_uci(notation), reply.to_uci(notation)),
    });
}
