//! The ways people write a date.

use std::fmt;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Outside these, a year is a slip of the finger.
const YEARS: std::ops::Range<u16> = 1400..2200;

/// The parts of a date that are certain.
#[derive(Default)]
pub(super) struct Date {
    year: Option<u16>,
    month: Option<u16>,
    day: Option<u16>,
    /// False when the text said more than these parts do.
    pub is_faithful: bool,
}

#[derive(Clone, Copy)]
enum Part {
    Year(Option<u16>),
    Number(Option<u16>),
    MonthName(u16),
    Other,
}

/// Whether the text has the form `YYYY.MM.DD`, with `?` for unknown digits.
pub(super) fn is_standard(text: &str) -> bool {
    let fits =
        |(at, byte): (usize, u8)| if at == 4 || at == 7 { byte == b'.' } else { matches!(byte, b'0'..=b'9' | b'?') };
    text.len() == 10 && text.bytes().enumerate().all(fits)
}

pub(super) fn parse(text: &str) -> Date {
    use Part::{MonthName, Number, Year};
    if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()) && matches!(&text[..2], "18" | "19" | "20") {
        return parse(&format!("{}.{}.{}", &text[..4], &text[4..6], &text[6..]));
    }
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '?').filter(|word| !word.is_empty());
    // A time of day may follow, so a fourth part only shows that there is more.
    let parts: Vec<Part> = words.take(4).map(part).collect();
    let year_only = || {
        let year = parts.iter().find_map(|part| if let Year(year) = part { *year } else { None });
        Date { year, ..Date::default() }
    };
    let (year, month, day) = match parts[..parts.len().min(3)] {
        [] | [Number(None)] | [Number(None), Number(None), Number(None)] => (None, None, None),
        [Year(year)] => (year, None, None),
        [Year(year), Number(month)] | [Number(month), Year(year)] => (year, month, None),
        [Year(year), MonthName(month)] | [MonthName(month), Year(year)] => (year, Some(month), None),
        [Year(year), Number(month), Number(day)] => (year, month, day),
        [Year(year), MonthName(month), Number(day)]
        | [Number(day), MonthName(month), Year(year)]
        | [MonthName(month), Number(day), Year(year)] => (year, Some(month), day),
        [Number(month), Number(day @ Some(13..)), Year(year)] => (year, month, day),
        // Those who write the month first do not use dots.
        [Number(day), Number(month), Year(year)] if day > Some(12) || day == month || text.contains('.') => {
            (year, month, day)
        }
        _ => return year_only(),
    };
    if month > Some(12) || day > Some(31) {
        return year_only();
    }
    Date { year, month, day, is_faithful: parts.len() <= 3 }
}

fn part(word: &str) -> Part {
    let word = word.to_ascii_lowercase();
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ordinal| word.strip_suffix(ordinal)).unwrap_or(&word);
    // In an ISO timestamp the hour is joined to the day by a T.
    let digits = digits.split_once('t').filter(|(day, _)| day.len() == 2).map_or(digits, |(day, _)| day);
    let number = digits.parse().ok();
    let is_number = number.is_some() || word.bytes().all(|byte| byte == b'?');
    match digits.len() {
        4 if is_number => Part::Year(number),
        1 | 2 if is_number => Part::Number(number.filter(|&number| number > 0)),
        _ => (1..)
            .zip(MONTHS)
            .find(|(_, name)| word.len() >= 3 && name.starts_with(&word))
            .map_or(Part::Other, |(month, _)| Part::MonthName(month)),
    }
}

impl Date {
    /// Whether all of the text was understood, and the calendar has such a day.
    pub fn exists(&self) -> bool {
        let is_leap = |year: u16| year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let days = match self.month {
            Some(2) => 28 + u16::from(self.year.is_none_or(is_leap)),
            Some(4 | 6 | 9 | 11) => 30,
            _ => 31,
        };
        self.is_faithful && self.day.is_none_or(|day| day <= days) && self.year.is_none_or(|year| YEARS.contains(&year))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (separator, part, width) in [("", self.year, 4), (".", self.month, 2), (".", self.day, 2)] {
            match part {
                Some(number) => write!(f, "{separator}{number:0width$}")?,
                None => write!(f, "{separator}{:?<width$}", "")?,
            }
        }
        Ok(())
    }
}
