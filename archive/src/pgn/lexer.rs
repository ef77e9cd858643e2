//! Cuts the text around and after the tags into tokens.

use memchr::{memchr, memchr3};

use super::{
    notation::{Normal, looks_like_move, parse_common},
    result,
    tag_pair::{self, is_blank},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A move number, as in `12.`, `12)` or `(12)`. Further dots are dropped.
    Number,
    /// A move, a result, a glyph or stray text.
    Word(&'a str),
    Comment(&'a str),
    /// A comment that runs into the next game or the end.
    UnclosedComment,
    Open,
    Close,
    /// The start of a tag pair, which the lexer does not pass.
    Tag,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    /// Where the last token starts.
    pub start: usize,
    /// Where the last token ends.
    pub at: usize,
}

/// The ASCII bytes that go on with a word.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        table[byte as usize] = !matches!(byte, b'{' | b'}' | b'(' | b')' | b'[' | b';' | b'$' | b',' | b'*');
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, at: usize) -> Lexer<'a> {
        Lexer { text, start: at, at }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The last token as it was written.
    pub fn token_text(&self) -> &'a str {
        &self.text[self.start..self.at]
    }

    pub fn peek(mut self) -> Token<'a> {
        self.next()
    }

    /// Skips white space and counts the line ends in it.
    pub fn skip_blanks(&mut self) -> usize {
        let mut line_ends = 0;
        loop {
            match self.rest().first() {
                Some(&byte @ ..=b' ') => {
                    line_ends += usize::from(byte == b'\n');
                    self.at += 1;
                }
                Some(0x80..) if is_blank(self.next_char()) => self.at += self.next_char().len_utf8(),
                _ => return line_ends,
            }
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Token<'a> {
        let bytes = self.text.as_bytes();
        loop {
            self.start = self.at;
            let Some(&byte) = bytes.get(self.at) else { return Token::End };
            match byte {
                ..=b' ' | b'.' | b',' => self.at += 1,
                b'A'..=b'Z' | b'a'..=b'z' => return self.word(),
                b'0'..=b'9' => return self.number_or_word(),
                _ => {
                    if let Some(token) = self.punctuation(byte) {
                        return token;
                    }
                }
            }
        }
    }

    /// The next move and the lexer after it, if it comes in the usual way: a space, perhaps a number, and plain SAN.
    #[inline(always)]
    pub fn common_move(self) -> Option<(Normal, Lexer<'a>)> {
        let bytes = self.text.as_bytes();
        let word_at = |at: usize| {
            let word = *bytes.get(at..)?.first_chunk::<8>()?;
            // The lowest byte that is a space or less gets its top bit set.
            let number = u64::from_le_bytes(word);
            let blanks = number.wrapping_sub(0x2121_2121_2121_2121) & !number & 0x8080_8080_8080_8080;
            (blanks != 0).then_some((word, blanks.trailing_zeros() as usize / 8))
        };
        let mut start = self.at + usize::from(*bytes.get(self.at)? <= b' ');
        let (mut word, mut len) = word_at(start)?;
        // Move 1 may begin another game, so it is left to `next`.
        if let [b'2'..=b'9', b'.', 0..=b' ', ..] | [b'1'..=b'9', b'0'..=b'9', b'.', 0..=b' ', ..] = word {
            start += len + 1;
            (word, len) = word_at(start)?;
        }
        Some((parse_common(word, len)?, Lexer { start, at: start + len, ..self }))
    }

    /// `None` when what it passed is no token.
    fn punctuation(&mut self, byte: u8) -> Option<Token<'a>> {
        match byte {
            b'{' => Some(self.comment()),
            b'(' if let len @ 1.. = self.digits_after(1)
                && self.rest().get(len + 1) == Some(&b')') =>
            {
                self.at += len + 2;
                Some(Token::Number)
            }
            b'(' | b')' => {
                self.at += 1;
                Some(if byte == b'(' { Token::Open } else { Token::Close })
            }
            b'[' if tag_pair::starts(self.rest()) => Some(Token::Tag),
            b';' => {
                self.skip_line();
                Some(Token::Comment(&self.token_text()[1..]))
            }
            b'%' if self.at == 0 || self.text.as_bytes()[self.at - 1] == b'\n' => {
                self.skip_line();
                None
            }
            0x80.. if is_blank(self.next_char()) || self.next_char() == '…' => {
                self.at += self.next_char().len_utf8();
                None
            }
            _ => Some(self.spaced_result().unwrap_or_else(|| {
                let first = self.next_char();
                self.at += first.len_utf8();
                // A row of stars is one word, and not a row of results.
                while first == '*' && self.rest().starts_with(b"*") {
                    self.at += 1;
                }
                self.word()
            })),
        }
    }

    fn digits_after(&self, skipped: usize) -> usize {
        self.rest()[skipped..].iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn next_char(&self) -> char {
        self.text[self.at..].chars().next().unwrap_or(' ')
    }

    fn skip_line(&mut self) {
        self.at += memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    #[inline(always)]
    fn word(&mut self) -> Token<'a> {
        let bytes = self.text.as_bytes();
        let mut at = self.at;
        while bytes.get(at).is_some_and(|&byte| IN_WORD[usize::from(byte)]) {
            at += 1;
        }
        self.at = at;
        if matches!(bytes.get(at), Some(b'(' | 0x80..)) {
            self.finish_unusual_word();
        }
        Token::Word(self.token_text())
    }

    fn finish_unusual_word(&mut self) {
        loop {
            self.at += match *self.rest() {
                // An old way to write a promotion: e8(Q).
                [b'(', b'A'..=b'Z', b')', ..] if self.token_text().ends_with(['1', '8']) => 3,
                [0x80..=0xFF, ..] if !is_blank(self.next_char()) => self.next_char().len_utf8(),
                [byte, ..] if IN_WORD[usize::from(byte)] => 1,
                _ => return,
            };
        }
    }

    #[inline(always)]
    fn number_or_word(&mut self) -> Token<'a> {
        let rest = self.rest();
        let digits = self.digits_after(0);
        if rest[0] != b'0' && rest.get(digits) == Some(&b'.') {
            self.at += digits + 1;
            return Token::Number;
        }
        if let Some(result) = self.spaced_result() {
            return result;
        }
        self.at += digits;
        if rest[..digits].iter().all(|&digit| digit == b'0') {
            return self.word();
        }
        self.end_of_unusual_number().unwrap_or_else(|| self.word())
    }

    /// People type another sign for the dot, or none, and editors turn three dots into one character.
    #[cold]
    fn end_of_unusual_number(&mut self) -> Option<Token<'a>> {
        let next = self.next_char();
        if is_blank(next) || next == '…' {
            return Some(Token::Number);
        }
        let is_sign = matches!(next, '.' | ')' | ':' | '/' | ',' | '°' | 'º') || result::is_dash(next);
        let mut after = Lexer::new(self.text, self.at + if is_sign { next.len_utf8() } else { 0 });
        let start = after.at;
        let is_before_move =
            matches!(after.word(), Token::Word(word) if looks_like_move(word) || (is_sign && word.is_empty()));
        is_before_move.then(|| {
            self.at = start;
            Token::Number
        })
    }

    fn spaced_result(&mut self) -> Option<Token<'a>> {
        self.at += result::prefix_len(&self.text[self.at..])?;
        Some(Token::Word(self.token_text()))
    }

    /// A comment may quote tags. But if another comment opens after them, they began the next game.
    fn comment(&mut self) -> Token<'a> {
        let bytes = self.text.as_bytes();
        let mut next_game = None;
        self.at += 1;
        while let Some(offset) = memchr3(b'}', b'{', b'\n', self.rest()) {
            self.at += offset + 1;
            match bytes[self.at - 1] {
                b'}' => return Token::Comment(&self.text[self.start + 1..self.at - 1]),
                b'{' if next_game.is_some() => break,
                b'\n' if next_game.is_none() && tag_pair::starts(self.rest()) => next_game = Some(self.at),
                _ => {}
            }
        }
        self.at = next_game.unwrap_or(bytes.len());
        Token::UnclosedComment
    }
}
