//! Schemas: from a struct's description to its offsets and its typed views.

mod bound;
pub(crate) mod cursor;
pub(crate) mod description;
pub(crate) mod kind;
pub(crate) mod layout;
pub(crate) mod leaf;
pub(crate) mod length;
pub(crate) mod mode;
pub(crate) mod owned;
mod shaped;
pub(crate) mod show;

pub use bound::BoundSchema;
pub use shaped::{Shaped, ShapedMut, ShapedRef};

use crate::{Element, Result};
use cursor::Cursor;
use description::Description;
use mode::Mode;
use owned::Source;
use show::Show;
use std::fmt::{self, Debug};
use std::marker::PhantomData;

/// A type that describes a block of memory. Get it with `#[derive(Schema)]`.
///
/// Every [`Element`] is a schema too, with no dims and plain references for views.
///
/// # Safety
/// `Dims` is laid out as one `usize` for each length in `DESCRIPTION`, in order, with those of a
/// nested schema in its place. The hidden methods treat each field as `DESCRIPTION` says.
#[diagnostic::on_unimplemented(note = "add `#[derive(Schema)]` to `{Self}`")]
pub unsafe trait Schema: Sized + 'static {
    /// The values that fix the schema's size: one `usize` for each length field.
    type Dims: Copy + Debug + PartialEq + Send + Sync;
    /// The view for reading.
    type Ref<'a>: Show + Copy;
    /// The view for writing.
    type Mut<'a>: Show;
    /// The fields as kernel arguments.
    type Parts<'a, M: Mode>: Show;

    /// The fields, before any size is known.
    const DESCRIPTION: &'static Description;

    /// Computes every offset for these dims.
    ///
    /// # Errors
    /// A dim does not fit its field, or a length is negative, overflows or divides by zero.
    #[inline]
    fn bind(dims: Self::Dims) -> Result<BoundSchema<Self>> {
        BoundSchema::new(dims)
    }

    #[doc(hidden)]
    unsafe fn __view(cursor: Cursor<'_>) -> Self::Ref<'_>;
    #[doc(hidden)]
    unsafe fn __view_mut(cursor: Cursor<'_>) -> Self::Mut<'_>;
    #[doc(hidden)]
    unsafe fn __parts<M: Mode>(cursor: Cursor<'_>) -> Self::Parts<'_, M>;
    #[doc(hidden)]
    unsafe fn __load(cursor: Cursor<'_>) -> Result<Self>;
    #[doc(hidden)]
    fn __expose<'a>(&'a self, sources: &mut Vec<Source<'a>>);
}

// SAFETY: there are no lengths, and each method treats the whole buffer as one `T`.
unsafe impl<T: Element> Schema for T {
    type Dims = ();
    type Ref<'a> = &'a T;
    type Mut<'a> = &'a mut T;
    type Parts<'a, M: Mode> = M::One<'a, T>;

    const DESCRIPTION: &'static Description = &Description::of_element(T::TYPE);

    unsafe fn __view(cursor: Cursor<'_>) -> &T {
        // SAFETY: the caller's promise about the cursor.
        unsafe { Self::__parts::<mode::Read>(cursor) }
    }

    unsafe fn __view_mut(cursor: Cursor<'_>) -> &mut T {
        // SAFETY: the caller's promise about the cursor.
        unsafe { Self::__parts::<mode::Write>(cursor) }
    }

    unsafe fn __parts<M: Mode>(cursor: Cursor<'_>) -> M::One<'_, T> {
        // SAFETY: the caller's promise about the cursor.
        unsafe { M::one(cursor, 0) }
    }

    unsafe fn __load(cursor: Cursor<'_>) -> Result<T> {
        // SAFETY: the caller's promise about the cursor.
        unsafe { Self::__parts::<mode::ReadPart>(cursor) }.value()
    }

    fn __expose<'a>(&'a self, sources: &mut Vec<Source<'a>>) {
        sources.push(Source::data(std::slice::from_ref(self)));
    }
}

/// One field of the schema `S`, such as `Csr::VALUE`. `K` is its [kind](crate::view::FieldKind).
pub struct Field<S, K> {
    pub(crate) index: usize,
    schema: PhantomData<fn(S) -> S>,
    kind: PhantomData<fn(K) -> K>,
}

impl<S, K> Field<S, K> {
    /// # Safety
    /// The field at `index` in the description of `S` is of kind `K`.
    #[doc(hidden)]
    pub const unsafe fn new(index: usize) -> Self {
        Self { index, schema: PhantomData, kind: PhantomData }
    }
}

impl<S, K> Clone for Field<S, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, K> Copy for Field<S, K> {}

impl<S: Schema, K> fmt::Display for Field<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&S::DESCRIPTION.qualified(self.index))
    }
}

impl<S: Schema, K> Debug for Field<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
