//! A game's tag pairs.

use std::fmt;

/// The seven-tag roster but for `Result`, each with the value that stands for "unknown".
const ROSTER: [(&str, &str); 6] =
    [("Event", "?"), ("Site", "?"), ("Date", "????.??.??"), ("Round", "?"), ("White", "?"), ("Black", "?")];

/// Names with a meaning to the reader, which files spell in any case. The roster comes first.
pub(crate) const KNOWN_NAMES: [&str; 10] =
    ["Event", "Site", "Date", "Round", "White", "Black", "Result", "FEN", "SetUp", "Variant"];

pub(crate) fn known_index(name: &str) -> Option<usize> {
    KNOWN_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))
}

/// Tag pairs in the order they were read or set.
///
/// `Result`, `FEN`, `SetUp` and a Chess960 `Variant` are not kept here: they are the [`Game`](crate::Game)'s result
/// and start position, and are written from those. Two sets are equal when they would be written alike.
#[derive(Clone, Default)]
pub struct Tags {
    /// Names and values end to end, so that a game's tags cost two allocations.
    text: String,
    /// Where each pair's name and value end.
    ends: Vec<(usize, usize)>,
}

impl Tags {
    /// Room for the tags of a typical tournament or online game.
    pub(crate) fn with_usual_capacity() -> Tags {
        Tags { text: String::with_capacity(400), ends: Vec::with_capacity(24) }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Replaces the tag's value, or adds the tag at the end.
    ///
    /// Any text is safe. The value is trimmed and its control characters become spaces; characters that PGN does not
    /// allow in a name become `_`.
    pub fn set(&mut self, name: &str, value: &str) {
        let Some(index) = self.iter().position(|(other, _)| other.eq_ignore_ascii_case(name)) else {
            return self.push(known_index(name).map_or(name, |index| KNOWN_NAMES[index]), value);
        };
        let old = std::mem::take(self);
        for (at, (name, old_value)) in old.iter().enumerate() {
            self.push(name, if at == index { value } else { old_value });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.ends.iter().scan(0, |start, &(name_end, value_end)| {
            let name = &self.text[std::mem::replace(start, value_end)..name_end];
            Some((name, &self.text[name_end..value_end]))
        })
    }

    pub(crate) fn push(&mut self, name: &str, value: &str) {
        if !name.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) {
            self.text.push_str("Tag");
        }
        if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.text.push_str(name);
        } else {
            self.text.extend(name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
        }
        let name_end = self.text.len();
        if value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            self.text.push_str(value.trim_ascii());
        } else {
            let is_break = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
            self.text.push_str(value.replace(is_break, " ").trim());
        }
        self.ends.push((name_end, self.text.len()));
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.text.truncate(self.ends.last().map_or(0, |&(_, value_end)| value_end));
    }

    /// The tags that open every exported game, known or not.
    pub(crate) fn roster(&self) -> impl Iterator<Item = (&str, &str)> {
        ROSTER.into_iter().map(|(name, unknown)| (name, self.get(name).unwrap_or(unknown)))
    }

    /// The tags that are neither in the roster nor written from the game itself.
    pub(crate) fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|&(name, _)| name == "Variant" || !KNOWN_NAMES.contains(&name))
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Tags) -> bool {
        self.roster().eq(other.roster()) && self.others().eq(other.others())
    }
}

impl Eq for Tags {}

impl fmt::Debug for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
