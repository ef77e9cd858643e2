//! A search, checked and ready to run.

use std::{ops::RangeInclusive, sync::Arc};

use shakmaty::{Chess, Outcome};

use super::{
    file::Columns,
    headers::{eco_number, number, pack_date},
    material::Balance,
    names::TypedName,
    openings::CATALOGUE,
    replay::Replay,
    scan::{self, Pattern},
    texts::{Texts, Words},
};
use crate::{read_position, storage::RESULTS, view::Search};

/// No name or FEN is longer, and a search's time grows with its words.
const MAX_FIELD_BYTES: usize = 300;

/// Sorting keeps every game up to the page in memory. Past this, narrow the search or export it.
pub const MAX_PAGE: u32 = 2000;

/// A field that cannot be understood. The text says what it should look like.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadSearch(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Newest,
    Oldest,
    Rating,
    Longest,
    Shortest,
    Added,
}

/// By the first game of a segment, which places in its table of players are hidden.
pub(super) type HiddenPlaces = foldhash::HashMap<i64, Arc<[bool]>>;

#[derive(Clone)]
pub struct Query {
    pub(super) hidden: Arc<HiddenPlaces>,
    pub(super) position: Option<(Chess, Replay)>,
    pub(super) sort: Sort,
    pub(super) page: u32,
    conditions: Vec<Condition>,
}

