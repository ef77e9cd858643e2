//! The arguments of `position`, `go` and `setoption`.

mod console;

use std::collections::HashMap;
use std::str::FromStr;

pub use self::console::{Input, Spin, next_input, per_second, say, switch};
use crate::board::{Color, Game, Move, Position, Square};
use crate::search::{Clock, Limits};
use anyhow::{Context, Result, anyhow, bail};

/// For a `go` that was meant to have a limit, and has none that can be used.
const FALLBACK_TIME_MS: u64 = 1000;
const NUMBERED: [&str; 9] = ["depth", "nodes", "mate", "movetime", "movestogo", "wtime", "btime", "winc", "binc"];

pub fn parse_position(words: &[&str], chess960: bool) -> Result<Game> {
    let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let mut game = match start {
        ["startpos"] => Game::new(Position::start()),
        ["fen", fields @ ..] => {
            let position = Position::from_loose_fen(&fields.join(" "), chess960).context("bad FEN")?;
            match fields.get(3).copied().and_then(Square::parse) {
                Some(passed) => Game::after_double_step(position, passed),
                None => Game::new(position),
            }
        }
        _ => bail!("position needs startpos, or fen and a FEN"),
    };
    for &text in moves.iter().skip(1) {
        match text {
            "0000" => game.pass()?,
            _ => _ = game.play_uci(&text.to_ascii_lowercase())?,
        }
    }
    Ok(game)
}

/// The option's name and its value, either of which may hold spaces.
pub fn parse_option(words: &[&str]) -> Result<(String, String)> {
    let ["name", rest @ ..] = words else { bail!("setoption needs name, a name, value and a value") };
    let (name, value) = rest.split_at(rest.iter().position(|&word| word == "value").unwrap_or(rest.len()));
    Ok((name.join(" "), value.get(1..).unwrap_or_default().join(" ")))
}

pub struct Go<M = Move> {
    pub limits: Limits<M>,
    pub ponder: bool,
    pub infinite: bool,
    /// What was passed over, and why.
    pub complaints: Vec<String>,
}

impl Go {
    pub fn parse(words: &[&str], position: &Position) -> Go {
        Go::parse_for(words, position.turn() == Color::White, |text| position.parse_move(text))
    }
}

impl<M> Go<M> {
    /// It never fails, since an interface waits for ever for the `bestmove` of a `go` that was refused.
    pub fn parse_for(words: &[&str], is_white: bool, parse_move: impl Fn(&str) -> Option<M>) -> Go<M> {
        let is_keyword = |word: &&str| NUMBERED.contains(word) || ["ponder", "infinite", "searchmoves"].contains(word);
        let (our_time, our_increment) = if is_white { ("wtime", "winc") } else { ("btime", "binc") };
        let mut go = Go { limits: Limits::default(), ponder: false, infinite: false, complaints: Vec::new() };
        let mut numbers = HashMap::new();
        let mut words = words.iter().copied().peekable();
        while let Some(word) = words.next() {
            match word {
                "ponder" => go.ponder = true,
                "infinite" => go.infinite = true,
                "searchmoves" => {
                    while let Some(text) = words.next_if(|word| !is_keyword(word)) {
                        match parse_move(&text.to_ascii_lowercase()) {
                            Some(mv) => go.limits.root_moves.push(mv),
                            None => go.complaints.push(format!("{text:?} is not a legal move")),
                        }
                    }
                }
                _ if NUMBERED.contains(&word) => match number::<f64>(word, words.next_if(|word| !is_keyword(word))) {
                    // A clock that has been overstepped is reported as negative, and the cast makes that zero.
                    Ok(value) => _ = numbers.insert(word, value as u64),
                    Err(complaint) => go.complaints.push(complaint.to_string()),
                },
                _ => go.complaints.push(format!("go does not know {word:?}")),
            }
        }
        let given = |word| numbers.get(word).copied();
        let count = |word| given(word).map(|count| u32::try_from(count).unwrap_or(u32::MAX).max(1));
        (go.limits.depth, go.limits.mate) = (count("depth"), count("mate"));
        (go.limits.nodes, go.limits.time_ms) = (given("nodes"), given("movetime"));
        go.limits.clock = given(our_time).map(|remaining_ms| Clock {
            remaining_ms,
            increment_ms: given(our_increment).unwrap_or(0),
            moves_to_go: given("movestogo").filter(|&moves| moves > 0),
            ..Clock::default()
        });
        let is_meant_to_end = !go.infinite && (!numbers.is_empty() || !go.complaints.is_empty());
        if is_meant_to_end && !go.has_limit() && go.limits.mate.is_none() {
            go.limits.time_ms = Some(FALLBACK_TIME_MS);
        }
        go
    }

    /// Whether the search is sure to end without being told to.
    pub fn is_bounded(&self) -> bool {
        !self.ponder && !self.infinite && self.has_limit()
    }

    fn has_limit(&self) -> bool {
        let Limits { depth, nodes, time_ms, clock, .. } = &self.limits;
        depth.or(self.limits.proof_depth()).is_some() || nodes.is_some() || time_ms.is_some() || clock.is_some()
    }
}

pub fn number<T: FromStr>(name: &str, text: Option<&str>) -> Result<T> {
    let text = text.with_context(|| format!("{name} needs a number"))?;
    text.parse().map_err(|_| anyhow!("{name} needs a whole number in range, not {text:?}"))
}
