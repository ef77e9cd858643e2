//! Pieces and hands, drawn as stacks of level discs with a lamp's shading and shadow.

use shakmaty::Role;

use super::rig::{Camera, Colour, HEIGHT, Place, Rig, WIDTH, dot, unit};

/// Discs to a square of height.
const DISCS: f32 = 26.0;
/// Samples along a pixel, for smooth outlines.
const FINE: f32 = 2.0;
/// The share of the light that comes from all around.
const AMBIENT: f32 = 0.55;
/// Levels that varnish adds where it mirrors the lamp.
const GLOSS: f32 = 70.0;

#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: Place,
    pub radius: f32,
    /// How far the surface at its edge faces up: 0 for a wall.
    pub upward: f32,
}

/// Heights and radii, in squares, along the outline of each Staunton piece.
fn outline(role: Role) -> &'static [(f32, f32)] {
    match role {
        Role::Pawn => &[
            (0., 0.26),
            (0.1, 0.27),
            (0.22, 0.16),
            (0.5, 0.08),
            (0.54, 0.16),
            (0.6, 0.09),
            (0.72, 0.15),
            (0.82, 0.11),
            (0.88, 0.02),
        ],
        Role::Rook => &[(0., 0.31), (0.12, 0.32), (0.28, 0.2), (0.72, 0.16), (0.78, 0.23), (0.98, 0.23), (1.0, 0.14)],
        Role::Knight => &[(0., 0.31), (0.12, 0.32), (0.28, 0.21), (0.55, 0.2), (0.8, 0.16), (0.98, 0.17), (1.12, 0.05)],
        Role::Bishop => &[
            (0., 0.3),
            (0.12, 0.31),
            (0.28, 0.17),
            (0.68, 0.09),
            (0.73, 0.19),
            (0.8, 0.1),
            (0.97, 0.16),
            (1.18, 0.06),
            (1.28, 0.03),
        ],
        Role::Queen => &[
            (0., 0.34),
            (0.14, 0.35),
            (0.34, 0.19),
            (0.95, 0.1),
            (1.01, 0.22),
            (1.1, 0.12),
            (1.36, 0.2),
            (1.44, 0.1),
            (1.54, 0.03),
        ],
        Role::King => &[
            (0., 0.35),
            (0.14, 0.36),
            (0.36, 0.2),
            (1.02, 0.11),
            (1.08, 0.23),
            (1.17, 0.13),
            (1.44, 0.2),
            (1.5, 0.06),
            (1.63, 0.09),
            (1.74, 0.03),
        ],
    }
}

/// A piece with its foot at `foot`. A knight looks towards `facing`, and a fallen piece lies that way.
pub fn piece(role: Role, foot: Place, facing: f32, size: f32, has_fallen: bool) -> Vec<Disc> {
    let mut discs = Vec::new();
    for pair in outline(role).windows(2) {
        let ((low, low_radius), (high, high_radius)) = (pair[0], pair[1]);
        let steps = ((high - low) * DISCS).ceil();
        for step in 1..=steps as usize {
            let share = step as f32 / steps;
            let (height, radius) =
                ((low + (high - low) * share) * size, (low_radius + (high_radius - low_radius) * share) * size);
            let muzzle = if role == Role::Knight { (0.2 - (height - 0.85).abs()).max(0.0) } else { 0.0 };
            let (out, up) = if has_fallen { (height - 0.3, radius) } else { (muzzle, height) };
            let centre = [foot[0] + out * facing.cos(), foot[1] + out * facing.sin(), foot[2] + up];
            discs.push(Disc { centre, radius, upward: ((low_radius - high_radius) / (high - low)).max(0.0) });
        }
    }
    discs
}

/// A rounded rod, such as a finger or an arm.
pub fn limb(from: Place, to: Place, radius: f32) -> Vec<Disc> {
    let along: Place = std::array::from_fn(|axis| to[axis] - from[axis]);
    let steps = (dot(along, along).sqrt() / radius * 2.0).ceil().max(1.0);
    let disc = |step| Disc {
        centre: std::array::from_fn(|axis| from[axis] + along[axis] * step as f32 / steps),
        radius,
        upward: 3.0,
    };
    (0..=steps as usize).map(disc).collect()
}

/// The pixels that a solid and its shadow cover, with how fully, out of 256.
pub struct Sprite {
    body: Vec<(u32, [u8; 3], u16)>,
    shadow: Vec<(u32, u16)>,
}

impl Sprite {
    /// Later discs hide earlier ones.
    pub fn new(discs: &[Disc], colour: Colour, rig: &Rig, camera: &Camera) -> Self {
        Self { body: body(discs, colour, rig, camera), shadow: shadow(discs, rig, camera) }
    }

    pub fn cast_shadow(&self, levels: &mut [u8]) {
        for &(pixel, depth) in &self.shadow {
            for level in &mut levels[pixel as usize * 3..][..3] {
                *level = ((u16::from(*level) * (256 - depth)) >> 8) as u8;
            }
        }
    }

    pub fn paint(&self, levels: &mut [u8]) {
        for &(pixel, colour, cover) in &self.body {
            for (level, own) in levels[pixel as usize * 3..][..3].iter_mut().zip(colour) {
                *level = ((u16::from(*level) * (256 - cover) + u16::from(own) * cover) >> 8) as u8;
            }
        }
    }
}

