//! Which corner is a1, judged before anything about the set has been learnt.

use image::RgbImage;
use shakmaty::{Bitboard, Board, Square};

use super::{CELL, Corners, DARKNESS, Seams, View, homography::distance, origin};

/// The middle of a square, in pixels from its edge: wide enough to hold a piece's outline.
const MIDDLE: std::ops::Range<usize> = 3..CELL - 3;
/// The pieces decide only if the occupied squares are this much rougher than the empty ones.
const ROUGHER: f32 = 1.5;
/// White's squares are this much darker than Black's only if the board is the wrong way round. Less could be the
/// shading of two colours of like brightness.
const SWAPPED: f32 = 0.1;

/// What a glance at each square's middle gives, in logarithms of brightness.
struct Glance {
    /// Above that of the square's own corners.
    brightness: [f32; 64],
    roughness: [f32; 64],
}

impl Glance {
    fn of(view: &View) -> Self {
        let mut glance = Self { brightness: [0.0; 64], roughness: [0.0; 64] };
        for square in Square::ALL {
            let (left, top) = origin(square);
            let level = |x, y| (view.brightness(left + x, top + y) + DARKNESS).ln();
            let middle: Vec<f32> = MIDDLE.flat_map(|y| MIDDLE.map(move |x| level(x, y))).collect();
            let mean = middle.iter().sum::<f32>() / middle.len() as f32;
            let (near, far) = (2, CELL - 3);
            let ground = (level(near, near) + level(near, far) + level(far, near) + level(far, far)) / 4.0;
            glance.brightness[square as usize] = mean - ground;
            glance.roughness[square as usize] =
                middle.iter().map(|v| (v - mean).abs()).sum::<f32>() / middle.len() as f32;
        }
        glance
    }

    fn white_is_lighter_by(&self, board: &Board) -> f32 {
        mean(&self.brightness, board.white()) - mean(&self.brightness, board.black())
    }

    fn roughness_ratio(&self, board: &Board) -> f32 {
        mean(&self.roughness, board.occupied()) / mean(&self.roughness, !board.occupied()).max(f32::EPSILON)
    }

    fn likeness(&self, board: &Board) -> f32 {
        let rougher = mean(&self.roughness, board.occupied()) - mean(&self.roughness, !board.occupied());
        rougher + self.white_is_lighter_by(board) / 2.0
    }
}

fn mean(values: &[f32; 64], squares: Bitboard) -> f32 {
    squares.into_iter().map(|square| values[square as usize]).sum::<f32>() / squares.count().max(1) as f32
}

/// The orientation in which the picture looks most like `board`, if it looks at all like it.
pub fn turn_to_show(picture: &RgbImage, corners: Corners, board: &Board) -> Option<Corners> {
    let glances = corners.turns().into_iter().filter_map(|turn| Some((turn, Glance::of(&View::of(picture, turn)?))));
    let (turn, glance) = glances.max_by(|a, b| a.1.likeness(board).total_cmp(&b.1.likeness(board)))?;
    (glance.roughness_ratio(board) > ROUGHER).then_some(turn)
}

pub fn colours_are_swapped(view: &View, board: &Board) -> bool {
    Glance::of(view).white_is_lighter_by(board) < -SWAPPED
}

pub fn orient(picture: &RgbImage, corners: Corners) -> Corners {
    turn_to_show(picture, corners, &Board::new()).unwrap_or_else(|| {
        let a1_is_dark = |turn: &Corners| View::of(picture, *turn).is_some_and(|view| Seams::of(&view).a1_is_dark());
        let from_lower_left = |turn: &Corners| distance(turn.0[0], [0.0, 1.0]);
        let turns = corners.turns().into_iter().filter(a1_is_dark);
        turns.min_by(|a, b| from_lower_left(a).total_cmp(&from_lower_left(b))).unwrap_or(corners)
    })
}
