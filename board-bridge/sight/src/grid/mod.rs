//! Where the board is in a picture, and how it looks from straight above.

mod corners;
mod homography;
mod junctions;
mod lattice;
mod orientation;
mod seams;
mod snap;
mod verge;
mod view;

pub use corners::Corners;
use image::RgbImage;
pub(crate) use orientation::{colours_are_swapped, turn_to_show};
pub(crate) use seams::Seams;
pub(crate) use snap::snap;
pub(crate) use verge::Verge;
pub(crate) use view::{CELL, PIXELS, SIDE, Thumbnail, View, origin};

/// Added to a brightness before dividing by it, so that noise in the dark is not taken for contrast.
const DARKNESS: f32 = 12.0;

/// Finds the board from the crossings of its edges. It is oriented by the pieces where a start position shows, else by
/// the squares' colours, with a1 as near the picture's lower left as they allow.
pub fn find_corners(picture: &RgbImage) -> Option<Corners> {
    find_grid(picture).map(|corners| orientation::orient(picture, corners))
}

/// The board's corners, any of them first.
pub(crate) fn find_grid(picture: &RgbImage) -> Option<Corners> {
    let grey = junctions::Grey::of(picture)?;
    let rough = lattice::find_board(&grey, &grey.junctions())?;
    let corners = snap(&View::of(picture, rough)?, rough).unwrap_or(rough);
    Seams::of(&View::of(picture, corners)?).show_a_board().then_some(corners)
}

/// The value that `share` of the values lie below, or 0 if there are none.
pub(crate) fn quantile(values: &mut [f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}
