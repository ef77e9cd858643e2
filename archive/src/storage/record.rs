//! One game as two strings of bytes: the moves of its main line, and a record of all else.

use std::time::Duration;

use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, KnownOutcome, Outcome, Position, fen::Fen};

use super::{
    MoveCode,
    bytes::{Cursor, put_bytes, put_number},
};
use crate::{
    Eval, Game, Line, MAX_NESTING, Ply, Score, Tags,
    game::{after_null_move, playable},
};

/// A name here is stored as its place, so names may only be added at the end. The first are those that the index reads.
#[rustfmt::skip]
const TAG_NAMES: [&str; 36] = [
    "Event", "Date", "Round", "White", "Black", "WhiteElo", "BlackElo", "ECO", "Opening", "Variation", "UTCDate",
    "GameId", "Site", "EventDate", "WhiteTitle", "BlackTitle", "WhiteFideId", "BlackFideId", "WhiteTeam", "BlackTeam",
    "UTCTime", "WhiteRatingDiff", "BlackRatingDiff", "TimeControl", "Termination", "Variant", "EventType", "PlyCount",
    "Annotator", "Source", "SourceDate", "EventRounds", "EventCountry", "Board", "Link", "Time",
];
const READ_TAGS: usize = 12;
/// The name follows.
const OTHER_TAG: u8 = u8::MAX;

/// A record's first byte holds a place in this list, and the two flags below.
pub const RESULTS: [Outcome; 4] = [
    Outcome::Known(KnownOutcome::Decisive { winner: Color::White }),
    Outcome::Known(KnownOutcome::Draw),
    Outcome::Known(KnownOutcome::Decisive { winner: Color::Black }),
    Outcome::Unknown,
];
const CHESS960: u8 = 4;
const SET_UP: u8 = 8;

// What follows for an annotated ply.
const SECONDS: u8 = 1;
const MILLISECONDS: u8 = 2;
const CENTIPAWNS: u8 = 4;
const MATE: u8 = 8;
const DEPTH: u8 = 16;
const GLYPHS: u8 = 32;
const COMMENT: u8 = 64;
const VARIATIONS: u8 = 128;

pub fn write(game: &Game, record: &mut Vec<u8>, moves: &mut Vec<u8>) {
    let start = game.start();
    let is_usual = *start == Chess::new() && start.halfmoves() == 0 && start.fullmoves().get() == 1;
    let result = RESULTS.iter().position(|&result| result == game.result).expect("every result is listed") as u8;
    if is_usual && !game.is_chess960() {
        record.push(result);
    } else {
        record.push(result | SET_UP | if game.is_chess960() { CHESS960 } else { 0 });
        put_bytes(record, Fen::from_position(start, EnPassantMode::Legal).to_string().as_bytes());
    }
    put_number(record, game.tags.len() as u64);
    for (name, value) in game.tags.iter() {
        let first = name.as_bytes().first();
        match TAG_NAMES.iter().position(|known| known.as_bytes().first() == first && *known == name) {
            Some(place) => record.push(place as u8),
            None => {
                record.push(OTHER_TAG);
                put_bytes(record, name.as_bytes());
            }
        }
        put_bytes(record, value.as_bytes());
    }
    write_moves(game.main_line(), moves);
    write_notes(game.main_line(), record);
}

fn write_moves(line: &Line, out: &mut Vec<u8>) {
    out.extend(line.plies.iter().flat_map(|ply| MoveCode::new(ply.chess_move()).0.to_le_bytes()));
}

/// Each annotated ply comes after its distance from the one before, and a zero ends the line.
fn write_notes(line: &Line, out: &mut Vec<u8>) {
    put_bytes(out, line.comment_before.as_bytes());
    put_bytes(out, line.comment_after.as_bytes());
    let mut distance = 0;
    for ply in &line.plies {
        distance += 1;
        if ply.is_annotated() {
            put_number(out, std::mem::take(&mut distance));
            write_annotations(ply, out);
        }
    }
    out.push(0);
}

fn write_annotations(ply: &Ply, out: &mut Vec<u8>) {
    let flags = out.len();
    out.push(0);
    let mut put = |flag, number| {
        out[flags] |= flag;
        put_number(out, number);
    };
    match ply.clock.map(|clock| clock.as_millis() as u64) {
        Some(millis) if millis % 1000 == 0 => put(SECONDS, millis / 1000),
        Some(millis) => put(MILLISECONDS, millis),
        None => {}
    }
    if let Some(Eval { score, depth }) = ply.eval {
        let zigzag = |value: i32| u64::from((value << 1 ^ value >> 31) as u32);
        match score {
            Score::Centipawns(value) => put(CENTIPAWNS, zigzag(value)),
            Score::Mate(value) => put(MATE, zigzag(value)),
        }
        if let Some(depth) = depth {
            put(DEPTH, depth.into());
        }
    }
    for (flag, bytes) in [(GLYPHS, ply.glyphs()), (COMMENT, ply.comment().as_bytes())] {
        if !bytes.is_empty() {
            out[flags] |= flag;
            put_bytes(out, bytes);
        }
    }
    if !ply.variations().is_empty() {
        out[flags] |= VARIATIONS;
        put_number(out, ply.variations().len() as u64);
        for variation in ply.variations() {
            put_number(out, 2 * variation.plies.len() as u64);
            write_moves(variation, out);
            write_notes(variation, out);
        }
    }
}

