//! Where every piece stands, and where every piece belongs for a given position.

use std::fmt;

use kempelen_game::bridge::{PlacedPiece, Point};
use shakmaty::{Board, Piece, Square};

use crate::table::{self, FAR, Table};

pub(super) const SIDE: usize = FAR as usize + 1;

pub(super) fn index(point: Point) -> usize {
    usize::from(point.y) * SIDE + usize::from(point.x)
}

/// Every piece on the table, storage included. Pieces of one kind are interchangeable.
///
/// A piece rests on a cell's centre, except that one may stand on a border when its drag was cut short.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Placement([Option<Piece>; SIDE * SIDE]);

/// The placement that shows a position, as far as the pieces on the table allow.
#[derive(Clone, Debug)]
pub(crate) struct Arrangement {
    pub placement: Placement,
    /// Squares left empty for want of a piece.
    pub missing: Vec<(Square, Piece)>,
}

impl Placement {
    pub fn empty() -> Self {
        Self([None; SIDE * SIDE])
    }

    /// The start position, with the spares in storage.
    pub fn initial(table: &Table) -> Self {
        let mut placement = Self::empty();
        for (square, piece) in Board::new() {
            placement.put(table.centre(square), piece);
        }
        for piece in table::piece_kinds() {
            table::slots(piece).take(table.spares.of(piece.role).into()).for_each(|slot| placement.put(slot, piece));
        }
        placement
    }

    /// `None` if a piece is off the table or two share a point.
    pub fn from_pieces(pieces: &[PlacedPiece]) -> Option<Self> {
        let mut placement = Self::empty();
        for &PlacedPiece { piece, at } in pieces {
            if at.x > FAR || at.y > FAR || placement.at(at).is_some() {
                return None;
            }
            placement.put(at, piece);
        }
        Some(placement)
    }

    pub fn at(&self, point: Point) -> Option<Piece> {
        self.0[index(point)]
    }

    pub fn put(&mut self, point: Point, piece: Piece) {
        self.0[index(point)] = Some(piece);
    }

    pub fn take(&mut self, point: Point) -> Option<Piece> {
        self.0[index(point)].take()
    }

    pub fn shift(&mut self, from: Point, to: Point) {
        if let Some(piece) = self.take(from) {
            self.put(to, piece);
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = PlacedPiece> {
        self.0.iter().enumerate().filter_map(|(index, piece)| {
            piece.map(|piece| PlacedPiece { piece, at: Point { x: (index % SIDE) as u8, y: (index / SIDE) as u8 } })
        })
    }

    /// What the playing squares show.
    pub fn board(&self, table: &Table) -> Board {
        Square::ALL.into_iter().filter_map(|square| Some((square, self.at(table.centre(square))?))).collect()
    }

    /// Where these pieces belong when the board shows `wanted`.
    ///
    /// Storage always fills from each kind's first slot. That one rule files victims, refills the promotion area and
    /// restores the spares after a game.
    pub fn arranged(&self, table: &Table, wanted: &Board) -> Arrangement {
        let pieces: Vec<_> = self.pieces().collect();
        let mut arrangement = Arrangement { placement: Self::empty(), missing: Vec::new() };
        let mut overflow = table::overflow_cells();
        for piece in table::piece_kinds() {
            let mut in_hand = pieces.iter().filter(|placed| placed.piece == piece).count();
            let mut squares: Vec<_> = wanted.by_piece(piece).into_iter().collect();
            // When pieces run short, those already in place stay there.
            squares.sort_by_key(|&square| self.at(table.centre(square)) != Some(piece));
            for square in squares {
                if in_hand == 0 {
                    arrangement.missing.push((square, piece));
                } else {
                    in_hand -= 1;
                    arrangement.placement.put(table.centre(square), piece);
                }
            }
            for slot in table::slots(piece).chain(&mut overflow).take(in_hand) {
                arrangement.placement.put(slot, piece);
            }
        }
        arrangement
    }
}

impl Arrangement {
    /// The placement once a person has supplied the missing pieces.
    pub fn completed(mut self, table: &Table) -> Placement {
        for (square, piece) in self.missing {
            self.placement.put(table.centre(square), piece);
        }
        self.placement
    }
}

impl fmt::Debug for Placement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.pieces().map(|PlacedPiece { piece, at }| ((at.x, at.y), piece.char()));
        formatter.debug_map().entries(entries).finish()
    }
}
