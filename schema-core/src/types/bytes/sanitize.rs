//! Makes values from a device or a file valid in Rust, or finds the first that cannot be.

use super::screen::are_valid;
use super::{Run, blocks, variant};
use crate::Error;
use crate::parallel::{self, Pointer};
use crate::types::{Kind, Member, Type};
use std::fmt;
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
