//! What is asked of an engine, and what comes back.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Key;

/// How hard a position is searched. It counts nodes, not time or depth, so that anyone can repeat the search exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// For all lines together.
    pub nodes: u32,
    pub lines: u8,
}

impl Effort {
    pub const MAX_LINES: u8 = 5;
    /// Each position of a game under review.
    pub const REVIEW: Effort = Effort { nodes: 150_000, lines: 1 };
    /// A move of the site's top level.
    pub const PLAY: Effort = Effort { nodes: 300_000, lines: 1 };
    /// The archive's most played positions.
    pub const POPULAR: Effort = Effort { nodes: 3_000_000, lines: Effort::MAX_LINES };
    /// Nodes for each line in the analysis board's searches. The last bounds what checking a result can cost.
    const STAGES: [u32; 3] = [150_000, 600_000, 2_400_000];

    /// The ever longer searches that the analysis board makes of one position.
    pub fn stages(lines: u8) -> impl Iterator<Item = Effort> {
        let lines = lines.clamp(1, Effort::MAX_LINES);
        Effort::STAGES.into_iter().map(move |nodes| Effort { nodes: nodes * u32::from(lines), lines })
    }

    /// Whether the cache takes results of this size.
    pub fn is_storable(self) -> bool {
        (1..=Effort::MAX_LINES).contains(&self.lines)
            && (Effort::STAGES[0]..=Effort::STAGES[2]).contains(&self.nodes_per_line())
    }

    /// Whether a result of this effort makes a search of the other needless.
    pub fn covers(self, other: Effort) -> bool {
        self.lines >= other.lines && self.nodes_per_line() >= other.nodes_per_line()
    }

    pub fn nodes_per_line(self) -> u32 {
        self.nodes / u32::from(self.lines.max(1))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub position: Key,
    pub effort: Effort,
}

/// All else that a result depends on. Equal builds give equal results for equal tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// The node count of the engine's bench.
    pub signature: u64,
    /// The start of the network file's SHA-256, in hexadecimal.
    pub network: String,
    pub table_megabytes: usize,
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.signature, self.network, self.table_megabytes)
    }
}
