//! The strip just outside the playing area. A hand that holds a piece on an outer square shows there and hardly on
//! the board itself.

use shakmaty::{Bitboard, File, Rank, Square, attacks::king_attacks};

use super::{DARKNESS, homography::Point, quantile};

/// Places looked at along each square; they run on for two squares past each corner.
const STATIONS: usize = 4;
const ALONG: usize = 12 * STATIONS;
/// Distances from the playing area, in squares.
const ROWS: [f32; 3] = [0.3, 0.75, 1.4];
/// The stations of each row that a hand covers, when it is close and when perspective puts it farther out. The head of
/// a leaning piece is narrower, and a captured piece does not reach the first row.
const HANDS: [[usize; 3]; 2] = [[3, 4, 0], [1, 2, 5]];
/// The stations among which a hand is counted.
const WINDOW: usize = 9;
/// A change in the logarithm of the brightness, or of the ratio of two channels, that a shadow does not make.
const BRIGHTNESS: f32 = 0.7;
const HUE: f32 = 0.15;

/// Logarithms of red, green and blue, by side, row and station.
#[derive(Clone)]
pub struct Verge(Vec<[f32; 3]>);

/// The point `along` one side of the board and `out` from it.
fn place(side: usize, along: f32, out: f32) -> Point {
    [[along, -out], [along, 8.0 + out], [-out, along], [8.0 + out, along]][side]
}

fn along(station: usize) -> f32 {
    (station as f32 + 0.5) / STATIONS as f32 - 2.0
}

impl Verge {
    /// `colour_at` takes a point of the board's plane.
    pub(super) fn sample(colour_at: impl Fn(Point) -> [f32; 3]) -> Self {
        const SPREAD: [f32; 3] = [-0.07, 0.0, 0.07];
        let station = |index: usize| {
            let [x, y] = place(index / ALONG / ROWS.len(), along(index % ALONG), ROWS[index / ALONG % ROWS.len()]);
            let colours = SPREAD.map(|dx| SPREAD.map(|dy| colour_at([x + dx, y + dy])));
            let colours = colours.as_flattened();
            [0, 1, 2]
                .map(|channel| (colours.iter().map(|c| c[channel]).sum::<f32>() / colours.len() as f32 + DARKNESS).ln())
        };
        Self((0..4 * ROWS.len() * ALONG).map(station).collect())
    }

    /// The squares near which something as wide as a hand reaches in, that was in neither of the `earlier` verges.
    pub fn reached(&self, earlier: [&Self; 2]) -> Bitboard {
        let [first, second] = earlier.map(|earlier| self.changes(earlier));
        let mut reached = Bitboard::EMPTY;
        for side in 0..4 {
            for start in 0..=ALONG - WINDOW {
                let widths = [0, 1, 2].map(|row| {
                    let window = ((side * ROWS.len() + row) * ALONG + start..).take(WINDOW);
                    window.filter(|&index| first[index] && second[index]).count()
                });
                if HANDS.iter().any(|hand| widths.iter().zip(hand).all(|(width, least)| width >= least)) {
                    let [file, rank] = place(side, along(start + WINDOW / 2), 0.0).map(|at| (at as u32).min(7));
                    let square = Square::from_coords(File::new(file), Rank::new(rank));
                    reached |= king_attacks(square).with(square);
                }
            }
        }
        reached
    }

    fn changes(&self, earlier: &Self) -> Vec<bool> {
        let shifts = [0, 1, 2].map(|channel| {
            let shifts: Vec<f32> =
                self.0.iter().zip(&earlier.0).map(|(now, then)| now[channel] - then[channel]).collect();
            let light = quantile(&mut shifts.clone(), 0.5);
            shifts.into_iter().map(|shift| shift - light).collect::<Vec<_>>()
        });
        let has_changed = |index: usize| {
            let [red, green, blue] = [0, 1, 2].map(|channel| shifts[channel][index]);
            green.abs() > BRIGHTNESS || red.max(green).max(blue) - red.min(green).min(blue) > HUE
        };
        (0..self.0.len()).map(has_changed).collect()
    }
}
