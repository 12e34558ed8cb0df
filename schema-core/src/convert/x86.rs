//! The conversions in AVX2 and in AVX-512.
//!
//! `vcvtneps2bf16` is left unused: it flushes subnormals and quiets NaNs.

use super::path::{Loops, Path, each};
use super::rule::{narrow_bf16, narrow_f16, widen_bf16, widen_f16};
use half::{bf16, f16};
use std::arch::x86_64::*;
use std::mem::MaybeUninit;

/// Converts `LANES` values at once with `vector`. Between a first and a last vector, which may
/// overlap their neighbours, stores are aligned: one that straddles cache lines costs double.
///
/// # Safety
/// `V` and `W` are vectors of `LANES` of `A` and of `B`.
#[inline(always)]
unsafe fn by_vectors<const LANES: usize, A: Copy, B, V, W>(
    from: &[A],
    to: &mut [MaybeUninit<B>],
    scalar: impl Fn(A) -> B,
    vector: impl Fn(V) -> W,
) {
    let Some(last) = from.len().min(to.len()).checked_sub(LANES) else { return each(from, to, scalar) };
    let (from, to) = (from.as_ptr(), to.as_mut_ptr());
    // SAFETY: the caller's promise, and no `start` is beyond `last`.
    let convert = |start: usize| unsafe {
        to.add(start).cast::<W>().write_unaligned(vector(from.add(start).cast::<V>().read_unaligned()));
    };
    convert(0);
    let first = to.addr().wrapping_neg() % size_of::<W>() / size_of::<B>();
    for index in 0..last.saturating_sub(first).div_ceil(LANES) {
        convert(first + index * LANES);
    }
    convert(last);
}

macro_rules! path {
    ($path:ident, $name:literal, $features:literal, $lanes:literal,
     $narrow:ident, $widen:ident, $extend:ident, $shift:ident) => {
        static $path: Path = {
            #[target_feature(enable = $features)]
            fn to_f16(from: &[f32], to: &mut [MaybeUninit<f16>]) {
                // SAFETY: the instruction takes and gives that many lanes.
                unsafe {
                    by_vectors::<$lanes, _, _, _, _>(from, to, narrow_f16, |it| {
                        $narrow::<_MM_FROUND_TO_NEAREST_INT>(it)
                    });
                }
            }

            #[target_feature(enable = $features)]
            fn from_f16(from: &[f16], to: &mut [MaybeUninit<f32>]) {
                // SAFETY: as above.
                unsafe { by_vectors::<$lanes, _, _, _, _>(from, to, widen_f16, |it| $widen(it)) }
            }

            #[target_feature(enable = $features)]
            fn to_bf16(from: &[f32], to: &mut [MaybeUninit<bf16>]) {
                each(from, to, narrow_bf16);
            }

            #[target_feature(enable = $features)]
            fn from_bf16(from: &[bf16], to: &mut [MaybeUninit<f32>]) {
                // SAFETY: as above.
                unsafe {
                    by_vectors::<$lanes, _, _, _, _>(from, to, widen_bf16, |it| $shift::<16>($extend(it)))
                }
            }

            Path {
                name: $name,
                f16: Loops { narrow: to_f16, widen: from_f16 },
                bf16: Loops { narrow: to_bf16, widen: from_bf16 },
            }
        };
    };
}

path! { AVX2, "AVX2", "avx2,f16c", 8, _mm256_cvtps_ph, _mm256_cvtph_ps, _mm256_cvtepu16_epi32, _mm256_slli_epi32 }
path! {
    AVX512, "AVX-512", "avx512f,avx512bw,avx512vl", 16,
    _mm512_cvtps_ph, _mm512_cvtph_ps, _mm512_cvtepu16_epi32, _mm512_slli_epi32
}

/// Those that this CPU has, the slowest first.
pub(super) fn available() -> impl Iterator<Item = &'static Path> {
    let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c");
    let has_avx512 = is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl");
    [has_avx2.then_some(&AVX2), has_avx512.then_some(&AVX512)].into_iter().flatten()
}
