//! The `[%clk …]` and `[%eval …]` commands inside comments.
//!
//! Online games have them at every move. They are a few bytes long, so plain loops beat the string searchers here.

use std::{
    fmt::{self, Display},
    time::Duration,
};

use crate::{Eval, Ply, Score};

/// Moves a comment's clock and evaluation into the ply. Whatever they cannot hold exactly stays in the text.
pub(crate) fn read_comment(text: &str, ply: &mut Ply) {
    let (mut kept_from, mut rest) = (0, text.as_bytes());
    while let Some((_, from_open)) = split(rest, b'[')
        && let Some((command, after)) = split(from_open, b']')
    {
        rest = after;
        if take_command(command, ply).is_some() {
            ply.add_comment(&text[kept_from..text.len() - from_open.len() - 1]);
            kept_from = text.len() - after.len();
        }
    }
    ply.add_comment(&text[kept_from..]);
}

fn split(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

fn take_command(command: &[u8], ply: &mut Ply) -> Option<()> {
    let argument = |name: &[u8]| {
        let rest = command.strip_prefix(name)?;
        let is_text = |byte: &u8| *byte > b' ';
        rest.get(rest.iter().position(is_text)?..=rest.iter().rposition(is_text)?)
    };
    match (argument(b"%clk"), argument(b"%eval")) {
        (Some(clock), _) if ply.clock.is_none() => ply.clock = Some(parse_clock(clock)?),
        (_, Some(eval)) if ply.eval.is_none() => ply.eval = Some(parse_eval(eval)?),
        _ => return None,
    }
    Some(())
}

/// A decimal with at most `places` digits after the point, times ten to the power of `places`.
fn fixed_point(text: &[u8], places: u32) -> Option<u64> {
    let (whole, fraction) = split(text, b'.').unwrap_or((text, b"0"));
    let missing = places.checked_sub(u32::try_from(fraction.len()).ok()?)?;
    Some(digits(whole)? * 10_u64.pow(places) + digits(fraction)? * 10_u64.pow(missing))
}

/// A number that fits 32 bits, which leaves room to scale it.
fn digits(text: &[u8]) -> Option<u64> {
    let add = |number: u32, &byte: &u8| number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    text.iter().try_fold(0, add).filter(|_| !text.is_empty()).map(u64::from)
}

fn signed(text: &[u8], size: impl Fn(&[u8]) -> Option<u64>) -> Option<i32> {
    match text {
        [b'-', rest @ ..] => Some(-i32::try_from(size(rest)?).ok()?),
        [b'+', rest @ ..] | rest => size(rest)?.try_into().ok(),
    }
}

fn parse_clock(text: &[u8]) -> Option<Duration> {
    let (hours, rest) = split(text, b':')?;
    let (minutes, seconds) = split(rest, b':')?;
    Some(Duration::from_millis((digits(hours)? * 60 + digits(minutes)?) * 60_000 + fixed_point(seconds, 3)?))
}

fn parse_eval(text: &[u8]) -> Option<Eval> {
    let (score, depth) = match split(text, b',') {
        Some((score, depth)) => (score, Some(digits(depth)?.try_into().ok()?)),
        None => (text, None),
    };
    let score = match score {
        b"#-0" => return None,
        [b'#', moves @ ..] => Score::Mate(signed(moves, digits)?),
        pawns => Score::Centipawns(signed(pawns, |size| fixed_point(size, 2))?),
    };
    Some(Eval { score, depth })
}

pub(super) fn clock_command(clock: Duration) -> impl Display {
    fmt::from_fn(move |f| {
        let seconds = clock.as_secs();
        write!(f, "[%clk {}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        match clock.subsec_millis() {
            0 => f.write_str("]"),
            millis => write!(f, ".{}]", format!("{millis:03}").trim_end_matches('0')),
        }
    })
}

pub(super) fn eval_command(eval: Eval) -> impl Display {
    fmt::from_fn(move |f| {
        match eval.score {
            Score::Mate(moves) => write!(f, "[%eval #{moves}")?,
            Score::Centipawns(score) => {
                let (sign, size) = (if score < 0 { "-" } else { "" }, score.unsigned_abs());
                write!(f, "[%eval {sign}{}.{:02}", size / 100, size % 100)?;
            }
        }
        match eval.depth {
            Some(depth) => write!(f, ",{depth}]"),
            None => f.write_str("]"),
        }
    })
}
