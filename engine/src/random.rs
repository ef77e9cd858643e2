//! A tiny seeded generator (SplitMix64) that works in constants and gives the same numbers on every platform.

pub(crate) struct Random(u64);

impl Random {
    pub const fn new(seed: u64) -> Random {
        Random(seed)
    }

    pub const fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number strictly between zero and one.
    pub fn fraction(&mut self) -> f32 {
        ((self.next() >> 41) as f32 + 0.5) / (1 << 23) as f32
    }

    /// A draw from the standard normal distribution, by the Box-Muller transform.
    pub fn normal(&mut self) -> f32 {
        (-2.0 * self.fraction().ln()).sqrt() * (std::f32::consts::TAU * self.fraction()).cos()
    }

    /// The largest of several logits, each with one of these added, is a draw from their softmax.
    pub fn gumbel(&mut self) -> f32 {
        -(-self.fraction().ln()).ln()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }

    /// A number in `0..bound`.
    pub const fn below(&mut self, bound: u32) -> u32 {
        (((self.next() >> 32) * bound as u64) >> 32) as u32
    }
}
