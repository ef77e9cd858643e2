use super::{ACTIVATION_LIMIT, Simd};

/// The reference that every other set must equal bit for bit.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl Simd for Scalar {
    type Vector = i16;
    type Sum = i32;

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn add(self, a: i16, b: i16) -> i16 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn subtract(self, a: i16, b: i16) -> i16 {
        a.wrapping_sub(b)
    }

    #[inline(always)]
    fn add_activated(self, sum: i32, value: i16, weight: i16) -> i32 {
        let clipped = i32::from(value.clamp(0, ACTIVATION_LIMIT));
        sum.wrapping_add(clipped * clipped * i32::from(weight))
    }
}
