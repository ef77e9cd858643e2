//! Whether a typed name is a stored one. Files have `Carlsen,M`, `Hou Yifan` and `Van Wely, Loek`, and people type
//! `Magnus Carlsen`, `Yifan Hou` and `Loek van Wely`.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{
    folding::{COMMA, begins, fold, is_gap, is_same, opening_bits, plain, words},
    texts::{Texts, unquoted},
};

/// Words past these are not compared, which bounds the ways to read a name.
const MAX_WORDS: usize = 8;

/// Files shorten a given name only as far as tells its bearer from a namesake: `Werner,Cle`.
const LONGEST_ABBREVIATION: usize = 4;

/// They begin a family name, and people and files differ on whether to write them there.
const PARTICLES: [&str; 23] = [
    "al", "bin", "da", "das", "de", "del", "della", "den", "der", "di", "do", "dos", "du", "el", "la", "las", "le",
    "los", "ten", "ter", "van", "von", "zu",
];

/// Some of a folded name's words.
#[derive(Clone, Copy)]
struct Part<'a> {
    text: &'a [u8],
    bounds: &'a [(usize, usize)],
}

impl<'a> Part<'a> {
    fn len(self) -> usize {
        self.bounds.len()
    }

    fn of(self, words: Range<usize>) -> Part<'a> {
        Part { text: self.text, bounds: &self.bounds[words] }
    }

    fn letters(self) -> &'a [u8] {
        self.bounds.first().zip(self.bounds.last()).map_or(&[], |(first, last)| &self.text[first.0..last.1])
    }

    fn words(self) -> impl Iterator<Item = &'a [u8]> {
        self.bounds.iter().map(move |&(start, end)| &self.text[start..end])
    }

    fn without_particles(self) -> Part<'a> {
        let is_particle = |word: &&[u8]| PARTICLES.iter().any(|particle| particle.as_bytes() == *word);
        self.of(self.words().take_while(is_particle).count()..self.len())
    }

    fn tails(self) -> impl Iterator<Item = Part<'a>> {
        (0..self.len()).map(move |first| self.of(first..self.len()))
    }

    fn heads(self) -> impl Iterator<Item = Part<'a>> {
        (1..=self.len()).map(move |len| self.of(0..len))
    }

    /// Whether some neighbouring words of it have these letters, however they are spaced.
    fn has(self, letters: &[u8]) -> bool {
        let mut tails = self.tails().filter(|tail| begins(tail.letters(), letters));
        tails.any(|tail| tail.heads().any(|run| is_same(run.letters(), letters)))
    }
}

#[derive(Clone)]
struct Name<T> {
    text: T,
    bounds: [(usize, usize); MAX_WORDS],
    len: usize,
    /// How many words stand before the comma.
    comma: Option<usize>,
}

impl<T: AsRef<[u8]>> Name<T> {
    fn new(text: T) -> Name<T> {
        let (mut bounds, mut len, mut comma, mut start) = ([(0, 0); MAX_WORDS], 0, None, 0);
        for word in text.as_ref().split(|&byte| is_gap(byte)).take_while(|word| !word.is_empty()).take(MAX_WORDS) {
            if start > 0 && text.as_ref()[start - 1] == COMMA {
                comma = Some(len);
            }
            bounds[len] = (start, start + word.len());
            (len, start) = (len + 1, start + word.len() + 1);
        }
        Name { text, bounds, len, comma }
    }

    fn whole(&self) -> Part<'_> {
        Part { text: self.text.as_ref(), bounds: &self.bounds[..self.len] }
    }

    /// Each way to take it as a family name and given names. A comma leaves only one.
    fn readings(&self) -> impl Iterator<Item = (Part<'_>, Part<'_>)> {
        let cuts = self.comma.map_or(1..self.len, |comma| comma..comma + 1);
        let halves = cuts.map(|cut| (self.whole().of(0..cut), self.whole().of(cut..self.len)));
        halves.flat_map(|(first, second)| {
            [(first, second), (second, first)].into_iter().take(if self.comma.is_some() { 1 } else { 2 })
        })
    }
}

fn is_same_family(typed: Part<'_>, stored: Part<'_>) -> bool {
    let core = typed.without_particles();
    // Spanish names are often written without their second part.
    let is_shortened = |head: Part<'_>| is_same(stored.without_particles().letters(), head.letters());
    is_same(stored.letters(), typed.letters())
        || (core.len() > 0
            && (stored.has(typed.letters()) || stored.has(core.letters()) || core.heads().any(is_shortened)))
}

fn is_same_given(typed: Part<'_>, stored: Part<'_>, longest_abbreviation: usize) -> bool {
    let agree = |(typed, stored): (&[u8], &[u8])| {
        begins(stored, typed) || (stored.len() <= longest_abbreviation && begins(typed, stored))
    };
    typed.words().zip(stored.words()).all(agree) || begins(stored.letters(), typed.letters())
}

/// Whether the typed words stand in the stored name in their order. The last may be unfinished.
fn is_phrase_of(typed: Part<'_>, stored: Part<'_>) -> bool {
    stored.tails().filter(|tail| tail.len() >= typed.len()).any(|tail| {
        let fits = |(at, (word, other)): (usize, (&[u8], &[u8]))| {
            if at + 1 == typed.len() { begins(other, word) } else { is_same(other, word) }
        };
        typed.words().zip(tail.words()).enumerate().all(fits)
    })
}

/// Spellings that an admin has merged, each with its player's name.
pub type Merges = HashMap<String, String>;

