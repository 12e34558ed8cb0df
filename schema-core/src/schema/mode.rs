//! The four ways to view a field: read or write, on the host or as a kernel argument.
//!
//! Each `unsafe fn` here needs the promise that [`Cursor`] describes, and an `offset` at which
//! the layout really has values of type `T`.

use super::cursor::Cursor;
use super::show::Show;
use super::{Schema, Shaped};
use crate::{Element, Part, PartMut};
use std::slice;

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Read {}
    impl Sealed for super::Write {}
    impl Sealed for super::ReadPart {}
    impl Sealed for super::WritePart {}
}

/// What a view's fields are made of.
pub trait Mode: sealed::Sealed + Sized + 'static {
    /// A value of fixed size.
    type One<'a, T: Element>: Show;
    /// An array.
    type Many<'a, T: Element>: Show;
    /// An array with `N` axes.
    type Shaped<'a, T: Element, const N: usize>: Show;
    /// A nested schema.
    type Whole<'a, S: Schema>: Show;

    #[doc(hidden)]
    unsafe fn one<T: Element>(cursor: Cursor<'_>, offset: usize) -> Self::One<'_, T>;
    #[doc(hidden)]
    unsafe fn many<T: Element>(cursor: Cursor<'_>, offset: usize, len: usize) -> Self::Many<'_, T>;
    #[doc(hidden)]
    unsafe fn whole<S: Schema>(cursor: Cursor<'_>) -> Self::Whole<'_, S>;
    #[doc(hidden)]
    unsafe fn shaped<T: Element, const N: usize>(
        elements: Self::Many<'_, T>,
        shape: [usize; N],
    ) -> Self::Shaped<'_, T, N>;
}

macro_rules! host_mode {
    ($(#[$doc:meta])* $mode:ident, $whole:ident, $view:ident, $from_raw_parts:ident, $($mut:tt)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $mode {}

        impl Mode for $mode {
            type One<'a, T: Element> = &'a $($mut)? T;
            type Many<'a, T: Element> = &'a $($mut)? [T];
            type Shaped<'a, T: Element, const N: usize> = Shaped<&'a $($mut)? [T], N>;
            type Whole<'a, S: Schema> = S::$whole<'a>;

            unsafe fn one<T: Element>(cursor: Cursor<'_>, offset: usize) -> Self::One<'_, T> {
                // SAFETY: the caller's promise.
                unsafe { &$($mut)? *cursor.pointer(offset) }
            }

            unsafe fn many<T: Element>(cursor: Cursor<'_>, offset: usize, len: usize) -> Self::Many<'_, T> {
                // SAFETY: the caller's promise.
                unsafe { slice::$from_raw_parts(cursor.pointer(offset), len) }
            }

            unsafe fn whole<S: Schema>(cursor: Cursor<'_>) -> Self::Whole<'_, S> {
                // SAFETY: the caller's promise.
                unsafe { S::$view(cursor) }
            }

            unsafe fn shaped<T: Element, const N: usize>(
                elements: Self::Many<'_, T>,
                shape: [usize; N],
            ) -> Self::Shaped<'_, T, N> {
                Shaped::new(elements, shape)
            }
        }
    };
}

macro_rules! part_mode {
    ($(#[$doc:meta])* $mode:ident, $part:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $mode {}

        impl Mode for $mode {
            type One<'a, T: Element> = $part<'a, T>;
            type Many<'a, T: Element> = $part<'a, T>;
            type Shaped<'a, T: Element, const N: usize> = $part<'a, T>;
            type Whole<'a, S: Schema> = S::Parts<'a, Self>;

            unsafe fn one<T: Element>(cursor: Cursor<'_>, offset: usize) -> $part<'_, T> {
                // SAFETY: the caller's promise.
                unsafe { Self::many(cursor, offset, 1) }
            }

            unsafe fn many<T: Element>(cursor: Cursor<'_>, offset: usize, len: usize) -> $part<'_, T> {
                // SAFETY: the caller's promise.
                unsafe { $part::new(cursor.storage, cursor.base + offset, len) }
            }

            unsafe fn whole<S: Schema>(cursor: Cursor<'_>) -> Self::Whole<'_, S> {
                // SAFETY: the caller's promise.
                unsafe { S::__parts(cursor) }
            }

            unsafe fn shaped<T: Element, const N: usize>(
                elements: Self::Many<'_, T>,
                _shape: [usize; N],
            ) -> Self::Shaped<'_, T, N> {
                elements
            }
        }
    };
}

host_mode!(
    /// Shared references, on the host.
    Read, Ref, __view, from_raw_parts,
);
host_mode!(
    /// Mutable references, on the host.
    Write, Mut, __view_mut, from_raw_parts_mut, mut
);
part_mode!(
    /// [`Part`]s, which a kernel can read.
    ReadPart, Part
);
part_mode!(
    /// [`PartMut`]s, which a kernel can write.
    WritePart, PartMut
);
