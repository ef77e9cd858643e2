//! Tokens become games. A bad game is passed over, and costs no other.

use super::lexer::{Lexer, Token};
use super::{Item, MAX_GAME_BYTES, MAX_MOVES, MAX_NESTING, Outcome, Record, variant};
use crate::{FenError, MoveError, Position};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("it is {0}, and only checkers (English draughts) can be read")]
    Variant(&'static str),
    #[error("its FEN is wrong: {0}")]
    Fen(#[from] FenError),
    #[error("at move {number}, {error}")]
    Move { number: usize, error: MoveError },
    #[error("a comment is never closed")]
    UnclosedComment,
    #[error("a variation is never closed")]
    UnclosedVariation,
    #[error("its Result tag says {}, but its moves end with {}", .0.as_str(), .1.as_str())]
    Results(Outcome, Outcome),
    #[error("it has more than {MAX_MOVES} moves, {MAX_NESTING} variations within each other, or 1 MiB of text")]
    TooLarge,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Rejection {
    pub line: usize,
    pub cause: Cause,
}

/// One result for each game, in order. Prose between games is passed over.
pub fn read(text: &str) -> impl Iterator<Item = Result<Record, Rejection>> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || {
        while lexer.bytes_left() > 0 {
            if let Some(game) = read_game(&mut lexer) {
                return Some(game);
            }
        }
        None
    })
}

/// Whether some first part of a file is PDN and not chess, for files whose names do not say.
pub fn is_start_of_file(text: &str) -> bool {
    let is_chess =
        |word: &str| word.starts_with(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'N']) && word.ends_with(['3', '4']);
    let verdict = |token| match token {
        Token::Tag("GameType", value) => Some(value != "0" && value.starts_with(|it: char| it.is_ascii_digit())),
        Token::Tag("FEN", value) => Some(value.contains(':')),
        Token::Move(text) if Position::START.parse_move(text).is_ok() || variant::by_first_move(text).is_some() => {
            Some(true)
        }
        Token::Word(word) if is_chess(word) => Some(false),
        _ => None,
    };
    let mut tokens = Lexer::new(text).skip_while(|token| !matches!(token, Token::Tag(..) | Token::MoveNumber));
    tokens.find_map(verdict).unwrap_or(false)
}

/// None if the text up to the next game holds none.
fn read_game(lexer: &mut Lexer<'_>) -> Option<Result<Record, Rejection>> {
    let (mut game, mut rejection, first_byte) = (Builder::new(), None, lexer.bytes_left());
    loop {
        let before = lexer.clone();
        let Some(token) = lexer.next() else { break };
        if let Token::Tag(name, _) = token
            && (game.moves > 0 || !game.is_game && !game.record.items.is_empty() || game.has_player(name))
        {
            *lexer = before;
            break;
        }
        // Other kinds of draughts name squares as chess does, and have games too.
        let token = match token {
            Token::Word(word) if variant::is_lettered(word) => Token::Move(word),
            token => token,
        };
        game.is_game |= matches!(token, Token::Tag(..) | Token::Move(_));
        game.moves += usize::from(matches!(token, Token::Move(_)));
        let is_last = matches!(token, Token::End(_)) && game.lines.len() == 1 || token == Token::UnclosedComment;
        if rejection.is_none() {
            let is_too_large = first_byte - lexer.bytes_left() > MAX_GAME_BYTES || game.moves > MAX_MOVES;
            let added = if is_too_large { Err(Cause::TooLarge) } else { game.add(token) };
            rejection = added.err().map(|cause| Rejection { line: lexer.line, cause });
        }
        if is_last {
            break;
        }
    }
    if game.lines.len() > 1 {
        rejection.get_or_insert(Rejection { line: lexer.line, cause: Cause::UnclosedVariation });
    }
    game.is_game.then(|| rejection.map_or(Ok(game.record), Err))
}

/// The main line, or a variation that is being read.
#[derive(Clone, Copy)]
struct Line {
    position: Position,
    before_last_move: Position,
    plies: usize,
    /// After a move that cannot be played, the rest of a variation is kept as a comment.
    is_broken: bool,
}

struct Builder {
    record: Record,
    lines: Vec<Line>,
    moves: usize,
    is_game: bool,
}

fn set_up(fen: &str) -> Result<Position, Cause> {
    Position::from_fen(fen).map_err(|error| match &error {
        FenError::Square(square) => variant::by_square(square).map_or(Cause::Fen(error), Cause::Variant),
        _ => Cause::Fen(error),
    })
}

