//! Draws the table from above, with White at the bottom.

use kempelen_game::bridge::{Layout, Leg, Point, TopView};
use shakmaty::{Piece, Square};

use super::Frame;

/// A side of a square, and of each picture in [`PIECES`], in pixels.
const CELL: usize = 48;

/// A premultiplied grey byte and an opacity byte for each pixel, from the white pawn to the black king.
static PIECES: &[u8; 12 * CELL * CELL * 2] = include_bytes!("../../assets/pieces.ya8");

/// It is part of the picture, so that it also shows in full screen and in other players.
const LABEL: [&str; 5] = [
    "#### ### #   # #  # #    ##  ### ### ### ",
    "#     #  ## ## #  # #   #  #  #  #   #  #",
    "####  #  # # # #  # #   ####  #  ##  #  #",
    "   #  #  #   # #  # #   #  #  #  #   #  #",
    "#### ### #   # #### ### #  #  #  ### ### ",
];
const LABEL_DOT: usize = 4;

type Rgb = [u8; 3];
const TABLE: Rgb = [94, 110, 98];
const SLOT: Rgb = [128, 143, 131];
const RIM: Rgb = [74, 50, 32];
const LIGHT_SQUARE: Rgb = [238, 220, 187];
const DARK_SQUARE: Rgb = [180, 138, 99];
const MAGNET: Rgb = [70, 130, 255];
const LETTERING: Rgb = [240, 240, 232];
const RIM_WIDTH: usize = 6;

/// The top left pixel of something drawn.
type Corner = (usize, usize);

pub struct Painter {
    layout: Layout,
    background: Frame,
}

impl Painter {
    pub fn new(layout: Layout) -> Self {
        let [width, height] =
            [layout.far_corner.x, layout.far_corner.y].map(|far| u16::from(far / 2 + 1) * CELL as u16);
        let mut frame = Frame::blank(width, height);
        fill(&mut frame, (0, 0), (width.into(), height.into()), TABLE);
        for slot in &layout.slots {
            ring(&mut frame, corner(&layout, slot.at), 0.0..0.44, SLOT);
        }
        let (left, top) = corner(&layout, layout.centre(Square::A8));
        let side = 8 * CELL + 2 * RIM_WIDTH;
        fill(&mut frame, (left - RIM_WIDTH, top - RIM_WIDTH), (side, side), RIM);
        for square in Square::ALL {
            let colour = if square.is_light() { LIGHT_SQUARE } else { DARK_SQUARE };
            fill(&mut frame, corner(&layout, layout.centre(square)), (CELL, CELL), colour);
        }
        let (left, top) = ((usize::from(width) - LABEL[0].len() * LABEL_DOT) / 2, (CELL - LABEL.len() * LABEL_DOT) / 2);
        for (row, dots) in LABEL.iter().enumerate() {
            for (column, _) in dots.match_indices('#') {
                fill(&mut frame, (left + column * LABEL_DOT, top + row * LABEL_DOT), (LABEL_DOT, LABEL_DOT), LETTERING);
            }
        }
        Self { layout, background: frame }
    }

    /// `view` is the table at the end of `motion`, which is a leg and the share of it that is done.
    pub fn paint(&self, view: &TopView, motion: Option<(Leg, f32)>) -> Frame {
        let head = motion.map_or(corner(&self.layout, view.head), |(leg, share)| {
            let (from, to) = (corner(&self.layout, leg.from), corner(&self.layout, leg.to));
            let between = |from: usize, to: usize| (from as f32 + (to as f32 - from as f32) * share).round() as usize;
            (between(from.0, to.0), between(from.1, to.1))
        });
        let mut frame = self.background.clone();
        let hole = if motion.is_some_and(|(leg, _)| leg.magnet) { 0.0 } else { 0.42 };
        ring(&mut frame, head, hole..0.48, MAGNET);
        let dragged = motion.filter(|(leg, _)| leg.piece.is_some()).map(|(leg, _)| leg.to);
        for placed in &view.pieces {
            let at = if Some(placed.at) == dragged { head } else { corner(&self.layout, placed.at) };
            stamp(&mut frame, at, placed.piece);
        }
        frame
    }
}

