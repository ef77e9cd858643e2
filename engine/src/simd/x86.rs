use std::arch::x86_64::*;

use super::{ACTIVATION_LIMIT, Simd};

macro_rules! instruction_set {
    (
        $token:ident, $vector:ty, [$($feature:tt),*],
        $splat:ident, $add:ident, $subtract:ident, $min:ident, $max:ident, $multiply:ident, $pair_sums:ident,
        $add_wide:ident
    ) => {
        /// Proof that the processor has these features: only `detect` makes one.
        #[derive(Clone, Copy, Debug)]
        pub struct $token(());

        impl $token {
            pub fn detect() -> Option<$token> {
                ($(is_x86_feature_detected!($feature))&&*).then_some($token(()))
            }
        }

        impl Simd for $token {
            type Vector = $vector;
            type Sum = $vector;

            #[inline(always)]
            fn run<R>(self, work: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])*
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: the token proves that the features are present.
                unsafe { enabled(work) }
            }

            #[inline(always)]
            fn add(self, a: $vector, b: $vector) -> $vector {
                // SAFETY: the token proves that the features are present.
                unsafe { $add(a, b) }
            }

            #[inline(always)]
            fn subtract(self, a: $vector, b: $vector) -> $vector {
                // SAFETY: the token proves that the features are present.
                unsafe { $subtract(a, b) }
            }

            #[inline(always)]
            fn add_activated(self, sum: $vector, values: $vector, weights: $vector) -> $vector {
                // SAFETY: the token proves that the features are present.
                unsafe {
                    let clipped = $min($max(values, $splat(0)), $splat(ACTIVATION_LIMIT));
                    // The square would overflow sixteen bits, but the product with a weight does not.
                    $add_wide(sum, $pair_sums($multiply(clipped, weights), clipped))
                }
            }
        }
    };
}

instruction_set! {
    Avx2, __m256i, ["avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"],
    _mm256_set1_epi16, _mm256_add_epi16, _mm256_sub_epi16, _mm256_min_epi16, _mm256_max_epi16, _mm256_mullo_epi16,
    _mm256_madd_epi16, _mm256_add_epi32
}

instruction_set! {
    Avx512, __m512i, ["avx512f", "avx512bw", "avx512dq", "avx512vl", "avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"],
    _mm512_set1_epi16, _mm512_add_epi16, _mm512_sub_epi16, _mm512_min_epi16, _mm512_max_epi16, _mm512_mullo_epi16,
    _mm512_madd_epi16, _mm512_add_epi32
}
