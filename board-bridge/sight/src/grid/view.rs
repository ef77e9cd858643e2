//! The playing area seen from straight above.

use image::RgbImage;
use shakmaty::Square;

use super::{Corners, DARKNESS, Verge, homography::distance};

/// Pixels along a square: a pawn is then about eight across.
pub const CELL: usize = 16;
pub const SIDE: usize = 8 * CELL;
pub const PIXELS: usize = SIDE * SIDE;

/// Pixels along a block of a thumbnail: enough to average the sensor's noise away, and smaller than a fingertip.
const BLOCK: usize = 4;
const BLOCKS: usize = SIDE / BLOCK;
/// A block that changes by this share of the picture's brightness has had something move in it.
const MOTION: f32 = 0.12;
/// One block alone may be a glint or a fault of compression.
const MOVING_BLOCKS: usize = 2;
/// Neighbouring blocks that differ by this share of the picture's brightness lie across an edge.
const EDGE: f32 = 0.12;
/// A board has an edge at a quarter of its blocks; a cloth or a palm has almost none.
const LEAST_EDGES: f32 = 0.04;

/// The column and row of a square's first pixel. Columns run from the a-file, and rows from the first rank.
pub fn origin(square: Square) -> (usize, usize) {
    (square as usize % 8 * CELL, square as usize / 8 * CELL)
}

#[derive(Clone)]
pub struct View {
    pub pixels: Vec<[f32; 3]>,
    pub verge: Verge,
}

impl View {
    /// `None` if the corners are unusable or the picture is empty.
    pub fn of(picture: &RgbImage, corners: Corners) -> Option<Self> {
        let homography = corners.homography()?;
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let (last_x, last_y) = (width.checked_sub(1)?, height.checked_sub(1)?);
        let in_pixels = |[x, y]: [f32; 2]| [x * width as f32, y * height as f32];
        let side = distance(in_pixels(corners.0[0]), in_pixels(corners.0[2])) / std::f32::consts::SQRT_2;
        let samples = ((side / SIDE as f32) as usize).clamp(2, 4);
        let (step, weight) = (1.0 / (CELL * samples) as f32, 1.0 / (samples * samples) as f32);
        let source = picture.as_raw().as_chunks::<3>().0;
        let colour_at =
            |[x, y]: [f32; 2]| source[(y as u32 as usize).min(last_y) * width + (x as u32 as usize).min(last_x)];

        let mut pixels = vec![[0.0; 3]; PIXELS];
        let mut places = vec![[0.0; 2]; SIDE * samples];
        for row in 0..SIDE * samples {
            for (column, place) in (0u16..).zip(&mut places) {
                *place = in_pixels(homography.map([(f32::from(column) + 0.5) * step, (row as f32 + 0.5) * step]));
            }
            for (pixel, places) in pixels[row / samples * SIDE..].iter_mut().zip(places.chunks_exact(samples)) {
                for &place in places {
                    let colour = colour_at(place);
                    *pixel = std::array::from_fn(|channel| pixel[channel] + f32::from(colour[channel]) * weight);
                }
            }
        }
        Some(Self { pixels, verge: Verge::sample(|point| colour_at(in_pixels(homography.map(point))).map(f32::from)) })
    }

    #[inline]
    pub fn brightness(&self, x: usize, y: usize) -> f32 {
        let [red, green, blue] = self.pixels[y * SIDE + x];
        (red + green + blue) / 3.0
    }

    pub fn is_dark(&self) -> bool {
        self.pixels.as_flattened().iter().sum::<f32>() < DARKNESS * (3 * PIXELS) as f32
    }

    pub fn thumbnail(&self) -> Thumbnail {
        let mut blocks = vec![[0.0; 3]; BLOCKS * BLOCKS];
        let mut total = [DARKNESS * PIXELS as f32; 3];
        for (index, pixel) in self.pixels.iter().enumerate() {
            let block = &mut blocks[index / SIDE / BLOCK * BLOCKS + index % SIDE / BLOCK];
            for channel in 0..3 {
                block[channel] += pixel[channel];
                total[channel] += pixel[channel];
            }
        }
        let scale = total.map(|total| (BLOCKS * BLOCKS) as f32 / total);
        Thumbnail(blocks.iter().map(|block| std::array::from_fn(|channel| block[channel] * scale[channel])).collect())
    }
}

/// A coarse view with the exposure and white balance divided out.
pub struct Thumbnail(Vec<[f32; 3]>);

impl Thumbnail {
    pub fn differs_from(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).filter(|(a, b)| difference(a, b) > MOTION).count() >= MOVING_BLOCKS
    }

    pub fn is_featureless(&self) -> bool {
        let neighbours = self.0.chunks_exact(BLOCKS).flat_map(|row| row.windows(2));
        let edges = neighbours.filter(|pair| difference(&pair[0], &pair[1]) > EDGE).count();
        (edges as f32) < LEAST_EDGES * self.0.len() as f32
    }
}

fn difference(a: &[f32; 3], b: &[f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
