//! Annotation glyphs, as numbers and as the signs of printed chess.

use super::result::is_dash;

/// Where one sign starts another, the longer comes first.
const SIGNS: [(&str, u8); 43] = [
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("!", 1),
    ("?", 2),
    ("‼", 3),
    ("⁇", 4),
    ("⁉", 5),
    ("⁈", 6),
    ("□", 7),
    ("+/=", 14),
    ("+=", 14),
    ("⩲", 14),
    ("=/+", 15),
    ("=+", 15),
    ("⩱", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+--", 20),
    ("--+", 21),
    ("+-", 18),
    ("-+", 19),
    ("=/∞", 44),
    ("=∞", 44),
    ("=", 10),
    ("∞", 13),
    ("~", 13),
    ("⨀", 22),
    ("⟳", 32),
    ("↑", 36),
    ("→", 40),
    ("⇆", 132),
    ("⨁", 138),
    ("∆", 140),
    ("Δ", 140),
    ("⌓", 142),
    ("RR", 145),
    ("TN", 146),
    ("N", 146),
    ("D", 201),
];

/// Marks that say what the position already shows.
const REDUNDANT_MARKS: [&str; 9] = ["+", "#", "†", "‡", "e.p.", "e.p", "ep", "mate", "."];

/// Passes on each glyph in `text`, and says whether it held nothing but glyphs and redundant marks.
pub(super) fn read(text: &str, mut add: impl FnMut(u8)) -> bool {
    if let Some(number) = text.strip_prefix('$') {
        return number.parse().map(add).is_ok();
    }
    let mut rest = if text.is_ascii() { text } else { &text.replace(is_dash, "-") };
    while !rest.is_empty() {
        if let Some((sign, glyph)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
            add(*glyph);
            rest = &rest[sign.len()..];
        } else if let Some(after) = REDUNDANT_MARKS.iter().find_map(|mark| rest.strip_prefix(mark)) {
            rest = after;
        } else {
            return false;
        }
    }
    true
}
