//! Says what stands on each square of a view, and learns from every view whose position is known.

mod classifier;
mod falls;
mod features;
mod network;
mod palette;
mod scene;
mod silhouette;

pub use classifier::SquareClassifier;
use falls::{Picture, doubtful_arrivals};
use features::{Features, inner_pixels};
use palette::{Beliefs, Palette};
use scene::Scene;
use shakmaty::{Bitboard, Board, Square, attacks::king_attacks};
use silhouette::{Lean, Silhouettes};

use crate::{
    grid::{CELL, SIDE, Seams, Verge, View},
    reading::{Content, Occupancy, Reading},
};

/// Lessons and learning rate of each round of the first learning. Colours and lean each improve the other.
const FIRST_LESSONS: [(usize, f32); 3] = [(6_000, 0.04), (9_000, 0.03), (15_000, 0.02)];
/// The same for each later picture: enough to follow the light, too few to forget.
const LATER_LESSONS: (usize, f32) = (2_400, 0.01);
/// The same for a second look at one picture, whose lessons are not kept.
const SECOND_LOOK: (usize, f32) = (6_000, 0.02);
/// A square that has changed by between these, in pawns, calls for a second look.
const FAINT: (f32, f32) = (0.1, 0.5);
/// A pixel whose chances have shifted by less than the first of these is unchanged, and by the second, changed.
const CHANGE: (f32, f32) = (0.15, 0.5);
/// The weight with which an unchanged pixel votes for what it showed before. Changed ones weigh 1, since a piece
/// that resembles its square changes only part of what it covers.
const INERTIA: f32 = 0.45;
/// A pixel that did not look like what it was said to show, such as a shadow, votes with only this share of that.
const LEAST_TRUST: f32 = 0.2;
/// A piece that was swapped for another of its colour changes at least this many pixels of its square.
const STIRRED_PIXELS: f32 = 10.0;
/// This many new pixels of piece outside every silhouette are more than a shadow or an odd shape leaves.
const STRAY_PIXELS: usize = 20;
/// One piece in this many may be hidden in the picture that is first learnt from.
const PIECES_PER_UNSEEN: usize = 8;
/// This many hidden seams close together that no piece accounts for, at four to a side of a square, are a hand. A
/// fallen king hides fewer, and the hard shadows of pieces hide scattered ones.
const HAND_SEAMS: usize = 7;

/// The last picture whose position is known.
struct Reference {
    occupancy: Occupancy,
    scene: Scene,
    labels: Vec<Content>,
    beliefs: Beliefs,
    seams: Seams,
    verge: Verge,
}

pub struct Reader {
    palette: Palette,
    lean: Lean,
    shapes: Silhouettes,
    reference: Reference,
    /// As first learnt, since an arm may have rested in the reference's.
    first_verge: Verge,
}

/// One picture, read.
pub struct Look {
    pub reading: Reading,
    /// Whether a hand or an arm is over the board.
    pub obstructed: bool,
    /// Outer squares that a hand may be holding a piece on.
    pub within_reach: Bitboard,
    /// Squares on or beside which much has appeared that is no upright piece: a fallen one, or fingers.
    pub untidy: Bitboard,
    /// Squares that look different, whether or not their content is.
    pub stirred: Bitboard,
    features: Features,
    beliefs: Beliefs,
    seams: Seams,
    verge: Verge,
}

impl Look {
    /// Whether it is safe to learn from unasked: otherwise a faint move would become part of the reference.
    pub fn is_plainly(&self, board: &Board) -> bool {
        self.reading.worst(board.into()) < FAINT.0 && self.stirred.is_disjoint(self.within_reach)
    }
}

impl Reader {
    /// Takes it on trust that `view` shows `board`.
    pub fn learn(view: &View, board: &Board) -> Self {
        let seams = Seams::of(view);
        let features = Features::of(view, seams.a1_is_dark());
        let (mut palette, mut lean) = (Palette::new(), Lean::OVERHEAD);
        let mut shapes = Silhouettes::new(lean);
        let mut scene = Scene::of(board, &shapes);
        let mut beliefs = Beliefs::new();
        for (round, (lessons, rate)) in FIRST_LESSONS.into_iter().enumerate() {
            if round > 0 {
                lean = lean.fitted(board, &scene.offsets(), &beliefs);
                shapes = Silhouettes::new(lean);
                scene = Scene::of(board, &shapes).aligned(&shapes, &beliefs);
            }
            palette.forget_examples();
            palette.remember(&features, &scene.labels(), Bitboard::FULL);
            palette.practise(lessons, rate);
            beliefs = palette.beliefs(&features);
        }
        let reference = Reference {
            occupancy: board.into(),
            labels: scene.labels(),
            scene,
            beliefs,
            seams,
            verge: view.verge.clone(),
        };
        Self { palette, lean, shapes, reference, first_verge: view.verge.clone() }
    }

    /// Reads the picture last learnt from with no regard for what it was said to show. The network is too small to
    /// learn single squares by heart, so a square that was labelled wrongly is outvoted by the rest.
    pub fn bears_out_what_it_learnt(&self) -> bool {
        let Reference { occupancy, scene, beliefs, .. } = &self.reference;
        let reading = scene.clone().explain(&self.shapes, beliefs);
        // From a picture with no pieces nothing is learnt, and then no square objects strongly to anything.
        let unseen = reading.seen().differences(*occupancy).count();
        reading.fits(*occupancy) && unseen * PIECES_PER_UNSEEN <= (occupancy.white | occupancy.black).count()
    }

