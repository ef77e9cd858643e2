//! Renders a board as a webcam would see it, for the tests and examples. It shares no code or measure with the reader.

#![allow(dead_code, reason = "each test and example uses its own part")]

mod ground;
pub mod photos;
mod rig;
mod sensor;
mod solid;

use std::f32::consts::TAU;

use image::RgbImage;
use kempelen_sight::Corners;
use rand::{Rng, SeedableRng, rngs::SmallRng};
use rig::{Camera, Colour, Place};
pub use rig::{HEIGHT, Rig, WIDTH};
pub use sensor::Light;
use sensor::Sensor;
use shakmaty::{Board, Color, Piece, Square};
use solid::Sprite;

const SKIN: Colour = [205.0, 150.0, 122.0];
const SLEEVE: Colour = [48.0, 52.0, 70.0];
/// What a cloth over the lens lets through.
const COVERED: Light = Light { gain: [0.04; 3], ..Light::EVEN };
/// Captured pieces beside the board; beyond this many the first is cleared away.
const MOST_CAPTURED: usize = 12;

pub fn middle(square: Square) -> [f32; 2] {
    [square as usize % 8, square as usize / 8].map(|index| index as f32 + 0.5)
}

/// A hand, which comes from one player's side.
#[derive(Clone, Copy, PartialEq)]
pub struct Hand {
    /// Where its fingers meet, in squares.
    pub over: [f32; 2],
    pub side: Color,
    pub holds: Option<Piece>,
}

struct Man {
    piece: Piece,
    foot: Place,
    facing: f32,
    has_fallen: bool,
    sprite: Option<Sprite>,
}

pub struct Studio {
    pub light: Light,
    pub hand: Option<Hand>,
    pub is_covered: bool,
    rig: Rig,
    camera: Camera,
    sensor: Sensor,
    seed: u64,
    rng: SmallRng,
    men: [Option<Man>; 64],
    captured: Vec<Man>,
    ground: Vec<u8>,
    /// The scene before light and noise, and the hand in it; `None` once a piece has moved.
    scene: Option<(Vec<u8>, Option<Hand>)>,
    picture: RgbImage,
}

impl Studio {
    pub fn new(rig: Rig, board: &Board, seed: u64) -> Self {
        let (camera, mut rng) = (Camera::new(&rig), SmallRng::seed_from_u64(seed));
        let mut studio = Self {
            light: Light::EVEN,
            hand: None,
            is_covered: false,
            ground: ground::draw(&rig, &camera, &mut rng),
            sensor: Sensor::new(rig.noise, &mut rng),
            rig,
            camera,
            seed,
            rng,
            men: std::array::from_fn(|_| None),
            captured: Vec::new(),
            scene: None,
            picture: RgbImage::new(WIDTH as u32, HEIGHT as u32),
        };
        studio.arrange(board);
        studio
    }

