//! The ways people write a game's result.

use shakmaty::{Color, KnownOutcome, Outcome};

const WHITE_WINS: Outcome = Outcome::Known(KnownOutcome::Decisive { winner: Color::White });
const BLACK_WINS: Outcome = Outcome::Known(KnownOutcome::Decisive { winner: Color::Black });
const DRAW: Outcome = Outcome::Known(KnownOutcome::Draw);

/// What keyboards and word processors make of a hyphen.
pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// One side's score in half points, and the text after it.
fn score(text: &str) -> Option<(u8, &str)> {
    [("1/2", 1), ("½", 1), ("0.5", 1), ("0,5", 1), ("1", 2), ("0", 0)]
        .into_iter()
        .find_map(|(spelling, half_points)| Some((half_points, text.strip_prefix(spelling)?)))
}

/// The result that `text` starts with, and the text after it.
fn prefix(text: &str) -> Option<(Outcome, &str)> {
    let (white, rest) = score(text)?;
    let black = rest.trim_start_matches(' ').strip_prefix(|c| is_dash(c) || c == ':');
    match (white, black.and_then(|black| score(black.trim_start_matches(' ')))) {
        (2, Some((0, rest))) => Some((WHITE_WINS, rest)),
        (0, Some((2, rest))) => Some((BLACK_WINS, rest)),
        (1, Some((1, rest))) => Some((DRAW, rest)),
        (1, None) if black.is_none() => Some((DRAW, rest)),
        _ => None,
    }
}

/// The length of the result that `text` starts with. It may hold spaces, as `1 - 0` does.
pub(super) fn prefix_len(text: &str) -> Option<usize> {
    let (_, rest) = prefix(text)?;
    (!rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/' || is_dash(c))).then(|| text.len() - rest.len())
}

pub(super) fn parse(text: &str) -> Option<Outcome> {
    if text == "*" {
        return Some(Outcome::Unknown);
    }
    prefix(text).filter(|(_, rest)| rest.is_empty()).map(|(outcome, _)| outcome)
}

/// The result of a game that was not played, or not scored as usual. Among moves, these spellings mostly mean something else.
pub(super) fn parse_forfeit(text: &str) -> Option<Outcome> {
    match text {
        "+/-" | "+:-" | "+-" | "+--" | "1-0F" | "1F-0F" => Some(WHITE_WINS),
        "-/+" | "-:+" | "-+" | "--+" | "0-1F" | "0F-1F" => Some(BLACK_WINS),
        "0-0" | "0:0" | "-/-" | "-:-" | "0F-0F" => Some(Outcome::Unknown),
        // An arbiter's penalty.
        "1/2-0" | "0-1/2" | "½-0" | "0-½" => Some(Outcome::Unknown),
        _ => None,
    }
}

/// The most that can be made of a `Result` tag that is no plain result, such as `-/+` or `1-0 (time)`.
pub(super) fn parse_loosely(text: &str) -> Outcome {
    parse_forfeit(text).or_else(|| parse(&text[..prefix_len(text)?])).unwrap_or(Outcome::Unknown)
}
