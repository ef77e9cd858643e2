use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use kempelen_checkers_engine::Setup;
use kempelen_checkers_engine::network::Weights;
use kempelen_checkers_engine::tables::{MAX_PIECES, Tables};
use kempelen_engine::search::Table;
use kempelen_engine::uci::{Spin, say, switch};

const MULTI_PV: Spin = Spin { name: "MultiPV", default: 1, range: 1..=64 };
/// How UCI writes a text option with no value.
const EMPTY: &str = "<empty>";

pub struct Options {
    pub setup: Setup,
    pub threads: usize,
    pub lines: usize,
    pub move_overhead_ms: u64,
    pub uses_book: bool,
    uses_tables: bool,
    tables_folder: PathBuf,
    tables: Option<Arc<Tables>>,
}

fn cache_folder() -> PathBuf {
    etcetera::choose_base_strategy().map(|folders| folders.cache_dir()).unwrap_or_default().join("kempelen")
}

impl Options {
    pub fn new() -> Options {
        Options {
            setup: Setup::new(Spin::HASH.default),
            threads: Spin::THREADS.default,
            lines: MULTI_PV.default,
            move_overhead_ms: Spin::MOVE_OVERHEAD.default as u64,
            uses_book: false,
            uses_tables: true,
            tables_folder: cache_folder(),
            tables: None,
        }
    }

    pub fn announce() {
        [Spin::HASH, Spin::THREADS, MULTI_PV, Spin::MOVE_OVERHEAD].iter().for_each(Spin::announce);
        say("option name OwnBook type check default false\noption name Tables type check default true");
        say(format!("option name TablesPath type string default {}", cache_folder().display()));
        say(format!("option name EvalFile type string default {EMPTY}"));
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let path = Some(value).filter(|&value| !value.is_empty() && value != EMPTY);
        match name.to_ascii_lowercase().as_str() {
            "hash" => {
                self.setup.table = Arc::new(Table::try_new(Spin::HASH.parse(value)?).context("no memory for Hash")?)
            }
            "threads" => self.threads = Spin::THREADS.parse(value)?,
            "multipv" => self.lines = MULTI_PV.parse(value)?,
            "move overhead" => self.move_overhead_ms = Spin::MOVE_OVERHEAD.parse(value)? as u64,
            "ownbook" => self.uses_book = switch(name, value)?,
            "tables" => self.uses_tables = switch(name, value)?,
            "tablespath" => (self.tables_folder, self.tables) = (path.map_or_else(cache_folder, PathBuf::from), None),
            "evalfile" => {
                let read = |path| anyhow::Ok(Arc::new(Weights::from_bytes(&std::fs::read(path)?)?));
                let weights = path.map(|path| read(path).with_context(|| format!("cannot use the network {path}")));
                self.setup.weights = weights.transpose()?.unwrap_or_else(Weights::embedded);
            }
            _ => bail!("there is no option {name:?}"),
        }
        Ok(())
    }

    /// A search uses the tables if they have been made, and never waits for them.
    pub fn ready_setup(&mut self) -> Setup {
        if self.uses_tables && self.tables.is_none() {
            self.tables = Tables::load(&self.tables_folder).map(Arc::new);
        }
        Setup { endgames: self.tables.clone().filter(|_| self.uses_tables), ..self.setup.clone() }
    }

    /// Makes them first if need be.
    pub fn tables(&mut self) -> &Tables {
        self.tables.get_or_insert_with(|| {
            Arc::new(Tables::load(&self.tables_folder).unwrap_or_else(|| {
                say("info string making the endgame tables, which is done once and takes about a minute");
                let tables = Tables::generate(MAX_PIECES, |_| true).expect("nothing calls it off");
                tables.save(&self.tables_folder).unwrap_or_else(|error| say(format!("info string {error}")));
                tables
            }))
        })
    }
}
