//! The kinds of field. Each knows its views and its owned form.
//!
//! Each `unsafe fn` here needs the promise that [`Cursor`] describes, and the `index` of a field
//! of that kind.

use super::cursor::Cursor;
use super::mode::{Mode, ReadPart};
use super::owned::{self, Source};
use crate::types::{Integer, Record};
use crate::{Element, Result, Schema};
use std::marker::PhantomData;

mod sealed {
    pub trait Sealed {}
}

/// The kind of a [`Field`](crate::Field).
pub trait FieldKind: sealed::Sealed + 'static {
    /// The field's type in the struct.
    type Owned;
    /// The field's type in a view.
    type View<'a, M: Mode>;

    /// Whether a view needs the buffer's bytes. A length comes from the layout.
    #[doc(hidden)]
    const IS_STORED: bool = true;

    #[doc(hidden)]
    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> Self::View<'_, M>;
    #[doc(hidden)]
    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<Self::Owned>;
    #[doc(hidden)]
    fn expose<'a>(owned: &'a Self::Owned, sources: &mut Vec<Source<'a>>);
}

/// A field that can be written: any but a length.
#[diagnostic::on_unimplemented(
    message = "a length field cannot be written",
    note = "change the size of a buffer with `resize`"
)]
pub trait Writable: FieldKind {}

/// A runtime array whose elements follow one another.
pub trait Contiguous: Writable {
    /// The type of its elements.
    type Element: Element;
}

/// An integer that lengths are computed from. A view holds its value.
pub struct Length<T>(PhantomData<T>);

/// Any other value of fixed size. A view holds a reference.
pub struct Fixed<T>(PhantomData<T>);

/// A runtime array. A view holds a slice.
pub struct Flat<T>(PhantomData<T>);

/// A runtime array with `N` axes. A view holds a [`Shaped`](crate::Shaped).
pub struct WithShape<T, const N: usize>(PhantomData<T>);

/// A runtime array of records, stored by field. A view holds a slice for each of them.
pub struct Soa<T>(PhantomData<T>);

/// Another schema. A view holds that schema's view.
pub struct Nested<S>(PhantomData<S>);

impl<T> sealed::Sealed for Length<T> {}
impl<T> sealed::Sealed for Fixed<T> {}
impl<T> sealed::Sealed for Flat<T> {}
impl<T, const N: usize> sealed::Sealed for WithShape<T, N> {}
impl<T> sealed::Sealed for Soa<T> {}
impl<S> sealed::Sealed for Nested<S> {}

impl<T: Element> Writable for Fixed<T> {}
impl<T: Element> Writable for Flat<T> {}
impl<T: Element, const N: usize> Writable for WithShape<T, N> {}
impl<T: Record> Writable for Soa<T> {}
impl<S: Schema> Writable for Nested<S> {}

impl<T: Element> Contiguous for Flat<T> {
    type Element = T;
}

impl<T: Element, const N: usize> Contiguous for WithShape<T, N> {
    type Element = T;
}

impl<T: Integer> FieldKind for Length<T> {
    type Owned = T;
    type View<'a, M: Mode> = T;

    const IS_STORED: bool = false;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> T {
        T::from_dim(cursor.layout.number(index))
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<T> {
        Ok(T::from_dim(cursor.layout.number(index)))
    }

    fn expose(owned: &T, sources: &mut Vec<Source<'_>>) {
        sources.push(Source::length(owned.widen()));
    }
}

impl<T: Element> FieldKind for Fixed<T> {
    type Owned = T;
    type View<'a, M: Mode> = M::One<'a, T>;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> M::One<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { M::one(cursor, cursor.layout.bytes(index).start) }
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<T> {
        // SAFETY: the caller's promise.
        unsafe { Self::view::<ReadPart>(cursor, index) }.value()
    }

    fn expose<'a>(owned: &'a T, sources: &mut Vec<Source<'a>>) {
        owned.__expose(sources);
    }
}

impl<T: Element> FieldKind for Flat<T> {
    type Owned = Vec<T>;
    type View<'a, M: Mode> = M::Many<'a, T>;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> M::Many<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { M::many(cursor, cursor.layout.bytes(index).start, cursor.layout.number(index)) }
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<Vec<T>> {
        // SAFETY: the caller's promise.
        unsafe { Self::view::<ReadPart>(cursor, index) }.to_vec()
    }

    fn expose<'a>(owned: &'a Vec<T>, sources: &mut Vec<Source<'a>>) {
        sources.push(Source::data(owned));
    }
}

impl<T: Element, const N: usize> FieldKind for WithShape<T, N> {
    type Owned = Vec<T>;
    type View<'a, M: Mode> = M::Shaped<'a, T, N>;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> M::Shaped<'_, T, N> {
        let mut axes = cursor.layout.shape(index);
        let shape = std::array::from_fn(|_| axes.next().unwrap_or(0));
        // SAFETY: the caller's promise.
        unsafe { M::shaped(Flat::<T>::view::<M>(cursor, index), shape) }
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<Vec<T>> {
        // SAFETY: the caller's promise.
        unsafe { Flat::load(cursor, index) }
    }

    fn expose<'a>(owned: &'a Vec<T>, sources: &mut Vec<Source<'a>>) {
        Flat::expose(owned, sources);
    }
}

impl<T: Record> FieldKind for Soa<T> {
    type Owned = Vec<T>;
    type View<'a, M: Mode> = T::Columns<'a, M>;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> T::Columns<'_, M> {
        // SAFETY: the caller's promise.
        unsafe { T::columns(cursor, index) }
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<Vec<T>> {
        // SAFETY: the caller's promise.
        unsafe { owned::load_columns(cursor, index) }
    }

    fn expose<'a>(owned: &'a Vec<T>, sources: &mut Vec<Source<'a>>) {
        Flat::expose(owned, sources);
    }
}

impl<S: Schema> FieldKind for Nested<S> {
    type Owned = S;
    type View<'a, M: Mode> = M::Whole<'a, S>;

    unsafe fn view<M: Mode>(cursor: Cursor<'_>, index: usize) -> M::Whole<'_, S> {
        // SAFETY: the caller's promise.
        unsafe { M::whole(cursor.nested(index)) }
    }

    unsafe fn load(cursor: Cursor<'_>, index: usize) -> Result<S> {
        // SAFETY: the caller's promise.
        unsafe { S::__load(cursor.nested(index)) }
    }

    fn expose<'a>(owned: &'a S, sources: &mut Vec<Source<'a>>) {
        owned.__expose(sources);
    }
}
