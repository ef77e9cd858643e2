//! What a PGN comment holds: words, and commands such as `[%cal Ge2e4]` for arrows and `[%csl Rd5]` for circles.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::Square;

const ARROWS: &str = "cal";
const CIRCLES: &str = "csl";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub words: String,
    pub marks: Vec<Mark>,
    /// Commands for other programs, without their brackets.
    others: Vec<String>,
}

/// An arrow, or a circle if both squares are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Mark {
    /// One of [`Mark::COLOURS`].
    pub colour: char,
    pub from: Square,
    pub to: Square,
}

impl Mark {
    pub const COLOURS: [(char, &str); 4] = [('G', "green"), ('R', "red"), ('B', "blue"), ('Y', "yellow")];

    fn read(text: &str) -> Option<Mark> {
        let colour = text.chars().next().filter(|letter| Mark::COLOURS.iter().any(|(known, _)| known == letter))?;
        let from = text.get(1..3)?.parse().ok()?;
        Some(Mark { colour, from, to: if text.len() == 3 { from } else { text.get(3..)?.parse().ok()? } })
    }
}

impl TryFrom<String> for Mark {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Mark, &'static str> {
        Mark::read(&text).ok_or("a mark is written like Ge2e4 or Rd5")
    }
}

impl From<Mark> for String {
    fn from(Mark { colour, from, to }: Mark) -> String {
        if from == to { format!("{colour}{from}") } else { format!("{colour}{from}{to}") }
    }
}

impl Notes {
    pub fn read(comment: &str) -> Notes {
        let (mut notes, mut words, mut rest) = (Notes::default(), Vec::new(), comment);
        while let Some((before, (command, after))) =
            rest.split_once("[%").and_then(|(before, opened)| Some((before, opened.split_once(']')?)))
        {
            let list = command.strip_prefix(ARROWS).or_else(|| command.strip_prefix(CIRCLES));
            match list.and_then(|list| list.split(',').map(|mark| Mark::read(mark.trim())).collect::<Option<Vec<_>>>())
            {
                Some(marks) => notes.marks.extend(marks),
                None => notes.others.push(command.to_owned()),
            }
            words.extend(before.split_whitespace());
            rest = after;
        }
        words.extend(rest.split_whitespace());
        Notes { words: words.join(" "), ..notes }
    }
}

/// The commands come first, so that no bracket among the words can swallow them.
impl fmt::Display for Notes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |command: &str| {
            let marks = self.marks.iter().filter(|mark| (mark.from == mark.to) == (command == CIRCLES));
            let marks: Vec<String> = marks.map(|&mark| mark.into()).collect();
            (!marks.is_empty()).then(|| format!("{command} {}", marks.join(",")))
        };
        let commands = [CIRCLES, ARROWS].into_iter().filter_map(list).chain(self.others.iter().cloned());
        let parts: Vec<String> = commands.map(|command| format!("[%{command}]")).chain([self.words.clone()]).collect();
        formatter.write_str(parts.join(" ").trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_commands_are_kept_apart_and_all_kept() {
        let notes = Notes::read("Strong. [%cal Ge2e4, Rd1h5][%csl Yd5] Why? [%emt 0:00:03] [%cal ?] [%");
        assert_eq!((notes.words.as_str(), notes.marks.len()), ("Strong. Why? [%", 3));
        assert_eq!(notes.to_string(), "[%csl Yd5] [%cal Ge2e4,Rd1h5] [%emt 0:00:03] [%cal ?] Strong. Why? [%");
    }
}
