//! The contrast across the lines between squares. A shadow keeps it; a hand, a cover or a moved camera does not.

use super::{CELL, DARKNESS, SIDE, View, quantile};

/// Places along each side of a square where the contrast is taken.
const STATIONS: [usize; 4] = [2, 6, 9, 13];
/// Light and dark squares differ by at least this, as the logarithm of their ratio.
const LEAST_CONTRAST: f32 = 0.08;
/// A seam is clear when it has this share of the usual contrast.
const CLEAR: f32 = 0.5;
/// A clear seam is lost when it falls to this share of what it had.
const FADED: f32 = 0.3;
/// Even a full set of leaning pieces leaves this share of the seams clear.
const LEAST_CLEAR: f32 = 0.55;

/// The two pixels on either side of each seam; the first is on a square of a1's colour.
fn pairs() -> impl Iterator<Item = [usize; 2]> {
    (1..8).flat_map(|line| {
        (0..8).flat_map(move |cell| {
            STATIONS.into_iter().flat_map(move |station| {
                let (along, mut across) = (cell * CELL + station, [line * CELL - 2, line * CELL + 1]);
                if (line + cell) % 2 == 0 {
                    across.reverse();
                }
                [across.map(|x| along * SIDE + x), across.map(|y| y * SIDE + along)]
            })
        })
    })
}

#[derive(Clone)]
pub struct Seams {
    contrasts: Vec<f32>,
    usual: f32,
}

impl Seams {
    pub fn of(view: &View) -> Self {
        let level = |pixel: usize| view.brightness(pixel % SIDE, pixel / SIDE) + DARKNESS;
        let contrasts: Vec<f32> = pairs().map(|[a, b]| (level(b) / level(a)).ln()).collect();
        Self { usual: quantile(&mut contrasts.clone(), 0.5), contrasts }
    }

    /// True of a board that is set up by the rules.
    pub fn a1_is_dark(&self) -> bool {
        self.usual > 0.0
    }

    pub fn show_a_board(&self) -> bool {
        self.usual.abs() > LEAST_CONTRAST && self.clear() as f32 > LEAST_CLEAR * self.contrasts.len() as f32
    }

    /// The pixels on either side of each seam that was clear `earlier` and is no longer.
    pub fn lost_since(&self, earlier: &Self) -> impl Iterator<Item = [usize; 2]> {
        let changes = self.contrasts.iter().zip(&earlier.contrasts);
        pairs()
            .zip(changes)
            .filter(|(_, (now, then))| *then / earlier.usual > CLEAR && *now / *then < FADED)
            .map(|(pair, _)| pair)
    }

    pub fn share_lost_since(&self, earlier: &Self) -> f32 {
        self.lost_since(earlier).count() as f32 / earlier.clear().max(1) as f32
    }

    fn clear(&self) -> usize {
        self.contrasts.iter().filter(|&contrast| contrast / self.usual > CLEAR).count()
    }
}
