//! A record's moves. Each is one byte: the piece's place in its side's list, and a code for where it goes.

use std::{array::from_fn, sync::LazyLock};

use shakmaty::{ByColor, CastlingSide, Chess, Color, File, Move, Position, Rank, Role, Square};

use super::{Damage, Names, bytes::Bytes};
use crate::{
    Cause, Line, MAX_NESTING, MAX_PLIES, Ply,
    game::{after_null_move, append_comment},
    pgn::{commands::read_comment, notation::Normal, resolve},
};

// The king is always first in its list, and needs none of these codes.
const NULL_MOVE: u8 = 0;
const GLYPH: u8 = 11;
const COMMENT: u8 = 12;
const OPEN: u8 = 13;
const CLOSE: u8 = 14;
const END: u8 = 15;

/// By a third of a pawn's code.
const PROMOTIONS: [Option<Role>; 6] =
    [None, Some(Role::Queen), Some(Role::Rook), Some(Role::Bishop), Some(Role::Knight), None];

/// By side, role, square and code. It is past the board where the code is no plain move.
static TARGETS: LazyLock<[[[[u8; 16]; 64]; 6]; 2]> = LazyLock::new(|| {
    let of = |side, role, from| from_fn(|code| target(side, role, from, code as i32).map_or(u8::MAX, u8::from));
    [Color::Black, Color::White].map(|side| Role::ALL.map(|role| Square::ALL.map(|from| of(side, role, from))))
});

fn target(side: Color, role: Role, from: Square, code: i32) -> Option<Square> {
    let (file, rank) = (from.file() as i32, from.rank() as i32);
    let among = |steps: [i32; 8]| steps.get(usize::try_from(code - 1).ok()?).copied();
    from.offset(match (role, code) {
        (Role::King, _) => among([-9, -8, -7, -1, 1, 7, 8, 9])?,
        (Role::Knight, _) => among([-17, -15, -10, -6, 6, 10, 15, 17])?,
        (Role::Bishop, _) => ((code & 7) - file) * if code < 8 { 9 } else { -7 },
        (Role::Queen, _) if code == file => return None,
        (Role::Rook | Role::Queen, ..8) => code - file,
        (Role::Rook | Role::Queen, _) => 8 * (code - 8 - rank),
        (Role::Pawn, 15) => side.fold_wb(16, -16),
        (Role::Pawn, _) => side.fold_wb(1, -1) * (7 + code % 3),
    })
}

/// The main line and its last position. The comments follow the moves, so they are placed in a second pass.
pub(super) fn read(
    bytes: &mut Bytes<'_>,
    start: &Chess,
    is_set_up: bool,
    names: &Names,
) -> Result<(Line, Chess), Damage> {
    let mut board =
        Board { position: start.clone(), pieces: ByColor::new_with(|side| Pieces::of(start, side, is_set_up)) };
    let mut decoder = Decoder {
        events: Vec::with_capacity(bytes.0.len().min(256)),
        may_branch: bytes.0.contains(&OPEN),
        bytes,
        plies: 0,
    };
    decoder.line(&mut board, 0)?;
    let marks = decoder.events.iter().filter(|event| matches!(event, Event::Comment)).count();
    let plies = if decoder.may_branch { 0 } else { decoder.plies };
    let mut builder = Builder { events: decoder.events.into_iter(), comments: bytes, marks, names };
    Ok((builder.line(plies)?, board.position))
}

/// One side's squares, in the order of Scid's list. A set-up position's pieces past the sixteenth cannot move.
#[derive(Clone, Copy)]
struct Pieces {
    squares: [Square; 16],
    len: usize,
}

impl Pieces {
    fn of(start: &Chess, side: Color, is_set_up: bool) -> Pieces {
        let mut pieces = Pieces { squares: [Square::A1; 16], len: 16 };
        if !is_set_up {
            let officers = [File::E, File::A, File::B, File::C, File::D, File::F, File::G, File::H];
            for (at, (officer, pawn)) in officers.into_iter().zip(File::ALL).enumerate() {
                pieces.squares[at] = Square::from_coords(officer, side.backrank());
                pieces.squares[8 + at] = Square::from_coords(pawn, side.relative_rank(Rank::Second));
            }
            return pieces;
        }
        let in_fen_order = start.board().by_color(side).flip_vertical().into_iter().map(Square::flip_vertical);
        for (at, square) in in_fen_order.take(16).enumerate() {
            (pieces.squares[at], pieces.len) = (square, at + 1);
            if start.board().kings().contains(square) {
                pieces.squares.swap(0, at);
            }
        }
        pieces
    }

    fn place_of(&self, square: Square) -> Option<usize> {
        // All are compared at once, as stopping at the match would be a mispredicted branch.
        let matches = (0..16).fold(0u32, |matches, at| matches | u32::from(self.squares[at] == square) << at);
        Some(matches.trailing_zeros() as usize).filter(|&place| place < self.len)
    }

    /// The last piece takes the place of one that is captured.
    fn remove(&mut self, square: Square) {
        if let Some(place) = self.place_of(square) {
            self.len -= 1;
            self.squares[place] = self.squares[self.len];
        }
    }
}

#[derive(Clone)]
struct Board {
    position: Chess,
    pieces: ByColor<Pieces>,
}

