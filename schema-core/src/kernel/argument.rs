//! What a launch of a Rust kernel takes, and how a backend sees it.

use super::Value;
use super::number::{Primitive, Whole};
use crate::reflect::{Layout, Role};
use crate::storage::{Intent, Region};
use crate::{Buffer, Element, Part, PartMut, Schema};
use std::marker::PhantomData;

/// What a kernel can read as `&[T]`, `&T` or `#[each] &T`: `&buffer` of an array or of one `T`, or
/// a [`Part`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel reads `{T}`",
    note = "pass `&buffer` of that element type, or a part such as `buffer.parts().field`"
)]
pub trait Input<'a, T> {
    /// The elements.
    fn into_part(self) -> Part<'a, T>;
}

/// What a kernel can write as `#[each] &mut T` or through [`Shared`](super::Shared):
/// `&mut buffer` of an array or of one `T`, or a [`PartMut`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel writes `{T}`",
    note = "pass `&mut buffer` of that element type, or a part such as `buffer.parts_mut().field`"
)]
pub trait Output<'a, T> {
    /// The elements.
    fn into_part(self) -> PartMut<'a, T>;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element, A: Into<Part<'a, T>>> Input<'a, T> for A {
    #[inline]
    fn into_part(self) -> Part<'a, T> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element> Input<'a, T> for &'a Buffer<T> {
    fn into_part(self) -> Part<'a, T> {
        self.parts()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element, A: Into<PartMut<'a, T>>> Output<'a, T> for A {
    #[inline]
    fn into_part(self) -> PartMut<'a, T> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element> Output<'a, T> for &'a mut Buffer<T> {
    fn into_part(self) -> PartMut<'a, T> {
        self.parts_mut()
    }
}

/// What a kernel can take as a `P`: an element or a `usize` itself, or `&buffer` for its view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed where the kernel takes `{P}`",
    note = "a kernel takes a `usize` or a type that buffers can hold by value, and a schema's view from `&buffer`"
)]
pub trait Pass<P>: sealed::Pass<P> {}

#[diagnostic::do_not_recommend]
impl<P, A: sealed::Pass<P>> Pass<P> for A {}

mod sealed {
    pub trait Pass<P> {
        fn bind(&self) -> super::Binding<'_>;
    }
}

/// A type that is passed by its bytes.
pub trait Plain: Value + Copy {}

impl<T: Element> Plain for T {}
impl Plain for usize {}
impl Plain for isize {}

/// The view of a schema, for reading.
///
/// # Safety
/// It is that schema's `Ref`.
pub unsafe trait View: Value {
    /// The schema.
    type Schema: Schema;
}

impl<T: Plain> sealed::Pass<T> for T {
    #[inline]
    fn bind(&self) -> Binding<'_> {
        Binding(Bound::Value(std::ptr::from_ref(self).cast(), size_of::<T>(), PhantomData))
    }
}

impl<V: View> sealed::Pass<V> for &Buffer<V::Schema> {
    #[inline]
    fn bind(&self) -> Binding<'_> {
        Binding(Bound::View(Region {
            storage: self.storage(),
            bytes: 0..self.bound().size(),
            intent: Intent::Read,
        }))
    }
}

/// Names the result of a function's type, in which lifetimes may be left out.
pub trait Returns {
    /// The result.
    type Output;
}

impl<R> Returns for fn(&'static ()) -> R {
    type Output = R;
}

/// How a kernel uses an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// As a slice.
    All,
    /// As a reference to this many elements.
    Exactly(usize),
    /// One element for each item.
    Each,
    /// A slice of this many elements for each item.
    Chunks(usize),
}

/// The length of a chunk, from any integer. One below 0 is too long for every array.
#[inline]
pub fn chunk(len: impl Whole) -> usize {
    usize::__narrow(len.__widen())
}

/// An argument of a Rust kernel.
#[derive(Debug)]
pub struct Binding<'a>(pub(super) Bound<'a>);

