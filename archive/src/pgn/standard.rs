//! The standard form of a tag's value.

use serde::{Deserialize, Serialize};

use super::{date, result, variant};
use crate::Tags;

/// Above any person's, and any engine's on the public lists.
const MAX_RATING: u16 = 4000;

const DATES: [&str; 3] = ["Date", "EventDate", "UTCDate"];

impl Tags {
    /// Keeps a tag in standard form. What that form cannot hold goes into a second tag, `Original…`.
    pub(crate) fn push_standard(&mut self, name: &str, value: &str) {
        match name {
            "FEN" | "SetUp" => {}
            "Variant" if !variant::names_standard_chess(value) => {}
            "Result" if matches!(value.trim(), "" | "?") || result::parse(value.trim()).is_some() => {}
            "Result" => self.push("OriginalResult", value),
            _ if DATES.contains(&name) && !date::is_standard(value) => {
                let date = date::parse(value);
                self.push(name, &date.to_string());
                if !date.is_faithful {
                    self.push(&format!("Original{name}"), value);
                }
            }
            _ => self.push(name, value),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum BadTag {
    #[error("{name} cannot be \"{value}\": write a day that exists, as in 2021.03.07, or only a month or year")]
    Date { name: String, value: String },
    #[error("{name} cannot be \"{value}\": a rating is a whole number up to {MAX_RATING}")]
    Rating { name: String, value: String },
}

/// Checks a date or a rating that a person has just typed, and can still put right.
pub fn check_tag(name: &str, value: &str) -> Result<(), BadTag> {
    let is_one_of = |names: &[&str]| names.iter().any(|other| other.eq_ignore_ascii_case(name));
    let is_rating = || value.trim_end_matches('?').parse().is_ok_and(|rating: u16| rating <= MAX_RATING);
    if matches!(value, "" | "?" | "-") {
        Ok(())
    } else if is_one_of(&DATES) && !date::parse(value).exists() {
        Err(BadTag::Date { name: name.to_owned(), value: value.to_owned() })
    } else if is_one_of(&["WhiteElo", "BlackElo"]) && !is_rating() {
        Err(BadTag::Rating { name: name.to_owned(), value: value.to_owned() })
    } else {
        Ok(())
    }
}
