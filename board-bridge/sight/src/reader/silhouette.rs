//! The pixels that a piece covers. Seen from above and aside, it leans away from the camera, over its neighbours.

use shakmaty::{Board, Role, Square};

use super::palette::Beliefs;
use crate::{
    grid::{CELL, PIXELS, SIDE},
    reading::Content,
};

/// Height and radius of the foot, in squares, of a short, a middling and a tall piece of a tournament set.
const STATURES: [(f32, f32); 3] = [(0.85, 0.27), (1.15, 0.31), (1.75, 0.34)];
/// The radius above the foot, as a share of the foot's.
const BODY: f32 = 0.58;
/// The share of the height over which the foot narrows to the body.
const TAPER: f32 = 0.35;
/// A silhouette is the union of this many level slices.
const SLICES: usize = 8;
/// Steps of the search for the lean, from coarse to fine.
const STEPS: [f32; 4] = [0.24, 0.12, 0.06, 0.03];
/// The search moves at most this often at each size of step.
const MOST_STEPS: usize = 4;
/// With fewer, pieces that stand off centre would be taken for a lean.
const FEWEST_PIECES: usize = 16;

/// How far each square's piece stands from its centre, in pixels.
pub type Offsets = [[i32; 2]; 64];

pub fn stature(role: Role) -> usize {
    match role {
        Role::Pawn => 0,
        Role::Knight | Role::Bishop | Role::Rook => 1,
        Role::Queen | Role::King => 2,
    }
}

/// A run of pixels in row `y`, from `left` up to `right`. It may lie outside the view.
#[derive(Clone, Copy)]
pub struct Span {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

impl Span {
    /// Its pixels within the view, after a shift.
    pub fn pixels(self, [dx, dy]: [i32; 2]) -> std::ops::Range<usize> {
        let (side, y) = (SIDE as i32, self.y + dy);
        let index = |x: i32| (y * side + (x + dx).clamp(0, side)) as usize;
        if (0..side).contains(&y) { index(self.left)..index(self.right) } else { 0..0 }
    }
}

/// How pieces appear from where the camera is.
#[derive(Clone, Copy, Debug)]
pub struct Lean {
    /// How far the top of a piece one square high is displaced at the board's centre, in squares.
    centre: [f32; 2],
    /// How much further at the board's edge, outwards.
    spread: f32,
    /// The width of the pieces, against a tournament set's.
    girth: f32,
}

impl Lean {
    /// A camera high above the centre: the guess that learning starts from.
    pub const OVERHEAD: Self = Self { centre: [0.0; 2], spread: 0.15, girth: 0.9 };

    /// The lean under which `board` best covers the pixels that look like its pieces.
    pub fn fitted(self, board: &Board, offsets: &Offsets, beliefs: &Beliefs) -> Self {
        self.climb(&STEPS, MOST_STEPS, board, offsets, beliefs)
    }

    /// One small step towards it. Pieces that stand apart show the lean better than the start position does.
    pub fn adjusted(self, board: &Board, offsets: &Offsets, beliefs: &Beliefs) -> Self {
        self.climb(
            &STEPS[STEPS.len() - 1..],
            usize::from(board.occupied().count() >= FEWEST_PIECES),
            board,
            offsets,
            beliefs,
        )
    }

    fn climb(mut self, steps: &[f32], most: usize, board: &Board, offsets: &Offsets, beliefs: &Beliefs) -> Self {
        let mut best = self.agreement(board, offsets, beliefs);
        for &step in steps {
            for _ in 0..most {
                let tried = self.neighbours(step).map(|lean| (lean, lean.agreement(board, offsets, beliefs)));
                match tried.max_by(|a, b| a.1.total_cmp(&b.1)) {
                    Some(better) if better.1 > best => (self, best) = better,
                    _ => break,
                }
            }
        }
        self
    }

