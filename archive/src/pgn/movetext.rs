//! Reads a game's moves, with their annotations and variations, up to its result.

use shakmaty::{Chess, Move, Outcome, Position};

use super::{
    commands,
    error::{Cause, Fault},
    lexer::{Lexer, Token},
    notation::{self, ENGLISH, LOWER_CASE, Language, OTHER_LANGUAGES, Written},
    resolve, result, signs,
};
use crate::{
    Line, MAX_NESTING, MAX_PLIES, Ply,
    game::{after_null_move, append_comment},
};

pub(super) struct Movetext<'a> {
    pub line: Line,
    pub end: Chess,
    /// The result after the moves, if there is one. It is then the lexer's last token.
    pub result: Option<Outcome>,
    pub lexer: Lexer<'a>,
}

/// Reads in English, or else in the one other language in which the whole game is legal.
///
/// `plies` is working space that outlives the game, so that each line is allocated once, at its final size.
pub(super) fn read<'a>(
    lexer: Lexer<'a>,
    start: &Chess,
    result_tag: &str,
    plies: &mut Vec<Ply>,
) -> Result<Movetext<'a>, Fault> {
    let mut attempt = |language| {
        plies.clear();
        let mut parser =
            Parser { lexer, language, result_tag, plies, ply_count: 0, result: None, has_foreign_letter: false };
        let mut end = start.clone();
        let line = parser.line(&mut end, 0);
        (line.map(|line| Movetext { line, end, result: parser.result, lexer: parser.lexer }), parser.has_foreign_letter)
    };
    let mut furthest = match attempt(ENGLISH).0 {
        Err(fault) if may_be_another_language(&fault.cause) => fault,
        english => return english,
    };
    let mut found: Option<Movetext<'a>> = None;
    let ambiguous = Cause::AmbiguousLanguage.at(furthest.start, furthest.end);
    for language in OTHER_LANGUAGES {
        match attempt(language) {
            // Without a foreign letter, an illegal rook move could pass for a French king's.
            (_, false) => {}
            (Ok(other), _) if found.as_ref().is_some_and(|found| found.line != other.line) => return Err(ambiguous),
            (Ok(other), _) => found = Some(other),
            (Err(fault), _) if fault.start > furthest.start => furthest = fault,
            (Err(_), _) => {}
        }
    }
    found.ok_or(furthest)
}

fn may_be_another_language(cause: &Cause) -> bool {
    matches!(cause, Cause::UnknownToken | Cause::IllegalMove | Cause::AmbiguousMove | Cause::MissingPromotion)
}

struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    language: Language,
    result_tag: &'b str,
    /// The plies of every open line, outermost first.
    plies: &'b mut Vec<Ply>,
    ply_count: usize,
    result: Option<Outcome>,
    has_foreign_letter: bool,
}

/// The state of a line that is being read.
struct OpenLine {
    /// Where its plies start in the parser's.
    base: usize,
    comment_before: String,
    before_last_move: Chess,
    depth: usize,
}

