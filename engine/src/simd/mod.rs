//! Instruction sets, chosen once at run time. All of the engine's unsafe code is in this module.
//!
//! Each set has a token type that can only be made where the processor supports it. The search is generic over the
//! token and enters through [`Simd::run`], so all of it, board included, is compiled for that set, and no evaluation
//! pays for a dispatch.

#![allow(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::{Pod, Zeroable};

/// The ceiling of the network's activation, in accumulator units.
pub(crate) const ACTIVATION_LIMIT: i16 = 255;

/// A run of network values that every instruction set can load aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Block(pub [i16; Block::LANES]);

// SAFETY: a block is only integers, and its size is a multiple of its alignment, so it has no padding.
unsafe impl Zeroable for Block {}
// SAFETY: as above; every bit pattern is valid.
unsafe impl Pod for Block {}

impl Block {
    pub const LANES: usize = 64;
    pub const ZERO: Block = Block([0; Block::LANES]);

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::Vector] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::Vector] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

/// The operations that the network needs. All arithmetic wraps, so the order of sums cannot matter.
pub trait Simd: Copy {
    /// Lanes of `i16`.
    type Vector: Pod;
    /// Lanes of `i32`.
    type Sum: Pod;

    /// Calls `work` from a function compiled for this set. Only what is inlined into `work` benefits.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn subtract(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Adds `clamp(value, 0, ACTIVATION_LIMIT)² × weight` for each lane, given weights within ±127.
    fn add_activated(self, sum: Self::Sum, values: Self::Vector, weights: Self::Vector) -> Self::Sum;

    #[inline(always)]
    fn total(self, sum: Self::Sum) -> i32 {
        let mut total = 0i32;
        for &lane in bytemuck::cast_slice::<_, i32>(&[sum]) {
            total = total.wrapping_add(lane);
        }
        total
    }
}

/// Work that is compiled once for each instruction set.
pub trait Task {
    type Output;

    fn perform<S: Simd>(self, simd: S) -> Self::Output;
}

/// An instruction set that this processor supports.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Token);

#[derive(Clone, Copy, Debug)]
enum Token {
    Scalar(scalar::Scalar),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128(wasm::Simd128),
}

impl InstructionSet {
    /// From the scalar reference up to the fastest.
    pub fn available() -> Vec<InstructionSet> {
        let tokens = [
            Some(Token::Scalar(scalar::Scalar)),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Token::Avx512),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Token::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Some(Token::Simd128(wasm::Simd128)),
        ];
        tokens.into_iter().flatten().map(InstructionSet).collect()
    }

    pub fn fastest() -> InstructionSet {
        InstructionSet::available().pop().expect("the scalar set is always available")
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Scalar(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Token::Simd128(_) => "simd128",
        }
    }

    pub fn dispatch<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            Token::Scalar(simd) => task.perform(simd),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(simd) => task.perform(simd),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => task.perform(simd),
            #[cfg(target_arch = "aarch64")]
            Token::Neon(simd) => task.perform(simd),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Token::Simd128(simd) => task.perform(simd),
        }
    }

    /// Calls `work` so that the compiler may vectorise it for this set. Mark the closure `#[inline(always)]`.
    pub fn vectorise<R>(self, work: impl FnOnce() -> R) -> R {
        struct Closure<F>(F);
        impl<R, F: FnOnce() -> R> Task for Closure<F> {
            type Output = R;

            fn perform<S: Simd>(self, simd: S) -> R {
                simd.run(self.0)
            }
        }
        self.dispatch(Closure(work))
    }
}

/// Asks for `value`'s cache line ahead of its use.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch has no effect that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// Asks for memory that is not in use yet to come in huge pages. In small ones, nearly every look at a large table
/// would first have to walk the page tables.
pub(crate) fn prefer_huge_pages<T>(memory: &mut [std::mem::MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = memory.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `memory`, and this advice changes nothing that a program can see.
            unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = memory;
}