    fn neighbours(self, step: f32) -> impl Iterator<Item = Self> {
        let [x, y] = self.centre;
        [step, -step].into_iter().flat_map(move |step| {
            [
                Self { centre: [x + step, y], ..self },
                Self { centre: [x, y + step], ..self },
                Self { spread: (self.spread + step / 2.0).clamp(0.02, 0.6), ..self },
                Self { girth: (self.girth + step / 2.0).clamp(0.7, 1.3), ..self },
            ]
        })
    }

    fn agreement(self, board: &Board, offsets: &Offsets, beliefs: &Beliefs) -> f32 {
        let mut covered = vec![false; PIXELS];
        let mut total = 0.0;
        for square in self.nearest_first() {
            let Some(piece) = board.piece_at(square) else { continue };
            let content = Content::from(piece.color) as usize;
            for pixel in self
                .silhouette(square, stature(piece.role))
                .into_iter()
                .flat_map(|span| span.pixels(offsets[square as usize]))
            {
                if !std::mem::replace(&mut covered[pixel], true) {
                    total += beliefs[pixel][content] - beliefs[pixel][Content::Empty as usize];
                }
            }
        }
        total
    }

    fn at(self, square: Square) -> [f32; 2] {
        [0, 1].map(|axis| self.centre[axis] + self.spread * (middle(square)[axis] - 4.0) / 4.0)
    }

    /// A piece hides those after it: the farther from the camera, the more it leans.
    fn nearest_first(self) -> [Square; 64] {
        let leans = Square::ALL.map(|square| self.at(square)).map(|[x, y]| x * x + y * y);
        let mut squares = Square::ALL;
        squares.sort_by(|&a, &b| leans[a as usize].total_cmp(&leans[b as usize]));
        squares
    }

    fn silhouette(self, square: Square, stature: usize) -> Vec<Span> {
        let (height, foot) = STATURES[stature];
        let (lean, middle, cell) = (self.at(square), middle(square), CELL as f32);
        let slices: [_; SLICES] = std::array::from_fn(|slice| {
            let share = slice as f32 / (SLICES - 1) as f32;
            let level = share * (height - foot * BODY);
            let radius = foot * self.girth * (1.0 - (1.0 - BODY) * (share / TAPER).min(1.0));
            ((middle[0] + lean[0] * level) * cell, (middle[1] + lean[1] * level) * cell, radius * cell)
        });
        let top = slices.iter().map(|(_, y, radius)| y - radius).fold(f32::MAX, f32::min);
        let bottom = slices.iter().map(|(_, y, radius)| y + radius).fold(f32::MIN, f32::max);
        let span = |row: i32| {
            let chords = slices.iter().filter_map(|(x, y, radius)| {
                let squared = radius * radius - (row as f32 + 0.5 - y).powi(2);
                (squared > 0.0).then(|| (x - squared.sqrt(), x + squared.sqrt()))
            });
            let (left, right) = chords.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
            Some(Span { y: row, left: left.round() as i32, right: right.round() as i32 })
        };
        (top as i32 - 1..=bottom as i32).filter_map(span).collect()
    }
}

fn middle(square: Square) -> [f32; 2] {
    [(square as usize % 8) as f32 + 0.5, (square as usize / 8) as f32 + 0.5]
}

/// Every silhouette under one lean.
#[derive(Clone)]
pub struct Silhouettes {
    /// By square, then stature.
    pub spans: [[Vec<Span>; 3]; 64],
    /// By square: 0 for the one nearest the camera.
    depth: [u8; 64],
}

impl Silhouettes {
    /// What stands for the square's figure in a set of them. Nearer ones have lower bits.
    pub fn bit(&self, square: Square) -> u64 {
        1 << self.depth[square as usize]
    }

    pub fn new(lean: Lean) -> Self {
        let mut depth = [0; 64];
        (0..).zip(lean.nearest_first()).for_each(|(place, square)| depth[square as usize] = place);
        Self { spans: Square::ALL.map(|square| [0, 1, 2].map(|stature| lean.silhouette(square, stature))), depth }
    }
}