impl<'a> Parser<'a, '_> {
    fn fault(&self, cause: Cause) -> Fault {
        cause.at(self.lexer.start, self.lexer.at)
    }

    fn line(&mut self, position: &mut Chess, depth: usize) -> Result<Line, Fault> {
        let opening = self.lexer;
        let is_english = self.language == ENGLISH;
        let base = self.plies.len();
        let mut line = OpenLine { base, comment_before: String::new(), before_last_move: position.clone(), depth };
        loop {
            match self.lexer.next() {
                Token::Word(word) => match notation::parse_common(word).filter(|_| is_english) {
                    Some(written) => {
                        let found = resolve::normal(position, written).map_err(|cause| self.fault(cause))?;
                        self.play(Some(found), position, &mut line)?;
                    }
                    None => {
                        self.uncommon_word(word, position, &mut line)?;
                        if self.result.is_some() {
                            break;
                        }
                    }
                },
                Token::Number if depth == 0 && self.plies.len() > 1 && restarts_numbering(self.lexer) => {
                    self.lexer.at = self.lexer.start;
                    break;
                }
                Token::Number => {}
                Token::Comment(text) => self.comment(text, &mut line),
                Token::UnclosedComment => return Err(self.fault(Cause::UnclosedComment)),
                Token::Open => self.variation(&mut line)?,
                Token::Close if depth == 0 => return Err(self.fault(Cause::UnopenedVariation)),
                Token::Tag | Token::End if depth > 0 => {
                    return Err(Cause::UnclosedVariation.at(opening.start, self.lexer.at));
                }
                Token::Close | Token::Tag | Token::End => break,
            }
        }
        let plies = self.plies.drain(base..).collect();
        Ok(Line { comment_before: line.comment_before, plies, comment_after: String::new() })
    }

    #[inline(always)]
    fn play(&mut self, found: Option<Move>, position: &mut Chess, line: &mut OpenLine) -> Result<(), Fault> {
        self.ply_count += 1;
        if self.ply_count > MAX_PLIES {
            return Err(self.fault(Cause::TooManyMoves));
        }
        line.before_last_move.clone_from(position);
        match found {
            Some(found) => position.play_unchecked(found),
            None => *position = after_null_move(position).ok_or_else(|| self.fault(Cause::IllegalMove))?,
        }
        self.plies.push(Ply::new(found));
        Ok(())
    }

    fn uncommon_word(&mut self, word: &str, position: &mut Chess, line: &mut OpenLine) -> Result<(), Fault> {
        if let Some(outcome) = result::parse(word).or_else(|| self.forfeit(word, position)) {
            // A variation that quotes another game may end with that game's result.
            if line.depth == 0 {
                self.result = Some(outcome)
            } else {
                self.comment(word, line)
            }
            return Ok(());
        }
        let mut rest = word;
        if let Some((written, signs)) = notation::parse(word, self.language) {
            if !matches!(signs, "" | "+" | "#") && !signs::read(signs, |_| {}) {
                return Err(self.fault(Cause::UnknownToken));
            }
            let found = self.resolve(word, written, position).map_err(|cause| self.fault(cause))?;
            self.has_foreign_letter |=
                self.language != ENGLISH && notation::parse(word, ENGLISH).is_none_or(|(_, rest)| rest != signs);
            self.play(found, position, line)?;
            rest = signs;
        } else if is_rule(word) {
            return Ok(());
        }
        let is_known = match self.plies[line.base..].last_mut() {
            Some(ply) => signs::read(rest, |glyph| ply.add_glyph(glyph)),
            None => {
                // With no move to belong to, a glyph is kept as text.
                append_comment(&mut line.comment_before, rest);
                signs::read(rest, |_| {})
            }
        };
        if is_known { Ok(()) } else { Err(self.fault(Cause::UnknownToken)) }
    }

    fn resolve(&self, word: &str, written: Written, position: &Chess) -> Result<Option<Move>, Cause> {
        let normal = match written {
            Written::Null => return Ok(None),
            Written::Castle(side) => return resolve::castle(position, side).map(Some),
            Written::Normal(normal) => normal,
        };
        let found = resolve::normal(position, normal);
        if self.language == LOWER_CASE
            && word.starts_with('b')
            && let Some((from_b_file, _)) = notation::squares(None, word, LOWER_CASE)
            && let Ok(other) = resolve::normal(position, from_b_file)
        {
            return if found.is_ok_and(|found| found != other) { Err(Cause::AmbiguousMove) } else { Ok(Some(other)) };
        }
        found.map(Some)
    }

    /// `0-0` and `-/+` are results only in place of all moves, or as the last word where the tag says the same.
    fn forfeit(&self, word: &str, position: &Chess) -> Option<Outcome> {
        let outcome = result::parse_forfeit(word)?;
        let next = self.lexer.peek();
        let is_last = matches!(next, Token::Tag | Token::End);
        let may_castle = || word == "0-0" && resolve::castle(position, shakmaty::CastlingSide::KingSide).is_ok();
        let stands_alone = self.plies.is_empty() && (is_last || next == Token::Word(word)) && !may_castle();
        (stands_alone || (is_last && word == self.result_tag)).then_some(outcome)
    }

    fn comment(&mut self, text: &str, line: &mut OpenLine) {
        match self.plies[line.base..].last_mut() {
            Some(ply) => comment_on(ply, text),
            None => append_comment(&mut line.comment_before, text),
        }
    }

    fn variation(&mut self, line: &mut OpenLine) -> Result<(), Fault> {
        if line.depth == MAX_NESTING {
            return Err(self.fault(Cause::TooDeep));
        }
        if self.plies.len() == line.base {
            return Err(self.fault(Cause::VariationBeforeMove));
        }
        let variation = self.line(&mut line.before_last_move.clone(), line.depth + 1)?;
        if variation.plies.is_empty() {
            self.comment(&variation.comment_before, line);
        } else if let Some(ply) = self.plies.last_mut() {
            ply.add_variation(variation);
        }
        Ok(())
    }
}

/// Adds a comment that follows `ply` or its last variation.
pub(super) fn comment_on(ply: &mut Ply, text: &str) {
    match ply.last_variation_mut() {
        Some(variation) => append_comment(&mut variation.comment_after, text),
        None => commands::read_comment(text, ply),
    }
}

/// Whether the last token is `1.` after a blank line, which starts a game that has no tags.
fn restarts_numbering(lexer: Lexer<'_>) -> bool {
    let blanks = || lexer.text[..lexer.start].bytes().rev().take_while(u8::is_ascii_whitespace);
    lexer.at - lexer.start == 2 && lexer.token_text() == "1." && blanks().filter(|&byte| byte == b'\n').count() > 1
}

/// A row of dashes or the like, drawn between games.
fn is_rule(word: &str) -> bool {
    word.len() > 2 && word.bytes().all(|byte| b"-=_*".contains(&byte))
}