/// A name as someone has typed it.
#[derive(Clone)]
pub struct TypedName {
    name: Name<Vec<u8>>,
    is_whole: bool,
    /// It is still being typed, so a family name at its end may be unfinished too.
    pub is_unfinished: bool,
    /// The other spellings of the players that it matches.
    merged: HashSet<Vec<u8>>,
}

impl TypedName {
    pub fn new(typed: &str) -> TypedName {
        TypedName::of_folded(fold(typed), unquoted(typed).is_some())
    }

    fn of_folded(folded: Vec<u8>, is_whole: bool) -> TypedName {
        TypedName { name: Name::new(folded), is_whole, is_unfinished: false, merged: HashSet::default() }
    }

    /// Lets the stored names say which part is the family name, where the typed one leaves doubt.
    pub fn settle<'a>(&mut self, mut stored: impl Iterator<Item = Texts<'a>>) {
        let settled = match self.name.comma {
            _ if self.is_whole => None,
            // Only the lack of any Magnus family shows that `Magnus, Carlsen` is the wrong way round.
            Some(_) => {
                let is_known = |name: &[u8]| name.contains(&COMMA) && self.matches(name);
                let is_turned = !stored.any(|names| names.matching(self.bits(), is_known).contains(&true));
                is_turned.then(|| self.name.text.rsplit(|&byte| byte == COMMA).collect::<Vec<_>>().join(&COMMA))
            }
            // Once `Ibarra Soto,L` is known, `Luis Ibarra Soto` is no Soto whose second name is Ibarra.
            None if self.name.len > 2 => stored.find_map(|names| {
                let place =
                    names.matching(self.bits(), |name| self.as_compound(name).is_some()).iter().position(|&is| is)?;
                self.as_compound(names.folded(place))
            }),
            None => None,
        };
        if let Some(text) = settled {
            self.name = Name::new(text);
        }
    }

    /// The name with its comma, if a stored one has exactly its family name, of several words.
    fn as_compound(&self, folded: &[u8]) -> Option<Vec<u8>> {
        let stored_family = folded.split(|&byte| byte == COMMA).next().filter(|family| family.contains(&b' '))?;
        let (family, given) = self.name.readings().find(|(family, _)| is_same(stored_family, family.letters()))?;
        let stored = Name::new(folded);
        let stored_given = stored.whole().of(stored.comma?..stored.len);
        is_same_given(given, stored_given, LONGEST_ABBREVIATION)
            .then(|| [family.letters(), given.letters()].join(&COMMA))
    }

    /// Whichever words are the family name, some word of a match begins as one of them does.
    fn bits(&self) -> Option<u64> {
        let bits = self.name.whole().tails().map(|tail| opening_bits(tail.letters())).fold(0, |all, bits| all | bits);
        words(&self.name.text).any(|word| word.len() > 1).then_some(bits)
    }

    pub fn add_merges(&mut self, merges: &Merges) {
        let is_match =
            |(spelling, player): &(&String, &String)| self.matches(&fold(spelling)) || self.matches(&fold(player));
        let players: HashSet<&String> = merges.iter().filter(is_match).map(|(_, player)| player).collect();
        let spellings = merges.iter().filter(|(_, player)| players.contains(player));
        self.merged = spellings.flat_map(<[&String; 2]>::from).map(|name| name.clone().into_bytes()).collect();
    }

    /// For each place, whether its name matches.
    pub fn among(&self, names: &Texts<'_>) -> Vec<bool> {
        let mut matches = names.matching(self.bits(), |name| self.matches(name));
        if !self.merged.is_empty() {
            matches
                .iter_mut()
                .enumerate()
                .for_each(|(place, matches)| *matches |= self.merged.contains(names.written(place)));
        }
        matches
    }

    /// Whether a typed word stands at the start of some stored one, as the first of a family name does in every match.
    fn shares_a_start(&self, folded: &[u8]) -> bool {
        let starts = (0..folded.len()).filter(|&at| at == 0 || is_gap(folded[at - 1]));
        let typed = self.name.whole();
        starts.map(|at| &folded[at..]).any(|rest| typed.words().any(|word| begins(rest, word)))
    }

    fn matches(&self, folded: &[u8]) -> bool {
        let typed = self.name.whole();
        if typed.len() == 0 || self.is_whole {
            return typed.len() > 0 && plain(folded).eq(plain(&self.name.text));
        }
        // Most names that come this far share only two letters with it.
        if !self.shares_a_start(folded) {
            return false;
        }
        let stored = Name::new(folded);
        let family = stored.whole().of(0..stored.comma.unwrap_or(stored.len));
        if self.name.comma.is_none() && (is_phrase_of(typed, stored.whole()) || family.has(typed.letters())) {
            return true;
        }
        let longest_abbreviation = if stored.comma.is_some() { LONGEST_ABBREVIATION } else { 1 };
        self.name.readings().any(|(family, given)| {
            let is_open = self.is_unfinished && family.bounds.last() == typed.bounds.last();
            stored.readings().any(|(stored_family, stored_given)| {
                is_same_given(given, stored_given, longest_abbreviation)
                    && (is_same_family(family, stored_family) || (is_open && is_phrase_of(family, stored_family)))
            })
        })
    }
}

/// Whether two folded names may be one person's.
pub fn may_be_same(one: &[u8], other: &[u8]) -> bool {
    let finds = |typed: &[u8], stored| TypedName::of_folded(typed.to_vec(), false).matches(stored);
    finds(one, other) || finds(other, one)
}
