//! Explains the pixels by standing silhouettes on squares, nearer ones hiding farther ones.

use shakmaty::{Bitboard, Board, Square};

use super::{
    palette::Beliefs,
    silhouette::{Offsets, Silhouettes, Span, stature},
};
use crate::{
    grid::{PIXELS, SIDE},
    reading::{Content, Reading},
};

/// The pixels that a pawn covers from straight above. Gains are counted in these.
const PAWN_AREA: f32 = 56.0;
/// How far off its square's centre a piece is looked for, in pixels: nearly a third of a square.
const REACH: i32 = 5;
/// Offsets tried along each axis; the best is then refined by a pixel.
const COARSE: [i32; 5] = [0, -2, 2, -4, 4];
/// Taken off the gain for each squared pixel of offset, so that a silhouette does not wander onto a neighbour.
const OFF_CENTRE: f32 = 0.008;
/// A smaller gain is not worth moving a silhouette for.
const WORTHWHILE: f32 = 0.03;
/// Each change affects only its neighbours, so the scene settles in few rounds.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Figure {
    content: Content,
    stature: usize,
    offset: [i32; 2],
}

/// The best figure of each content for one square, with its gain over leaving the square empty.
struct Options {
    best: [(Option<Figure>, f32); 3],
    current: f32,
}

impl Options {
    fn choice(&self) -> (Option<Figure>, f32) {
        let (figure, gain) = self.best.into_iter().reduce(|a, b| if b.1 > a.1 { b } else { a }).unwrap_or_default();
        (figure, gain - self.current)
    }
}

#[derive(Clone)]
pub struct Scene {
    figures: [Option<Figure>; 64],
    /// For each pixel, one bit for each figure that covers it, numbered by depth.
    cover: Vec<u64>,
    /// The bits of the white figures.
    white: u64,
}

impl Scene {
    pub fn empty() -> Self {
        Self { figures: [None; 64], cover: vec![0; PIXELS], white: 0 }
    }

    /// The pieces of `board`, each in the middle of its square.
    pub fn of(board: &Board, shapes: &Silhouettes) -> Self {
        let mut scene = Self::empty();
        for (square, piece) in board {
            let figure = Figure { content: piece.color.into(), stature: stature(piece.role), offset: [0, 0] };
            scene.put(square, Some(figure), shapes);
        }
        scene
    }

    /// Shifts each figure to where its piece stands.
    pub fn aligned(mut self, shapes: &Silhouettes, beliefs: &Beliefs) -> Self {
        for square in Square::ALL {
            if let Some(figure) = self.figures[square as usize] {
                let (shifted, _) = self.gains(square, shapes, beliefs).best(figure.content, figure.stature);
                self.put(square, Some(shifted), shapes);
            }
        }
        self
    }

    /// Adds, removes and shifts figures while that explains more, and says how well each other content would do.
    pub fn explain(&mut self, shapes: &Silhouettes, beliefs: &Beliefs) -> Reading {
        let mut options = Square::ALL.map(|square| self.options(square, shapes, beliefs));
        for _ in 0..ROUNDS {
            let gain = |square: &Square| options[*square as usize].choice().1;
            let mut promising: Vec<Square> =
                Square::ALL.into_iter().filter(|square| gain(square) > WORTHWHILE).collect();
            // The surest first, so that a tall piece claims its head before the square behind it does.
            promising.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
            let mut stale = Bitboard::EMPTY;
            for square in promising {
                let (figure, gain) = self.options(square, shapes, beliefs).choice();
                if gain > WORTHWHILE {
                    self.put(square, figure, shapes);
                    stale |= shakmaty::attacks::king_attacks(square).with(square);
                }
            }
            stale.into_iter().for_each(|square| options[square as usize] = self.options(square, shapes, beliefs));
        }
        Reading::from_gains(options.map(|options| options.best.map(|(_, gain)| gain)))
    }

    pub fn offsets(&self) -> Offsets {
        self.figures.map(|figure| figure.map_or([0, 0], |figure| figure.offset))
    }

    pub fn labels(&self) -> Vec<Content> {
        self.cover.iter().map(|&cover| self.frontmost(cover)).collect()
    }

    pub fn content(&self, square: Square) -> Content {
        self.figures[square as usize].map_or(Content::Empty, |figure| figure.content)
    }

    /// The [bits](Silhouettes::bit) of the figures that cover it.
    pub fn cover(&self, pixel: usize) -> u64 {
        self.cover[pixel]
    }

