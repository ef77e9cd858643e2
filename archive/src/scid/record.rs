//! Puts a game together from its index entry and its record, which holds further tags, a start, moves and comments.

use std::{borrow::Cow, fmt::Write};

use shakmaty::{Chess, Color, KnownOutcome, Outcome};

use super::{Damage, Names, bytes::Bytes, index::Entry, moves, names::Kind};
use crate::{
    Cause, Game, Tags,
    pgn::variant::{names_chess960, names_standard_chess},
    read_chess960_position, read_position,
};

/// A length of up to this is followed by a name. Those above it stand for `COMMON_TAGS`.
const LONGEST_TAG_NAME: u8 = 240;
const COMMON_TAGS: [&str; 10] = [
    "WhiteCountry",
    "BlackCountry",
    "Annotator",
    "PlyCount",
    "EventDate",
    "Opening",
    "Variation",
    "Setup",
    "Source",
    "SetUp",
];
/// Three bytes of a date that Scid no longer reads.
const OLD_DATE: u8 = 255;

const RATING_KINDS: [&str; 7] = ["Elo", "Rating", "Rapid", "ICCF", "USCF", "DWZ", "ECF"];

impl Names {
    pub(super) fn game(&self, entry: &Entry, record: &[u8]) -> Result<Game, Damage> {
        let mut bytes = Bytes(record);
        let mut tags = self.main_tags(entry)?;
        let variant = self.read_further_tags(&mut bytes, &mut tags)?;
        if !tags.is_within_limits() {
            return Err(Cause::TooManyTags.into());
        }
        let is_chess960 = entry.is_chess960 || names_chess960(&variant);
        if !is_chess960 && !names_standard_chess(&variant) {
            return Err(Cause::UnsupportedVariant.into());
        }
        let fen = if bytes.byte()? & 1 == 1 { Some(self.decode(bytes.up_to_zero()?)) } else { None };
        let start = match (&fen, is_chess960) {
            (None, false) => Ok(Chess::new()),
            (None, true) => read_chess960_position(&crate::write_position(&Chess::new())),
            (Some(fen), false) => read_position(fen),
            (Some(fen), true) => read_chess960_position(fen),
        };
        let start = start.map_err(Cause::BadPosition)?;
        let (main_line, end) = moves::read(&mut bytes, &start, fen.is_some(), self)?;
        let result = match entry.result {
            1 => KnownOutcome::Decisive { winner: Color::White }.into(),
            2 => KnownOutcome::Decisive { winner: Color::Black }.into(),
            3 => KnownOutcome::Draw.into(),
            _ => Outcome::Unknown,
        };
        Ok(Game { tags, result, start, end, main_line })
    }

    fn main_tags(&self, entry: &Entry) -> Result<Tags, Damage> {
        let (mut tags, mut text) = (Tags::with_usual_capacity(), String::new());
        tags.push("Event", &self.get(Kind::Event, entry.event)?);
        tags.push("Site", &self.get(Kind::Site, entry.site)?);
        tags.push("Date", date(entry.date, &mut text).ok_or(Damage::Date)?);
        tags.push("Round", &self.get(Kind::Round, entry.round)?);
        tags.push("White", &self.get(Kind::Player, entry.players[0])?);
        tags.push("Black", &self.get(Kind::Player, entry.players[1])?);
        for (side, colour) in ["White", "Black"].into_iter().enumerate().filter(|&(side, _)| entry.ratings[side] > 0) {
            let kind = RATING_KINDS.get(entry.rating_kinds[side] as usize).unwrap_or(&RATING_KINDS[1]);
            text.clear();
            write!(text, "{colour}{kind}{}", entry.ratings[side]).expect("a string takes any text");
            let (name, value) = text.split_at(colour.len() + kind.len());
            tags.push(name, value);
        }
        if let Some(eco) = eco(entry.eco, &mut text) {
            tags.push("ECO", eco);
        }
        if let Some(event_date) = date(entry.event_date, &mut text).filter(|_| entry.event_date > 0) {
            tags.push("EventDate", event_date);
        }
        Ok(tags)
    }

    /// Returns the `Variant` tag, which may not be kept among the others.
    fn read_further_tags<'a>(&self, bytes: &mut Bytes<'a>, tags: &mut Tags) -> Result<Cow<'a, str>, Damage> {
        let mut variant = Cow::from("");
        loop {
            let name = match bytes.byte()? {
                0 => return Ok(variant),
                OLD_DATE => {
                    bytes.take(3)?;
                    continue;
                }
                len @ ..=LONGEST_TAG_NAME => Some(self.decode(bytes.take(len)?)),
                code => COMMON_TAGS.get(usize::from(code - LONGEST_TAG_NAME - 1)).map(|&name| name.into()),
            };
            let len = bytes.byte()?;
            let value = self.decode(bytes.take(len)?);
            let Some(name) = name else { continue };
            match crate::tags::known_index(&name).map(|index| crate::tags::KNOWN_NAMES[index]) {
                Some("Variant") => {
                    tags.push_standard("Variant", &value);
                    variant = value;
                }
                // The index has these already.
                Some(_) => {}
                None if name == "EventDate" && tags.get(&name).is_some() => {}
                None => tags.push_standard(&name, &value),
            }
        }
    }
}

fn date(date: u32, text: &mut String) -> Option<&str> {
    let [year, month, day] = [date >> 9, date >> 5 & 15, date & 31];
    text.clear();
    for (part, places) in [(year, &[1000, 100, 10, 1][..]), (month, &[10, 1]), (day, &[10, 1])] {
        text.extend(
            places.iter().map(|place| char::from_digit(part / place % 10, 10).filter(|_| part > 0).unwrap_or('?')),
        );
        text.push('.');
    }
    (month <= 12).then(|| text.trim_end_matches('.'))
}

/// Each of the 500 codes is followed by 130 of Scid's own subdivisions, such as `C69a1`.
fn eco(number: u32, text: &mut String) -> Option<&str> {
    let (code, subdivision) = (number.checked_sub(1)? / 131, (number - 1) % 131);
    let after = |first: u8, steps: u32| char::from(first + steps as u8);
    text.clear();
    text.extend([after(b'A', code / 100), after(b'0', code / 10 % 10), after(b'0', code % 10)]);
    if let Some(rest) = subdivision.checked_sub(1) {
        text.push(after(b'a', rest / 5));
        text.extend((rest % 5 > 0).then(|| after(b'0', rest % 5)));
    }
    (code < 500).then_some(text)
}
