//! Reads a game's tag section, and finds where it ends when no moves follow.

use std::borrow::Cow;

use memchr::memchr;
use shakmaty::Outcome;

use super::{
    error::{Cause, Fault, Omissions, Omitted},
    lexer::{Lexer, Token},
    notation::looks_like_move,
    result,
    tag_pair::{self, TagPair},
};
use crate::{
    Tags,
    game::append_comment,
    tags::{KNOWN_NAMES, known_index},
};

/// How far to look for the end of a line that may be a damaged tag.
const LONGEST_USUAL_TAG: usize = 512;

/// A tag's value with the place of the pair in the text.
pub(super) struct Placed<'a> {
    pub value: Cow<'a, str>,
    start: usize,
    end: usize,
}

impl Placed<'_> {
    pub fn fault(&self, cause: Cause) -> Fault {
        cause.at(self.start, self.end)
    }
}

pub(super) struct Header<'a> {
    pub tags: Tags,
    /// Comments among the tags.
    pub comment: String,
    /// The first fault. Reading goes on after it, so that the remaining tags do not pass for another game.
    pub fault: Option<Fault>,
    /// The lines that are no tags, and have joined the comment.
    pub omissions: Omissions,
    known: [Option<Placed<'a>>; KNOWN_NAMES.len()],
}

/// A blank line or a comment among tags. It proves to be the end of a game if a tag from before it comes again.
#[derive(Clone, Copy)]
struct Gap {
    end: usize,
    tags: usize,
    comment: usize,
}

/// Whether the lexer is at a line of text, not of moves, that a tag follows.
fn is_stray_line_among_tags(lexer: Lexer<'_>) -> bool {
    let is_prose =
        || matches!(lexer.peek(), Token::Word(word) if !looks_like_move(word) && word.starts_with(char::is_alphabetic));
    let next_line = short_line(lexer).map(|line| lexer.rest()[line.len() + 1..].trim_ascii_start());
    next_line.is_some_and(tag_pair::starts) && is_prose()
}

/// Whether the lexer is at a tag pair that has lost its opening bracket.
pub(super) fn lacks_bracket(lexer: Lexer<'_>) -> bool {
    short_line(lexer).is_some_and(|line| {
        line.trim_ascii_end().ends_with(b"\"]") && !line.iter().any(|byte| matches!(byte, b'[' | b'{' | b';' | b'%'))
    })
}

/// Whether the lexer is at a tag of the roster that has lost its quotes. Any other name may be a title's first word.
pub(super) fn lacks_quotes(lexer: Lexer<'_>) -> bool {
    let line = short_line(lexer).filter(|line| line.starts_with(b"[")).and_then(|line| str::from_utf8(line).ok());
    line.and_then(tag_pair::parse_damaged).is_some_and(|pair| known_index(pair.name).is_some())
}

/// The rest of the line, unless it is too long for a tag. The bound keeps a file of one line from being read often.
fn short_line(lexer: Lexer<'_>) -> Option<&[u8]> {
    let rest = lexer.rest();
    Some(&rest[..memchr(b'\n', &rest[..rest.len().min(LONGEST_USUAL_TAG)])?])
}

impl<'a> Header<'a> {
    pub fn read(lexer: &mut Lexer<'a>) -> Header<'a> {
        let tags = Tags::with_usual_capacity();
        let mut header =
            Header { tags, comment: String::new(), fault: None, omissions: Vec::new(), known: Default::default() };
        let (mut gap, has_tags) = (None, lexer.rest().starts_with(b"["));
        while lexer.rest().starts_with(b"[") || lacks_bracket(*lexer) || (has_tags && is_stray_line_among_tags(*lexer))
        {
            let start = lexer.at;
            let rest = &lexer.text[start..];
            let line = || rest.split('\n').next().unwrap_or_default();
            if let Some(pair) = tag_pair::parse(rest).or_else(|| tag_pair::parse_damaged(line())) {
                let index = known_index(pair.name);
                if let Some(next_game) = index.and_then(|index| header.next_game(index, start, gap)) {
                    header.forget_from(next_game);
                    lexer.at = next_game.end;
                    break;
                }
                lexer.at += pair.len;
                header.add(pair, index, start);
            } else {
                lexer.at += line().len();
                header.omit(line(), start);
            }
            let after_blank_line = lexer.skip_blanks() > 1;
            if header.skip_comments_before_tag(lexer) || after_blank_line {
                gap = Some(header.gap_at(lexer.at));
            }
        }
        header
    }

    pub fn get(&self, name: &str) -> Option<&Placed<'a>> {
        self.known[known_index(name)?].as_ref().filter(|tag| !tag.value.trim().is_empty())
    }

    pub fn result(&self) -> Outcome {
        self.get("Result").map_or(Outcome::Unknown, |tag| result::parse_loosely(tag.value.trim()))
    }

    fn gap_at(&self, end: usize) -> Gap {
        Gap { end, tags: self.tags.len(), comment: self.comment.len() }
    }

    /// Where the next game starts, if the known tag at `start` belongs to it.
    fn next_game(&self, index: usize, start: usize, gap: Option<Gap>) -> Option<Gap> {
        let earlier = self.known[index].as_ref()?;
        let opens_games = KNOWN_NAMES[index] == "Event" && self.tags.len() > 1;
        gap.filter(|gap| earlier.start < gap.end).or_else(|| opens_games.then(|| self.gap_at(start)))
    }

    fn forget_from(&mut self, gap: Gap) {
        self.tags.truncate(gap.tags);
        self.comment.truncate(gap.comment);
        self.fault.take_if(|fault| fault.start >= gap.end);
        self.omissions.retain(|(place, _)| place.start < gap.end);
        for tag in &mut self.known {
            tag.take_if(|tag| tag.start >= gap.end);
        }
    }

    fn add(&mut self, pair: TagPair<'a>, index: Option<usize>, start: usize) {
        let tag = Placed { value: pair.value, start, end: start + pair.len };
        let Some(index) = index else { return self.tags.push_standard(pair.name, &tag.value) };
        match &self.known[index] {
            Some(earlier) if earlier.value == tag.value => {}
            Some(_) => _ = self.fault.get_or_insert(tag.fault(Cause::ConflictingTag)),
            None => {
                self.tags.push_standard(KNOWN_NAMES[index], &tag.value);
                self.known[index] = Some(tag);
            }
        }
    }

    /// The game stands without the line, unless it may have held the start position or the first moves.
    fn omit(&mut self, line: &str, start: usize) {
        let end = start + line.len();
        let is_needed = |word: &str| ["FEN", "Variant"].contains(&word) || looks_like_move(word);
        if line.split(|c: char| !c.is_alphanumeric()).any(is_needed) || line.len() > LONGEST_USUAL_TAG {
            self.fault.get_or_insert(Cause::MalformedTag.at(start, end));
        } else if line.contains(char::is_alphanumeric) {
            append_comment(&mut self.comment, line);
            self.omissions.push((start..end, Omitted::Tag));
        }
    }

    fn skip_comments_before_tag(&mut self, lexer: &mut Lexer<'a>) -> bool {
        if !matches!(lexer.rest().first(), Some(b'{' | b';' | b'%' | b',')) {
            return false;
        }
        let (mut ahead, kept) = (*lexer, self.comment.len());
        loop {
            match ahead.next() {
                Token::Comment(text) => append_comment(&mut self.comment, text),
                Token::Tag => {
                    *lexer = ahead;
                    return true;
                }
                _ => {
                    self.comment.truncate(kept);
                    return false;
                }
            }
        }
    }
}