    pub fn corners(&self) -> Corners {
        let share = |[x, y]: [f32; 2]| [x / WIDTH as f32, y / HEIGHT as f32];
        Corners([[0.0, 0.0], [8.0, 0.0], [8.0, 8.0], [0.0, 8.0]].map(|[x, y]| share(self.camera.project([x, y, 0.0]))))
    }

    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.men[square as usize].as_ref().map(|man| man.piece)
    }

    /// Touches only the squares that differ, and stands the pieces that leave the board beside it.
    pub fn arrange(&mut self, board: &Board) {
        for square in Square::ALL {
            let (standing, wanted) = (self.piece_at(square), board.piece_at(square));
            match (standing, wanted) {
                _ if standing == wanted => {}
                (Some(victim), Some(piece)) => {
                    self.stand_aside(victim);
                    self.put(square, piece);
                }
                (_, Some(piece)) => self.put(square, piece),
                (_, None) => drop(self.take(square)),
            }
        }
    }

    /// Stands a piece somewhere on a square, in place of whatever was there.
    pub fn put(&mut self, square: Square, piece: Piece) {
        let (away, bearing) =
            (self.rig.carelessness * self.rng.random::<f32>().sqrt(), self.rng.random_range(0.0..TAU));
        let [x, y] = middle(square);
        self.men[square as usize] = Some(self.man(piece, [x + away * bearing.cos(), y + away * bearing.sin(), 0.0]));
    }

    pub fn take(&mut self, square: Square) -> Option<Piece> {
        self.scene = None;
        self.men[square as usize].take().map(|man| man.piece)
    }

    /// Moves whatever stands on one square to another, with no regard for the rules.
    pub fn carry(&mut self, from: Square, to: Square) {
        if let Some(piece) = self.take(from) {
            self.put(to, piece);
        }
    }

    pub fn stand_aside(&mut self, piece: Piece) {
        let foot = [piece.color.fold_wb(-1.0, 9.0), self.rng.random_range(0.0..8.0), 0.0];
        if self.captured.len() == MOST_CAPTURED {
            self.captured.remove(0);
        }
        let man = self.man(piece, foot);
        self.captured.push(man);
    }

    /// Knocks a piece off its square and onto its side, with its head `towards` radians from the direction of the h-file.
    pub fn topple(&mut self, square: Square, towards: f32) {
        if let Some(man) = &mut self.men[square as usize] {
            man.foot = [man.foot[0] + 0.9 * towards.cos(), man.foot[1] + 0.9 * towards.sin(), 0.0];
            (man.facing, man.has_fallen, man.sprite, self.scene) = (towards, true, None, None);
        }
    }

    /// Every piece's shading and shadow changes.
    pub fn move_lamp(&mut self) {
        self.rig.lamp = rig::random_lamp(&mut self.rng);
        self.redraw();
    }

    /// Shifts the board in the picture by so many pixels.
    pub fn bump_camera(&mut self, right: f32, down: f32) {
        self.rig.aim = [self.rig.aim[0] + right, self.rig.aim[1] + down];
        self.camera = Camera::new(&self.rig);
        self.ground = ground::draw(&self.rig, &self.camera, &mut SmallRng::seed_from_u64(self.seed));
        self.redraw();
    }

    /// Each picture has its own noise.
    pub fn picture(&mut self) -> &RgbImage {
        let scene =
            self.scene.take().filter(|scene| scene.1 == self.hand).map_or_else(|| self.compose(), |scene| scene.0);
        let light = if self.is_covered { COVERED } else { self.light };
        self.sensor.expose(&scene, &light, &mut self.rng, &mut self.picture);
        self.scene = Some((scene, self.hand));
        &self.picture
    }

    fn man(&mut self, piece: Piece, foot: Place) -> Man {
        self.scene = None;
        Man { piece, foot, facing: self.rng.random_range(0.0..TAU), has_fallen: false, sprite: None }
    }

    fn redraw(&mut self) {
        self.scene = None;
        self.men.iter_mut().flatten().chain(&mut self.captured).for_each(|man| man.sprite = None);
    }

    fn compose(&mut self) -> Vec<u8> {
        let (rig, camera) = (&self.rig, &self.camera);
        let draw = |piece: Piece, foot, facing, has_fallen| {
            let discs = solid::piece(piece.role, foot, facing, rig.piece_size, has_fallen);
            Sprite::new(&discs, piece.color.fold_wb(rig.set.white, rig.set.black), rig, camera)
        };
        let mut men: Vec<&mut Man> = self.men.iter_mut().flatten().chain(&mut self.captured).collect();
        let away = |man: &Man| (man.foot[0] - camera.place[0]).hypot(man.foot[1] - camera.place[1]);
        men.sort_by(|a, b| away(b).total_cmp(&away(a)));
        let mut in_the_air = Vec::new();
        if let Some(Hand { over: [x, y], side, holds }) = self.hand {
            in_the_air.extend(holds.map(|piece| draw(piece, [x, y, 0.2], 0.0, false)));
            // Points of a right arm: so far to the player's right, towards the player, and up.
            let out = side.fold_wb(-1.0, 1.0);
            let at = |right: f32, back: f32, up: f32| [x - right * out, y + back * out, up];
            let fingers = [-0.5, -0.1, 0.3, 0.7]
                .map(|right| solid::limb(at(right * 0.4, 0.0, 0.9), at(right + 0.2, 0.8, 1.6), 0.17));
            let palm = solid::limb(at(0.3, 1.0, 1.7), at(0.6, 2.0, 1.8), 0.7);
            in_the_air.push(Sprite::new(&[fingers.concat(), palm].concat(), SKIN, rig, camera));
            in_the_air.push(Sprite::new(
                &solid::limb(at(0.8, 2.8, 1.9), at(2.5, 10.0, 2.2), 0.68),
                SLEEVE,
                rig,
                camera,
            ));
        }
        let standing = men
            .into_iter()
            .map(|man| &*man.sprite.get_or_insert_with(|| draw(man.piece, man.foot, man.facing, man.has_fallen)));
        let sprites: Vec<&Sprite> = standing.chain(&in_the_air).collect();
        let mut scene = self.ground.clone();
        sprites.iter().for_each(|sprite| sprite.cast_shadow(&mut scene));
        sprites.iter().for_each(|sprite| sprite.paint(&mut scene));
        scene
    }
}
