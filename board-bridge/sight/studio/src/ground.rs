//! The bare board on its table.

use rand::{Rng, rngs::SmallRng};

use super::rig::{Camera, Colour, HEIGHT, Rig, WIDTH};

const TABLE: Colour = [128.0, 92.0, 52.0];
/// The width of the frame and of the dark line inside it, in squares.
const FRAME: f32 = 0.55;
const LINE: f32 = 0.06;
/// Streaks of grain across a square.
const STREAKS: f32 = 14.0;
/// Squares from the middle of the glare to where it is half as bright.
const GLARE_RADIUS: f32 = 1.8;

pub fn draw(rig: &Rig, camera: &Camera, rng: &mut SmallRng) -> Vec<u8> {
    let variations: [f32; 256] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
    let colour_at = |[x, y]: [f32; 2]| -> Colour {
        let outside = (x - 4.0).abs().max((y - 4.0).abs()) - 4.0;
        let (file, rank) = ((x + 32.0) as usize, (y + 32.0) as usize);
        let is_dark = (file + rank) % 2 == 0;
        let (colour, grain, veneer) = match outside {
            FRAME.. => (TABLE, 0.1, 0),
            LINE.. => (rig.set.light, rig.set.grain, 1),
            0.0.. => (rig.set.dark, 0.0, 2),
            _ if is_dark => (rig.set.dark, rig.set.grain * 1.5, file * 8 + rank),
            _ => (rig.set.light, rig.set.grain * 0.5, file * 8 + rank),
        };
        let streak = ((y + 32.0 + x * 0.1 * variations[veneer % 256]) * STREAKS) as usize + veneer * 37;
        let shade = 1.0 + grain * (variations[streak % 256] + 0.7 * variations[(veneer * 3 + 1) % 256]);
        let (spot, glare) = rig.glare;
        let away = ((x - spot[0]).powi(2) + (y - spot[1]).powi(2)) / (GLARE_RADIUS * GLARE_RADIUS);
        colour.map(|level| level * shade + glare / (1.0 + away * away))
    };
    let mut levels = Vec::with_capacity(WIDTH * HEIGHT * 3);
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            let [a, b] = [0.25, 0.75].map(|within| colour_at(camera.ground(x as f32 + within, y as f32 + within)));
            levels.extend([0, 1, 2].map(|channel| ((a[channel] + b[channel]) / 2.0) as u8));
        }
    }
    levels
}
