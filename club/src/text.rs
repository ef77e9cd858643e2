//! Short texts that people type.

use kempelen_archive::index::folded;

use crate::{ClubRule, Error};

/// The text on one line, with single spaces. `what` begins the sentence that refuses a longer one.
pub fn line(what: &str, text: &str, most: usize) -> Result<String, Error> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    if line.chars().count() > most { Err(ClubRule::Line { what: what.to_owned(), most }.into()) } else { Ok(line) }
}

pub fn required_line(what: &str, text: &str, most: usize) -> Result<String, Error> {
    Some(line(what, text, most)?)
        .filter(|line| !line.is_empty())
        .ok_or_else(|| ClubRule::Missing(what.to_owned()).into())
}

/// Keeps the lines. PostgreSQL stores no NUL.
pub fn paragraphs(text: &str, most: usize) -> Result<String, Error> {
    let text = text.trim_end().replace('\0', "");
    if text.chars().count() > most { Err(ClubRule::TextLength { most }.into()) } else { Ok(text) }
}

/// The same for "Müller, Jürgen" and "jurgen muller".
pub fn name_key(name: &str) -> String {
    let name = folded(name);
    let mut words: Vec<&str> = name.split(' ').filter(|word| !word.is_empty()).collect();
    words.sort_unstable();
    words.join(" ")
}
