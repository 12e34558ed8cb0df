//! Checks many values at once, one field at a time, so that each loop is tight. It only reads.

use super::Run;
use crate::types::{Kind, Type, Variant};

impl Run {
    /// # Safety
    /// Each value is an initialised, aligned `T`.
    unsafe fn largest<T: Copy + Default + Ord + Into<u64>>(self) -> u64 {
        // SAFETY: the caller's promise.
        let largest = unsafe {
            if self.stride == size_of::<T>() {
                std::slice::from_raw_parts(self.start.cast::<T>(), self.count)
                    .iter()
                    .copied()
                    .fold(T::default(), T::max)
            } else {
                (0..self.count)
                    .map(|index| self.start.add(index * self.stride).cast::<T>().read())
                    .fold(T::default(), T::max)
            }
        };
        largest.into()
    }
}

/// Whether the tags are 0, 1, 2 and so on, and any data is valid as it is.
fn is_simple(variants: &[Variant]) -> bool {
    (variants.iter().zip(0..))
        .all(|(it, tag)| it.tag == tag && it.members.iter().all(|member| !member.ty.constrained))
}

/// True only if each value is valid as it is. With `false`, they need a closer look.
///
/// # Safety
/// `run` has aligned values of type `ty`, whose fields are initialised.
pub(super) unsafe fn are_valid(ty: &Type, run: Run) -> bool {
    if !ty.constrained {
        return true;
    }
    // SAFETY: every offset comes from `ty`, so it is inside the caller's values.
    unsafe {
        match ty.kind {
            Kind::Array(element, len) if run.stride == ty.size => {
                are_valid(element, Run { stride: element.size, count: run.count * len, ..run })
            }
            Kind::Array(element, len) => {
                (0..len).all(|index| are_valid(element, run.at(index * element.size)))
            }
            Kind::Record(_, members) => {
                members.iter().all(|member| are_valid(member.ty, run.at(member.offset)))
            }
            Kind::Enum(_, tag, variants) => {
                // A negative tag reads as a large one.
                let largest = match tag.size() {
                    1 => run.largest::<u8>(),
                    2 => run.largest::<u16>(),
                    4 => run.largest::<u32>(),
                    _ => run.largest::<u64>(),
                };
                largest < variants.len() as u64 && is_simple(variants)
            }
            Kind::Scalar(_) | Kind::Vector(..) | Kind::Union(..) => run.largest::<u8>() <= 1,
        }
    }
}
