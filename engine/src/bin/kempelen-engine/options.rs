use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use kempelen_engine::board::{MAX_MOVES, Notation};
use kempelen_engine::human::{self, Clubmate};
use kempelen_engine::nnue::Network;
use kempelen_engine::search::{Parameters, Setup, Table};

use crate::book::Book;
use crate::syzygy::Syzygy;
use kempelen_engine::uci::{Spin, number, say, switch};

/// Larger than the largest network, and a bound on what a wrong path can make the program read.
const MAX_NETWORK_BYTES: u64 = 8 << 20;
/// How UCI writes a text option with no value.
const EMPTY: &str = "<empty>";

const MULTI_PV: Spin = Spin { name: "MultiPV", default: 1, range: 1..=MAX_MOVES };
const ELO: Spin = Spin {
    name: "UCI_Elo",
    default: 1500,
    range: *Clubmate::RATINGS.start() as usize..=*Clubmate::RATINGS.end() as usize,
};
const TEMPERATURES: RangeInclusive<f32> = 0.0..=10.0;

#[derive(Clone)]
pub struct Options {
    pub setup: Setup,
    pub threads: usize,
    pub lines: usize,
    pub move_overhead_ms: u64,
    pub notation: Notation,
    pub show_chances: bool,
    pub syzygy: Option<Arc<Syzygy>>,
    pub book: Option<Arc<Book>>,
    limits_strength: bool,
    rating: u16,
    temperature: f32,
    /// None for the one in the program, which is unpacked only if it is used.
    actor: Option<Arc<human::Network>>,
}

impl Options {
    pub fn new() -> Options {
        Options {
            setup: Setup::new(Spin::HASH.default),
            threads: Spin::THREADS.default,
            lines: MULTI_PV.default,
            move_overhead_ms: Spin::MOVE_OVERHEAD.default as u64,
            notation: Notation::Standard,
            show_chances: false,
            syzygy: None,
            book: None,
            limits_strength: false,
            rating: ELO.default as u16,
            temperature: 1.0,
            actor: None,
        }
    }

    /// The opponent that plays in place of the full search, if the strength is limited.
    pub fn clubmate(&self) -> Option<Clubmate> {
        self.limits_strength.then(|| {
            let network = self.actor.clone().unwrap_or_else(human::Network::imitation);
            let mut clubmate = Clubmate::new(network, self.rating, None);
            clubmate.temperature = self.temperature;
            clubmate
        })
    }

    pub fn announce() {
        [Spin::HASH, Spin::THREADS, MULTI_PV, Spin::MOVE_OVERHEAD, ELO].iter().for_each(Spin::announce);
        for name in ["Ponder", "UCI_Chess960", "UCI_ShowWDL", "UCI_LimitStrength"] {
            say(format!("option name {name} type check default false"));
        }
        for name in ["EvalFile", "ActorFile", "SyzygyPath", "BookFile"] {
            say(format!("option name {name} type string default {EMPTY}"));
        }
        // UCI has no type for a fraction.
        say("option name Temperature type string default 1");
        say("option name Clear Hash type button");
    }

    /// Leaves everything as it was on an error. The search's parameters are accepted too, though not announced.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let path = Some(value).filter(|&value| !value.is_empty() && value != EMPTY);
        match name.to_ascii_lowercase().as_str() {
            "hash" => {
                self.setup.table = Arc::new(Table::try_new(Spin::HASH.parse(value)?).context("no memory for Hash")?)
            }
            "clear hash" => self.setup.table.clear(),
            "threads" => self.threads = Spin::THREADS.parse(value)?,
            "multipv" => self.lines = MULTI_PV.parse(value)?,
            "move overhead" => self.move_overhead_ms = Spin::MOVE_OVERHEAD.parse(value)? as u64,
            // The interface decides when to ponder; the option only tells it that it may.
            "ponder" => _ = switch(name, value)?,
            "uci_chess960" => {
                self.notation = if switch(name, value)? { Notation::Chess960 } else { Notation::Standard }
            }
            "uci_showwdl" => self.show_chances = switch(name, value)?,
            "uci_limitstrength" => self.limits_strength = switch(name, value)?,
            "uci_elo" => self.rating = ELO.parse(value)? as u16,
            "temperature" => {
                let temperature = value.parse().ok().filter(|temperature| TEMPERATURES.contains(temperature));
                self.temperature =
                    temperature.with_context(|| format!("{name} needs a number from 0 to 10, not {value:?}"))?;
            }
            "actorfile" => self.actor = path.map(|path| read_network(path, human::Network::from_bytes)).transpose()?,
            "evalfile" => {
                let network = path.map(|path| read_network(path, Network::from_bytes)).transpose()?;
                self.setup.network = network.unwrap_or_else(Network::embedded);
                self.setup.table.clear();
            }
            "syzygypath" => {
                self.syzygy = path.map(Syzygy::open).transpose()?.map(Arc::new);
                self.setup.tablebase = self.syzygy.clone().map(|syzygy| syzygy as _);
            }
            "bookfile" => {
                let open = |path| Book::open(path).with_context(|| format!("cannot use the book {path}"));
                self.book = path.map(open).transpose()?.map(Arc::new);
            }
            _ if Parameters::TUNABLES.iter().any(|tunable| tunable.name == name) => {
                self.setup.parameters.set(name, number(name, Some(value))?)?;
            }
            _ => bail!("there is no option {name:?}"),
        }
        Ok(())
    }
}

fn read_network<T, E: Error + Send + Sync + 'static>(path: &str, parse: fn(&[u8]) -> Result<T, E>) -> Result<Arc<T>> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_NETWORK_BYTES).read_to_end(&mut bytes)?;
        anyhow::Ok(Arc::new(parse(&bytes)?))
    };
    read().with_context(|| format!("cannot use the network {path}"))
}
