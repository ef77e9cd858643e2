//! The table: 12 x 12 cells with the board in the middle and storage at both sides.
//!
//! This is the only place that turns squares into points, so orientation is converted once.

use kempelen_game::{
    bridge::{Layout, Point, Slot, SlotPurpose},
    notation::role_name,
};
use serde::Deserialize;
use shakmaty::{Color, File, Piece, Rank, Role, Square};

/// The largest coordinate on either axis.
pub(crate) const FAR: u8 = 22;

pub(crate) const HOME: Point = Point { x: 0, y: 0 };

const FIRST_SQUARE: u8 = 4;
const LAST_SQUARE: u8 = 18;

/// The sizes and orientation of a table.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    pub square_mm: f32,
    /// The diameter of the widest piece's base.
    pub piece_mm: f32,
    /// How near the magnet must come to a piece's centre to take hold of it.
    pub pickup_mm: f32,
    /// Whether h8, not a1, is the square nearest the head's home. Storage does not turn with the board.
    pub rotated: bool,
    pub spares: Spares,
}

/// How many spare pieces each side has in storage before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spares {
    pub queens: u8,
    pub rooks: u8,
    pub bishops: u8,
    pub knights: u8,
}

impl Spares {
    /// Each officer has three slots, which also have to hold those that are captured.
    pub(crate) const MOST: Self = Self { queens: 2, rooks: 1, bishops: 1, knights: 1 };

    pub(crate) fn of(self, role: Role) -> u8 {
        match role {
            Role::Queen => self.queens,
            Role::Rook => self.rooks,
            Role::Bishop => self.bishops,
            Role::Knight => self.knights,
            Role::Pawn | Role::King => 0,
        }
    }
}

impl Default for Spares {
    fn default() -> Self {
        Self::MOST
    }
}

impl Default for Table {
    fn default() -> Self {
        Self { square_mm: 64.0, piece_mm: 28.0, pickup_mm: 16.0, rotated: false, spares: Spares::default() }
    }
}

impl Table {
    /// The squares, and nothing beside them.
    pub fn layout_without_robot(&self) -> Layout {
        let h8 = Point { x: 14, y: 14 };
        Layout { far_corner: h8, a1: Point::default(), h8, slots: Vec::new(), ..self.layout() }
    }

    /// The distance between neighbouring points.
    pub(crate) fn unit_mm(&self) -> f32 {
        self.square_mm / 2.0
    }

    pub(crate) fn centre(&self, square: Square) -> Point {
        let square = if self.rotated { square.rotate_180() } else { square };
        Point { x: FIRST_SQUARE + 2 * u8::from(square.file()), y: FIRST_SQUARE + 2 * u8::from(square.rank()) }
    }

    /// The playing square whose centre is `point`.
    pub(crate) fn square_at(&self, point: Point) -> Option<Square> {
        let index = |coordinate: u8| {
            let on_board = (FIRST_SQUARE..=LAST_SQUARE).contains(&coordinate);
            on_board.then(|| u32::from(coordinate - FIRST_SQUARE) / 2)
        };
        let square = Square::from_coords(File::new(index(point.x)?), Rank::new(index(point.y)?));
        is_centre(point).then(|| if self.rotated { square.rotate_180() } else { square })
    }

    /// The playing squares that `point` lies in or on the border of.
    pub(crate) fn squares_touching(&self, point: Point) -> impl Iterator<Item = Square> {
        Square::ALL.into_iter().filter(move |&square| distance(self.centre(square), point) <= 1)
    }

    /// A place's name in a sentence for the operator.
    pub(crate) fn name(&self, point: Point) -> String {
        if let Some(square) = self.square_at(point) {
            return square.to_string();
        }
        if let Some(color) = Color::ALL.into_iter().find(|&color| capture_cell(color) == point) {
            return format!("the capture square for {color} pieces");
        }
        for piece in piece_kinds() {
            if let Some(index) = slots(piece).position(|slot| slot == point) {
                return format!("{} slot {}", piece_name(piece), index + 1);
            }
        }
        let cell = format!("the cell in column {} and row {} from the home corner", point.x / 2 + 1, point.y / 2 + 1);
        if is_centre(point) { cell } else { format!("the border of {cell}") }
    }