#[derive(Debug)]
pub(super) enum Bound<'a> {
    Value(*const u8, usize, PhantomData<&'a ()>),
    /// With the size of an element.
    Array(Region<'a>, usize, Use),
    View(Region<'a>),
}

/// One thing to hand to a device's kernel.
#[derive(Clone, Copy, Debug)]
pub enum Word {
    /// This many bytes, of which padding is uninitialised.
    Value(*const u8, usize),
    /// A length.
    Size(usize),
    /// The offset of an array in the argument's buffer.
    Pointer(usize),
    /// An array with no elements. It must still point to this many bytes that the kernel may use.
    Empty(usize),
}

impl<'a> Binding<'a> {
    #[doc(hidden)]
    #[inline]
    pub fn passed<P>(argument: &'a impl Pass<P>) -> Self {
        argument.bind()
    }

    #[doc(hidden)]
    #[inline]
    pub fn input<T: Element>(argument: impl Input<'a, T>, how: Use) -> Self {
        Self(Bound::Array(argument.into_part().region(), size_of::<T>(), how))
    }

    #[doc(hidden)]
    #[inline]
    pub fn output<T: Element>(argument: impl Output<'a, T>, how: Use) -> Self {
        let region = Part::from(argument.into_part()).region();
        Self(Bound::Array(Region { intent: Intent::Write, ..region }, size_of::<T>(), how))
    }

    /// The bytes that the launch may use, unless it is a value.
    #[inline]
    pub fn region(&self) -> Option<&Region<'a>> {
        match &self.0 {
            Bound::Value(..) => None,
            Bound::Array(region, ..) | Bound::View(region) => Some(region),
        }
    }

    /// For an `#[each]` argument, how many bytes of its region each item has, in order.
    #[inline]
    pub fn bytes_per_item(&self) -> Option<usize> {
        match self.0 {
            Bound::Array(_, size, Use::Each) => Some(size),
            Bound::Array(_, size, Use::Chunks(len)) => Some(size.saturating_mul(len)),
            _ => None,
        }
    }

    /// Visits what a device needs of it, in the order of the fields of its parameter's type.
    #[inline]
    pub fn words(&self, visit: &mut impl FnMut(Word)) {
        match &self.0 {
            Bound::Value(start, size, _) => visit(Word::Value(*start, *size)),
            Bound::Array(region, size, how) => {
                let len = region.bytes.len() / size;
                visit(pointer(region.bytes.start, len, *size));
                match how {
                    Use::All => visit(Word::Size(len)),
                    Use::Chunks(len) => visit(Word::Size(*len)),
                    Use::Exactly(_) | Use::Each => {}
                }
            }
            Bound::View(region) => view_words(&region.storage.owner.layout, 0, visit),
        }
    }
}

fn pointer(offset: usize, len: usize, size: usize) -> Word {
    if len == 0 { Word::Empty(size) } else { Word::Pointer(offset) }
}

fn view_words(layout: &Layout, base: usize, visit: &mut impl FnMut(Word)) {
    for (index, field) in layout.description().fields().iter().enumerate() {
        let (start, number) = (base + layout.bytes(index).start, layout.number(index));
        match field.role {
            Role::Length(_) => visit(Word::Size(number)),
            Role::Fixed(_) => visit(Word::Pointer(start)),
            Role::Array(element, shape) => {
                visit(pointer(start, number, element.size));
                visit(Word::Size(number));
                layout.shape(index).filter(|_| shape.len() != 1).for_each(|len| visit(Word::Size(len)));
            }
            Role::Columns(record, _) => {
                for (column, member) in record.members().iter().enumerate() {
                    visit(pointer(base + layout.column_offset(index, column), number, member.ty.size));
                    visit(Word::Size(number));
                }
            }
            Role::Nested(_) => view_words(layout.nested(index), start, visit),
        }
    }
}
