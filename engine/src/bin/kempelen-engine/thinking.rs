//! A search running on its own threads (lazy SMP): all search the same root, and meet only in the table.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use kempelen_engine::board::Game;
use kempelen_engine::human::Clubmate;
use kempelen_engine::search::{Analysis, Control, Limits, Line, Score, Searcher};

use crate::options::Options;
use crate::output;
use crate::syzygy::Ranking;
use kempelen_engine::uci::{Go, per_second, say};

#[derive(Default)]
struct Signals {
    stop: AtomicBool,
    /// Unset while pondering, when it is the opponent's clock that runs.
    clock_started: OnceLock<Instant>,
}

pub struct Thinking {
    thread: JoinHandle<Vec<Searcher>>,
    signals: Arc<Signals>,
    bounded: bool,
}

impl Thinking {
    /// Searches with one thread for each of `searchers`, and prints the best move.
    pub fn start(
        mut searchers: Vec<Searcher>,
        game: Game,
        mut go: Go,
        options: Options,
        started: Instant,
    ) -> Result<Thinking> {
        let (signals, bounded) = (Arc::new(Signals::default()), go.is_bounded());
        if !go.ponder {
            signals.clock_started.get_or_init(|| started);
        }
        let shared = Arc::clone(&signals);
        let think = move || {
            let analysis = match options.clubmate() {
                Some(clubmate) => imitate(clubmate, &mut searchers[0], &game, &go.limits, &options, &shared),
                None => {
                    let ranking =
                        options.syzygy.as_ref().and_then(|syzygy| syzygy.rank_moves(game.position(), &go.limits));
                    if let Some(ranking) = &ranking {
                        go.limits.root_moves = ranking.moves();
                    }
                    search(&mut searchers, &game, &go.limits, ranking.as_ref(), &options, &shared, started)
                }
            };
            if analysis.lines.is_empty() {
                say(if game.position().in_check() { "info depth 0 score mate 0" } else { "info depth 0 score cp 0" });
            }
            // UCI forbids a move before it is asked for, even if there is nothing left to search.
            while !shared.stop.load(Relaxed) && (go.infinite || shared.clock_started.get().is_none()) {
                thread::park();
            }
            output::best_move(analysis.lines.first().map_or(&[], |line| &line.moves), options.notation);
            searchers
        };
        let thread = thread::Builder::new().spawn(think).context("cannot start the search")?;
        Ok(Thinking { thread, signals, bounded })
    }

    pub fn is_bounded(&self) -> bool {
        self.bounded
    }

    pub fn stop(&self) {
        self.signals.stop.store(true, Relaxed);
        self.thread.thread().unpark();
    }

    pub fn ponder_hit(&self) {
        self.signals.clock_started.get_or_init(Instant::now);
        self.thread.thread().unpark();
    }

    pub fn wait(self) -> Vec<Searcher> {
        self.thread.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    }
}

/// It answers at once, since an interface wants its move and not a show of thinking.
fn imitate(
    mut clubmate: Clubmate,
    searcher: &mut Searcher,
    game: &Game,
    limits: &Limits,
    options: &Options,
    signals: &Signals,
) -> Analysis {
    let (started, seed) = (Instant::now(), RandomState::new().hash_one(()));
    let line = if limits.nodes.is_some_and(|nodes| nodes <= 1) {
        let score = Score::of_network(&options.setup, game.position());
        clubmate.choose_by_policy(game, &limits.root_moves, seed).map(|mv| Line { score, moves: vec![mv] })
    } else {
        let control = Control { stop: &signals.stop, ..Control::untimed() };
        let choice = clubmate.choose(game, &limits.root_moves, searcher, control, seed);
        choice.map(|choice| Line { score: choice.score, moves: vec![choice.mv] })
    };
    let analysis = Analysis { lines: line.into_iter().collect(), depth: 1, deepest_ply: 1, ..Analysis::default() };
    report_lines(&analysis, 1, started.elapsed(), options);
    analysis
}

fn search(
    searchers: &mut [Searcher],
    game: &Game,
    limits: &Limits,
    ranking: Option<&Ranking>,
    options: &Options,
    signals: &Signals,
    started: Instant,
) -> Analysis {
    let (leader, assistants) = searchers.split_first_mut().expect("there is at least one thread");
    let (nodes, leader_done) = (AtomicU64::new(0), AtomicBool::new(false));
    let corrected = |analysis: &Analysis| ranking.map_or_else(|| analysis.clone(), |ranking| ranking.correct(analysis));
    let report =
        |analysis: &Analysis| report_lines(&corrected(analysis), nodes.load(Relaxed), started.elapsed(), options);
    let elapsed_ms = || signals.clock_started.get().map_or(0, |since| since.elapsed().as_millis() as u64);
    let open_ended =
        Limits { nodes: None, soft_nodes: None, time_ms: None, clock: None, depth: None, ..limits.clone() };
    let analysis = thread::scope(|scope| {
        for assistant in assistants {
            let assist = || {
                let control = Control { stop: &leader_done, shared_nodes: Some(&nodes), ..Control::untimed() };
                assistant.assist(game, &open_ended, control);
            };
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, assist) {
                say(format!("info string cannot start a thread: {error}"));
            }
        }
        let control = Control {
            elapsed_ms: &elapsed_ms,
            pondering: &|| signals.clock_started.get().is_none(),
            stop: &signals.stop,
            report: Some(&report),
            shared_nodes: Some(&nodes),
        };
        let analysis = leader.search(game, limits, control);
        leader_done.store(true, Relaxed);
        analysis
    });
    report(&analysis);
    corrected(&analysis)
}

/// `nodes` counts all threads.
fn report_lines(analysis: &Analysis, nodes: u64, elapsed: Duration, options: &Options) {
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
