//! Finds the games in a chunk of text, and puts each together from its tags and moves.

use std::ops::Range;

use memchr::memchr_iter;
use shakmaty::{Outcome, Position};

use super::{
    Omission, Rejection,
    error::{Cause, Fault, Omissions},
    header::{self, Header},
    lexer::{Lexer, Token},
    movetext::{self, Movetext},
    notation::looks_like_move,
    result, setup, tag_pair,
};
use crate::{Game, Line, MAX_GAME_BYTES, MAX_NOTE_BYTES, Ply, game::append_comment};

/// Enough of a token to recognise it by; a FEN tag fits.
const MAX_TOKEN_CHARS: usize = 100;

/// A title may name an opening by its first moves. With this many move numbers, the line holds a game.
const MOVE_NUMBERS_OF_A_GAME: usize = 4;

/// Some whole games as text. Iterating over it parses them, and can be done on any thread.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(super) text: String,
    pub(super) lines_before: u64,
    pub(super) ends_input: bool,
}

impl Chunk {
    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    /// Whether it holds a game, good or bad.
    pub fn has_game(&self) -> bool {
        find_start(Lexer::new(&self.text, 0)).is_some()
    }
}

impl From<String> for Chunk {
    /// The text must have `\n` line ends.
    fn from(text: String) -> Chunk {
        Chunk { text, lines_before: 0, ends_input: true }
    }
}

impl IntoIterator for Chunk {
    type Item = <Games as Iterator>::Item;
    type IntoIter = Games;

    fn into_iter(self) -> Games {
        Games::new(self)
    }
}

/// The games of one [`Chunk`].
pub struct Games {
    chunk: Chunk,
    at: usize,
    /// Lines are counted only for rejections, and only up to this offset so far.
    counted_to: usize,
    plies: Vec<Ply>,
    omissions: Vec<Omission>,
}

impl Games {
    pub(super) fn new(chunk: Chunk) -> Games {
        Games { chunk, at: 0, counted_to: 0, plies: Vec::new(), omissions: Vec::new() }
    }

    /// What was left out of the latest game.
    pub fn omissions(&self) -> &[Omission] {
        &self.omissions
    }

    fn line_of(&mut self, offset: usize) -> u64 {
        self.chunk.lines_before +=
            memchr_iter(b'\n', &self.chunk.text.as_bytes()[self.counted_to..offset]).count() as u64;
        self.counted_to = offset;
        self.chunk.lines_before + 1
    }

    fn token(&self, place: Range<usize>) -> String {
        let text = self.chunk.text[place].chars().take_while(|&c| c != '\n');
        // Control characters would act on the terminal that shows the message.
        text.take(MAX_TOKEN_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }

    fn rejection(&mut self, game_start: usize, fault: Fault) -> Rejection {
        let (game_line, token) = (self.line_of(game_start), self.token(fault.start..fault.end));
        Rejection { game_line, line: self.line_of(fault.start), token, cause: fault.cause }
    }
}

impl Iterator for Games {
    type Item = Result<Game, Rejection>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut lexer = Lexer::new(&self.chunk.text, self.at);
        self.at = self.chunk.text.len();
        let (start, game) = next_game(&mut lexer, self.chunk.ends_input, &mut self.plies)?;
        self.at = lexer.at;
        self.omissions.clear();
        let (game, omissions) = match game {
            Ok(read) => read,
            Err(fault) => return Some(Err(self.rejection(start, fault))),
        };
        for (place, kind) in omissions {
            let line = self.line_of(place.start);
            self.omissions.push(Omission { line, token: self.token(place), kind });
        }
        Some(Ok(game))
    }
}

/// Where the last game in `text` lies.
pub(super) fn last_game(text: &str) -> Option<Range<usize>> {
    let (mut lexer, mut plies) = (Lexer::new(text, 0), Vec::new());
    std::iter::from_fn(|| next_game(&mut lexer, false, &mut plies).map(|(start, _)| start..lexer.at)).last()
}

type Read = Result<(Game, Omissions), Fault>;

