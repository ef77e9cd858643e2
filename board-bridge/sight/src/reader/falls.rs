//! Tells a piece that has fallen onto the next square from one that has been moved there.
//!
//! A lying piece is longer and thinner than the upright silhouette that is fitted to it, and seldom central.

use shakmaty::{Bitboard, Square, attacks::king_attacks};

use super::{features::inner_pixels, palette::Beliefs, scene::Scene, silhouette::Silhouettes};
use crate::{
    grid::{CELL, SIDE, origin},
    reading::Content,
};

/// A fallen piece lies along the way that it fell: within this many pixels of its square's centre, along and across.
const SPRAWL: (f32, f32) = (20.0, 8.0);
/// A pixel whose chance of showing the piece has risen by this much is new.
const NEW: f32 = 0.5;
/// One with less of a chance than this does not show it.
const BARE: f32 = 0.2;
/// Standing one pixel off centre counts as much as this many pixels that do not fit.
const OFF_CENTRE: f32 = 7.0;
/// Of one-square moves, about one in forty fit this badly. Of falls that look like one, nearly all do.
const MISFIT: f32 = 39.0;

/// One picture's explanation, and the beliefs that it came from.
pub struct Picture<'a> {
    pub scene: &'a Scene,
    pub beliefs: &'a Beliefs,
}

/// The squares onto which a piece may have fallen between the two pictures.
pub fn doubtful_arrivals(before: &Picture, now: &Picture, shapes: &Silhouettes) -> Bitboard {
    let has_fallen_onto = |&to: &Square| {
        let content = now.scene.content(to);
        let has_left =
            |&from: &Square| before.scene.content(from) == content && now.scene.content(from) == Content::Empty;
        let is_arrival = content != Content::Empty && content != before.scene.content(to);
        is_arrival
            && king_attacks(to).into_iter().filter(has_left).any(|from| misfit(before, now, shapes, from, to) >= MISFIT)
    };
    Square::ALL.into_iter().filter(has_fallen_onto).collect()
}

fn misfit(before: &Picture, now: &Picture, shapes: &Silhouettes, from: Square, to: Square) -> f32 {
    let (content, figure) = (now.scene.content(to) as usize, shapes.bit(to));
    let [way_x, way_y] = [to.file() - from.file(), to.rank() - from.rank()].map(|steps| steps as f32);
    let ((left, top), length) = (origin(to), way_x.hypot(way_y));
    let is_in_line = |pixel: usize| {
        let [x, y] = [(pixel % SIDE, left), (pixel / SIDE, top)]
            .map(|(at, edge)| at as f32 - edge as f32 - (CELL - 1) as f32 / 2.0);
        (x * way_x + y * way_y).abs() < SPRAWL.0 * length && (x * way_y - y * way_x).abs() < SPRAWL.1 * length
    };
    let is_bare = |pixel: usize| now.scene.cover(pixel) == figure && now.beliefs[pixel][content] < BARE;
    let sticks_out = |pixel: usize| {
        let around = [pixel, pixel - 1, pixel + 1, pixel - SIDE, pixel + SIDE];
        let is_new = now.beliefs[pixel][content] - before.beliefs[pixel][content] > NEW;
        is_new && is_in_line(pixel) && around.into_iter().all(|near| now.scene.cover(near) & figure == 0)
    };
    let nearby = king_attacks(to).with(to).into_iter().flat_map(inner_pixels);
    let [x, y] = now.scene.offsets()[to as usize].map(|offset| offset as f32);
    nearby.filter(|&pixel| is_bare(pixel) || sticks_out(pixel)).count() as f32 + OFF_CENTRE * x.hypot(y)
}
