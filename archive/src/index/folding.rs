//! Text without its case, accents and punctuation, and comparing such texts.
//!
//! Folded text is ASCII words in lower case. A letter that has two spellings in ASCII, such as `ü` for `u` or `ue`,
//! becomes a capital, which equals either.

/// Between words. A name's first comma stays a comma, and a gap that only its capitals show is `INITIAL`.
pub const COMMA: u8 = b',';
const INITIAL: u8 = b'.';

pub fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | COMMA | INITIAL)
}

/// The letter that a capital may be written as, and the one that may follow it.
fn spelling(byte: u8) -> (u8, Option<u8>) {
    match byte {
        b'A' | b'O' | b'U' => (byte.to_ascii_lowercase(), Some(b'e')),
        b'R' => (b'a', Some(b'a')),
        b'D' => (b'd', Some(b'j')),
        plain => (plain, None),
    }
}

fn twofold_letter(c: char) -> Option<u8> {
    Some(match c {
        'ä' | 'Ä' | 'æ' | 'Æ' => b'A',
        'ö' | 'Ö' | 'ø' | 'Ø' | 'œ' | 'Œ' => b'O',
        'ü' | 'Ü' => b'U',
        'å' | 'Å' => b'R',
        'đ' | 'Đ' => b'D',
        _ => return None,
    })
}

/// Appends to `out`: `Đurić, Stefan` as `Duric,stefan`, and `Duda,JK` as `duda,j.k`.
pub fn fold_into(text: &str, out: &mut Vec<u8>) {
    let (start, mut gap, mut has_comma, mut previous) = (out.len(), None, false, ' ');
    let has_two_initials =
        text.contains(char::is_lowercase) && text.rsplit_once(',').is_some_and(|(_, given)| given.trim().len() == 2);
    for c in text.chars() {
        if has_comma && c.is_uppercase() && (previous.is_lowercase() || (has_two_initials && previous.is_uppercase())) {
            gap = Some(INITIAL);
        }
        previous = c;
        let mut put = |out: &mut Vec<u8>, byte: u8| match byte {
            b'\'' | b'`' => {}
            COMMA if !has_comma && out.len() > start => (gap, has_comma) = (Some(COMMA), true),
            _ if !byte.is_ascii_alphanumeric() => gap = gap.or(Some(b' ')),
            _ => {
                out.extend(gap.take().filter(|_| out.len() > start));
                out.push(byte);
            }
        };
        match (twofold_letter(c), c, out[start..].last_mut()) {
            (Some(capital), ..) => put(out, capital),
            // A Mac may store an accent as a character of its own.
            (_, '\u{308}', Some(last @ (b'a' | b'o' | b'u'))) => last.make_ascii_uppercase(),
            (_, '\u{30A}', Some(last @ b'a')) => *last = b'R',
            _ => {
                deunicode::deunicode_char(c).unwrap_or(" ").bytes().for_each(|byte| put(out, byte.to_ascii_lowercase()))
            }
        }
    }
}

pub fn fold(text: &str) -> Vec<u8> {
    let mut out = Vec::new();
    fold_into(text, &mut out);
    out
}

/// The text as plain words, so that two that differ only in case, accents or punctuation are equal.
pub fn folded(text: &str) -> String {
    plain(&fold(text)).map(char::from).collect()
}

pub fn plain(folded: &[u8]) -> impl Iterator<Item = u8> {
    folded.iter().filter(|&&byte| byte != INITIAL).map(|&byte| if is_gap(byte) { b' ' } else { spelling(byte).0 })
}

pub fn words(folded: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    folded.split(|&byte| is_gap(byte)).filter(|word| !word.is_empty())
}

/// What is left of `text` after the letters of `start`, if it begins with them. Gaps in either do not count.
pub fn after<'a>(mut text: &'a [u8], mut start: &[u8]) -> Option<&'a [u8]> {
    fn next(text: &mut &[u8]) -> Option<u8> {
        std::iter::from_fn(|| text.split_off_first().copied()).find(|&byte| !is_gap(byte))
    }
    while let Some(wanted) = next(&mut start) {
        let ((wanted, may_follow), (found, may_have_followed)) = (spelling(wanted), spelling(next(&mut text)?));
        let (in_text, in_start) = (text.first().copied(), start.first().copied());
        match (may_follow, may_have_followed) {
            _ if wanted != found => return None,
            (Some(_), None) if in_text == may_follow && in_start != may_follow => text = &text[1..],
            (None, Some(_)) if in_start == may_have_followed && in_text != may_have_followed => start = &start[1..],
            _ => {}
        }
    }
    Some(text)
}

pub fn begins(text: &[u8], start: &[u8]) -> bool {
    after(text, start).is_some()
}

pub fn is_same(one: &[u8], other: &[u8]) -> bool {
    after(one, other).is_some_and(<[u8]>::is_empty)
}

/// A bit for each way in which a word of the text may begin, by its first two letters. A search passes over the texts
/// that lack its own.
pub fn signature(folded: &[u8]) -> u64 {
    let starts = (0..folded.len()).filter(|&at| !is_gap(folded[at]) && (at == 0 || is_gap(folded[at - 1])));
    starts.map(|at| opening_bits(&folded[at..])).fold(0, |all, bits| all | bits)
}

/// A text that begins with these letters has one of these bits.
pub fn opening_bits(folded: &[u8]) -> u64 {
    let bit =
        |first: u8, second: u8| 1 << ((u32::from(first) * 31 + u32::from(second)).wrapping_mul(0x9E37_79B1) >> 26);
    let mut letters = folded.iter().filter(|&&byte| !is_gap(byte)).map(|&byte| spelling(byte));
    let Some((first, may_follow)) = letters.next() else { return 0 };
    let seconds = [may_follow, letters.next().map(|(second, _)| second)];
    seconds.into_iter().flatten().fold(0, |bits, second| bits | bit(first, second))
}