impl Board {
    /// `None` if the move is not legal. A queen's diagonal move takes a second byte.
    fn decode(&self, byte: u8, bytes: &mut Bytes<'_>) -> Option<Move> {
        let (side, code) = (self.position.turn(), usize::from(byte & 15));
        let own = &self.pieces[side];
        let from = *own.squares[..own.len].get(usize::from(byte >> 4))?;
        let role = self.position.board().role_at(from)?;
        let mut to = TARGETS[side as usize][role as usize - 1][usize::from(from)][code];
        if to > 63 {
            to = match (role, code) {
                (Role::King, 9) => return resolve::castle(&self.position, CastlingSide::QueenSide).ok(),
                (Role::King, 10) => return resolve::castle(&self.position, CastlingSide::KingSide).ok(),
                (Role::Queen, _) => bytes.byte().ok()?.checked_sub(64)?,
                _ => return None,
            };
        }
        let (to, promotion) = (Square::try_from(to).ok()?, PROMOTIONS[code / 3].filter(|_| role == Role::Pawn));
        let written = Normal { role: Some(role), file: Some(from.file()), rank: Some(from.rank()), to, promotion };
        resolve::normal(&self.position, written).ok().filter(|found| !found.is_castle())
    }

    fn play(&mut self, place: usize, legal: Move) {
        let side = self.position.turn();
        match legal {
            Move::Castle { rook, .. } => {
                let (wing, own) = (legal.castling_side().unwrap_or(CastlingSide::KingSide), &mut self.pieces[side]);
                if let Some(place) = own.place_of(rook) {
                    own.squares[place] = wing.rook_to(side);
                }
                own.squares[0] = wing.king_to(side);
            }
            _ => self.pieces[side].squares[place] = legal.to(),
        }
        match legal {
            Move::EnPassant { from, to } => self.pieces[!side].remove(Square::from_coords(to.file(), from.rank())),
            Move::Normal { capture: Some(_), to, .. } => self.pieces[!side].remove(to),
            _ => {}
        }
        self.position.play_unchecked(legal);
    }
}

enum Event {
    Move(Option<Move>),
    Glyph(u8),
    Comment,
    Open,
    Close,
}

struct Decoder<'a, 'b> {
    bytes: &'a mut Bytes<'b>,
    events: Vec<Event>,
    /// Most games have no variation, and need no copy of the board before each move.
    may_branch: bool,
    plies: usize,
}

impl Decoder<'_, '_> {
    fn line(&mut self, board: &mut Board, depth: usize) -> Result<(), Damage> {
        let mut before_last_move = None;
        loop {
            let event = match self.bytes.byte()? {
                GLYPH => Event::Glyph(self.bytes.byte()?),
                COMMENT => Event::Comment,
                OPEN if depth == MAX_NESTING => return Err(Cause::TooDeep.into()),
                OPEN => {
                    self.events.push(Event::Open);
                    self.line(&mut before_last_move.clone().ok_or(Damage::Disorder)?, depth + 1)?;
                    Event::Close
                }
                CLOSE if depth > 0 => return Ok(()),
                END if depth == 0 => return Ok(()),
                CLOSE | END => return Err(Damage::Disorder),
                byte => {
                    if self.may_branch {
                        before_last_move = Some(board.clone());
                    }
                    Event::Move(self.play(byte, board)?)
                }
            };
            self.events.push(event);
        }
    }

    fn play(&mut self, byte: u8, board: &mut Board) -> Result<Option<Move>, Damage> {
        self.plies += 1;
        if self.plies > MAX_PLIES {
            return Err(Cause::TooManyMoves.into());
        }
        let number = board.position.fullmoves().get();
        if byte == NULL_MOVE {
            board.position = after_null_move(&board.position).ok_or(Damage::IllegalMove(number))?;
            return Ok(None);
        }
        let Some(legal) = board.decode(byte, self.bytes) else { return Err(Damage::IllegalMove(number)) };
        board.play(usize::from(byte >> 4), legal);
        Ok(Some(legal))
    }
}

struct Builder<'a, 'b> {
    events: std::vec::IntoIter<Event>,
    comments: &'a mut Bytes<'b>,
    /// The marks still to come. Comments left over after them go to each further move or line, as in old databases.
    marks: usize,
    names: &'a Names,
}

impl Builder<'_, '_> {
    fn line(&mut self, expected_plies: usize) -> Result<Line, Damage> {
        let mut line = Line { plies: Vec::with_capacity(expected_plies), ..Line::default() };
        self.unmarked_comment(&mut line)?;
        while let Some(event) = self.events.next() {
            match (event, line.plies.last_mut()) {
                (Event::Move(played), _) => {
                    line.plies.push(Ply::new(played));
                    self.unmarked_comment(&mut line)?;
                }
                (Event::Glyph(glyph), Some(ply)) => ply.add_glyph(glyph),
                (Event::Glyph(glyph), None) => append_comment(&mut line.comment_before, &format!("${glyph}")),
                (Event::Comment, _) => {
                    self.marks -= 1;
                    self.comment(&mut line)?;
                }
                (Event::Open, ply) => match (self.line(0)?, ply.ok_or(Damage::Disorder)?) {
                    (empty, ply) if empty.plies.is_empty() => ply.add_comment(&empty.comment_before),
                    (variation, ply) => ply.add_variation(variation),
                },
                (Event::Close, _) => break,
            }
        }
        Ok(line)
    }

    fn unmarked_comment(&mut self, line: &mut Line) -> Result<(), Damage> {
        if self.marks == 0 && !self.comments.0.is_empty() { self.comment(line) } else { Ok(()) }
    }

    fn comment(&mut self, line: &mut Line) -> Result<(), Damage> {
        let text = self.names.decode(self.comments.up_to_zero()?);
        match line.plies.last_mut() {
            Some(ply) => read_comment(&text, ply),
            None => append_comment(&mut line.comment_before, &text),
        }
        Ok(())
    }
}
