//! Reads raw values by their [`Type`]: to validate, export and print them. Padding is never read.

use super::screen::{Run, are_valid};
use super::{Kind, Member, Scalar, Type, Variant};
use crate::Error;
use crate::reflect::Leaf;
use crate::storage::parallel::{self, Pointer};
use std::fmt::{self, Debug};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// An enum whose tag is that of no variant.
pub(crate) struct BadTag {
    /// The way to it from the value that was checked, such as `.shape` or `[2]`.
    path: String,
    ty: &'static Type,
    tag: i128,
}

impl BadTag {
    fn inside(mut self, step: fmt::Arguments<'_>) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }

    /// What is wrong with a value from outside, which is at `place`.
    pub(crate) fn describe(self, place: &str) -> String {
        format!("`{place}{}` holds the tag {}, which no variant of `{}` has", self.path, self.tag, self.ty)
    }

    pub(crate) fn into_error(self, place: &str) -> Error {
        let place = format!("{place}{}", self.path);
        Error::InvalidTag { place, ty: self.ty.to_string(), tag: self.tag }
    }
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

/// Makes a value from a device valid: turns each non-zero `bool` into `true`, and checks each
/// tag. It goes on past a bad tag, and reports the first. A valid value is not written to.
///
/// # Safety
/// `at` is aligned, and its fields are initialised. It is writable if a `bool` is over 1.
pub(crate) unsafe fn sanitize(ty: &'static Type, at: *mut u8) -> Result<(), BadTag> {
    if !ty.constrained {
        return Ok(());
    }
    // SAFETY: every offset comes from `ty`, so it is inside the caller's value.
    unsafe {
        let each = |members: &[Member]| {
            let mut first = Ok(());
            for member in members {
                let this = sanitize(member.ty, at.add(member.offset));
                first = first.and_then(|()| this.map_err(|bad| bad.inside(format_args!(".{}", member.name))));
            }
            first
        };
        match &ty.kind {
            Kind::Array(element, len) => sanitize_array(element, at, 0..*len),
            Kind::Record(_, members) => each(members),
            Kind::Enum(_, tag, variants) => match variant(*tag, variants, at) {
                Ok(variant) => each(variant.members),
                Err(tag) => Err(BadTag { path: String::new(), ty, tag }),
            },
            Kind::Scalar(_) | Kind::Vector(..) | Kind::Union(..) => {
                if at.read() > 1 {
                    at.write(1);
                }
                Ok(())
            }
        }
    }
}

/// [`sanitize`], on some elements of the array that starts at `start`.
///
/// # Safety
/// As for [`sanitize`], for each of those elements.
pub(crate) unsafe fn sanitize_array(
    element: &'static Type,
    start: *mut u8,
    indices: Range<usize>,
) -> Result<(), BadTag> {
    let (start, first) = (Pointer(start), Mutex::new(None::<(usize, BadTag)>));
    parallel::split(indices.len(), element.size, |share| {
        let mut found = None;
        for block in blocks(indices.start + share.start..indices.start + share.end, element.size) {
            let run =
                Run { start: start.at(block.start * element.size), stride: element.size, count: block.len() };
            // SAFETY: the caller's promise, and the shares are apart.
            if unsafe { are_valid(element, run) } {
                continue;
            }
            for index in block {
                // SAFETY: as above.
                if let Err(bad) = unsafe { sanitize(element, start.at(index * element.size)) } {
                    found.get_or_insert((index, bad));
                }
            }
        }
        let mut first = first.lock().unwrap_or_else(PoisonError::into_inner);
        *first = first.take().into_iter().chain(found).min_by_key(|(index, _)| *index);
    });
    let first = first.into_inner().unwrap_or_else(PoisonError::into_inner);
    first.map_or(Ok(()), |(index, bad)| Err(bad.inside(format_args!("[{index}]"))))
}

/// Cuts the indices of elements into blocks that stay in cache while each field is visited.
fn blocks(indices: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let (len, end) = (((16 << 10) / size).max(1), indices.end);
    indices.step_by(len).map(move |first| first..end.min(first + len))
}

/// [`sanitize`], on a copy at `at` of these `bytes` of a leaf. It stops at a bad tag.
///
/// # Safety
/// As for [`sanitize`], for each element of the copy.
pub(crate) unsafe fn sanitize_run(
    leaf: &Leaf,
    bytes: std::ops::Range<usize>,
    at: *mut u8,
) -> Result<(), BadTag> {
    let (ty, first) = (leaf.ty, bytes.start / leaf.ty.size);
    // SAFETY: the caller's promise.
    unsafe {
        match ty.kind {
            _ if !ty.constrained || bytes.is_empty() => Ok(()),
            _ if leaf.shape.is_empty() => sanitize(ty, at),
            Kind::Scalar(_) => sanitize_array(ty, at, 0..bytes.len()),
            _ => (0..bytes.len() / ty.size).try_for_each(|index| {
                sanitize(ty, at.add(index * ty.size))
                    .map_err(|bad| bad.inside(format_args!("[{}]", first + index)))
            }),
        }
    }
}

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

/// Prints a value, or an array of them, so that elements need no `Debug` of their own.
pub(crate) struct Printer {
    ty: &'static Type,
    at: *const u8,
    len: Option<usize>,
}

impl Printer {
    /// A longer array shows only its ends.
    const LONGEST: usize = 16;
    const END: usize = 4;

    /// # Safety
    /// While the printer lives, `at` points to a valid value, or to `len` of them.
    pub(crate) unsafe fn new(ty: &'static Type, at: *const u8, len: Option<usize>) -> Self {
        Self { ty, at, len }
    }

    fn part(&self, ty: &'static Type, offset: usize, len: Option<usize>) -> Self {
        Self { ty, at: self.at.wrapping_add(offset), len }
    }

    fn list(&self, len: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = |index| self.part(self.ty, index * self.ty.size, None);
        if len <= Self::LONGEST {
            return f.debug_list().entries((0..len).map(element)).finish();
        }
        f.debug_list()
            .entries((0..Self::END).map(element))
            .entry(&format_args!(".. {} more ..", len - 2 * Self::END))
            .entries((len - Self::END..len).map(element))
            .finish()
    }

    fn fields(&self, name: &str, members: &[Member], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if members.first().is_some_and(|first| first.name == "0") {
            let mut out = f.debug_tuple(name);
            for member in members {
                out.field(&self.part(member.ty, member.offset, None));
            }
            return out.finish();
        }
        let mut out = f.debug_struct(name);
        for member in members {
            out.field(member.name, &self.part(member.ty, member.offset, None));
        }
        out.finish()
    }
}

impl Debug for Printer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(len) = self.len {
            return self.list(len, f);
        }
        match &self.ty.kind {
            // SAFETY: `new` was promised a valid value, and `part` stays inside it.
            Kind::Scalar(scalar) => unsafe { scalar.as_debug(self.at) }.fmt(f),
            Kind::Vector(scalar, lanes) => self.part(scalar.ty(), 0, Some(*lanes)).fmt(f),
            Kind::Array(element, len) => self.part(element, 0, Some(*len)).fmt(f),
            Kind::Record(name, members) | Kind::Union(name, members) => self.fields(name.ident, members, f),
            // SAFETY: as above.
            Kind::Enum(_, tag, variants) => match unsafe { variant(*tag, variants, self.at) } {
                Ok(variant) => self.fields(variant.name, variant.members, f),
                Err(tag) => tag.fmt(f),
            },
        }
    }
}
