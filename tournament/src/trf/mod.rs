//! FIDE's tournament report file, in its editions of 2016 and 2026, with the `XX` records that pairing programs added.

mod player_record;
mod read;
mod settings;
mod write;

pub use self::read::read;
pub use self::write::{Edition, write};
use crate::{MAX_PLAYERS, MAX_ROUNDS, UnknownTieBreak};

/// More than the largest tournament takes.
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the file is larger than 1 MiB")]
    TooLarge,
    #[error("there are no players, whose lines begin with 001")]
    NoPlayers,
    #[error("a tournament has at most {MAX_PLAYERS} players")]
    TooManyPlayers,
    #[error("a tournament has at most {MAX_ROUNDS} rounds")]
    TooManyRounds,
    #[error("{text:?} is not {expected}")]
    Unreadable { text: String, expected: &'static str },
    #[error("the starting number {0} is given twice")]
    NumberTwice(u16),
    #[error("there is no player {0}")]
    NoSuchPlayer(u16),
    #[error("round {round} does not agree with the line of player {opponent}")]
    Disagreement { round: usize, opponent: u16 },
    #[error("{0} cannot be paired or scored here")]
    Unsupported(&'static str),
    #[error(transparent)]
    TieBreak(#[from] UnknownTieBreak),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{fault}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct TrfError {
    pub line: Option<usize>,
    pub fault: Fault,
}

fn unreadable(text: &str, expected: &'static str) -> Fault {
    Fault::Unreadable { text: text.chars().take(20).collect(), expected }
}

fn parsed<T: std::str::FromStr>(text: &str, expected: &'static str) -> Result<T, Fault> {
    text.parse().map_err(|_| unreadable(text, expected))
}

/// A line's fixed columns, counted from 1.
struct Columns(Vec<char>);

impl Columns {
    fn get(&self, first: usize, last: usize) -> String {
        self.0.iter().take(last).skip(first - 1).collect::<String>().trim().to_owned()
    }
}
