//! Discs and a magnet, in millimetres. It shares no logic with the planner, so it can catch the planner out.

use kempelen_game::bridge::PlacedPiece;
use shakmaty::{Board, File, Piece, Rank, Square};

use crate::Table;

/// From the centre of the home corner's cell.
pub type Millimetres = [f32; 2];

/// A disc further than this from a square's centre does not count as standing on it.
const ARRIVAL_TOLERANCE_MM: f32 = 1.0;

/// The table before a game, by cells, with the home corner at the bottom left and a1 nearest to it.
const START: [&str; 12] = [
    "............",
    "............",
    "..rnbqkbnr..",
    "..pppppppp..",
    "............",
    "............",
    "............",
    "q.........Q.",
    "nrPPPPPPPPNR",
    "qbRNBQKBNRQB",
    "............",
    "............",
];

#[derive(Clone, Copy, Debug)]
struct Disc {
    piece: Piece,
    at: Millimetres,
}

pub struct World {
    table: Table,
    discs: Vec<Disc>,
    held: Option<usize>,
    pub head: Millimetres,
    pub magnet: bool,
    /// Times that a dragged disc touched another, or the magnet pulled at a second one.
    pub collisions: u64,
    /// Times that the magnet took hold of a disc.
    pub pickups: u64,
}

pub fn distance(a: Millimetres, b: Millimetres) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

pub fn between(from: Millimetres, to: Millimetres, share: f32) -> Millimetres {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}

/// The share of the way from `from` to `to` at which it first comes within `radius` of `point`.
fn first_contact(from: Millimetres, to: Millimetres, point: Millimetres, radius: f32) -> Option<f32> {
    let (way, offset) = ([to[0] - from[0], to[1] - from[1]], [point[0] - from[0], point[1] - from[1]]);
    let excess = offset[0] * offset[0] + offset[1] * offset[1] - radius * radius;
    if excess < 0.0 {
        return Some(0.0);
    }
    let (length_squared, towards) = (way[0] * way[0] + way[1] * way[1], way[0] * offset[0] + way[1] * offset[1]);
    let discriminant = towards * towards - length_squared * excess;
    (towards > 0.0 && discriminant > 0.0)
        .then(|| (towards - discriminant.sqrt()) / length_squared)
        .filter(|&share| share <= 1.0)
}

impl World {
    pub fn new(table: Table) -> Self {
        let mut discs = Vec::new();
        for (row, letters) in START.iter().rev().enumerate() {
            for (column, letter) in letters.chars().enumerate() {
                let turns = table.rotated && (2..10).contains(&column);
                let cell = if turns { [11 - column, 11 - row] } else { [column, row] };
                let at = cell.map(|index| index as f32 * table.square_mm);
                let Some(piece) = Piece::from_char(letter) else { continue };
                let is_present = (2..10).contains(&column) || table.spares.of(piece.role) > u8::from(row == 4);
                discs.extend(is_present.then_some(Disc { piece, at }));
            }
        }
        // Anywhere but home, so that a driver that forgets to home is found out.
        let head = [table.square_mm * 1.5, table.square_mm * 0.5];
        Self { table, discs, held: None, head, magnet: false, collisions: 0, pickups: 0 }
    }

    pub fn square_mm(&self) -> f32 {
        self.table.square_mm
    }

    pub fn switch_magnet(&mut self, on: bool) {
        self.magnet = on;
        if on {
            self.sweep(self.head);
        } else {
            self.held = None;
        }
    }

    /// Moves the head in a straight line.
    pub fn sweep(&mut self, to: Millimetres) {
        let mut from = std::mem::replace(&mut self.head, to);
        if !self.magnet {
            return;
        }
        if self.held.is_none() {
            let contacts = self.discs.iter().map(|disc| first_contact(from, to, disc.at, self.table.pickup_mm));
            let first = contacts.enumerate().filter_map(|(index, share)| Some((index, share?)));
            let Some((index, share)) = first.min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            self.held = Some(index);
            self.pickups += 1;
            from = between(from, to, share);
        }
        let reach = self.table.piece_mm.max(self.table.pickup_mm);
        for (index, disc) in self.discs.iter_mut().enumerate() {
            if Some(index) == self.held {
                disc.at = to;
            } else if first_contact(from, to, disc.at, reach).is_some() {
                self.collisions += 1;
            }
        }
    }

