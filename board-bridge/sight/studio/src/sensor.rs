//! What the room's light, the lens and the sensor do to a scene.

use rand::{Rng, rngs::SmallRng};

use super::rig::{HEIGHT, WIDTH};

const ROW: usize = WIDTH * 3;
/// The light is worked out for blocks this many pixels a side.
const BLOCK: usize = 4;
/// Each row takes its noise from a random place in a table of this length.
const NOISE_TABLE: usize = 1 << 16;
/// The share of the light that the lens loses in the picture's corners.
const VIGNETTE: f32 = 0.2;
/// Pixels across the edge of a person's shadow.
const PENUMBRA: f32 = 50.0;

#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// For red, green and blue.
    pub gain: [f32; 3],
    /// The share by which it grows from the picture's centre to its right and lower edges.
    pub slope: [f32; 2],
    /// A person's shadow: its centre and radius in pixels, and the share of the light that it takes.
    pub shade: Option<([f32; 2], f32, f32)>,
}

impl Light {
    pub const EVEN: Self = Self { gain: [1.0; 3], slope: [0.0; 2], shade: None };

    pub fn random(rng: &mut SmallRng) -> Self {
        let (brightness, warmth) = (rng.random_range(0.55..1.1), rng.random_range(-0.1..0.1));
        let centre = [rng.random_range(0.0..WIDTH as f32), rng.random_range(0.0..HEIGHT as f32)];
        let shade = (centre, rng.random_range(80.0..220.0), rng.random_range(0.15..0.4));
        Self {
            gain: [1.0 + warmth, 1.0, 1.0 - warmth].map(|share| share * brightness),
            slope: [rng.random_range(-0.2..0.2), rng.random_range(-0.2..0.2)],
            shade: rng.random_bool(0.4).then_some(shade),
        }
    }

    fn at(&self, x: f32, y: f32) -> f32 {
        let (u, v) = (x / WIDTH as f32 * 2.0 - 1.0, y / HEIGHT as f32 * 2.0 - 1.0);
        let shaded = self.shade.map_or(0.0, |(centre, radius, depth)| {
            let away = ((x - centre[0]).powi(2) + (y - centre[1]).powi(2)).sqrt();
            depth * ((radius - away) / PENUMBRA).clamp(0.0, 1.0)
        });
        (1.0 + self.slope[0] * u + self.slope[1] * v) * (1.0 - VIGNETTE * (u * u + v * v) / 2.0) * (1.0 - shaded)
    }
}

pub struct Sensor {
    noise: Vec<i16>,
}

impl Sensor {
    /// Half of the noise is shared by neighbouring pixels, as after a webcam's demosaicing and compression.
    pub fn new(deviation: f32, rng: &mut SmallRng) -> Self {
        let mut bell =
            || (rng.random::<f32>() + rng.random::<f32>() + rng.random::<f32>() - 1.5) * 2.0 * deviation / 2f32.sqrt();
        let shared: Vec<f32> = (0..NOISE_TABLE).map(|_| bell()).collect();
        Self {
            noise: (0..NOISE_TABLE).map(|index| (shared[index / 9 * 3 + index % 3] + bell()).round() as i16).collect(),
        }
    }

    pub fn expose(&self, scene: &[u8], light: &Light, rng: &mut SmallRng, picture: &mut [u8]) {
        let mut gains = [0u16; ROW];
        let mut blurred = [0u16; ROW + 6];
        for (y, row) in picture.as_chunks_mut::<ROW>().0.iter_mut().enumerate() {
            if y % BLOCK == 0 {
                for (block, gains) in gains.chunks_exact_mut(BLOCK * 3).enumerate() {
                    let level = light.at((block * BLOCK) as f32, y as f32) * 128.0;
                    let gain = light.gain.map(|gain| ((gain * level) as u16).min(255));
                    gains.as_chunks_mut().0.fill(gain);
                }
            }
            // Wrapping sums, which cannot wrap here, let the compiler vectorise a build with overflow checks.
            let blend = |a: u16, b: u16, c: u16| a.wrapping_add(b.wrapping_mul(2)).wrapping_add(c).wrapping_add(2) >> 2;
            let [above, here, below] =
                [y.saturating_sub(1), y, (y + 1).min(HEIGHT - 1)].map(|y| &scene[y * ROW..][..ROW]);
            for index in 0..ROW {
                blurred[index + 3] = blend(above[index].into(), here[index].into(), below[index].into());
            }
            let noise = &self.noise[rng.random_range(0..(NOISE_TABLE - ROW) / 3) * 3..][..ROW];
            for index in 0..ROW {
                let level =
                    blend(blurred[index], blurred[index + 3], blurred[index + 6]).wrapping_mul(gains[index]) >> 7;
                row[index] = (level as i16).wrapping_add(noise[index]).clamp(0, 255) as u8;
            }
        }
    }
}
