use std::arch::wasm32::*;

use super::{ACTIVATION_LIMIT, Simd};

/// Wasm cannot detect features, so this set exists only in builds with `-C target-feature=+simd128`.
#[derive(Clone, Copy, Debug)]
pub struct Simd128;

impl Simd for Simd128 {
    type Vector = v128;
    type Sum = v128;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn add(self, a: v128, b: v128) -> v128 {
        i16x8_add(a, b)
    }

    #[inline(always)]
    fn subtract(self, a: v128, b: v128) -> v128 {
        i16x8_sub(a, b)
    }

    #[inline(always)]
    fn add_activated(self, sum: v128, values: v128, weights: v128) -> v128 {
        let clipped = i16x8_min(i16x8_max(values, i16x8_splat(0)), i16x8_splat(ACTIVATION_LIMIT));
        i32x4_add(sum, i32x4_dot_i16x8(i16x8_mul(clipped, weights), clipped))
    }
}