    pub fn cell_centre(&self, column: u8, row: u8) -> Millimetres {
        [column, row].map(|index| f32::from(index) * self.table.square_mm)
    }

    pub fn square_centre(&self, square: Square) -> Millimetres {
        let cell = |index: u8| if self.table.rotated { 9 - index } else { 2 + index };
        self.cell_centre(cell(square.file().into()), cell(square.rank().into()))
    }

    /// The pieces that stand properly on a square.
    pub fn board(&self) -> Board {
        let square_of = |at: Millimetres| {
            let [file, rank] = at
                .map(|mm| (mm / self.table.square_mm).round() as i32)
                .map(|cell| if self.table.rotated { 9 - cell } else { cell - 2 });
            let square = Square::from_coords(File::try_from(file).ok()?, Rank::try_from(rank).ok()?);
            (distance(self.square_centre(square), at) <= ARRIVAL_TOLERANCE_MM).then_some(square)
        };
        self.discs.iter().filter_map(|disc| Some((square_of(disc.at)?, disc.piece))).collect()
    }

    fn disc_for(&self, placed: &PlacedPiece) -> Disc {
        let at = [placed.at.x, placed.at.y].map(|half_squares| f32::from(half_squares) * self.table.square_mm / 2.0);
        Disc { piece: placed.piece, at }
    }

    pub fn matches(&self, pieces: &[PlacedPiece]) -> bool {
        pieces.len() == self.discs.len()
            && pieces.iter().map(|placed| self.disc_for(placed)).all(|wanted| {
                self.discs
                    .iter()
                    .any(|disc| disc.piece == wanted.piece && distance(disc.at, wanted.at) <= ARRIVAL_TOLERANCE_MM)
            })
    }

    pub fn set_up(&mut self, pieces: &[PlacedPiece]) {
        self.held = None;
        self.discs = pieces.iter().map(|placed| self.disc_for(placed)).collect();
    }

    /// Takes away the disc nearest to `at`, if one is within half a square.
    pub fn lift(&mut self, at: Millimetres) -> Option<Piece> {
        let distances = self.discs.iter().map(|disc| distance(disc.at, at)).enumerate();
        let (index, _) =
            distances.filter(|&(_, mm)| mm < self.table.square_mm / 2.0).min_by(|a, b| a.1.total_cmp(&b.1))?;
        self.held = None;
        Some(self.discs.swap_remove(index).piece)
    }

    pub fn put(&mut self, piece: Piece, at: Millimetres) {
        self.discs.push(Disc { piece, at });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drag(from: Millimetres, to: Millimetres) -> World {
        let mut world = World::new(Table::default());
        world.sweep(from);
        world.switch_magnet(true);
        world.sweep(to);
        world.switch_magnet(false);
        world
    }

    fn centre(square: Square) -> Millimetres {
        World::new(Table::default()).square_centre(square)
    }

    #[test]
    fn a_free_drag_arrives() {
        let world = drag(centre(Square::E2), centre(Square::E4));
        assert_eq!(world.board().to_string(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR");
        assert_eq!(world.collisions, 0);
    }

    #[test]
    fn discs_collide_when_they_pass_closer_than_their_diameter() {
        let [x, y] = centre(Square::A2);
        for (gap, collisions) in [(27.0, 1), (29.0, 0)] {
            let mut world = World::new(Table::default());
            world.put(shakmaty::Color::Black.rook(), [x + gap, y + 64.0]);
            world.sweep([x, y]);
            world.switch_magnet(true);
            world.sweep(centre(Square::A4));
            assert_eq!(world.collisions, collisions);
        }
    }

    #[test]
    fn an_empty_drag_across_a_piece_takes_it_along_and_one_along_a_line_does_not() {
        let ([x, y], [_, far]) = (centre(Square::E3), centre(Square::E2));
        assert_eq!(drag([x, y], [x, far - 20.0]).board().piece_at(Square::E2), None);
        assert_eq!(drag([x + 32.0, y], [x + 32.0, 0.0]).board(), Board::new());
    }
}
