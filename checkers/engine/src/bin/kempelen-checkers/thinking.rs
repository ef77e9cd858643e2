//! A search running on its own threads, which all search the same root and meet only in the hash table.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::{Context, Result};
use kempelen_checkers::{Game, Move, Position};
use kempelen_checkers_engine::{Searcher, hundredths_of_a_man};
use kempelen_engine::search::{Analysis, Control, Limits};
use kempelen_engine::uci::{Go, per_second, say};

pub struct Thinking {
    thread: JoinHandle<Vec<Searcher>>,
    stop: Arc<AtomicBool>,
    pub is_bounded: bool,
}

pub fn say_best_move(mv: Option<String>) {
    say(format!("bestmove {}", mv.as_deref().unwrap_or("0000")));
}

impl Thinking {
    pub fn start(mut searchers: Vec<Searcher>, game: Game, go: Go<Move>, started: Instant) -> Result<Thinking> {
        let (stop, is_bounded) = (Arc::new(AtomicBool::new(false)), go.is_bounded());
        let is_stopped = Arc::clone(&stop);
        let think = move || {
            let analysis = search(&mut searchers, &game, &go.limits, &is_stopped, started);
            while go.infinite && !is_stopped.load(Relaxed) {
                thread::park();
            }
            say_best_move(analysis.best_move().map(|mv| game.position().notation(mv)));
            searchers
        };
        Ok(Thinking {
            thread: thread::Builder::new().spawn(think).context("cannot start the search")?,
            stop,
            is_bounded,
        })
    }

    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
        self.thread.thread().unpark();
    }

    pub fn wait(self) -> Vec<Searcher> {
        self.thread.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    }
}

fn search(
    searchers: &mut [Searcher],
    game: &Game,
    limits: &Limits<Move>,
    stop: &AtomicBool,
    started: Instant,
) -> Analysis<Move> {
    let (leader, assistants) = searchers.split_first_mut().expect("there is at least one thread");
    let (nodes, is_leader_done) = (AtomicU64::new(0), AtomicBool::new(false));
    let report = |analysis: &Analysis<Move>| report_lines(game.position(), analysis, nodes.load(Relaxed), started);
    let open_ended = Limits { root_moves: limits.root_moves.clone(), ..Limits::default() };
    let analysis = thread::scope(|scope| {
        for assistant in assistants {
            scope.spawn(|| {
                let control = Control { stop: &is_leader_done, shared_nodes: Some(&nodes), ..Control::untimed() };
                assistant.assist(game, &open_ended, control);
            });
        }
        let elapsed_ms = &|| started.elapsed().as_millis() as u64;
        let control =
            Control { elapsed_ms, stop, report: Some(&report), shared_nodes: Some(&nodes), ..Control::untimed() };
        let analysis = leader.search(game, limits, control);
        is_leader_done.store(true, Relaxed);
        analysis
    });
    report(&analysis);
    analysis
}

fn report_lines(root: &Position, analysis: &Analysis<Move>, nodes: u64, started: Instant) {
    let (Analysis { depth, tablebase_hits, .. }, elapsed) = (analysis, started.elapsed());
    let (speed, ms) = (per_second(nodes, elapsed), elapsed.as_millis());
    for (line, rank) in analysis.lines.iter().zip(1..) {
        let score = match line.score.mate_in() {
            Some(moves) => format!("mate {moves}"),
            None => format!("cp {}", hundredths_of_a_man(line.score)),
        };
        let moves = root.line_notation(&line.moves).join(" ");
        say(format!(
            "info depth {depth} multipv {rank} score {score} nodes {nodes} nps {speed} tbhits {tablebase_hits} time {ms} pv {moves}"
        ));
    }
}