impl Builder {
    fn new() -> Builder {
        let record = Record { tags: Vec::new(), start: Position::START, items: Vec::new(), outcome: None };
        let mut builder = Builder { record, lines: Vec::new(), moves: 0, is_game: false };
        builder.start_from(Position::START);
        builder
    }

    fn start_from(&mut self, position: Position) {
        self.record.start = position;
        self.lines = vec![Line { position, before_last_move: position, plies: 0, is_broken: false }];
    }

    /// A second tag for a player begins the next game, after one with neither moves nor a result.
    fn has_player(&self, name: &str) -> bool {
        ["Black", "White"].contains(&name) && self.record.tags.iter().any(|(tag, _)| tag == name)
    }

    fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("the main line is never closed")
    }

    fn add(&mut self, token: Token<'_>) -> Result<(), Cause> {
        match token {
            Token::Tag(name, value) => self.add_tag(name, value)?,
            Token::Move(text) => self.add_move(text)?,
            Token::Comment(text) => self.add_comment(text),
            Token::Word(word)
                if self.lines.len() == 1 && word.contains(|it: char| it.is_ascii_digit()) && self.is_game =>
            {
                self.add_move(word)?;
            }
            Token::Word(word) => self.add_comment(word),
            Token::Glyph(glyph) if self.moves > 0 => self.record.items.push(Item::Glyph(glyph)),
            Token::SetUp(fen) if self.moves == 0 && self.lines.len() == 1 => self.start_from(set_up(fen)?),
            Token::SetUp(fen) => {
                let position = set_up(fen)?;
                (self.line().position, self.line().before_last_move) = (position, position);
                self.record.items.push(Item::SetUp(position));
            }
            Token::Open if self.lines.len() > MAX_NESTING => return Err(Cause::TooLarge),
            Token::Open => {
                let line = *self.line();
                self.lines.push(Line { position: line.before_last_move, ..line });
                self.record.items.push(Item::VariationStart);
            }
            Token::Close if self.lines.len() > 1 => {
                self.lines.pop();
                self.record.items.push(Item::VariationEnd);
            }
            Token::End(Some(outcome)) if self.lines.len() > 1 => self.add_comment(outcome.as_str()),
            Token::End(Some(ending)) => match *self.record.outcome.get_or_insert(ending) {
                tagged if tagged != ending => return Err(Cause::Results(tagged, ending)),
                _ => {}
            },
            Token::UnclosedComment => return Err(Cause::UnclosedComment),
            Token::MoveNumber | Token::Glyph(_) | Token::Close | Token::End(None) => {}
        }
        Ok(())
    }

    fn add_tag(&mut self, name: &str, value: String) -> Result<(), Cause> {
        match name.to_ascii_lowercase().as_str() {
            "gametype" => variant::by_game_type(&value).map_or(Ok(()), |other| Err(Cause::Variant(other)))?,
            "fen" if !value.is_empty() => self.start_from(set_up(&value)?),
            "result" => self.record.outcome = Outcome::parse(&value),
            "" | "fen" | "setup" => {}
            _ => self.record.tags.push((name.to_owned(), value)),
        }
        Ok(())
    }

    fn add_move(&mut self, text: &str) -> Result<(), Cause> {
        let line = *self.line();
        match line.position.parse_move(text) {
            Ok(mv) if !line.is_broken => {
                let position = line.position.play(mv);
                *self.line() = Line { position, before_last_move: line.position, plies: line.plies + 1, ..line };
                self.record.items.push(Item::Move(mv));
            }
            Err(error) if self.lines.len() == 1 => {
                let other = (line.position == Position::START).then(|| variant::by_first_move(text)).flatten();
                return Err(other.map_or(Cause::Move { number: line.plies / 2 + 1, error }, Cause::Variant));
            }
            _ => {
                self.line().is_broken = true;
                self.add_comment(text);
            }
        }
        Ok(())
    }

    fn add_comment(&mut self, text: &str) {
        for word in text.split([' ', '\t', '\n', '\r', '}']).filter(|word| !word.is_empty()) {
            match self.record.items.last_mut() {
                Some(Item::Comment(comment)) => comment.extend([" ", word]),
                _ => self.record.items.push(Item::Comment(word.to_owned())),
            }
        }
    }
}
