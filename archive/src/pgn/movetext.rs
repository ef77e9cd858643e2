//! Reads a game's moves, with their annotations and variations, up to its result.

use shakmaty::{Bitboard, Chess, Move, Outcome, Position, Role};

use super::{
    commands,
    error::{Cause, Fault, Omissions, Omitted},
    lexer::{Lexer, Token},
    notation::{self, ENGLISH, LOWER_CASE, Language, OTHER_LANGUAGES, Written},
    resolve, result, signs, words,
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
    /// What the last words suggest, for a game that gives no other result.
    pub presumed_result: Outcome,
    pub omissions: Omissions,
    pub lexer: Lexer<'a>,
}

/// A move that cannot be read may be in another language, so side lines are cut short only once no language fits all.
///
/// `plies` is working space that outlives the game, so that each line is allocated once, at its final size.
pub(super) fn read<'a>(
    lexer: Lexer<'a>,
    start: &Chess,
    result_tag: &str,
    plies: &mut Vec<Ply>,
) -> Result<Movetext<'a>, Fault> {
    let mut attempt = |language, cuts_side_lines| {
        plies.clear();
        let mut parser = Parser {
            lexer,
            language,
            cuts_side_lines,
            result_tag,
            plies,
            ply_count: 0,
            result: None,
            presumed_result: Outcome::Unknown,
            omissions: Vec::new(),
            has_foreign_letter: false,
        };
        let mut end = start.clone();
        let line = parser.line(&mut end, 0);
        let Parser { lexer, result, presumed_result, omissions, has_foreign_letter, .. } = parser;
        (line.map(|line| Movetext { line, end, result, presumed_result, omissions, lexer }), has_foreign_letter)
    };
    match in_any_language(|language| attempt(language, false)) {
        Err(fault) if may_be_another_language(&fault.cause) && lexer.text[lexer.at..fault.start].contains('(') => {
            in_any_language(|language| attempt(language, true))
        }
        whole => whole,
    }
}

/// Reads in English, or else in the one other language in which most of the game is legal. An attempt also says
/// whether it met a letter that English lacks.
fn in_any_language<'a>(
    mut attempt: impl FnMut(Language) -> (Result<Movetext<'a>, Fault>, bool),
) -> Result<Movetext<'a>, Fault> {
    let mut furthest = match attempt(ENGLISH).0 {
        Err(fault) if may_be_another_language(&fault.cause) => fault,
        english => return english,
    };
    let mut readings = Vec::new();
    let ambiguous = Cause::AmbiguousLanguage.at(furthest.start, furthest.end);
    for language in OTHER_LANGUAGES {
        match attempt(language) {
            // Without a foreign letter, an illegal rook move could pass for a French king's.
            (_, false) => {}
            (Ok(reading), _) => readings.push(reading),
            (Err(fault), _) if fault.start > furthest.start => furthest = fault,
            (Err(_), _) => {}
        }
    }
    let omitted = |reading: &Movetext<'_>| reading.omissions.iter().map(|(place, _)| place.len()).sum::<usize>();
    let least = readings.iter().map(omitted).min();
    readings.retain(|reading| Some(omitted(reading)) == least);
    let best = readings.pop().ok_or(furthest)?;
    if readings.iter().all(|other| other.line == best.line) { Ok(best) } else { Err(ambiguous) }
}

fn may_be_another_language(cause: &Cause) -> bool {
    matches!(cause, Cause::UnknownToken | Cause::IllegalMove | Cause::AmbiguousMove | Cause::MissingPromotion)
}

struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    language: Language,
    cuts_side_lines: bool,
    result_tag: &'b str,
    /// The plies of every open line, outermost first.
    plies: &'b mut Vec<Ply>,
    ply_count: usize,
    result: Option<Outcome>,
    presumed_result: Outcome,
    omissions: Omissions,
    has_foreign_letter: bool,
}