/// The next game and its offset. Good or bad, the lexer is left after it.
fn next_game(lexer: &mut Lexer<'_>, ends_input: bool, plies: &mut Vec<Ply>) -> Option<(usize, Read)> {
    let start = find_start(*lexer)?;
    lexer.at = start;
    let mut header = Header::read(lexer);
    let moves_start = lexer.at;
    if !header.tags.is_within_limits() {
        header.fault = Some(Cause::TooManyTags.at(start, moves_start));
    }
    let mut game = read_game(header, lexer, ends_input, plies);
    if let Err(fault) = &game {
        lexer.at = moves_start;
        skip_moves(lexer, fault.start);
    }
    if lexer.at - start > MAX_GAME_BYTES {
        game = Err(Cause::TooLarge.at(start, lexer.at));
    } else if lexer.at - start > MAX_NOTE_BYTES
        && game.as_ref().is_ok_and(|(game, _)| game.main_line.note_bytes() > MAX_NOTE_BYTES)
    {
        game = Err(Cause::TooManyNotes.at(start, lexer.at));
    }
    Some((start, game))
}

/// Passes titles and other text between games, up to a tag or the first move of a game that has no tags.
fn find_start(mut lexer: Lexer<'_>) -> Option<usize> {
    let mut comments_start = None;
    // The first move number in a line of other text, and how many the line has.
    let mut numbers: Option<(usize, usize)> = None;
    let mut opens_line = true;
    loop {
        if lexer.skip_blanks() > 0 {
            (opens_line, numbers) = (true, None);
        }
        if opens_line
            && !tag_pair::starts(lexer.rest())
            && (header::lacks_bracket(lexer) || header::lacks_quotes(lexer))
        {
            return Some(lexer.at);
        }
        let token = lexer.next();
        let is_move = match token {
            Token::End => return None,
            Token::Tag => return Some(lexer.at),
            Token::Comment(_) => {
                comments_start.get_or_insert(lexer.start);
                continue;
            }
            Token::Number => matches!(next_but_comments(lexer), Token::Word(word) if looks_like_move(word)),
            Token::Word(word) => opens_line && looks_like_move(word) && goes_on_like_a_game(lexer),
            _ => false,
        };
        if is_move && opens_line {
            return Some(comments_start.unwrap_or(lexer.start));
        }
        if is_move {
            let (first, count) = numbers.get_or_insert((lexer.start, 0));
            *count += 1;
            if *count == MOVE_NUMBERS_OF_A_GAME {
                return Some(*first);
            }
        }
        (opens_line, comments_start) = (false, None);
    }
}

fn next_but_comments(mut lexer: Lexer<'_>) -> Token<'_> {
    loop {
        match lexer.next() {
            Token::Comment(_) => {}
            token => return token,
        }
    }
}

/// Tells an unnumbered first move from a title such as "b3 hall".
fn goes_on_like_a_game(lexer: Lexer<'_>) -> bool {
    match lexer.peek() {
        Token::Word(word) => looks_like_move(word) || result::parse(word).is_some() || word.starts_with('$'),
        Token::Tag => false,
        _ => true,
    }
}

/// Passes a bad game's moves, up to the next tag or, after the fault, a result that ends a line or comes before `1.`.
fn skip_moves(lexer: &mut Lexer<'_>, fault_start: usize) {
    let ends_game = |mut lexer: Lexer<'_>| lexer.skip_blanks() > 0 || lexer.rest().starts_with(b"1.");
    loop {
        match lexer.next() {
            Token::Tag | Token::End => return,
            Token::Word(word) if lexer.start >= fault_start && result::parse(word).is_some() && ends_game(*lexer) => {
                return;
            }
            _ => {}
        }
    }
}

fn read_game<'a>(mut header: Header<'a>, lexer: &mut Lexer<'a>, ends_input: bool, plies: &mut Vec<Ply>) -> Read {
    if let Some(fault) = header.fault.take() {
        return Err(fault);
    }
    let start = setup::start_position(&header)?;
    let result_tag = header.get("Result").map_or("", |tag| tag.value.trim());
    let moves = movetext::read(*lexer, &start, result_tag, plies)?;
    if moves.result.is_none() && is_cut_off(&header, &moves, ends_input) {
        let before = moves.lexer.text[..moves.lexer.at].trim_ascii_end();
        return Err(Cause::CutOff.at(before.rfind([' ', '\n']).map_or(0, |at| at + 1), before.len()));
    }
    if let Some((place, _)) = header.omissions.first().filter(|_| moves.result.is_none() && moves.line.plies.is_empty())
    {
        // The file may have been cut off here.
        return Err(Cause::MalformedTag.at(place.start, place.end));
    }
    let Movetext { mut line, end, result: marker, presumed_result, omissions, lexer: after_moves } = moves;
    header.omissions.extend(omissions);
    *lexer = after_moves;
    let mut result = header.result();
    if let Some(marker) = marker {
        result = agreed(result, marker, lexer)?;
        if result::parse_forfeit(lexer.token_text()).is_some() && header.tags.get("OriginalResult").is_none() {
            header.tags.push("OriginalResult", lexer.token_text());
        }
        result = read_afterword(lexer, result, &mut line)?;
    }
    if !result.is_known() {
        result = presumed_result;
    }
    if !header.comment.is_empty() {
        append_comment(&mut header.comment, &line.comment_before);
        line.comment_before = header.comment;
    }
    Ok((Game { tags: header.tags, result, start, end, main_line: line }, header.omissions))
}

