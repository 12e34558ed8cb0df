//! Chooses the loops for this CPU, and shares a slice out among threads.

use super::Float16;
use super::rule::{narrow_bf16, narrow_f16, widen_bf16, widen_f16};
use crate::parallel::{self, Pointer};
use crate::{Error, Result};
use half::{bf16, f16};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

/// Converts a slice into one of the same length, on this thread. The CPU must have its path.
pub(crate) type Loop<A, B> = unsafe fn(&[A], &mut [MaybeUninit<B>]);

/// The two directions of one type.
pub struct Loops<T> {
    pub(crate) narrow: Loop<f32, T>,
    pub(crate) widen: Loop<T, f32>,
}

/// The conversions in one instruction set. Only those that this CPU has are handed out.
pub struct Path {
    /// The name of the instruction set.
    pub name: &'static str,
    pub(super) f16: Loops<f16>,
    pub(super) bf16: Loops<bf16>,
}

/// The loop that the compiler vectorises, for whatever instructions its caller may use.
#[inline(always)]
pub(super) fn each<A: Copy, B>(from: &[A], to: &mut [MaybeUninit<B>], rule: impl Fn(A) -> B) {
    for (to, &from) in to.iter_mut().zip(from) {
        to.write(rule(from));
    }
}

static PORTABLE: Path = Path {
    name: "portable",
    f16: Loops { narrow: |from, to| each(from, to, narrow_f16), widen: |from, to| each(from, to, widen_f16) },
    bf16: Loops {
        narrow: |from, to| each(from, to, narrow_bf16),
        widen: |from, to| each(from, to, widen_bf16),
    },
};

impl Path {
    /// Those that this CPU has, the slowest first.
    pub fn available() -> impl Iterator<Item = &'static Self> {
        let paths = std::iter::once(&PORTABLE);
        #[cfg(target_arch = "x86_64")]
        let paths = paths.chain(super::x86::available());
        paths
    }

    pub(crate) fn best() -> &'static Self {
        static BEST: LazyLock<&Path> = LazyLock::new(|| Path::available().last().unwrap_or(&PORTABLE));
        *BEST
    }

    /// Converts from `f32`.
    pub fn narrow<T: Float16>(&self, source: &[f32], destination: &mut [T]) -> Result<()> {
        on_threads(T::loops(self).narrow, source, destination)
    }

    /// Converts to `f32`.
    pub fn widen<T: Float16>(&self, source: &[T], destination: &mut [f32]) -> Result<()> {
        on_threads(T::loops(self).widen, source, destination)
    }
}

/// `convert` is of a path that this CPU has.
fn on_threads<A: Sync, B: Send>(convert: Loop<A, B>, source: &[A], destination: &mut [B]) -> Result<()> {
    let (expected, found) = (source.len(), destination.len());
    if found != expected {
        return Err(Error::LengthMismatch {
            what: "the destination of a conversion".into(),
            expected,
            found,
        });
    }
    let to = Pointer(destination.as_mut_ptr().cast());
    // SAFETY: the shares are apart and inside both slices, and a loop only writes valid values.
    parallel::split(source.len(), size_of::<f32>(), |share| unsafe {
        let to = to.at(share.start * size_of::<B>()).cast();
        convert(&source[share.clone()], std::slice::from_raw_parts_mut(to, share.len()));
    });
    Ok(())
}
