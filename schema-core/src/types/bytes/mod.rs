//! Reads raw values by their [`Type`](super::Type). Padding is never read.

mod export;
mod print;
mod sanitize;
mod screen;

pub(crate) use export::export;
pub(crate) use print::Printer;
pub(crate) use sanitize::{BadTag, sanitize, sanitize_array};

use super::{Scalar, Variant};
use std::ops::Range;

/// Values of one type: where the first is, the bytes from each to the next, and how many.
#[derive(Clone, Copy)]
struct Run {
    start: *const u8,
    stride: usize,
    count: usize,
}

impl Run {
    /// The part of each value that lies at `offset`.
    fn at(self, offset: usize) -> Self {
        Self { start: self.start.wrapping_add(offset), ..self }
    }
}

/// Cuts the indices of elements into blocks that stay in cache while each field is visited.
fn blocks(indices: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let (len, end) = (((16 << 10) / size).max(1), indices.end);
    indices.step_by(len).map(move |first| first..end.min(first + len))
}

/// # Safety
/// `at` points to an initialised, aligned integer of type `scalar`.
unsafe fn integer(scalar: Scalar, at: *const u8) -> i128 {
    // SAFETY: the caller's promise.
    unsafe {
        match scalar {
            Scalar::I8 => at.cast::<i8>().read().into(),
            Scalar::I16 => at.cast::<i16>().read().into(),
            Scalar::U16 => at.cast::<u16>().read().into(),
            Scalar::I32 => at.cast::<i32>().read().into(),
            Scalar::U32 => at.cast::<u32>().read().into(),
            Scalar::I64 => at.cast::<i64>().read().into(),
            Scalar::U64 => at.cast::<u64>().read().into(),
            _ => at.read().into(),
        }
    }
}

/// The variant at `at`, or else the tag that is there.
///
/// # Safety
/// As for [`integer`].
unsafe fn variant(tag: Scalar, variants: &[Variant], at: *const u8) -> Result<&Variant, i128> {
    // SAFETY: the caller's promise.
    let tag = unsafe { integer(tag, at) };
    let in_order = variants.get(tag as usize).filter(|variant| variant.tag == tag);
    in_order.or_else(|| variants.iter().find(|variant| variant.tag == tag)).ok_or(tag)
}
