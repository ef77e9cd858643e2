//! What a match asks of a player, and the players that run in this process.

use std::str::FromStr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};
use kempelen_engine::board::{Game, Notation};
use kempelen_engine::human::{Clubmate, TreeSearch};
use kempelen_engine::search::{Clock, Control, Limits, Searcher};
use kempelen_engine::{Level, Player, Turn};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::Playable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Nodes(u64),
    EachMove(Duration),
    Clock { base: Duration, increment: Duration },
}

impl FromStr for Pace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pace> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let pace = match text.split_once('+') {
            Some((base, add)) => {
                seconds(base).zip(seconds(add)).map(|(base, increment)| Pace::Clock { base, increment })
            }
            None => match text.strip_suffix('s') {
                Some(time) => seconds(time).map(Pace::EachMove),
                None => text.parse().ok().map(Pace::Nodes),
            },
        };
        pace.with_context(|| {
            format!("{text:?} is not a clock such as 2+0.02, a time such as 0.1s, or a number of nodes")
        })
    }
}

/// Everything that a player is told when it is its move.
pub struct Request<'a, G = Game> {
    pub game: &'a G,
    pub start_fen: &'a str,
    pub moves: &'a [String],
    pub notation: Notation,
    pub pace: Pace,
    /// White's and Black's; meaningless for a side that has no clock.
    pub remaining: [Duration; 2],
    /// Set if the clocks count nodes instead of time.
    pub nodes_per_ms: Option<u64>,
    pub seed: u64,
}

impl<G: Playable> Request<'_, G> {
    pub fn limits<M>(&self) -> Limits<M> {
        let mut limits = Limits::default();
        match self.pace {
            Pace::Nodes(nodes) => limits.nodes = Some(nodes),
            Pace::EachMove(time) => limits.time_ms = Some(time.as_millis() as u64),
            Pace::Clock { increment, .. } => {
                let remaining_ms = self.remaining[self.game.turn().index()].as_millis() as u64;
                let increment_ms = increment.as_millis() as u64;
                let overhead_ms = Clock::DEFAULT_OVERHEAD_MS;
                limits.clock = Some(Clock { remaining_ms, increment_ms, moves_to_go: None, overhead_ms });
            }
        }
        limits
    }
}

pub struct Reply {
    pub uci: String,
    /// For the mover.
    pub centipawns: Option<i32>,
    /// Given by a player that can play on a clock of nodes.
    pub nodes: Option<u64>,
}

pub trait Contestant<G = Game> {
    fn new_game(&mut self) -> Result<()> {
        Ok(())
    }

    /// An error loses the game.
    fn choose(&mut self, request: &Request<'_, G>) -> Result<Reply>;
}

pub struct Seat<G = Game> {
    pub name: String,
    pub pace: Pace,
    pub contestant: Box<dyn Contestant<G>>,
}

impl Contestant for Searcher {
    fn new_game(&mut self) -> Result<()> {
        self.reset();
        Ok(())
    }

    fn choose(&mut self, request: &Request<'_>) -> Result<Reply> {
        let (started, nodes) = (Instant::now(), AtomicU64::new(0));
        let elapsed_ms = || match request.nodes_per_ms {
            Some(rate) => nodes.load(Relaxed) / rate,
            None => started.elapsed().as_millis() as u64,
        };
        let control = Control { elapsed_ms: &elapsed_ms, shared_nodes: Some(&nodes), ..Control::untimed() };
        let analysis = self.search(request.game, &request.limits(), control);
        let line = analysis.lines.first().context("it found no move")?;
        let (uci, centipawns) = (line.moves[0].to_uci(request.notation), Some(line.score.centipawns()));
        Ok(Reply { uci, centipawns, nodes: Some(analysis.nodes) })
    }
}

/// Levels are limited by their own node counts, so their games do not depend on the machine's load.
impl Contestant for (Player, Level) {
    fn choose(&mut self, request: &Request<'_>) -> Result<Reply> {
        let Request { start_fen, moves, seed, notation, .. } = *request;
        let turn =
            Turn { start_fen, chess960: notation == Notation::Chess960, moves, level: self.1, clock: None, seed };
        Ok(Reply { uci: self.0.choose(&turn, &|| 0, &AtomicBool::new(false))?, centipawns: None, nodes: None })
    }
}

impl Contestant for (Clubmate, Searcher) {
    fn choose(&mut self, request: &Request<'_>) -> Result<Reply> {
        let choice = self.0.choose(request.game, &[], &mut self.1, Control::untimed(), request.seed);
        Ok(Reply {
            uci: choice.context("it found no move")?.mv.to_uci(request.notation),
            centipawns: None,
            nodes: None,
        })
    }
}

/// With its number of simulations.
impl Contestant for (TreeSearch, u32) {
    fn choose(&mut self, request: &Request<'_>) -> Result<Reply> {
        let plan = self.0.plan(request.game, self.1, 0.0, request.seed, &AtomicBool::new(false));
        Ok(Reply { uci: plan.context("it found no move")?.mv.to_uci(request.notation), centipawns: None, nodes: None })
    }
}

pub struct RandomMover;

impl Contestant for RandomMover {
    fn choose(&mut self, request: &Request<'_>) -> Result<Reply> {
        let mut random = StdRng::seed_from_u64(request.seed ^ (request.moves.len() as u64) << 48);
        let mv = *request.game.position().legal_moves().choose(&mut random).context("it found no move")?;
        Ok(Reply { uci: mv.to_uci(request.notation), centipawns: None, nodes: None })
    }
}
