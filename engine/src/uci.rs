//! The arguments of `position`, `go` and `setoption`.

use std::str::FromStr;

use crate::board::{Color, Game, Position};
use crate::search::{Clock, Limits};
use anyhow::{Context, Result, anyhow, bail};

pub fn parse_position(words: &[&str]) -> Result<Game> {
    let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let mut game = Game::new(match start {
        ["startpos"] => Position::start(),
        ["fen", fields @ ..] => Position::from_fen(&fields.join(" ")).context("bad FEN")?,
        _ => bail!("position needs startpos, or fen and a FEN"),
    });
    for text in moves.iter().skip(1) {
        game.play_uci(text)?;
    }
    Ok(game)
}

/// The option's name and its value, either of which may hold spaces.
pub fn parse_option(words: &[&str]) -> Result<(String, String)> {
    let ["name", rest @ ..] = words else { bail!("setoption needs name, a name, value and a value") };
    let (name, value) = rest.split_at(rest.iter().position(|&word| word == "value").unwrap_or(rest.len()));
    Ok((name.join(" "), value.get(1..).unwrap_or_default().join(" ")))
}

#[derive(Default)]
pub struct Go {
    pub limits: Limits,
    pub ponder: bool,
    pub infinite: bool,
}

impl Go {
    pub fn parse(words: &[&str], position: &Position) -> Result<Go> {
        const KEYWORDS: [&str; 11] =
            ["ponder", "infinite", "depth", "nodes", "mate", "movetime", "movestogo", "wtime", "btime", "winc", "binc"];
        let (mut go, mut clock, mut timed) = (Go::default(), Clock::default(), false);
        let (our_time, our_increment) =
            if position.turn() == Color::White { ("wtime", "winc") } else { ("btime", "binc") };
        let mut words = words.iter().copied().peekable();
        while let Some(word) = words.next() {
            match word {
                "ponder" => go.ponder = true,
                "infinite" => go.infinite = true,
                "depth" => go.limits.depth = Some(number(word, words.next())?),
                "nodes" => go.limits.nodes = Some(number(word, words.next())?),
                "mate" => go.limits.mate = Some(number(word, words.next())?),
                "movetime" => go.limits.time_ms = Some(number(word, words.next())?),
                "movestogo" => clock.moves_to_go = Some(number(word, words.next())?).filter(|&moves| moves > 0),
                "wtime" | "btime" | "winc" | "binc" => {
                    // Some interfaces report an overstepped clock as negative.
                    let ms = number::<i64>(word, words.next())?.max(0) as u64;
                    if word == our_time {
                        (clock.remaining_ms, timed) = (ms, true);
                    } else if word == our_increment {
                        clock.increment_ms = ms;
                    }
                }
                "searchmoves" => {
                    while let Some(text) = words.next_if(|word| !KEYWORDS.contains(word)) {
                        let mv = position.parse_move(text).with_context(|| format!("{text:?} is not a legal move"))?;
                        go.limits.root_moves.push(mv);
                    }
                }
                _ => bail!("go does not know {word:?}"),
            }
        }
        go.limits.clock = timed.then_some(clock);
        Ok(go)
    }

    /// Whether the search is sure to end without being told to.
    pub fn is_bounded(&self) -> bool {
        let Limits { depth, nodes, time_ms, clock, .. } = &self.limits;
        let depth = depth.or(self.limits.proof_depth());
        !self.ponder && !self.infinite && (depth.is_some() || nodes.is_some() || time_ms.is_some() || clock.is_some())
    }
}

pub fn number<T: FromStr>(name: &str, text: Option<&str>) -> Result<T> {
    let text = text.with_context(|| format!("{name} needs a number"))?;
    text.parse().map_err(|_| anyhow!("{name} needs a whole number in range, not {text:?}"))
}