fn corner(layout: &Layout, Point { x, y }: Point) -> Corner {
    let far = layout.far_corner;
    let (x, y) = (x.min(far.x), y.min(far.y));
    let (column, row) = if layout.a1.y > layout.h8.y { (far.x - x, y) } else { (x, far.y - y) };
    (usize::from(column) * CELL / 2, usize::from(row) * CELL / 2)
}

/// In video range, by the weights of BT.601.
fn yuv(colour: Rgb) -> [u8; 3] {
    let [red, green, blue] = colour.map(|level| f32::from(level) / 255.0);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [16.0 + 219.0 * luma, 128.0 + 224.0 * (blue - luma) / 1.772, 128.0 + 224.0 * (red - luma) / 1.402]
        .map(|level| level.round() as u8)
}

fn fill(frame: &mut Frame, (left, top): Corner, (width, height): (usize, usize), colour: Rgb) {
    let (stride, [y, u, v]) = (frame.size().0, yuv(colour));
    let (luma, blue, red) = frame.planes_mut();
    for row in top..top + height {
        luma[row * stride + left..][..width].fill(y);
        let start = row / 2 * stride / 2 + left / 2;
        blue[start..][..width / 2].fill(u);
        red[start..][..width / 2].fill(v);
    }
}

/// `radii` are shares of a cell.
fn ring(frame: &mut Frame, at: Corner, radii: std::ops::Range<f32>, colour: Rgb) {
    let (colour, middle) = (yuv(colour), (CELL - 1) as f32 / 2.0);
    let (inner, outer) = (radii.start * CELL as f32, radii.end * CELL as f32);
    blend(frame, at, |column, row| {
        let distance = (column as f32 - middle).hypot(row as f32 - middle);
        (colour, (((distance - inner).min(outer - distance) + 0.5) * 255.0) as u8)
    });
}

fn stamp(frame: &mut Frame, at: Corner, piece: Piece) {
    let index = piece.color.fold_wb(0, 6) + usize::from(piece.role) - 1;
    blend(frame, at, |column, row| {
        let pixel = ((index * CELL + row) * CELL + column) * 2;
        let (grey, opacity) = (u32::from(PIECES[pixel]), PIECES[pixel + 1]);
        ([16 + (219 * grey / u32::from(opacity).max(1)).min(219) as u8, 128, 128], opacity)
    });
}

/// Lays a cell's worth of pixels over the frame. `pixel` gives the YUV colour and the opacity of each.
fn blend(frame: &mut Frame, (left, top): Corner, pixel: impl Fn(usize, usize) -> ([u8; 3], u8)) {
    let stride = frame.size().0;
    let (luma, blue, red) = frame.planes_mut();
    for row in 0..CELL {
        for column in 0..CELL {
            let ([y, u, v], opacity) = pixel(column, row);
            if opacity == 0 {
                continue;
            }
            let mix = |under: &mut u8, over: u8| {
                *under = ((u16::from(over) * u16::from(opacity) + u16::from(*under) * u16::from(!opacity)) / 255) as u8;
            };
            let (across, down) = (left + column, top + row);
            mix(&mut luma[down * stride + across], y);
            if across % 2 == 0 && down % 2 == 0 {
                let index = down / 2 * stride / 2 + across / 2;
                mix(&mut blue[index], u);
                mix(&mut red[index], v);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use kempelen_game::bridge::PlacedPiece;
    use shakmaty::Color;

    use super::*;
    use crate::Table;

    #[test]
    fn a_dragged_piece_is_drawn_where_it_has_got_to() {
        let layout = Table::default().layout();
        let (from, to, piece) = (layout.centre(Square::E2), layout.centre(Square::E4), Color::Black.pawn());
        let view = TopView { head: to, pieces: vec![PlacedPiece { piece, at: to }] };
        let leg = Leg { from, to, magnet: true, piece: Some(piece), millis: 1000 };
        let painter = Painter::new(layout);
        // The e-file is the seventh column of twelve, and the second rank the ninth row from the top.
        let black_rows = |motion| {
            let frame = painter.paint(&view, motion);
            let is_black = |row: &usize| frame.planes().0[(row * CELL + CELL * 3 / 4) * 12 * CELL + CELL * 13 / 2] < 30;
            (0..12).filter(is_black).collect::<Vec<_>>()
        };
        assert_eq!([Some((leg, 0.0)), Some((leg, 0.5)), None].map(black_rows), [[8], [7], [6]]);
    }
}