/// The columns and rows of the picture that hold all of `discs`.
fn bounds(discs: &[Disc], camera: &Camera) -> [std::ops::Range<usize>; 2] {
    let (mut low, mut high) = ([f32::MAX; 2], [f32::MIN; 2]);
    for &Disc { centre: [x, y, z], radius: r, .. } in discs {
        for corner in [[x - r, y - r, z], [x + r, y - r, z], [x - r, y + r, z], [x + r, y + r, z]] {
            let point = camera.project(corner);
            (low, high) = ([0, 1].map(|i| low[i].min(point[i])), [0, 1].map(|i| high[i].max(point[i] + 1.0)));
        }
    }
    [(0, WIDTH), (1, HEIGHT)].map(|(axis, side)| (low[axis] as usize).min(side)..(high[axis] as usize).min(side))
}

fn body(discs: &[Disc], colour: Colour, rig: &Rig, camera: &Camera) -> Vec<(u32, [u8; 3], u16)> {
    let [columns, rows] = bounds(discs, camera);
    // A hand is large and soft, and needs no smoothing.
    let fine = if columns.len() * rows.len() < 6000 { FINE as usize } else { 1 };
    let width = columns.len() * fine;
    let mut normals: Vec<Option<Place>> = vec![None; width * rows.len() * fine];
    for disc in discs {
        let [x, y, z] = disc.centre;
        let centre = camera.project(disc.centre);
        let [a, b] = [[x + disc.radius, y, z], [x, y + disc.radius, z]]
            .map(|edge| camera.project(edge))
            .map(|p| [p[0] - centre[0], p[1] - centre[1]]);
        let inverse = 1.0 / (a[0] * b[1] - a[1] * b[0]);
        let [xs, ys] = bounds(&[*disc], camera);
        for row in ys.start * fine..ys.end * fine {
            let dy = (row as f32 + 0.5) / fine as f32 - centre[1];
            for column in xs.start * fine..xs.end * fine {
                let dx = (column as f32 + 0.5) / fine as f32 - centre[0];
                let (u, v) = ((dx * b[1] - dy * b[0]) * inverse, (dy * a[0] - dx * a[1]) * inverse);
                let out = u * u + v * v;
                if out < 1.0 {
                    let index = (row - rows.start * fine) * width + column - columns.start * fine;
                    normals[index] = Some([u, v, disc.upward + 2.0 * (1.0 - out)]);
                }
            }
        }
    }
    let eye = unit([0, 1, 2].map(|axis| camera.place[axis] - discs.first().map_or(0.0, |disc| disc.centre[axis])));
    let mirror = unit([0, 1, 2].map(|axis| eye[axis] + rig.lamp[axis]));
    let mut pixels = Vec::new();
    for (row, y) in rows.enumerate() {
        for (column, x) in columns.clone().enumerate() {
            let (mut count, mut light, mut gloss) = (0.0, 0.0, 0.0);
            for sample in 0..fine * fine {
                let Some(normal) =
                    normals[(row * fine + sample / fine) * width + column * fine + sample % fine].map(unit)
                else {
                    continue;
                };
                count += 1.0;
                light += AMBIENT * (0.8 + 0.2 * normal[2])
                    + (1.0 - AMBIENT) * dot(normal, rig.lamp).max(0.0) / rig.lamp[2].max(0.75);
                gloss += GLOSS * dot(normal, mirror).max(0.0).powi(64);
            }
            if count > 0.0 {
                let colour = colour.map(|level| ((level * light + gloss) / count) as u8);
                pixels.push(((y * WIDTH + x) as u32, colour, (256.0 * count / (fine * fine) as f32) as u16));
            }
        }
    }
    pixels
}

fn shadow(discs: &[Disc], rig: &Rig, camera: &Camera) -> Vec<(u32, u16)> {
    // Each with the width of its half-shadow, which grows with the height.
    let fall = |&Disc { centre: [x, y, z], radius, upward }: &Disc| {
        let (centre, soft) =
            ([x - rig.lamp[0] / rig.lamp[2] * z, y - rig.lamp[1] / rig.lamp[2] * z, 0.0], 0.04 + 0.05 * z);
        (Disc { centre, radius: radius + soft, upward }, soft)
    };
    let fallen: Vec<(Disc, f32)> = discs.iter().step_by(2).map(fall).collect();
    let [columns, rows] = bounds(&fallen.iter().map(|pair| pair.0).collect::<Vec<_>>(), camera);
    let places: Vec<[f32; 2]> = rows
        .clone()
        .flat_map(|y| columns.clone().map(move |x| camera.ground(x as f32 + 0.5, y as f32 + 0.5)))
        .collect();
    let mut depths = vec![0f32; places.len()];
    for (disc, soft) in fallen {
        let [xs, ys] = bounds(&[disc], camera);
        for y in ys {
            let first = (y - rows.start) * columns.len() + xs.start - columns.start;
            for (depth, place) in depths[first..][..xs.len()].iter_mut().zip(&places[first..]) {
                let away = ((place[0] - disc.centre[0]).powi(2) + (place[1] - disc.centre[1]).powi(2)).sqrt();
                *depth = depth.max((disc.radius - away) / (2.0 * soft));
            }
        }
    }
    let pixels = rows.flat_map(|y| columns.clone().map(move |x| (y * WIDTH + x) as u32));
    pixels
        .zip(depths)
        .filter(|pair| pair.1 > 0.0)
        .map(|(pixel, depth)| (pixel, (depth.min(1.0) * rig.shadow * 256.0) as u16))
        .collect()
}
