use kempelen_engine::board::{Move, Notation};
use kempelen_engine::uci::say;

pub fn best_move(line: &[Move], notation: Notation) {
    say(match line {
        [] => "bestmove 0000".to_owned(),
        [best] => format!("bestmove {}", best.to_uci(notation)),
        [best, reply, ..] => format!("bestmove {} ponder {}", best.to_uci(notation), reply.to_uci(notation)),
    });
}
