//! Splits PDN into tokens. It never fails: what it does not know is a word.

use super::Outcome;

const MARKS: [(&str, u8); 6] = [("!!", 3), ("??", 4), ("!?", 5), ("?!", 6), ("!", 1), ("?", 2)];
const SEPARATORS: [char; 6] = ['-', '–', 'x', 'X', '×', ':'];
/// Stands for the mark of a forced move, a star right after it.
const FORCED: u8 = 7;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Tag(&'a str, String),
    /// Numbers with separators between them.
    Move(&'a str),
    MoveNumber,
    Comment(&'a str),
    UnclosedComment,
    Glyph(u8),
    SetUp(&'a str),
    Open,
    Close,
    End(Option<Outcome>),
    Word(&'a str),
}

#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    /// Of the last token's start, from 1.
    pub line: usize,
    next_line: usize,
    follows_move: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        Lexer { rest: text, line: 1, next_line: 1, follows_move: false }
    }

    pub fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        (self.rest, self.next_line) = (rest, self.next_line + taken.matches('\n').count());
        taken
    }

    fn take_while(&mut self, keeps: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !keeps(character)).unwrap_or(self.rest.len()))
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.take_while(|character| character != '\n' && character != '\r')
    }

    /// The value ends at the first quote that a bracket follows, so it may hold quotes that nobody escaped.
    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        self.take_while(|character| character == ' ');
        let name = self.take_while(|character| character.is_alphanumeric() || character == '_');
        let (mut end, mut is_quoted, mut is_escaped, mut follows_quote) = (self.rest.len(), false, false, false);
        for (at, character) in self.rest.char_indices() {
            if matches!(character, '\n' | '\r') || character == ']' && (!is_quoted || follows_quote) {
                end = at;
                break;
            }
            follows_quote = character == '"' && is_quoted && !is_escaped || character == ' ' && follows_quote;
            is_quoted |= character == '"';
            is_escaped = character == '\\' && !is_escaped;
        }
        let value = self.take(end).trim();
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        let value = value.strip_prefix(['"', '“']).unwrap_or(value);
        let value = value.strip_suffix(['"', '”']).unwrap_or(value);
        let unescaped: Vec<String> = value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
        Token::Tag(name, unescaped.join("\\").trim().to_owned())
    }

    /// One that runs into the next game's tags was never closed.
    fn comment(&mut self) -> Token<'a> {
        self.take(1);
        let begins_game = |at: usize| ["\n[Event \"", "\n[Black \""].iter().any(|tag| self.rest[at..].starts_with(tag));
        let end = self.rest.match_indices(['}', '\n']).find(|&(at, found)| found == "}" || begins_game(at));
        let text = self.take(end.map_or(self.rest.len(), |(at, _)| at));
        let Some(rest) = self.rest.strip_prefix('}') else { return Token::UnclosedComment };
        self.rest = rest;
        Token::Comment(text)
    }

    fn number(&mut self) -> Token<'a> {
        let (whole, is_digit) = (self.rest, |character: char| character.is_ascii_digit());
        self.take_while(is_digit);
        let mut is_move = false;
        // Columns are lined up with spaces, as in `11- 7`.
        while let Some(after) = self.rest.trim_start_matches(' ').strip_prefix(SEPARATORS)
            && after.trim_start_matches(' ').starts_with(is_digit)
        {
            self.rest = after.trim_start_matches(' ');
            self.take_while(is_digit);
            is_move = true;
        }
        let text = &whole[..whole.len() - self.rest.len()];
        match Outcome::parse(text) {
            Some(outcome) => Token::End(Some(outcome)),
            None if is_move => Token::Move(text),
            None => Token::MoveNumber,
        }
    }

    /// A mark, bare or in parentheses.
    fn mark(&mut self) -> Option<Token<'a>> {
        let enclosed = self.rest.strip_prefix('(');
        MARKS.iter().find_map(|&(mark, glyph)| {
            let after = enclosed.unwrap_or(self.rest).strip_prefix(mark)?;
            self.rest = if enclosed.is_some() { after.strip_prefix(')')? } else { after };
            Some(Token::Glyph(glyph))
        })
    }

    fn set_up(&mut self) -> Token<'a> {
        self.take("/FEN".len());
        let fen = self.take_while(|character| character != '/' && character != '\n');
        self.rest = self.rest.strip_prefix('/').unwrap_or(self.rest);
        Token::SetUp(fen)
    }

    fn token(&mut self, first: char, touches_move: bool) -> Token<'a> {
        if let Some(draw) = ["1/2-1/2", "1/2–1/2", "½-½", "½–½", "1/2"].iter().find(|&draw| self.rest.starts_with(draw))
        {
            self.take(draw.len());
            return Token::End(Some(Outcome::Draw));
        }
        if let Some(mark) = self.mark() {
            return mark;
        }
        let sign = match first {
            '(' => Token::Open,
            ')' => Token::Close,
            '*' if touches_move => Token::Glyph(FORCED),
            '*' => Token::End(None),
            '[' => return self.tag(),
            '{' => return self.comment(),
            ';' => return Token::Comment(&self.rest_of_line()[1..]),
            '/' if self.rest.starts_with("/FEN") => return self.set_up(),
            '0'..='9' => return self.number(),
            _ => {
                let word = self.take_while(|character| !character.is_whitespace() && !"(){[".contains(character));
                return word
                    .strip_prefix('$')
                    .and_then(|glyph| glyph.parse().ok())
                    .map_or(Token::Word(word), Token::Glyph);
            }
        };
        self.take(1);
        sign
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_filler = |it: char| it.is_whitespace() || it.is_control() || ".,…\u{feff}".contains(it);
        let touches_move = self.take_while(is_filler).is_empty() && self.follows_move;
        while self.rest.starts_with('%') {
            self.rest_of_line();
            self.take_while(is_filler);
        }
        self.line = self.next_line;
        let token = self.token(self.rest.chars().next()?, touches_move);
        self.follows_move = matches!(token, Token::Move(_));
        Some(token)
    }
}
