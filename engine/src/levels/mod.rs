//! The site's eight opponents.

mod player;

pub use player::{Player, Turn, TurnClock, TurnError};

/// How a level plays. Strength is set by nodes, not time, so it is the same on every machine fast enough to reach them.
#[derive(Clone, Copy)]
struct Style {
    rating: i32,
    depth: u32,
    /// No new iteration starts after this many.
    nodes: u64,
    /// How many of the best moves it weighs.
    candidates: usize,
    /// The most by which it misjudges a candidate, in score units.
    misjudgement: u32,
    /// The share of its moves made at a glance, without looking for the opponent's replies.
    glance_percent: u32,
}

const fn style(
    rating: i32,
    depth: u32,
    nodes: u64,
    candidates: usize,
    misjudgement: u32,
    glance_percent: u32,
) -> Style {
    Style { rating, depth, nodes, candidates, misjudgement, glance_percent }
}

/// `docs/benchmarks.md` tells how the ratings follow from matches between neighbours.
const STYLES: [Style; 8] = [
    style(150, 2, 2_000, 10, 520, 80),
    style(650, 2, 2_000, 6, 250, 33),
    style(1100, 3, 4_000, 5, 130, 5),
    style(1600, 4, 6_000, 4, 80, 2),
    style(2050, 5, 8_000, 3, 55, 0),
    style(2550, 7, 9_000, 2, 30, 0),
    style(3150, 14, 12_000, 1, 0, 0),
    style(3550, 64, 200_000, 1, 0, 0),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    /// Level 1 is the weakest and 8 the strongest.
    pub fn new(number: u8) -> Option<Level> {
        (1..=STYLES.len()).contains(&usize::from(number)).then_some(Level(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// On a scale that fits matches between the levels. It is not that of the clubmates, or of any federation.
    pub fn rating(self) -> i32 {
        self.style().rating
    }

    fn style(self) -> Style {
        STYLES[usize::from(self.0) - 1]
    }
}
