//! Alpha-beta search. It uses only integers and takes its clock and stop flag as arguments, so a search limited by
//! nodes or depth gives the same result on every platform.

mod history;
mod limits;
mod move_loop;
mod node;
mod parameters;
mod picker;
mod quiescence;
mod root;
mod score;
mod table;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use self::history::History;
pub use self::limits::{Clock, Confidence, Limits, Pacing};
pub use self::parameters::{ParameterError, Parameters, Tunable};
pub use self::score::{DECISIVE, INFINITE, MATE, MAX_PLY, Score, TABLEBASE_WIN, is_decisive};
pub use self::table::{Bound, Entry, PackedMove, Table};
use self::worker::Worker;
use crate::board::{Game, Move, Position};
use crate::nnue::{Accumulators, Network};
use crate::simd::{InstructionSet, Simd, Task};

/// Perfect knowledge of endings.
pub trait Tablebase: Send + Sync {
    fn max_pieces(&self) -> u32;

    /// The side to move's result against a draw, with the fifty-move count at zero and no castling rights.
    fn probe(&self, position: &Position) -> Option<std::cmp::Ordering>;
}

/// What a search is made of. Threads that search together hold clones of one set-up, and so share its table.
#[derive(Clone)]
pub struct Setup {
    pub table: Arc<Table>,
    pub network: Arc<Network>,
    pub parameters: Parameters,
    pub instruction_set: InstructionSet,
    pub tablebase: Option<Arc<dyn Tablebase>>,
}

impl Setup {
    /// The embedded network on the fastest instruction set.
    pub fn new(table_megabytes: usize) -> Setup {
        Setup {
            table: Arc::new(Table::new(table_megabytes)),
            network: Network::embedded(),
            parameters: Parameters::default(),
            instruction_set: InstructionSet::fastest(),
            tablebase: None,
        }
    }
}

type Report<'a, M> = dyn Fn(&Analysis<M>) + 'a;

/// The search's view of the world outside.
#[derive(Clone, Copy)]
pub struct Control<'a, M = Move> {
    pub elapsed_ms: &'a dyn Fn() -> u64,
    /// While this holds, no limit of time is reached, not even one of zero.
    pub pondering: &'a dyn Fn() -> bool,
    pub stop: &'a AtomicBool,
    /// Called after each finished iteration.
    pub report: Option<&'a Report<'a, M>>,
    /// A count that several threads add their nodes to.
    pub shared_nodes: Option<&'a AtomicU64>,
}

impl<'a, M> Control<'a, M> {
    /// For searches that only nodes or depth limit.
    pub fn untimed() -> Control<'a, M> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Control { elapsed_ms: &|| 0, pondering: &|| false, stop: &NEVER, report: None, shared_nodes: None }
    }

    pub fn has_reached(&self, limit_ms: u64) -> bool {
        !(self.pondering)() && (self.elapsed_ms)() >= limit_ms
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line<M = Move> {
    pub score: Score,
    /// Never empty.
    pub moves: Vec<M>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis<M = Move> {
    /// Best first; empty only when there is no legal move.
    pub lines: Vec<Line<M>>,
    /// The last finished iteration.
    pub depth: u32,
    pub deepest_ply: usize,
    /// This thread's alone.
    pub nodes: u64,
    pub tablebase_hits: u64,
}

impl<M> Default for Analysis<M> {
    fn default() -> Analysis<M> {
        Analysis { lines: Vec::new(), depth: 0, deepest_ply: 0, nodes: 0, tablebase_hits: 0 }
    }
}

impl<M: Copy> Analysis<M> {
    pub fn best_move(&self) -> Option<M> {
        self.lines.first().map(|line| line.moves[0])
    }
}

/// One thread's search, with what it has learnt during a game.
pub struct Searcher {
    setup: Setup,
    history: History,
    accumulators: Accumulators,
}

impl Searcher {
    pub fn new(setup: Setup) -> Searcher {
        crate::eval::prepare();
        Searcher { history: History::new(), accumulators: Accumulators::new(&setup.network, MAX_PLY), setup }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Forgets everything, the shared table included.
    pub fn reset(&mut self) {
        self.history.clear();
        self.setup.table.clear();
    }

    pub fn search(&mut self, game: &Game, limits: &Limits, control: Control<'_>) -> Analysis {
        if limits.proof_depth().is_some() {
            // Results of pruned searches would be holes in the proof.
            self.setup.table.clear();
        }
        self.setup.table.grow_older();
        self.assist(game, limits, control)
    }

    /// Searches beside another thread's [`Searcher::search`] of the same game, to fill their common table.
    pub fn assist(&mut self, game: &Game, limits: &Limits, control: Control<'_>) -> Analysis {
        struct Search<'a>(&'a mut Searcher, &'a Game, &'a Limits, Control<'a>);
        impl Task for Search<'_> {
            type Output = Analysis;

            fn perform<S: Simd>(self, simd: S) -> Analysis {
                let Search(searcher, game, limits, control) = self;
                Worker::new(simd, searcher, game, limits, control).deepen(game.position(), limits)
            }
        }
        self.setup.instruction_set.dispatch(Search(self, game, limits, control))
    }
}