    pub fn known_occupancy(&self) -> Occupancy {
        self.reference.occupancy
    }

    pub fn known_seams(&self) -> &Seams {
        &self.reference.seams
    }

    pub fn read(&self, view: &View) -> Look {
        let look = self.read_with(&self.palette, view, Features::of(view, self.reference.seams.a1_is_dark()));
        let against = |strength| look.reading.against(self.reference.occupancy, strength);
        let changed = against(FAINT.1);
        if look.obstructed || against(FAINT.0) == changed {
            return look;
        }
        // Faint changes may be the light's. Most squares hold what they held, so they can teach how things look now.
        let mut palette = self.palette.clone();
        palette.forget_examples();
        palette.remember(&look.features, &self.reference.labels, !changed);
        palette.practise(SECOND_LOOK.0, SECOND_LOOK.1);
        self.read_with(&palette, view, look.features)
    }

    fn read_with(&self, palette: &Palette, view: &View, features: Features) -> Look {
        let reference = &self.reference;
        let beliefs = palette.beliefs(&features);
        let mut votes = beliefs.clone();
        let mut stirred = Bitboard::EMPTY;
        for square in Square::ALL {
            let mut changed_pixels = 0.0;
            inner_pixels(square).for_each(|pixel| {
                let (now, then) = (beliefs[pixel], reference.beliefs[pixel]);
                let shift = now.iter().zip(then).map(|(now, then)| (now - then).abs()).sum::<f32>() / 2.0;
                let changed = ((shift - CHANGE.0) / (CHANGE.1 - CHANGE.0)).clamp(0.0, 1.0);
                votes[pixel] = now.map(|chance| chance * changed);
                let label = reference.labels[pixel] as usize;
                votes[pixel][label] += INERTIA * (1.0 - changed) * then[label].max(LEAST_TRUST);
                changed_pixels += changed;
            });
            stirred.set(square, changed_pixels > STIRRED_PIXELS);
        }
        let mut scene = reference.scene.clone();
        let reading = scene.explain(&self.shapes, &votes);
        let seams = Seams::of(view);
        let hidden = seams.lost_since(&reference.seams).filter(|pair| !pair.iter().any(|&pixel| scene.covers(pixel)));
        let mut hidden_by_square = [0; 64];
        hidden.for_each(|[pixel, _]| hidden_by_square[pixel / SIDE / CELL * 8 + pixel % SIDE / CELL] += 1);
        let obstructed = crowded(&hidden_by_square, HAND_SEAMS).any();
        let within_reach = view.verge.reached([&reference.verge, &self.first_verge]);
        let before = Picture { scene: &reference.scene, beliefs: &reference.beliefs };
        let untidy = untidy(&votes, &scene)
            | doubtful_arrivals(&before, &Picture { scene: &scene, beliefs: &beliefs }, &self.shapes);
        Look { reading, obstructed, within_reach, untidy, stirred, features, beliefs, seams, verge: view.verge.clone() }
    }

    /// Learns from a picture that is now known to show `board`, and compares later ones with it.
    pub fn confirm(&mut self, look: &Look, board: &Board) {
        let offsets = Scene::of(board, &self.shapes).aligned(&self.shapes, &look.beliefs).offsets();
        self.lean = self.lean.adjusted(board, &offsets, &look.beliefs);
        self.shapes = Silhouettes::new(self.lean);
        let scene = Scene::of(board, &self.shapes).aligned(&self.shapes, &look.beliefs);
        let labels = scene.labels();
        self.palette.remember(&look.features, &labels, Bitboard::FULL);
        self.palette.practise(LATER_LESSONS.0, LATER_LESSONS.1);
        let beliefs = self.palette.beliefs(&look.features);
        self.reference = Reference {
            occupancy: board.into(),
            scene,
            labels,
            beliefs,
            seams: look.seams.clone(),
            verge: look.verge.clone(),
        };
    }
}

fn untidy(votes: &Beliefs, scene: &Scene) -> Bitboard {
    // Only a changed pixel has more than inertia to vote with.
    let is_new_piece =
        |pixel: usize| votes[pixel][Content::White as usize].max(votes[pixel][Content::Black as usize]) > 2.0 * INERTIA;
    let is_outside = |pixel: usize| {
        ![pixel, pixel - 1, pixel + 1, pixel - SIDE, pixel + SIDE].into_iter().any(|near| scene.covers(near))
    };
    let strays = Square::ALL
        .map(|square| inner_pixels(square).filter(|&pixel| is_new_piece(pixel) && is_outside(pixel)).count());
    crowded(&strays, STRAY_PIXELS)
}

/// The squares whose count, with their neighbours', comes to at least `least`.
fn crowded(counts: &[usize; 64], least: usize) -> Bitboard {
    let around =
        |square: Square| king_attacks(square).with(square).into_iter().map(|near| counts[near as usize]).sum::<usize>();
    Square::ALL.into_iter().filter(|&square| around(square) >= least).collect()
}