/// The state of a line that is being read.
struct OpenLine {
    /// Where its plies start in the parser's.
    base: usize,
    comment_before: String,
    /// A position of the line, which is brought forward only when a variation needs it, and its place in the plies.
    known: (Chess, usize),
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
        let mut line = OpenLine { base, comment_before: String::new(), known: (position.clone(), base), depth };
        loop {
            while is_english && let Some((written, after)) = self.lexer.common_move() {
                // Whatever is wrong with it is dealt with below.
                let Ok(found) = resolve::normal(position, written) else { break };
                self.lexer = after;
                self.play(Some(found), position)?;
            }
            match self.lexer.next() {
                Token::Word(word) => {
                    if let Err(fault) = self.word(word, position, &mut line) {
                        self.omit(fault, &mut line)?;
                    }
                    if self.result.is_some() {
                        break;
                    }
                }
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
    fn play(&mut self, found: Option<Move>, position: &mut Chess) -> Result<(), Fault> {
        self.ply_count += 1;
        if self.ply_count > MAX_PLIES {
            return Err(self.fault(Cause::TooManyMoves));
        }
        match found {
            Some(found) => position.play_unchecked(found),
            None => *position = after_null_move(position).ok_or_else(|| self.fault(Cause::IllegalMove))?,
        }
        self.plies.push(Ply::new(found));
        Ok(())
    }

    fn word(&mut self, word: &str, position: &mut Chess, line: &mut OpenLine) -> Result<(), Fault> {
        if let Some(outcome) = result::parse(word).or_else(|| self.forfeit(word, position)) {
            // A variation that quotes another game may end with that game's result.
            if line.depth == 0 {
                self.result = Some(outcome)
            } else {
                self.comment(word, line)
            }
            return Ok(());
        }
        let is_unread = || notation::parse(word, LOWER_CASE).is_none();
        let in_lower_case = (self.language == LOWER_CASE && is_unread()).then(|| word.to_ascii_lowercase());
        let spelled = in_lower_case.as_deref().unwrap_or(word);
        let mut rest = word;
        if let Some((written, signs)) = notation::parse(spelled, self.language) {
            if !matches!(signs, "" | "+" | "#") && !signs::read(signs, |_| {}) {
                return Err(self.fault(Cause::UnknownToken));
            }
            let found = self.resolve(spelled, written, position).map_err(|cause| self.fault(cause))?;
            self.has_foreign_letter |=
                self.language != ENGLISH && notation::parse(word, ENGLISH).is_none_or(|(_, rest)| rest != signs);
            self.play(found, position)?;
            rest = signs;
        } else if is_rule(word) {
            return Ok(());
        } else if line.depth == 0
            && let Some(ending) = words::ending(&mut self.lexer, position)
        {
            self.comment(ending.text, line);
            self.result = Some(if ending.is_presumed { Outcome::Unknown } else { ending.outcome });
            self.presumed_result = ending.outcome;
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

    /// Keeps the text from a fault to the end of its line as a comment, if the game stands without it.
    #[cold]
    fn omit(&mut self, fault: Fault, line: &mut OpenLine) -> Result<(), Fault> {
        let from_fault = Lexer::new(self.lexer.text, fault.start);
        let omitted = match line.depth {
            _ if !may_be_another_language(&fault.cause) => None,
            0 if !self.plies.is_empty() => {
                end_of_centred_kings(from_fault, self.language).map(|end| (end, Omitted::KingsInCentre))
            }
            1.. if self.cuts_side_lines => end_of_side_line(from_fault).map(|end| (end, Omitted::SideLine)),
            _ => None,
        };
        let Some((end, kind)) = omitted else { return Err(fault) };
        self.lexer.at = end;
        self.comment(&self.lexer.text[fault.start..end].replace('{', "("), line);
        self.omissions.push((fault.start..end, kind));
        Ok(())
    }

    fn resolve(&self, word: &str, written: Written, position: &Chess) -> Result<Option<Move>, Cause> {
        let normal = match written {
            Written::Null => return Ok(None),
            Written::Castle(side) => return resolve::castle(position, side).map(Some),
            Written::Files(from, to) => return resolve::by_files(position, from, to).map(Some),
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
        let (before_last_move, at) = &mut line.known;
        let last = self.plies.len() - 1;
        self.plies[std::mem::replace(at, last)..last].iter().for_each(|ply| ply.play_on(before_last_move));
        let variation = self.line(&mut before_last_move.clone(), line.depth + 1)?;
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

/// Where the bracket is that closes the line.
fn end_of_side_line(mut lexer: Lexer<'_>) -> Option<usize> {
    let mut depth = 0;
    loop {
        match lexer.next() {
            Token::Open => depth += 1,
            Token::Close if depth == 0 => return Some(lexer.start),
            Token::Close => depth -= 1,
            Token::Tag | Token::End | Token::UnclosedComment => return None,
            Token::Number | Token::Word(_) | Token::Comment(_) => {}
        }
    }
}

/// Where the moves end, if all that is left of the game is a king, or both, going to the centre.
fn end_of_centred_kings(mut lexer: Lexer<'_>, language: Language) -> Option<usize> {
    let is_centred_king = |word| {
        matches!(notation::parse(word, language), Some((Written::Normal(written), _))
            if written.role == Some(Role::King) && Bitboard::CENTER.contains(written.to))
    };
    let (mut kings, mut end) = (0, None);
    loop {
        match lexer.next() {
            Token::Word(word) if kings < 2 && is_centred_king(word) => (kings, end) = (kings + 1, Some(lexer.at)),
            Token::Number | Token::Comment(_) => end = end.map(|_| lexer.at),
            Token::Word(word) if result::parse(word).is_some() => return end,
            Token::Tag | Token::End => return end,
            _ => return None,
        }
    }
}

/// Whether the last token is `1.` after a blank line, which starts a game that has no tags.
fn restarts_numbering(lexer: Lexer<'_>) -> bool {
    let blanks = || lexer.text[..lexer.start].bytes().rev().take_while(u8::is_ascii_whitespace);
    is_first_number(lexer) && blanks().filter(|&byte| byte == b'\n').count() > 1
}

/// Whether the last token, a move number, is 1.
pub(super) fn is_first_number(lexer: Lexer<'_>) -> bool {
    matches!(
        lexer.text.as_bytes()[lexer.start..lexer.at],
        [b'1', b'.' | b')' | b':'] | [b'(' | b'0', b'1', b'.' | b')']
    )
}

/// A row of dashes or the like, drawn between games, or one dash between White's move and Black's.
fn is_rule(word: &str) -> bool {
    (word.len() > 2 && word.bytes().all(|byte| b"-=_*".contains(&byte)))
        || word.strip_prefix(result::is_dash) == Some("")
}
