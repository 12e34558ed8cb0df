//! Copies values out without their padding.

use super::{Run, blocks, variant};
use crate::parallel;
use crate::types::{Kind, Type};

/// Copies the fields of the values at `at` into `out`, leaving its other bytes as they are.
///
/// # Safety
/// `at` points to valid values of type `ty`, as many as `out` has room for.
pub(crate) unsafe fn export(ty: &Type, at: *const u8, out: &mut [u8]) {
    if !ty.padded {
        // SAFETY: the caller's promise.
        return unsafe { at.copy_to_nonoverlapping(out.as_mut_ptr(), out.len()) };
    }
    for block in blocks(0..out.len() / ty.size, ty.size) {
        let offset = block.start * ty.size;
        let run = Run { start: at, stride: ty.size, count: block.len() }.at(offset);
        // SAFETY: the caller's promise, and the block is inside `out`.
        unsafe { export_run(ty, run, out.as_mut_ptr().add(offset)) };
    }
}

/// [`export`], one field at a time.
///
/// # Safety
/// `run` has valid values of type `ty`, and `to` has room for as many at the same stride.
unsafe fn export_run(ty: &Type, run: Run, to: *mut u8) {
    // SAFETY: every offset comes from `ty`, and only bytes that belong to a field are read.
    unsafe {
        let copy = |size| {
            parallel::copy_strided((run.start.cast_mut(), run.stride), (to, run.stride), size, run.count)
        };
        let part = |ty, run: Run, offset| export_run(ty, run.at(offset), to.add(offset));
        match ty.kind {
            _ if !ty.padded => copy(ty.size),
            Kind::Vector(scalar, lanes) => copy(lanes * scalar.size()),
            Kind::Array(element, len) => (0..len).for_each(|index| part(element, run, index * element.size)),
            Kind::Enum(_, tag, variants) => {
                copy(tag.size());
                for start in (0..run.count).map(|index| index * run.stride) {
                    for member in
                        variant(tag, variants, run.start.add(start)).map_or(&[][..], |it| it.members)
                    {
                        part(member.ty, Run { count: 1, ..run }, start + member.offset);
                    }
                }
            }
            _ => ty.members().iter().for_each(|member| part(member.ty, run, member.offset)),
        }
    }
}
