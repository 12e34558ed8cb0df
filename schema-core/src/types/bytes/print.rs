//! Prints values by their descriptions.

use super::variant;
use crate::types::{Kind, Member, Type};
use std::fmt::{self, Debug};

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