    pub fn layout(&self) -> Layout {
        let storage = piece_kinds().flat_map(|piece| {
            slots(piece).enumerate().map(move |(index, at)| match index {
                0 if piece.role != Role::Pawn => Slot { at, purpose: SlotPurpose::Promotion { piece } },
                _ => Slot { at, purpose: SlotPurpose::Storage { piece } },
            })
        });
        let captures = [
            Slot { at: capture_cell(Color::White), purpose: SlotPurpose::WhiteCapture },
            Slot { at: capture_cell(Color::Black), purpose: SlotPurpose::BlackCapture },
        ];
        Layout {
            far_corner: Point { x: FAR, y: FAR },
            a1: self.centre(Square::A1),
            h8: self.centre(Square::H8),
            square_mm: self.square_mm,
            piece_mm: self.piece_mm,
            slots: storage.chain(captures).collect(),
        }
    }
}

pub(crate) fn is_centre(point: Point) -> bool {
    point.x.is_multiple_of(2) && point.y.is_multiple_of(2)
}

/// The longer of the distances along the two axes, which is what a gantry's time depends on.
pub(crate) fn distance(from: Point, to: Point) -> u32 {
    from.x.abs_diff(to.x).max(from.y.abs_diff(to.y)).into()
}

/// Whether the way runs along a row, a column or a 45-degree line.
pub(crate) fn is_plain(from: Point, to: Point) -> bool {
    let (across, along) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    across == 0 || along == 0 || across == along
}

/// The centres of all cells.
pub(crate) fn cells() -> impl Iterator<Item = Point> {
    (0..=FAR).step_by(2).flat_map(|y| (0..=FAR).step_by(2).map(move |x| Point { x, y }))
}

/// A kind of piece's storage, in the order it fills. The first slot of an officer is the promotion area.
pub(crate) fn slots(piece: Piece) -> impl Iterator<Item = Point> {
    let offsets: &[(u8, u8)] = match piece.role {
        Role::Pawn => &[(0, 16), (2, 16), (0, 18), (2, 18), (0, 20), (2, 20), (0, 22), (2, 22)],
        Role::Knight => &[(0, 6), (0, 12), (2, 12)],
        Role::Bishop => &[(2, 4), (0, 10), (2, 10)],
        Role::Rook => &[(2, 6), (0, 14), (2, 14)],
        Role::Queen => &[(0, 4), (0, 8), (2, 8)],
        Role::King => &[],
    };
    let first_column = piece.color.fold_wb(20, 0);
    offsets.iter().map(move |&(x, y)| Point { x: first_column + x, y })
}

/// The cells behind both back ranks, for pieces whose own slots are full.
pub(crate) fn overflow_cells() -> impl Iterator<Item = Point> {
    [FAR, 0, FAR - 2, 2].into_iter().flat_map(|y| (FIRST_SQUARE..=LAST_SQUARE).step_by(2).map(move |x| Point { x, y }))
}

/// Where a person puts a piece of this colour that leaves the board.
pub(crate) fn capture_cell(color: Color) -> Point {
    Point { x: color.fold_wb(2, 20), y: 2 }
}

pub(crate) fn piece_kinds() -> impl Iterator<Item = Piece> {
    Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color)))
}

pub(crate) fn piece_name(piece: Piece) -> String {
    format!("{} {}", piece.color, role_name(piece.role))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_and_the_planner_agree_on_every_square() {
        for rotated in [false, true] {
            let table = Table { rotated, ..Table::default() };
            for square in Square::ALL {
                assert_eq!(table.layout().centre(square), table.centre(square));
                assert_eq!(table.square_at(table.centre(square)), Some(square));
            }
        }
    }

    #[test]
    fn places_have_names_that_a_person_can_find() {
        let name = |x, y| Table::default().name(Point { x, y });
        assert_eq!(name(12, 6), "e2");
        assert_eq!(name(2, 16), "black pawn slot 2");
        assert_eq!(name(2, 2), "the capture square for white pieces");
        assert_eq!(name(4, 0), "the cell in column 3 and row 1 from the home corner");
    }
}