#[derive(Clone)]
enum Condition {
    Player(TypedName),
    Pairing(TypedName, Box<TypedName>),
    White(TypedName),
    Black(TypedName),
    Event(Words),
    /// The catalogue's openings that the words name, if any. Otherwise they are looked for in the tags.
    Opening(Option<Vec<bool>>, Words),
    Dates(RangeInclusive<u32>),
    Ratings(RangeInclusive<u16>),
    Ecos(RangeInclusive<u16>),
    Result(u8),
    /// Any of these.
    Shows(Vec<Pattern>),
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

/// `None` for an empty field.
fn field<T>(text: &str, rule: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>, BadSearch> {
    let text = text.trim();
    let misfit = || BadSearch(format!("\"{}\" is not {rule}.", text.replace(char::is_control, " ")));
    if text.is_empty() { Ok(None) } else { parse(text).map(Some).ok_or_else(misfit) }
}

/// A range that is open where an end is missing, but leaves out the zero that stands for "unknown".
fn between<T: From<u8> + Ord>(low: Option<T>, high: Option<T>, highest: T) -> Option<RangeInclusive<T>> {
    (low.is_some() || high.is_some()).then(|| low.unwrap_or(1.into()).max(1.into())..=high.unwrap_or(highest))
}

impl Query {
    /// Reads all but the collection, which is the caller's to choose.
    pub fn new(search: &Search) -> Result<Query, BadSearch> {
        if let Some((name, _)) = search.fields().find(|(_, value)| value.len() > MAX_FIELD_BYTES) {
            return Err(BadSearch(format!("The search's {name} is longer than {MAX_FIELD_BYTES} bytes.")));
        }
        let name = |text| filled(text).map(TypedName::new);
        let players = match (name(&search.player), name(&search.opponent)) {
            (Some(player), Some(opponent)) => Some(Condition::Pairing(player, Box::new(opponent))),
            (player, opponent) => player.or(opponent).map(Condition::Player),
        };
        let date = |text, rest| field(text, "a date such as 2021, 2021-03 or 2021-03-07", |text| date(text, rest));
        let rating = |text| field(text, "a rating", |text| Some(number(text.as_bytes())? as u16));
        let conditions = [
            players,
            name(&search.white).map(Condition::White),
            name(&search.black).map(Condition::Black),
            filled(&search.event).map(Words::new).map(Condition::Event),
            filled(&search.opening).map(|typed| Condition::Opening(CATALOGUE.named(typed), Words::new(typed))),
            between(date(&search.from, [0, 0])?, date(&search.to, [12, 31])?, u32::MAX).map(Condition::Dates),
            between(rating(&search.min_rating)?, rating(&search.max_rating)?, u16::MAX).map(Condition::Ratings),
            field(&search.eco, "an ECO code or range such as B90, B9 or B90-B99", ecos)?.map(Condition::Ecos),
            field(&search.result, "a result: 1-0, 0-1, 1/2-1/2 or *", result)?.map(Condition::Result),
            // It is the slowest, so it comes last and looks only at the games that are left.
            patterns(search)?.map(Condition::Shows),
        ];
        let pages = format!("a page from 1 to {MAX_PAGE}");
        let page = field(&search.page, &pages, |text| text.parse().ok().filter(|page| (1..=MAX_PAGE).contains(page)))?;
        let sort = field(&search.sort, "an order: newest, oldest, rating, longest, shortest or added", sort)?;
        let position =
            (!search.fen.trim().is_empty()).then(|| read_position(&search.fen.replace('_', " "))).transpose();
        let position = position.map_err(|reason| BadSearch(format!("The position cannot be used: {reason}.")))?;
        Ok(Query {
            hidden: Arc::default(),
            position: position.map(with_replay),
            sort: sort.unwrap_or(Sort::Newest),
            page: page.unwrap_or(1),
            conditions: conditions.into_iter().flatten().collect(),
        })
    }

    pub(super) fn names_mut(&mut self) -> impl Iterator<Item = &mut TypedName> {
        self.conditions.iter_mut().flat_map(|condition| match condition {
            Condition::Player(name) | Condition::White(name) | Condition::Black(name) => vec![name],
            Condition::Pairing(player, opponent) => vec![player, opponent],
            _ => Vec::new(),
        })
    }

    /// The name that was given for a player on either side.
    pub(super) fn player(&self) -> Option<&TypedName> {
        match self.conditions.first()? {
            Condition::Player(name) | Condition::Pairing(name, _) => Some(name),
            _ => None,
        }
    }

    /// For each row, whether it meets all conditions but the position. `None` if there are no others.
    pub(super) fn passes(&self, columns: &Columns<'_>) -> Option<Vec<bool>> {
        let mut passes = match columns.ids.first().and_then(|first| self.hidden.get(first)) {
            Some(hidden) => {
                let is_shown =
                    |(&white, &black): (&u16, &u16)| !hidden[usize::from(white)] && !hidden[usize::from(black)];
                columns.whites.iter().zip(columns.blacks).map(is_shown).collect()
            }
            None if self.conditions.is_empty() => return None,
            None => vec![true; columns.ids.len()],
        };
        self.conditions.iter().for_each(|condition| condition.narrow(&mut passes, columns));
        Some(passes)
    }
}

pub(super) fn with_replay(position: Chess) -> (Chess, Replay) {
    let replay = Replay::new(&position);
    (position, replay)
}

fn patterns(search: &Search) -> Result<Option<Vec<Pattern>>, BadSearch> {
    let balance = field(&search.material, "a balance of material such as KRPvKR or KQ*vKRR*", Balance::parse)?;
    let rule = "a list of pieces on squares such as Nd5 pd6, with capitals for White";
    let pieces = field(&search.pieces, rule, scan::parse_pieces)?;
    let is_either =
        field(&search.colours, "\"either\"", |text| text.eq_ignore_ascii_case("either").then_some(()))?.is_some();
    let pattern =
        (balance.is_some() || pieces.is_some()).then(|| Pattern { balance, pieces: pieces.unwrap_or_default() });
    Ok(pattern.map(|pattern| is_either.then(|| pattern.with_colours_swapped()).into_iter().chain([pattern]).collect()))
}

impl Condition {
    fn narrow(&self, passes: &mut [bool], columns: &Columns<'_>) {
        let players = |name: &TypedName| name.among(&Texts::new(columns.player_texts));
        match self {
            Condition::Player(name) => either(passes, [columns.whites, columns.blacks], &players(name)),
            Condition::Pairing(player, opponent) => {
                let (player, opponent) = (players(player), players(opponent));
                for ((passes, &white), &black) in passes.iter_mut().zip(columns.whites).zip(columns.blacks) {
                    let (white, black) = (usize::from(white), usize::from(black));
                    *passes &= player[white] & opponent[black] | player[black] & opponent[white];
                }
            }
            Condition::White(name) => among(passes, columns.whites, &players(name)),
            Condition::Black(name) => among(passes, columns.blacks, &players(name)),
            Condition::Event(words) => among(passes, columns.events, &words.among(&Texts::new(columns.event_texts))),
            Condition::Opening(listed, words) => {
                let tagged = words.among(&Texts::new(columns.opening_texts));
                for ((passes, &number), &tag) in passes.iter_mut().zip(columns.openings).zip(columns.tagged_openings) {
                    *passes &= match listed {
                        Some(listed) if number > 0 => listed[usize::from(number)],
                        _ => tagged[usize::from(tag)],
                    };
                }
            }
            Condition::Dates(dates) => within(passes, columns.dates, dates),
            Condition::Ratings(ratings) => {
                within(passes, columns.white_ratings, ratings);
                within(passes, columns.black_ratings, ratings);
            }
            Condition::Ecos(ecos) => within(passes, columns.ecos, ecos),
            Condition::Result(result) => within(passes, columns.results, &(*result..=*result)),
            Condition::Shows(patterns) => {
                for (row, passes) in passes.iter_mut().enumerate().filter(|(_, passes)| **passes) {
                    *passes = scan::is_shown(patterns, columns, row);
                }
            }
        }
    }
}

// These loops have no branches, so that they run on whole vectors of rows.

fn within<T: Copy + Ord>(passes: &mut [bool], column: &[T], range: &RangeInclusive<T>) {
    let (low, high) = (*range.start(), *range.end());
    passes.iter_mut().zip(column).for_each(|(passes, &value)| *passes &= (low <= value) & (value <= high));
}

fn among(passes: &mut [bool], column: &[u16], matches: &[bool]) {
    passes.iter_mut().zip(column).for_each(|(passes, &place)| *passes &= matches[usize::from(place)]);
}

fn either(passes: &mut [bool], [first, second]: [&[u16]; 2], matches: &[bool]) {
    for ((passes, &first), &second) in passes.iter_mut().zip(first).zip(second) {
        *passes &= matches[usize::from(first)] | matches[usize::from(second)];
    }
}

/// `rest` stands in for a month and a day that are left out.
fn date(text: &str, [month, day]: [u32; 2]) -> Option<u32> {
    let parts: Option<Vec<u32>> = text.split(['-', '.', '/']).map(|part| number(part.as_bytes())).collect();
    match parts?[..] {
        [year @ 1000..=9999] => Some(pack_date([year, month, day])),
        [year @ 1000..=9999, month @ 1..=12] => Some(pack_date([year, month, day])),
        [year @ 1000..=9999, month @ 1..=12, day @ 1..=31] => Some(pack_date([year, month, day])),
        _ => None,
    }
}

fn ecos(text: &str) -> Option<RangeInclusive<u16>> {
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    let code = |text: &str| Some(text.trim().to_owned()).filter(|code| code.len() <= 3);
    Some(eco_number(format!("{:0<3}", code(low)?).as_bytes())?..=eco_number(format!("{:9<3}", code(high)?).as_bytes())?)
}

fn result(text: &str) -> Option<u8> {
    let result: Outcome = if matches!(text, "½-½" | "1/2" | "draw") { "1/2-1/2" } else { text }.parse().ok()?;
    RESULTS.iter().position(|&other| other == result).map(|place| place as u8)
}

fn sort(text: &str) -> Option<Sort> {
    Some(match text {
        "newest" => Sort::Newest,
        "oldest" => Sort::Oldest,
        "rating" => Sort::Rating,
        "longest" => Sort::Longest,
        "shortest" => Sort::Shortest,
        "added" => Sort::Added,
        _ => return None,
    })
}
