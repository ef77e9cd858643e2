//! Who can play in a match, and how they are named on the command line.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail};
use kempelen_engine::Level;
use kempelen_engine::board::Game;
use kempelen_engine::human::{self, Clubmate, TreeSearch};
use kempelen_engine::nnue::Network;
use kempelen_engine::search::{Parameters, Searcher, Setup};

use super::contestant::{Contestant, Pace, RandomMover, Seat};
use super::uci::Program;
use super::{Conditions, Player};
use crate::files;

const TABLE_MEGABYTES: usize = 8;

#[derive(Clone)]
enum Kind {
    Own { network: Arc<Network>, parameters: Box<Parameters> },
    Level(Level),
    Clubmate { network: Arc<human::Network>, rating: u16 },
    Tree { network: Arc<human::Network>, simulations: u32 },
    Random,
    Program { path: String, options: Vec<(String, String)> },
}

#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    /// Overrides the match's, to give odds.
    pace: Option<Pace>,
    kind: Kind,
}

/// What comes before the first comma, and the keys and values after it.
pub fn split_settings(text: &str) -> Result<(&str, Vec<(&str, &str)>)> {
    let mut parts = text.split(',');
    let first = parts.next().unwrap_or_default();
    let settings =
        parts.map(|part| part.split_once('=').with_context(|| format!("{part:?} is not of the form key=value")));
    Ok((first, settings.collect::<Result<_>>()?))
}

impl FromStr for Entrant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Entrant> {
        let (first, settings) = split_settings(text)?;
        let kind = match first {
            "self" => Kind::Own { network: Network::embedded(), parameters: Box::default() },
            "random" => Kind::Random,
            other => match other.split_once('=') {
                Some(("level", number)) => {
                    Kind::Level(number.parse().ok().and_then(Level::new).context("levels run from 1 to 8")?)
                }
                Some(("clubmate", rating)) => {
                    let rating = rating.parse().ok().filter(|rating| Clubmate::RATINGS.contains(rating));
                    let rating = rating.context("clubmates are rated from 400 to 2200")?;
                    Kind::Clubmate { network: human::Network::imitation(), rating }
                }
                Some(("tree", simulations)) => {
                    let simulations = simulations.parse().context("a tree search needs a number of simulations")?;
                    Kind::Tree { network: human::Network::reinforced(), simulations }
                }
                _ => Kind::Program { path: other.to_owned(), options: Vec::new() },
            },
        };
        let mut entrant = Entrant { name: text.to_owned(), pace: None, kind };
        for (key, value) in settings {
            match (key, &mut entrant.kind) {
                ("name", _) => entrant.name = value.to_owned(),
                ("pace", _) => entrant.pace = Some(value.parse()?),
                ("network", Kind::Own { network, .. }) => *network = Arc::new(files::read_network(Path::new(value))?),
                ("network", Kind::Clubmate { network, .. } | Kind::Tree { network, .. }) => {
                    *network = Arc::new(files::read_actor(Path::new(value))?);
                }
                (_, Kind::Own { parameters, .. }) => parameters.set(key, value.parse()?)?,
                (_, Kind::Program { options, .. }) => options.push((key.to_owned(), value.to_owned())),
                _ => bail!("this player has no setting {key:?}"),
            }
        }
        Ok(entrant)
    }
}

impl Entrant {
    pub fn own(name: &str, network: Arc<Network>, parameters: Parameters) -> Entrant {
        Entrant { name: name.to_owned(), pace: None, kind: Kind::Own { network, parameters: Box::new(parameters) } }
    }

    pub fn tree(network: Arc<human::Network>, simulations: u32) -> Entrant {
        Entrant { name: format!("tree={simulations}"), pace: None, kind: Kind::Tree { network, simulations } }
    }

    /// None unless the player is this build of the engine.
    pub fn searcher(&self, table_megabytes: usize) -> Option<Searcher> {
        let Kind::Own { network, parameters } = self.kind.clone() else { return None };
        Some(Searcher::new(Setup { network, parameters: *parameters, ..Setup::new(table_megabytes) }))
    }
}

impl Player for Entrant {
    type Game = Game;

    fn seat(&self, conditions: &Conditions) -> Result<Seat> {
        let (pace, chess960) = (conditions.pace, conditions.rules.chess960);
        let contestant: Box<dyn Contestant> = match self.kind.clone() {
            Kind::Own { .. } => Box::new(self.searcher(TABLE_MEGABYTES).expect("this kind has one")),
            Kind::Level(level) => Box::new((kempelen_engine::Player::new(), level)),
            Kind::Clubmate { network, rating } => {
                Box::new((Clubmate::new(network, rating, None), Searcher::new(Setup::new(1))))
            }
            Kind::Tree { network, simulations } => Box::new((TreeSearch::new(network), simulations)),
            Kind::Random => Box::new(RandomMover),
            Kind::Program { path, mut options } => {
                options.extend(chess960.then(|| ("UCI_Chess960".to_owned(), "true".to_owned())));
                Box::new(Program::start(path, options)?)
            }
        };
        Ok(Seat { name: self.name.clone(), pace: self.pace.unwrap_or(pace), contestant })
    }
}
