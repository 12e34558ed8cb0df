//! Fixed-size types, and their descriptions as constants.

pub(crate) mod bytes;
mod element;
mod name;
mod scalar;
pub mod vector;

pub use element::{Element, Integer, Record, constant};
pub use name::{GenericArgument, Name};
pub use scalar::Scalar;

use std::fmt;

/// The largest alignment that a type or a field may ask for.
pub(crate) const MAX_ALIGN: usize = 4096;

/// The layout of an [`Element`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Type {
    /// The size in bytes, which is never 0.
    pub size: usize,
    /// The alignment in bytes.
    pub align: usize,
    /// What it is made of.
    pub kind: Kind,
    /// Whether some bit patterns are invalid: it holds a `bool` or an enum.
    pub constrained: bool,
    /// Whether any of its bytes is padding.
    pub padded: bool,
}

/// What a [`Type`] is made of.
#[derive(Debug)]
pub enum Kind {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// A vector of this many lanes.
    Vector(Scalar, usize),
    /// A fixed array of this many elements.
    Array(&'static Type, usize),
    /// A struct.
    Record(Name, &'static [Member]),
    /// A union.
    Union(Name, &'static [Member]),
    /// An enum, with the type of its tag, which is at offset 0.
    Enum(Name, Scalar, &'static [Variant]),
}

/// A field of a record, a union or a variant.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its name; a number, in a tuple struct.
    pub name: &'static str,
    /// Its type.
    pub ty: &'static Type,
    /// Bytes from the start of the record, union or enum.
    pub offset: usize,
}

/// A variant of an enum.
#[derive(Debug)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// Its discriminant.
    pub tag: i128,
    /// Its data.
    pub members: &'static [Member],
}

impl Type {
    /// Describes `T`. It runs at compile time, where a panic is a compile error.
    #[doc(hidden)]
    pub const fn of<T>(kind: Kind) -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        assert!(size > 0, "C has no types of size 0: remove the empty array or struct");
        assert!(align <= MAX_ALIGN, "an alignment over 4096 is not supported");
        let (constrained, padded) = match &kind {
            Kind::Scalar(scalar) => (matches!(scalar, Scalar::Bool), false),
            Kind::Vector(_, lanes) => (false, *lanes == 3),
            Kind::Array(element, _) => (element.constrained, element.padded),
            Kind::Record(_, members) => record_flags(members, size),
            Kind::Union(_, members) => {
                check_union(members, size);
                (false, false)
            }
            Kind::Enum(_, tag, variants) => (true, enum_padding(variants, *tag, size)),
        };
        Self { size, align, kind, constrained, padded }
    }

    /// The name of a record, a union or an enum.
    pub fn name(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Record(name, _) | Kind::Union(name, _) | Kind::Enum(name, ..) => Some(name),
            Kind::Scalar(_) | Kind::Vector(..) | Kind::Array(..) => None,
        }
    }

    /// The fields of a record. Any other type has none.
    pub const fn members(&self) -> &'static [Member] {
        match self.kind {
            Kind::Record(_, members) => members,
            _ => &[],
        }
    }
}

/// Whether a record is constrained, and whether it is padded.
const fn record_flags(mut members: &[Member], size: usize) -> (bool, bool) {
    let (mut constrained, mut padded, mut used) = (false, false, 0);
    while let [member, rest @ ..] = members {
        constrained |= member.ty.constrained;
        padded |= member.ty.padded;
        used += member.ty.size;
        members = rest;
    }
    (constrained, padded || used != size)
}

const fn check_union(mut members: &[Member], size: usize) {
    while let [member, rest @ ..] = members {
        assert!(
            member.ty.size == size && !member.ty.padded,
            "each member of a union must fill it, with no padding: widen the short member"
        );
        assert!(
            !member.ty.constrained,
            "a union cannot hold a bool or an enum: use an integer, or an enum with data"
        );
        members = rest;
    }
}

const fn enum_padding(mut variants: &[Variant], tag: Scalar, size: usize) -> bool {
    let (mut padded, mut has_zero) = (false, false);
    while let [variant, rest @ ..] = variants {
        // Rust widens the tag of a `repr(C)` enum whose discriminants don't fit an `int`.
        assert!(
            variant.tag <= tag.max() as i128 && variant.tag >= -1 - tag.max() as i128,
            "a discriminant does not fit C's `int`: use `#[repr(u32)]` or `#[repr(i64)]`"
        );
        padded |= record_flags(variant.members, size - tag.size()).1;
        has_zero |= variant.tag == 0;
        variants = rest;
    }
    assert!(has_zero, "buffers start zeroed: give one variant the discriminant 0");
    padded
}

impl Member {
    /// Lays out a variant's data as a C struct does, after a tag. With `repr(C)` the data starts
    /// on the strictest of `aligns`, which are those of every variant's members.
    #[doc(hidden)]
    pub const fn after_tag<const N: usize>(
        tag: Scalar,
        mut aligns: &[usize],
        mut members: [Self; N],
    ) -> [Self; N] {
        let mut end = tag.size();
        while let [align, rest @ ..] = aligns {
            end = end.next_multiple_of(*align);
            aligns = rest;
        }
        let mut index = 0;
        while index < N {
            members[index].offset = end.next_multiple_of(members[index].ty.align);
            end = members[index].offset + members[index].ty.size;
            index += 1;
        }
        members
    }
}

impl PartialEq for Type {
    /// Whether both describe one Rust type. Names alone never decide it.
    fn eq(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Scalar(a), Kind::Scalar(b)) => a == b,
            (Kind::Vector(a, m), Kind::Vector(b, n)) => (a, m) == (b, n),
            (Kind::Array(a, m), Kind::Array(b, n)) => (a, m) == (b, n),
            _ => self.name().is_some() && self.name() == other.name(),
        }
    }
}

impl Eq for Type {}

impl fmt::Display for Type {
    /// As Rust spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Scalar(scalar) => f.write_str(scalar.name()),
            Kind::Vector(scalar, lanes) => write!(f, "{}{lanes}", scalar.vector_name()),
            Kind::Array(element, len) => write!(f, "[{element}; {len}]"),
            Kind::Record(name, _) | Kind::Union(name, _) | Kind::Enum(name, ..) => name.fmt(f),
        }
    }
}
