//! Who can play in a checkers match.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Error, Result, bail};
use kempelen_checkers::Game;
use kempelen_checkers_engine::network::Weights;
use kempelen_checkers_engine::tables::Tables;
use kempelen_checkers_engine::{Level, Searcher, Setup, hundredths_of_a_man};
use kempelen_engine::search::Control;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::arena::{Conditions, Contestant, Pace, Player, Program, Reply, Request, Seat};

const TABLE_MEGABYTES: usize = 8;

#[derive(Clone)]
enum Kind {
    Own(Arc<Weights>),
    Level(Level),
    Program { path: String, options: Vec<(String, String)> },
}

#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub endgames: Option<Arc<Tables>>,
    pace: Option<Pace>,
    kind: Kind,
}

impl FromStr for Entrant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Entrant> {
        let (first, settings) = crate::arena::split_settings(text)?;
        let kind = match first.strip_prefix("level=") {
            Some(number) => Kind::Level(number.parse().ok().and_then(Level::new).context("levels run from 1 to 8")?),
            None if first == "self" => Kind::Own(Weights::embedded()),
            None => Kind::Program { path: first.to_owned(), options: Vec::new() },
        };
        let mut entrant = Entrant { name: text.to_owned(), endgames: None, pace: None, kind };
        for (key, value) in settings {
            match (key, &mut entrant.kind) {
                ("name", _) => entrant.name = value.to_owned(),
                ("pace", _) => entrant.pace = Some(value.parse()?),
                ("network", Kind::Own(weights)) => *weights = super::read_weights(Path::new(value))?,
                (_, Kind::Program { options, .. }) => options.push((key.to_owned(), value.to_owned())),
                _ => bail!("this player has no setting {key:?}"),
            }
        }
        Ok(entrant)
    }
}

impl Player for Entrant {
    type Game = Game;

    fn seat(&self, conditions: &Conditions) -> Result<Seat<Game>> {
        let endgames = self.endgames.clone();
        let contestant: Box<dyn Contestant<Game>> = match self.kind.clone() {
            Kind::Own(weights) => Box::new(Searcher::new(Setup { weights, endgames, ..Setup::new(TABLE_MEGABYTES) })),
            Kind::Level(level) => Box::new(AtLevel { level, searcher: Searcher::new(Setup::new(1)), endgames }),
            Kind::Program { path, options } => Box::new(Program::start(path, options)?),
        };
        Ok(Seat { name: self.name.clone(), pace: self.pace.unwrap_or(conditions.pace), contestant })
    }
}

impl Contestant<Game> for Searcher {
    fn new_game(&mut self) -> Result<()> {
        self.reset();
        Ok(())
    }

    fn choose(&mut self, request: &Request<'_, Game>) -> Result<Reply> {
        let started = Instant::now();
        let control = Control { elapsed_ms: &|| started.elapsed().as_millis() as u64, ..Control::untimed() };
        let line = self.search(request.game, &request.limits(), control).lines.pop().context("it found no move")?;
        Ok(Reply { uci: line.moves[0].to_string(), centipawns: Some(hundredths_of_a_man(line.score)), nodes: None })
    }
}

struct AtLevel {
    level: Level,
    searcher: Searcher,
    endgames: Option<Arc<Tables>>,
}

impl Contestant<Game> for AtLevel {
    fn choose(&mut self, request: &Request<'_, Game>) -> Result<Reply> {
        let mut random = StdRng::seed_from_u64(request.seed ^ (request.moves.len() as u64) << 48);
        let (endgames, untimed) = (self.endgames.clone(), (None, Control::untimed()));
        let mv = self.level.choose(&mut self.searcher, endgames, request.game, untimed, &mut random);
        Ok(Reply { uci: mv.context("it found no move")?.to_string(), centipawns: None, nodes: None })
    }
}
