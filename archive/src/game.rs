//! A recorded game: tags, a start position and a tree of legal moves with their annotations.

use std::time::Duration;

use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Outcome, Position, PositionError, Setup};

use crate::Tags;

/// A game whose every move, in the main line and in variations, is legal.
#[derive(Clone, Debug)]
pub struct Game {
    pub tags: Tags,
    pub result: Outcome,
    pub(crate) start: Chess,
    pub(crate) end: Chess,
    pub(crate) main_line: Line,
}

/// A move that cannot be played in the game's last position.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a legal move")]
pub struct IllegalMove(pub Move);

impl Game {
    /// A game with no tags or moves yet. It is Chess960 if `start` was set up with [`CastlingMode::Chess960`].
    pub fn new(start: Chess, result: Outcome) -> Game {
        Game { tags: Tags::default(), result, end: start.clone(), start, main_line: Line::default() }
    }

    /// Adds a move to the main line, and returns it to be annotated.
    pub fn push(&mut self, chess_move: Move) -> Result<&mut Ply, IllegalMove> {
        if !self.end.is_legal(chess_move) {
            return Err(IllegalMove(chess_move));
        }
        self.end.play_unchecked(chess_move);
        Ok(self.main_line.plies.push_mut(Ply::new(Some(chess_move))))
    }

    pub fn start(&self) -> &Chess {
        &self.start
    }

    /// The position after the last move of the main line.
    pub fn end(&self) -> &Chess {
        &self.end
    }

    pub fn is_chess960(&self) -> bool {
        self.start.castles().mode() == CastlingMode::Chess960
    }

    pub fn main_line(&self) -> &Line {
        &self.main_line
    }

    /// The plies of the main line.
    pub fn plies(&self) -> &[Ply] {
        &self.main_line.plies
    }

    /// The ply of the main line at this index, to be annotated. Panics if there is none.
    pub fn ply_mut(&mut self, index: usize) -> &mut Ply {
        &mut self.main_line.plies[index]
    }

    /// Adds a line that could have been played instead of the ply at this index. Panics if there is no such ply.
    pub fn add_variation(&mut self, index: usize, moves: &[Move]) -> Result<(), IllegalMove> {
        let mut position = self.start.clone();
        self.plies()[..index].iter().for_each(|ply| ply.play_on(&mut position));
        let mut variation = Game::new(position, Outcome::Unknown);
        for &chess_move in moves {
            variation.push(chess_move)?;
        }
        if !moves.is_empty() {
            self.ply_mut(index).add_variation(variation.main_line);
        }
        Ok(())
    }

    /// The moves of the main line, or `None` if it holds a null move, which no board can play.
    pub fn moves(&self) -> Option<Vec<Move>> {
        self.plies().iter().map(Ply::chess_move).collect()
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Game) -> bool {
        // Positions compare without their move counters and castling rules.
        let start = |game: &Game| (game.start.to_setup(EnPassantMode::Legal), game.is_chess960());
        self.tags == other.tags
            && self.result == other.result
            && self.main_line == other.main_line
            && start(self) == start(other)
    }
}

impl Eq for Game {}

/// The main line or a variation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// The comment before the first move; empty if there is none.
    pub comment_before: String,
    pub plies: Vec<Ply>,
    /// The comment after a variation's closing bracket; empty if there is none.
    pub comment_after: String,
}

/// One side's move with its annotations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ply {
    chess_move: Option<Move>,
    /// The mover's time left after the move. PGN keeps it to the millisecond.
    pub clock: Option<Duration>,
    pub eval: Option<Eval>,
    /// Boxed, since most plies have none. Never `Some` and empty, so that equal plies compare equal.
    notes: Option<Box<Notes>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Notes {
    glyphs: Vec<u8>,
    comment: String,
    variations: Vec<Line>,
}

impl Ply {
    pub(crate) fn new(chess_move: Option<Move>) -> Ply {
        Ply { chess_move, clock: None, eval: None, notes: None }
    }

    /// The move, or `None` for a null move (`--`), which only passes the turn.
    pub fn chess_move(&self) -> Option<Move> {
        self.chess_move
    }

    /// Numeric annotation glyphs: 1 is `!`, 2 is `?`, and so on.
    pub fn glyphs(&self) -> &[u8] {
        self.notes.as_ref().map_or(&[], |notes| &notes.glyphs)
    }

    /// The comment after the move, without its clock and evaluation; empty if there is none.
    pub fn comment(&self) -> &str {
        self.notes.as_ref().map_or("", |notes| &notes.comment)
    }

    /// Lines that could have been played instead of this move.
    pub fn variations(&self) -> &[Line] {
        self.notes.as_ref().map_or(&[], |notes| &notes.variations)
    }

    pub fn is_annotated(&self) -> bool {
        self.clock.is_some() || self.eval.is_some() || self.notes.is_some()
    }

    pub fn add_glyph(&mut self, glyph: u8) {
        self.notes.get_or_insert_default().glyphs.push(glyph);
    }

    /// Adds to the comment. Runs of white space become one space, and `}`, which PGN cannot escape, becomes `)`.
    pub fn add_comment(&mut self, text: &str) {
        if text.bytes().any(|byte| byte > b' ') {
            append_comment(&mut self.notes.get_or_insert_default().comment, text);
        }
    }

    pub(crate) fn add_variation(&mut self, line: Line) {
        self.notes.get_or_insert_default().variations.push(line);
    }

    pub(crate) fn last_variation_mut(&mut self) -> Option<&mut Line> {
        self.notes.as_mut()?.variations.last_mut()
    }

    /// `edit` is given the glyphs, the comment and the variations, if there are any.
    pub fn edit_notes(&mut self, edit: impl FnOnce(&mut Vec<u8>, &mut String, &mut Vec<Line>)) {
        if let Some(notes) = &mut self.notes {
            edit(&mut notes.glyphs, &mut notes.comment, &mut notes.variations);
        }
        self.notes.take_if(|notes| **notes == Notes::default());
    }

    /// Plays this ply on the position that it was recorded in.
    pub fn play_on(&self, position: &mut Chess) {
        match self.chess_move {
            Some(chess_move) => position.play_unchecked(chess_move),
            None => *position = after_null_move(position).expect("a null move is recorded only where it is possible"),
        }
    }
}

/// An engine's evaluation of the position after a move, from White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Eval {
    pub score: Score,
    pub depth: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Centipawns(i32),
    /// Moves to mate; negative when Black mates.
    Mate(i32),
}

/// `None` when the side to move is in check, since its king could then be taken.
pub(crate) fn after_null_move(position: &Chess) -> Option<Chess> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    setup.halfmoves = setup.halfmoves.saturating_add(1);
    setup.fullmoves = setup.fullmoves.saturating_add(u32::from(setup.turn.is_black()));
    setup.swap_turn();
    playable(setup, position.castles().mode()).ok()
}

/// Accepts any position that can be played from, as composed problems and hand-set boards need.
pub(crate) fn playable(setup: Setup, mode: CastlingMode) -> Result<Chess, String> {
    setup
        .position(mode)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_too_much_material)
        .or_else(PositionError::ignore_impossible_check)
        .map_err(|error| error.to_string())
}

/// Keeps a comment in the one form that survives wrapping and reading again.
pub(crate) fn append_comment(comment: &mut String, text: &str) {
    let text = if text.contains('}') { &text.replace('}', ")") } else { text };
    for word in text.split(|c| c <= ' ').filter(|word| !word.is_empty()) {
        if comment.is_empty() {
            comment.reserve(text.len());
        } else {
            comment.push(' ');
        }
        comment.push_str(word);
    }
}