/// People leave out the result after the moves, so its absence alone is no sign of a broken download.
fn is_cut_off(header: &Header<'_>, moves: &Movetext<'_>, ends_input: bool) -> bool {
    let plies = moves.line.plies.len();
    let promised = header.tags.get("PlyCount").and_then(|count| count.parse::<usize>().ok());
    let stops_in_line = ends_input && moves.lexer.rest().is_empty() && !moves.lexer.text.ends_with('\n');
    let is_short = promised.map_or(stops_in_line && header.result().is_known(), |promised| plies < promised);
    plies > 0 && is_short && !moves.end.is_game_over()
}

/// Joins the result known so far with the one that the lexer has just passed. `*` yields to a real result.
fn agreed(known: Outcome, marker: Outcome, lexer: &Lexer<'_>) -> Result<Outcome, Fault> {
    if known.is_known() && marker.is_known() && known != marker {
        return Err(Cause::ConflictingResult(known.to_string()).at(lexer.start, lexer.at));
    }
    Ok(if known.is_known() { known } else { marker })
}

/// Keeps comments that follow the result closely, and makes sure that the game does not go on. The result may be
/// given again, as it is after words.
fn read_afterword(lexer: &mut Lexer<'_>, mut result: Outcome, line: &mut Line) -> Result<Outcome, Fault> {
    loop {
        let mut ahead = *lexer;
        let line_ends = ahead.skip_blanks();
        let is_result =
            || matches!(ahead.peek(), Token::Word(word) if result::parse(word).is_some_and(|said| said.is_known()));
        let follows_words = || lexer.token_text().starts_with(char::is_alphabetic);
        if line_ends > 1 || (line_ends == 1 && !ahead.rest().starts_with(b"{") && !(follows_words() && is_result())) {
            return Ok(result);
        }
        match ahead.next() {
            Token::Comment(text) => match line.plies.last_mut() {
                Some(ply) => movetext::comment_on(ply, text),
                None => append_comment(&mut line.comment_before, text),
            },
            Token::Word(word) if let Some(marker) = result::parse(word).or_else(|| result::parse_forfeit(word)) => {
                result = agreed(result, marker, &ahead)?;
            }
            Token::Word(word) if looks_like_move(word) => return Err(Cause::MovesAfterResult.at(ahead.start, ahead.at)),
            Token::Number
                if !movetext::is_first_number(ahead)
                    && matches!(ahead.peek(), Token::Word(word) if looks_like_move(word)) =>
            {
                return Err(Cause::MovesAfterResult.at(ahead.start, ahead.at));
            }
            _ => return Ok(result),
        }
        *lexer = ahead;
    }
}
