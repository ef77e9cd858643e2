//! Alpha-beta search. It takes its clock as an argument, so a search limited by nodes is the same everywhere.

mod node;
mod root;

use std::sync::Arc;

use kempelen_checkers::{Game, Move};
use kempelen_engine::InstructionSet;
use kempelen_engine::search::{Analysis, Control, Limits, Score, Table, is_decisive};
use kempelen_engine::simd::{Simd, Task};

use self::node::{History, Worker};
use crate::network::{Accumulators, Weights};
use crate::tables::Tables;

/// About what the network gives for an extra man in the middle game.
const MAN: i32 = 500;

/// A proved result is left as it is.
pub fn hundredths_of_a_man(score: Score) -> i32 {
    if is_decisive(score.raw()) { score.raw() } else { score.raw() * 100 / MAN }
}

/// What a search is made of. Threads that search together hold clones of one set-up, and so share its hash table.
#[derive(Clone)]
pub struct Setup {
    pub table: Arc<Table>,
    pub weights: Arc<Weights>,
    pub instruction_set: InstructionSet,
    pub endgames: Option<Arc<Tables>>,
}

impl Setup {
    /// The embedded network on the fastest instruction set, with no endgame tables.
    pub fn new(table_megabytes: usize) -> Setup {
        let (table, instruction_set) = (Arc::new(Table::new(table_megabytes)), InstructionSet::fastest());
        Setup { table, weights: Weights::embedded(), instruction_set, endgames: None }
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
        Searcher { history: History::new(), accumulators: Accumulators::new(&setup.weights), setup }
    }

    pub fn use_endgames(&mut self, endgames: Option<Arc<Tables>>) {
        self.setup.endgames = endgames;
    }

    /// Forgets everything, the shared table included.
    pub fn reset(&mut self) {
        self.history = History::new();
        self.setup.table.clear();
    }

    pub fn search(&mut self, game: &Game, limits: &Limits<Move>, control: Control<'_, Move>) -> Analysis<Move> {
        self.setup.table.grow_older();
        self.assist(game, limits, control)
    }

    /// Searches beside another thread's [`Searcher::search`] of the same game, to fill their common table.
    pub fn assist(&mut self, game: &Game, limits: &Limits<Move>, control: Control<'_, Move>) -> Analysis<Move> {
        struct Search<'a>(&'a mut Searcher, &'a Game, &'a Limits<Move>, Control<'a, Move>);
        impl Task for Search<'_> {
            type Output = Analysis<Move>;

            fn perform<S: Simd>(self, simd: S) -> Analysis<Move> {
                let Search(searcher, game, limits, control) = self;
                Worker::new(simd, searcher, game, limits, control).deepen(game, limits)
            }
        }
        self.setup.instruction_set.dispatch(Search(self, game, limits, control))
    }
}
