use std::arch::aarch64::*;

use super::{ACTIVATION_LIMIT, Simd};

/// Proof that the processor has NEON: only `detect` makes one.
#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Neon> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Neon(()))
    }
}

impl Simd for Neon {
    type Vector = int16x8_t;
    type Sum = int32x4_t;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the token proves that NEON is present.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn add(self, a: int16x8_t, b: int16x8_t) -> int16x8_t {
        // SAFETY: the token proves that NEON is present.
        unsafe { vaddq_s16(a, b) }
    }

    #[inline(always)]
    fn subtract(self, a: int16x8_t, b: int16x8_t) -> int16x8_t {
        // SAFETY: the token proves that NEON is present.
        unsafe { vsubq_s16(a, b) }
    }

    #[inline(always)]
    fn add_activated(self, sum: int32x4_t, values: int16x8_t, weights: int16x8_t) -> int32x4_t {
        // SAFETY: the token proves that NEON is present.
        unsafe {
            let clipped = vminq_s16(vmaxq_s16(values, vdupq_n_s16(0)), vdupq_n_s16(ACTIVATION_LIMIT));
            let weighted = vmulq_s16(clipped, weights);
            let low = vmull_s16(vget_low_s16(weighted), vget_low_s16(clipped));
            vaddq_s32(sum, vmlal_high_s16(low, weighted, clipped))
        }
    }
}