    pub fn covers(&self, pixel: usize) -> bool {
        self.cover[pixel] != 0
    }

    #[inline]
    fn frontmost(&self, cover: u64) -> Content {
        match cover & cover.wrapping_neg() {
            0 => Content::Empty,
            front if front & self.white != 0 => Content::White,
            _ => Content::Black,
        }
    }

    fn put(&mut self, square: Square, figure: Option<Figure>, shapes: &Silhouettes) {
        let bit = shapes.bit(square);
        let old = std::mem::replace(&mut self.figures[square as usize], figure);
        for toggled in [old, figure].into_iter().flatten() {
            for span in &shapes.spans[square as usize][toggled.stature] {
                self.cover[span.pixels(toggled.offset)].iter_mut().for_each(|cover| *cover ^= bit);
            }
            if toggled.content == Content::White {
                self.white ^= bit;
            }
        }
    }

    fn options(&self, square: Square, shapes: &Silhouettes, beliefs: &Beliefs) -> Options {
        let gains = self.gains(square, shapes, beliefs);
        let current = self.figures[square as usize].map(|figure| (figure, gains.of(figure)));
        let best = |content| {
            let fresh = [0, 1, 2].map(|stature| gains.best(content, stature));
            let all = fresh.into_iter().chain(current.filter(|(figure, _)| figure.content == content));
            all.max_by(|a, b| a.1.total_cmp(&b.1)).map_or((None, 0.0), |(figure, gain)| (Some(figure), gain))
        };
        Options {
            best: [(None, 0.0), best(Content::White), best(Content::Black)],
            current: current.map_or(0.0, |c| c.1),
        }
    }

    fn gains<'a>(&self, square: Square, shapes: &'a Silhouettes, beliefs: &Beliefs) -> Gains<'a> {
        let spans = &shapes.spans[square as usize];
        let (mut left, mut top, mut right, mut bottom) = (i32::MAX, i32::MAX, i32::MIN, i32::MIN);
        for span in spans.iter().flatten() {
            (left, right) = (left.min(span.left - REACH), right.max(span.right + REACH));
            (top, bottom) = (top.min(span.y - REACH), bottom.max(span.y + REACH));
        }
        let width = (right - left + 1) as usize;
        let own = shapes.bit(square);
        let mut sums = vec![[0.0; 2]; width * (bottom - top + 1) as usize];
        for (y, row) in (top..).zip(sums.chunks_exact_mut(width)).filter(|(y, _)| (0..SIDE as i32).contains(y)) {
            let mut sum = [0.0; 2];
            for (x, slot) in (left..).zip(&mut row[1..]) {
                if (0..SIDE as i32).contains(&x) {
                    let pixel = y as usize * SIDE + x as usize;
                    let (cover, belief) = (self.cover[pixel], &beliefs[pixel]);
                    if cover & (own - 1) == 0 {
                        let behind = belief[self.frontmost(cover & !own) as usize];
                        sum = [sum[0] + belief[1] - behind, sum[1] + belief[2] - behind];
                    }
                }
                *slot = sum;
            }
        }
        Gains { spans, sums, left, top, width: width as i32 }
    }
}

/// What a white and a black figure on one square would gain at each pixel near it, summed along the rows.
struct Gains<'a> {
    spans: &'a [Vec<Span>; 3],
    sums: Vec<[f32; 2]>,
    left: i32,
    top: i32,
    width: i32,
}

impl Gains<'_> {
    fn of(&self, Figure { content, stature, offset: [dx, dy] }: Figure) -> f32 {
        let colour = usize::from(content == Content::Black);
        let shift = (dy - self.top) * self.width + dx - self.left;
        let run = |span: &Span| {
            let row = span.y * self.width + shift;
            self.sums[(row + span.right) as usize][colour] - self.sums[(row + span.left) as usize][colour]
        };
        self.spans[stature].iter().map(run).sum::<f32>() / PAWN_AREA - OFF_CENTRE * (dx * dx + dy * dy) as f32
    }

    fn best(&self, content: Content, stature: usize) -> (Figure, f32) {
        let mut best = (Figure { content, stature, offset: [0, 0] }, f32::MIN);
        for steps in [&COARSE[..], &[-1, 0, 1]] {
            let [x, y] = best.0.offset;
            for dy in steps {
                for dx in steps {
                    let figure = Figure { content, stature, offset: [x + dx, y + dy] };
                    let gain = self.of(figure);
                    if gain > best.1 {
                        best = (figure, gain);
                    }
                }
            }
        }
        best
    }
}
