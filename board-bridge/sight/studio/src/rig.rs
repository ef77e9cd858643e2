//! The camera, the lamp and the chess set of one imagined table.

use std::f32::consts::{FRAC_PI_2, TAU};

use rand::{Rng, rngs::SmallRng, seq::IndexedRandom};

pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 480;

pub type Colour = [f32; 3];
/// In squares: along the ranks from the a-file, along the files from the first rank, and up.
pub type Place = [f32; 3];

pub fn dot(a: Place, b: Place) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn unit(vector: Place) -> Place {
    let length = dot(vector, vector).sqrt();
    vector.map(|part| part / length)
}

#[derive(Clone, Copy, Debug)]
pub struct Set {
    pub name: &'static str,
    pub light: Colour,
    pub dark: Colour,
    pub white: Colour,
    pub black: Colour,
    /// How much the squares' colour varies.
    pub grain: f32,
}

const fn set(name: &'static str, [light, dark, white, black]: [Colour; 4], grain: f32) -> Set {
    Set { name, light, dark, white, black, grain }
}

/// As in real sets, White's pieces are close to the light squares in colour, and Black's often to the dark ones.
pub const SETS: [Set; 5] = [
    set("mahogany", [[205., 198., 170.], [150., 98., 62.], [200., 172., 122.], [52., 30., 24.]], 0.07),
    set("walnut", [[200., 180., 135.], [108., 84., 62.], [218., 192., 140.], [72., 44., 32.]], 0.09),
    set("green vinyl", [[215., 212., 190.], [58., 112., 78.], [222., 212., 178.], [32., 32., 34.]], 0.01),
    set("brown vinyl", [[212., 208., 200.], [74., 52., 40.], [208., 165., 102.], [44., 28., 26.]], 0.01),
    set("blue vinyl", [[210., 212., 212.], [72., 104., 156.], [224., 222., 214.], [36., 36., 40.]], 0.01),
];

#[derive(Clone, Copy, Debug)]
pub struct Rig {
    pub set: Set,
    /// Radians from straight above, and the side of the board that the camera leans to.
    pub tilt: f32,
    pub bearing: f32,
    /// Radians by which the board is turned in the picture. At 0, White is at the bottom.
    pub turn: f32,
    /// Squares from the board's centre.
    pub distance: f32,
    /// The board's side, as a share of the picture's height.
    pub fill: f32,
    /// Pixels from the picture's centre to the board's.
    pub aim: [f32; 2],
    /// Barrel distortion at the picture's top edge, as a share.
    pub barrel: f32,
    /// Towards the lamp.
    pub lamp: Place,
    /// The share of the light that a piece's shadow takes away.
    pub shadow: f32,
    /// A reflection of the lamp in the board: where, and how many levels bright.
    pub glare: ([f32; 2], f32),
    /// Standard deviation of the sensor's noise, in levels.
    pub noise: f32,
    /// The width and height of the pieces, against a tournament set's.
    pub piece_size: f32,
    /// The farthest that a piece stands from its square's centre, in squares.
    pub carelessness: f32,
}

impl Rig {
    /// An ordinary table, with White at the bottom.
    pub fn plain() -> Self {
        Self {
            set: SETS[0],
            tilt: 15f32.to_radians(),
            bearing: 0.4,
            turn: 0.03,
            distance: 15.0,
            fill: 0.72,
            aim: [0.0; 2],
            barrel: 0.005,
            lamp: unit([0.4, 0.5, 1.0]),
            shadow: 0.25,
            glare: ([2.0, 5.0], 15.0),
            noise: 3.0,
            piece_size: 1.0,
            carelessness: 0.15,
        }
    }

    pub fn random(rng: &mut SmallRng) -> Self {
        let mut set = *SETS.choose(rng).unwrap_or(&SETS[0]);
        for colour in [&mut set.light, &mut set.dark, &mut set.white, &mut set.black] {
            let brightness = rng.random_range(0.93..1.07);
            *colour = colour.map(|level| level * brightness * rng.random_range(0.98..1.02));
        }
        Self {
            set,
            tilt: rng.random_range(0f32..30.0).to_radians(),
            bearing: rng.random_range(0.0..TAU),
            turn: rng.random_range(0..4) as f32 * FRAC_PI_2 + rng.random_range(-0.12..0.12),
            distance: rng.random_range(12.0..20.0),
            fill: rng.random_range(0.58..0.72),
            aim: [rng.random_range(-50.0..50.0), rng.random_range(-10.0..10.0)],
            barrel: rng.random_range(0.0..0.015),
            lamp: random_lamp(rng),
            shadow: rng.random_range(0.15..0.4),
            glare: ([rng.random_range(0.0..8.0), rng.random_range(0.0..8.0)], rng.random_range(0.0..35.0)),
            noise: rng.random_range(2.0..6.0),
            piece_size: rng.random_range(0.88..1.08),
            carelessness: 0.22,
        }
    }
}

/// From 35 to 80 degrees above the table.
pub fn random_lamp(rng: &mut SmallRng) -> Place {
    let (height, bearing) = (rng.random_range(35f32..80.0).to_radians(), rng.random_range(0.0..TAU));
    [height.cos() * bearing.cos(), height.cos() * bearing.sin(), height.sin()]
}

pub struct Camera {
    pub place: Place,
    /// The picture's right, its down, and the line of sight.
    axes: [Place; 3],
    focal: f32,
    centre: [f32; 2],
    barrel: f32,
}

impl Camera {
    pub fn new(rig: &Rig) -> Self {
        let back = [rig.tilt.sin() * rig.bearing.cos(), rig.tilt.sin() * rig.bearing.sin(), rig.tilt.cos()];
        let level = [rig.turn.cos(), rig.turn.sin(), 0.0];
        let right = unit(std::array::from_fn(|axis| level[axis] - dot(level, back) * back[axis]));
        let down = [0, 1, 2].map(|i| right[(i + 1) % 3] * back[(i + 2) % 3] - right[(i + 2) % 3] * back[(i + 1) % 3]);
        Self {
            place: [4.0 + back[0] * rig.distance, 4.0 + back[1] * rig.distance, back[2] * rig.distance],
            axes: [right, down, back.map(|part| -part)],
            focal: rig.fill * HEIGHT as f32 * rig.distance / 8.0,
            centre: [WIDTH as f32 / 2.0 + rig.aim[0], HEIGHT as f32 / 2.0 + rig.aim[1]],
            barrel: rig.barrel / (HEIGHT as f32 / 2.0).powi(2),
        }
    }

    pub fn project(&self, place: Place) -> [f32; 2] {
        let [x, y, depth] = self.axes.map(|axis| dot(axis, std::array::from_fn(|i| place[i] - self.place[i])));
        let (x, y) = (x * self.focal / depth, y * self.focal / depth);
        let shrink = 1.0 / (1.0 + self.barrel * (x * x + y * y));
        [self.centre[0] + x * shrink, self.centre[1] + y * shrink]
    }

    /// The point of the table that a point of the picture shows.
    pub fn ground(&self, x: f32, y: f32) -> [f32; 2] {
        let (x, y) = (x - self.centre[0], y - self.centre[1]);
        let grow = (1.0 + self.barrel * (x * x + y * y)) / self.focal;
        let ray: Place = std::array::from_fn(|i| (self.axes[0][i] * x + self.axes[1][i] * y) * grow + self.axes[2][i]);
        [0, 1].map(|i| self.place[i] - ray[i] * self.place[2] / ray[2])
    }
}
