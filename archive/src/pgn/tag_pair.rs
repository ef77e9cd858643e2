//! The syntax of one tag pair, with the quoting mistakes that programs and people make.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

/// The standard's limit for a name. It also keeps the search for a tag's opening quote short.
const MAX_NAME_BYTES: usize = 255;

/// Opening and closing quotes that word processors and typists use in place of `"`.
const OTHER_QUOTES: [char; 7] = ['"', '“', '”', '„', '\'', '‘', '’'];

pub(super) struct TagPair<'a> {
    pub name: &'a str,
    pub value: Cow<'a, str>,
    /// The length of the pair's text, brackets included.
    pub len: usize,
}

/// White space, with the invisible characters that editors and joined files leave behind.
pub(super) fn is_blank(c: char) -> bool {
    c <= ' ' || c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Whether the text starts like a tag pair: a bracket, a name and a quote.
pub(super) fn starts(text: &[u8]) -> bool {
    opening_quote(text).is_some() || text.starts_with(b"[Event ")
}

fn opening_quote(text: &[u8]) -> Option<usize> {
    let inside = text.strip_prefix(b"[")?;
    let inside = &inside[..inside.len().min(MAX_NAME_BYTES)];
    let ends_name = |byte: &u8| matches!(byte, b'"' | b'\'' | 0xE2 | b'[' | b']' | b'{' | b'}' | b'\\' | b'\n');
    let (name, rest) = inside.split_at(inside.iter().position(ends_name)?);
    let is_quote = match rest {
        [b'"', ..] | [0xE2, 0x80, 0x98 | 0x9C..=0x9E, ..] => true,
        [b'\'', ..] => name.ends_with(b" "),
        _ => false,
    };
    (is_quote && name.trim_ascii_start().first()?.is_ascii_alphabetic()).then_some(1 + name.len())
}

/// Reads the pair that `text` starts with.
pub(super) fn parse(text: &str) -> Option<TagPair<'_>> {
    let quote = opening_quote(text.as_bytes())?;
    let name = text[1..quote].trim_matches(is_blank);
    let (value, len) = match text[quote..].strip_prefix('"') {
        Some(rest) => quoted(rest).or_else(|| oddly_quoted(&text[quote..]))?,
        None => oddly_quoted(&text[quote..])?,
    };
    Some(TagPair { name, value, len: text.len() - len })
}

/// Reads a line that has lost a bracket or quotes, such as `[WhiteElo 1834]`. Its end must show that it is whole.
pub(super) fn parse_damaged(line: &str) -> Option<TagPair<'_>> {
    let is_quote = |c: char| OTHER_QUOTES[..4].contains(&c);
    let text = line.trim_end();
    let inside = text.strip_suffix(']').or_else(|| text.strip_suffix(is_quote))?.trim_start_matches(['[', ' ']);
    let (name, rest) = inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    let value = rest.trim_start_matches([' ', '\t', ':', '=']).trim_end().trim_matches(is_quote);
    let is_pair = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && rest.starts_with(|c| matches!(c, ' ' | '\t' | ':' | '=') || is_quote(c))
        && !value.contains(['[', ']']);
    is_pair.then(|| TagPair { name, value: value.into(), len: line.len() })
}

/// The value that ends at the first unescaped quote before a bracket, and how much text is left after that bracket.
fn quoted(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let bytes = text.as_bytes();
    let (mut at, mut has_escapes) = (0, false);
    loop {
        at += memchr3(b'"', b'\\', b'\n', &bytes[at..])?;
        match bytes[at..] {
            [b'\n', ..] => return None,
            [b'\\', b'"' | b'\\' | b'\'', ..] => (at, has_escapes) = (at + 2, true),
            [b'\\', ..] => at += 1,
            _ => {
                if let Some(rest) = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix(']') {
                    let value = if has_escapes { unescape(&text[..at]).into() } else { text[..at].into() };
                    return Some((value, rest.len()));
                }
                at += 1;
            }
        }
    }
}

/// Takes a value literally, up to the quote and bracket that end its line, or the next if mail has wrapped it.
fn oddly_quoted(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let text = text.strip_prefix(OTHER_QUOTES)?;
    let line_end = |from: usize| memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |len| from + len);
    let up_to = |end: usize| {
        let value = text[..end].trim_end().strip_suffix(']')?.trim_end().strip_suffix(OTHER_QUOTES)?;
        Some((value.into(), text.len() - end))
    };
    let first_end = line_end(0);
    let may_go_on = first_end < text.len() && !text[first_end + 1..].trim_start_matches(' ').starts_with('[');
    up_to(first_end).or_else(|| up_to(line_end(may_go_on.then_some(first_end + 1)?)))
}

fn unescape(value: &str) -> String {
    let mut plain = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\' | '\'')).unwrap_or(c));
    }
    plain
}
