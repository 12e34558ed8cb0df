//! The traits of fixed-size types.

use super::{Kind, Scalar, Type};
use crate::schema::cursor::Cursor;
use crate::schema::mode::Mode;
use crate::schema::show::Show;

/// A type of fixed size with one layout on the host and on devices: a number, `bool`, a vector,
/// a fixed array, or a record, enum or union with `#[derive(Schema)]`.
///
/// # Safety
/// `TYPE` describes the layout exactly. All zeros is a valid value, and so is any other bit
/// pattern in which the `bool`s and the enum tags that `TYPE` lists are valid.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored as a fixed-size value in a buffer",
    label = "this type has no layout that a device shares",
    note = "use a fixed-width number, `bool`, a vector, a fixed array, or a `#[repr(C)]` type with `#[derive(Schema, Clone, Copy)]`",
    note = "a field that is itself a schema with runtime arrays needs `#[schema(nested)]`"
)]
pub unsafe trait Element: crate::kernel::Value + Copy + Send + Sync + 'static {
    /// The layout.
    const TYPE: &'static Type;
}

// SAFETY: an array is its elements, with nothing between them.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static Type = &Type::of::<Self>(Kind::Array(T::TYPE, N));
}

/// A struct of fixed size, which `#[schema(soa)]` can store as one array per field.
///
/// # Safety
/// `TYPE` is a record, and `columns` views each member's column as that member's type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a record",
    note = "`#[schema(soa)]` needs a `Vec` of a `#[repr(C)]` struct with `#[derive(Schema)]`"
)]
pub unsafe trait Record: Element {
    /// A struct with the record's field names, each of them an array.
    type Columns<'a, M: Mode>: Show;

    #[doc(hidden)]
    unsafe fn columns<M: Mode>(cursor: Cursor<'_>, field: usize) -> Self::Columns<'_, M>;
}

mod sealed {
    pub trait Sealed {}
}

/// A fixed-width integer, which can hold a length.
#[diagnostic::on_unimplemented(
    message = "a length cannot be computed from `{Self}`",
    note = "a field that a length names must be a fixed-width integer, such as `u32`"
)]
pub trait Integer: Element + std::fmt::Debug + sealed::Sealed {
    /// Which one it is.
    const SCALAR: Scalar;

    #[doc(hidden)]
    fn widen(self) -> i128;

    /// `dim` was checked to fit when it was bound.
    #[doc(hidden)]
    fn from_dim(dim: usize) -> Self;
}

/// An integer that can be a constant in a length.
#[diagnostic::on_unimplemented(message = "a constant in a length must be an integer, not `{Self}`")]
pub trait Constant: Copy {}

impl<T: Integer> Constant for T {}
impl Constant for usize {}
impl Constant for isize {}

/// Passes an integer through, and refuses anything else that `as` would accept.
pub const fn constant<T: Constant>(value: T) -> T {
    value
}

macro_rules! integers {
    ($($ty:ident $scalar:ident)*) => {$(
        impl sealed::Sealed for $ty {}

        impl Integer for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline]
            fn widen(self) -> i128 {
                self.into()
            }

            #[inline]
            fn from_dim(dim: usize) -> Self {
                dim as Self
            }
        }
    )*};
}

integers!(i8 I8 u8 U8 i16 I16 u16 U16 i32 I32 u32 U32 i64 I64 u64 U64);
