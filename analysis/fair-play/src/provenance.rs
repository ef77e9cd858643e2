//! What a baseline was fitted on, and with which referee.

use std::fmt;

use kempelen_game::elo::Rating;
use serde::{Deserialize, Serialize};

use crate::Pace;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EngineName {
    /// The bench signature tells one build from another.
    BuiltIn { signature: u64 },
    /// `name` is what the program calls itself.
    Uci { program: String, name: String },
}

/// A baseline holds only for moves that were judged on these terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefereeTerms {
    pub engine: EngineName,
    /// For the search that finds a position's best move.
    pub nodes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The kind of play, such as "rapid games of this club".
    pub play: String,
    pub referee: RefereeTerms,
    /// The games that it can judge. A baseline of the first format does not know its own, and judges all.
    #[serde(default = "all_paces")]
    pub paces: Vec<Pace>,
    pub players: usize,
    pub games: usize,
    pub moves: usize,
    pub lowest_rating: Rating,
    pub highest_rating: Rating,
}

fn all_paces() -> Vec<Pace> {
    Pace::ALL.into()
}

impl fmt::Display for RefereeTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.engine {
            EngineName::BuiltIn { signature } => write!(f, "Kempelen's engine (bench {signature})")?,
            EngineName::Uci { name, .. } => f.write_str(name)?,
        }
        write!(f, " at {} nodes", self.nodes)
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Provenance {
            play,
            referee,
            paces,
            players,
            games,
            moves,
            lowest_rating: Rating(low),
            highest_rating: Rating(high),
        } = self;
        let paces = paces.iter().map(|pace| pace.name()).collect::<Vec<_>>().join(", ");
        write!(
            f,
            "The baseline comes from {play}: {moves} moves in {games} games of {players} players rated {low} to {high}. \
             It judges these games: {paces}. The referee is {referee}."
        )
    }
}
