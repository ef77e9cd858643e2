//! Writes a game in PGN's export format.

use std::{
    fmt::{Display, Write},
    time::Duration,
};

use shakmaty::{Chess, EnPassantMode, Position, fen::Fen, san::San};

use super::{commands, variant};
use crate::{Eval, Game, Line, Ply};

/// The export format keeps lines under 80 characters.
const MAX_LINE_BYTES: usize = 79;

impl Game {
    /// The game in export format, ending with a blank line so that games can be joined.
    pub fn to_pgn(&self) -> String {
        let mut text = String::new();
        self.write_pgn(&mut text);
        text
    }

    /// Appends what [`Game::to_pgn`] returns.
    pub fn write_pgn(&self, text: &mut String) {
        self.write_tags(text);
        text.push('\n');
        let mut writer = Writer { text, unit: String::new(), column: 0, joins_next: false };
        writer.line(&self.main_line, self.start.clone());
        writer.word(self.result);
        writer.flush();
        text.push_str("\n\n");
    }

    fn write_tags(&self, text: &mut String) {
        for (name, value) in self.tags.roster() {
            write_tag(text, name, value);
        }
        write_tag(text, "Result", self.result.as_str());
        // A tag that named other rules than the game's would make readers misread the moves.
        let agrees = |variant| !self.is_chess960() && variant::names_standard_chess(variant);
        for (name, value) in self.tags.others().filter(|&(name, value)| name != "Variant" || agrees(value)) {
            write_tag(text, name, value);
        }
        if self.is_chess960() {
            write_tag(text, "Variant", "Chess960");
        }
        let fen = |position: &Chess| Fen::from_position(position, EnPassantMode::Legal);
        if self.is_chess960() || fen(&self.start) != fen(&Chess::new()) {
            write_tag(text, "SetUp", "1");
            write_tag(text, "FEN", &fen(&self.start).to_string());
        }
    }
}

fn write_tag(text: &mut String, name: &str, value: &str) {
    text.extend(["[", name, " \""]);
    for c in value.chars() {
        if matches!(c, '"' | '\\') {
            text.push('\\');
        }
        text.push(c);
    }
    text.push_str("\"]\n");
}

struct Writer<'a> {
    text: &'a mut String,
    /// Words that must share a line, held until their length is known.
    unit: String,
    column: usize,
    joins_next: bool,
}

impl Writer<'_> {
    /// Adds a word before which the line may break.
    fn word(&mut self, word: impl Display) {
        self.allow_break();
        self.join(word);
    }

    fn allow_break(&mut self) {
        if !std::mem::take(&mut self.joins_next) {
            self.flush();
        }
    }

    fn join(&mut self, text: impl Display) {
        write!(self.unit, "{text}").expect("a string takes any text");
    }

    fn flush(&mut self) {
        if self.column > 0 {
            let fits = self.column + 1 + self.unit.len() <= MAX_LINE_BYTES;
            self.text.push(if fits { ' ' } else { '\n' });
            self.column = if fits { self.column + 1 } else { 0 };
        }
        self.text.push_str(&self.unit);
        self.column += self.unit.len();
        self.unit.clear();
    }

    fn line(&mut self, line: &Line, mut position: Chess) {
        self.comment(None, None, &line.comment_before);
        let mut follows_move = false;
        for ply in &line.plies {
            let number = position.fullmoves();
            if position.turn().is_white() || !follows_move {
                self.word(format_args!("{number}{} ", position.turn().fold_wb(".", "...")));
                self.joins_next = true;
            }
            let before = position.clone();
            let san = ply.chess_move().map_or(San::Null, |played| San::from_move(&position, played));
            self.allow_break();
            san.append_to_string(&mut self.unit);
            ply.play_on(&mut position);
            // Only a check is worth generating every reply for.
            if position.is_check() {
                self.unit.push(if position.is_checkmate() { '#' } else { '+' });
            }
            follows_move = !self.annotations(ply, &before);
        }
    }

    /// Says whether anything but glyphs was written, after which Black's move needs its number again.
    fn annotations(&mut self, ply: &Ply, before: &Chess) -> bool {
        for glyph in ply.glyphs() {
            self.word(format_args!("${glyph}"));
        }
        let has_comment = self.comment(ply.eval, ply.clock, ply.comment());
        for variation in ply.variations() {
            self.word('(');
            self.joins_next = true;
            self.line(variation, before.clone());
            self.join(')');
            self.comment(None, None, &variation.comment_after);
        }
        has_comment || !ply.variations().is_empty()
    }

    fn comment(&mut self, eval: Option<Eval>, clock: Option<Duration>, text: &str) -> bool {
        if text.is_empty() && eval.is_none() && clock.is_none() {
            return false;
        }
        self.word("{ ");
        self.joins_next = true;
        if let Some(eval) = eval {
            self.word(commands::eval_command(eval));
        }
        if let Some(clock) = clock {
            self.word(commands::clock_command(clock));
        }
        for word in text.split_terminator(' ') {
            // At the start of a line, readers take `[` for a tag and `%` for an escape.
            if !self.joins_next && word.starts_with(['[', '%']) && !word.starts_with("[%") {
                self.join(format_args!(" {word}"));
            } else {
                self.word(word);
            }
        }
        self.join(" }");
        true
    }
}
