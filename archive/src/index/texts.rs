//! Tables of names, kept both as written and folded for searching.

use foldhash::HashMap;

use super::folding::{after, begins, fold, fold_into, is_gap, opening_bits, plain, signature, words};

/// Only this much of a tag is listed and searched, which bounds a table. No real name comes near it.
const MAX_BYTES: usize = 255;

/// What stands between quotes, which ask for the whole text.
pub fn unquoted(typed: &str) -> Option<&str> {
    typed.strip_prefix(['"', '“', '„'])?.strip_suffix(['"', '”', '“'])
}

/// Matches a text if each typed word begins some word of it.
#[derive(Clone, Debug)]
pub struct Words {
    folded: Vec<u8>,
    is_whole: bool,
}

impl Words {
    pub fn new(typed: &str) -> Words {
        Words { folded: fold(typed), is_whole: unquoted(typed).is_some() }
    }

    /// What has no letters or digits matches nothing.
    pub fn matches(&self, text: &[u8]) -> bool {
        let from_each_word = (0..text.len()).filter(|&at| at == 0 || is_gap(text[at - 1])).map(|at| &text[at..]);
        // One typed word may stand for several, as in `carokann`, but then for whole ones.
        let fits = |rest: &[u8], word| {
            words(rest).next().is_some_and(|first| begins(first, word))
                || after(rest, word).is_some_and(|left| left.first().is_none_or(|&next| is_gap(next)))
        };
        match self.folded[..] {
            [] => false,
            _ if self.is_whole => plain(text).eq(plain(&self.folded)),
            _ => words(&self.folded).all(|word| from_each_word.clone().any(|rest| fits(rest, word))),
        }
    }

    /// For each place, whether its text matches.
    pub fn among(&self, texts: &Texts<'_>) -> Vec<bool> {
        let longest = words(&self.folded).max_by_key(|word| word.len()).filter(|word| word.len() > 1);
        texts.matching(longest.map(opening_bits), |text| self.matches(text))
    }
}

#[derive(Default)]
pub struct TextsDraft {
    places: HashMap<Box<[u8]>, u16>,
    signatures: Vec<u64>,
    ends: Vec<[u32; 2]>,
    written: Vec<u8>,
    folded: Vec<u8>,
}

impl TextsDraft {
    /// The text's place in the table, which holds two texts for each game of a full segment.
    pub fn place(&mut self, text: &[u8]) -> u16 {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let (place, start) = (self.ends.len() as u16, self.folded.len());
        let clipped = text[..text.len().min(MAX_BYTES)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.places.insert(text.into(), place);
        self.written.extend_from_slice(clipped.as_bytes());
        fold_into(clipped, &mut self.folded);
        self.signatures.push(signature(&self.folded[start..]));
        self.ends.push([self.written.len() as u32, self.folded.len() as u32]);
        place
    }

    pub fn finish(self) -> Vec<u8> {
        let count = (self.ends.len() as u64).to_ne_bytes();
        let numbers = [bytemuck::cast_slice(&self.signatures), bytemuck::cast_slice(&self.ends)];
        [&count, numbers[0], numbers[1], &self.written, &self.folded].concat()
    }
}

pub struct Texts<'a> {
    signatures: &'a [u64],
    ends: &'a [[u32; 2]],
    written: &'a [u8],
    folded: &'a [u8],
}

impl<'a> Texts<'a> {
    pub fn new(column: &'a [u8]) -> Texts<'a> {
        let (count, rest) = column.split_at(8);
        let count = *bytemuck::from_bytes::<u64>(count) as usize;
        let (signatures, rest) = rest.split_at(8 * count);
        let (ends, rest) = rest.split_at(8 * count);
        let ends: &[[u32; 2]] = bytemuck::cast_slice(ends);
        let (written, folded) = rest.split_at(ends.last().map_or(0, |[end, _]| *end as usize));
        Texts { signatures: bytemuck::cast_slice(signatures), ends, written, folded }
    }

    fn span(&self, place: usize, form: usize) -> std::ops::Range<usize> {
        place.checked_sub(1).map_or(0, |before| self.ends[before][form] as usize)..self.ends[place][form] as usize
    }

    pub fn get(&self, place: u16) -> &'a str {
        str::from_utf8(self.written(place.into())).unwrap_or_default()
    }

    pub fn written(&self, place: usize) -> &'a [u8] {
        &self.written[self.span(place, 0)]
    }

    pub fn folded(&self, place: usize) -> &'a [u8] {
        &self.folded[self.span(place, 1)]
    }

    /// For each place, whether its folded text matches. Given `bits`, only texts with one of them are tried.
    pub fn matching(&self, bits: Option<u64>, matches: impl Fn(&[u8]) -> bool) -> Vec<bool> {
        let may_match = |signature: u64| bits.is_none_or(|bits| signature & bits != 0);
        self.signatures
            .iter()
            .enumerate()
            .map(|(place, &signature)| may_match(signature) && matches(self.folded(place)))
            .collect()
    }
}