/// The part of a record that identifies and indexes a game. A missing tag is empty.
pub struct Head<'a> {
    /// A place in [`RESULTS`].
    pub result: u8,
    /// Empty for the usual start.
    pub fen: &'a str,
    pub event: &'a [u8],
    pub date: &'a [u8],
    pub round: &'a [u8],
    pub players: [&'a [u8]; 2],
    pub ratings: [&'a [u8]; 2],
    pub eco: &'a [u8],
    pub opening: [&'a [u8]; 2],
    pub utc_date: &'a [u8],
    pub game_id: &'a [u8],
}

impl<'a> Head<'a> {
    pub fn read(record: &'a [u8]) -> Option<Head<'a>> {
        let mut cursor = Cursor(record);
        let flags = cursor.byte()?;
        let fen = if flags & SET_UP == 0 { "" } else { cursor.text()? };
        let mut values: [&[u8]; READ_TAGS] = Default::default();
        for _ in 0..cursor.number::<usize>()? {
            let place = match cursor.byte()? {
                OTHER_TAG => {
                    let name = cursor.bytes()?;
                    TAG_NAMES[..READ_TAGS].iter().position(|known| known.as_bytes().eq_ignore_ascii_case(name))
                }
                place => Some(usize::from(place)),
            };
            let value = cursor.bytes()?;
            if let Some(slot) = place.and_then(|place| values.get_mut(place))
                && !matches!(value, b"?" | b"????.??.??")
            {
                *slot = value;
            }
        }
        let [event, date, round, white, black, white_elo, black_elo, eco, name, variation, utc_date, game_id] = values;
        let (players, ratings, opening) = ([white, black], [white_elo, black_elo], [name, variation]);
        Some(Head { result: flags & 3, fen, event, date, round, players, ratings, eco, opening, utc_date, game_id })
    }
}

pub fn start_position(fen: &str, mode: CastlingMode) -> Option<Chess> {
    playable(fen.parse::<Fen>().ok()?.into_setup(), mode).ok()
}

/// Checks every move, so that damage cannot give a game that breaks the rules.
pub fn read(record: &[u8], moves: &[u8]) -> Option<Game> {
    let mut cursor = Cursor(record);
    let flags = cursor.byte()?;
    let mode = CastlingMode::from_chess960(flags & CHESS960 != 0);
    let start = if flags & SET_UP == 0 { Chess::new() } else { start_position(cursor.text()?, mode)? };
    let mut tags = Tags::with_usual_capacity();
    for _ in 0..cursor.number::<usize>()? {
        let name = match cursor.byte()? {
            OTHER_TAG => cursor.text()?,
            place => TAG_NAMES.get(usize::from(place))?,
        };
        tags.push(name, cursor.text()?);
    }
    let mut end = start.clone();
    let main_line = read_line(&mut cursor, moves, &mut end, 0)?;
    Some(Game { tags, result: RESULTS[usize::from(flags & 3)], start, end, main_line })
}

fn read_line(cursor: &mut Cursor<'_>, moves: &[u8], position: &mut Chess, depth: usize) -> Option<Line> {
    let (comment_before, comment_after) = (cursor.text()?.to_owned(), cursor.text()?.to_owned());
    let mut plies = Vec::with_capacity(moves.len() / 2);
    let mut annotated: usize = cursor.number()?;
    for code in MoveCode::all(moves) {
        let chess_move = match code {
            MoveCode::NULL => after_null_move(position).map(|_| None)?,
            code => Some(code.in_position(position)?),
        };
        let mut ply = Ply::new(chess_move);
        if plies.len() + 1 == annotated {
            read_annotations(cursor, &mut ply, position, depth)?;
            annotated = annotated.checked_add(cursor.number()?)?;
        }
        ply.play_on(position);
        plies.push(ply);
    }
    Some(Line { comment_before, plies, comment_after })
}

fn read_annotations(cursor: &mut Cursor<'_>, ply: &mut Ply, before: &Chess, depth: usize) -> Option<()> {
    let flags = cursor.byte()?;
    let has = |flag| flags & flag != 0;
    if has(SECONDS | MILLISECONDS) {
        let unit = if has(SECONDS) { Duration::from_secs } else { Duration::from_millis };
        ply.clock = Some(unit(cursor.number()?));
    }
    if has(CENTIPAWNS | MATE) {
        let zigzag: u32 = cursor.number()?;
        let value = (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32);
        let score = if has(MATE) { Score::Mate(value) } else { Score::Centipawns(value) };
        ply.eval = Some(Eval { score, depth: if has(DEPTH) { Some(cursor.number()?) } else { None } });
    }
    if has(GLYPHS) {
        cursor.bytes()?.iter().for_each(|&glyph| ply.add_glyph(glyph));
    }
    if has(COMMENT) {
        ply.add_comment(cursor.text()?);
    }
    if has(VARIATIONS) {
        for _ in 0..cursor.number::<usize>()? {
            let moves = cursor.bytes().filter(|_| depth <= MAX_NESTING)?;
            ply.add_variation(read_line(cursor, moves, &mut before.clone(), depth + 1)?);
        }
    }
    Some(())
}
