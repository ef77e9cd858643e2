//! The `[%clk …]` and `[%eval …]` commands inside comments.

use std::time::Duration;

use crate::{Eval, Ply, Score};

/// Moves a comment's clock and evaluation into the ply. Whatever they cannot hold exactly stays in the text.
pub(super) fn read_comment(text: &str, ply: &mut Ply) {
    let (mut kept_from, mut at) = (0, 0);
    while let Some(open) = text[at..].find('[').map(|offset| at + offset) {
        let Some(close) = text[open..].find(']').map(|offset| open + offset) else { break };
        at = close + 1;
        if take_command(&text[open + 1..close], ply).is_some() {
            ply.add_comment(&text[kept_from..open]);
            kept_from = at;
        }
    }
    ply.add_comment(&text[kept_from..]);
}

fn take_command(command: &str, ply: &mut Ply) -> Option<()> {
    let (name, argument) = command.split_once(|c| c <= ' ')?;
    let argument = argument.trim_matches(|c| c <= ' ');
    match name {
        "%clk" if ply.clock.is_none() => ply.clock = Some(parse_clock(argument)?),
        "%eval" if ply.eval.is_none() => ply.eval = Some(parse_eval(argument)?),
        _ => return None,
    }
    Some(())
}

/// A decimal with at most `places` digits after the point, times ten to the power of `places`.
fn fixed_point(text: &str, places: u32) -> Option<u64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let missing = places.checked_sub(u32::try_from(fraction.len()).ok()?)?;
    Some(digits(whole)? * 10_u64.pow(places) + digits(fraction)? * 10_u64.pow(missing))
}

fn digits(text: &str) -> Option<u64> {
    text.parse::<u32>().ok().filter(|_| !text.starts_with('+')).map(u64::from)
}

fn parse_clock(text: &str) -> Option<Duration> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    Some(Duration::from_millis((digits(hours)? * 60 + digits(minutes)?) * 60_000 + fixed_point(seconds, 3)?))
}

fn parse_eval(text: &str) -> Option<Eval> {
    let (score, depth) = match text.split_once(',') {
        Some((score, depth)) => (score, Some(depth.parse().ok()?)),
        None => (text, None),
    };
    let score = match score.strip_prefix('#') {
        Some("-0") => return None,
        Some(moves) => Score::Mate(moves.parse().ok()?),
        None => {
            let size = i32::try_from(fixed_point(score.strip_prefix(['-', '+']).unwrap_or(score), 2)?).ok()?;
            Score::Centipawns(if score.starts_with('-') { -size } else { size })
        }
    };
    Some(Eval { score, depth })
}

pub(super) fn clock_command(clock: Duration) -> String {
    let seconds = clock.as_secs();
    let fraction = format!(".{:03}", clock.subsec_millis());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("[%clk {}:{:02}:{:02}{fraction}]", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub(super) fn eval_command(eval: Eval) -> String {
    let depth = eval.depth.map(|depth| format!(",{depth}")).unwrap_or_default();
    match eval.score {
        Score::Mate(moves) => format!("[%eval #{moves}{depth}]"),
        Score::Centipawns(score) => {
            let (sign, size) = (if score < 0 { "-" } else { "" }, score.unsigned_abs());
            format!("[%eval {sign}{}.{:02}{depth}]", size / 100, size % 100)
        }
    }
}
