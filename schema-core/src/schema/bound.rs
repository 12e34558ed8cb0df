//! A schema with its dims.

use super::layout::Layout;
use super::leaf::Leaf;
use super::{Field, Schema};
use crate::{Accelerator, Buffer, Result};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// A schema with its dims chosen and every offset computed. It prints as a table.
pub struct BoundSchema<S: Schema> {
    layout: Layout,
    schema: PhantomData<fn(S) -> S>,
}

impl<S: Schema> BoundSchema<S> {
    const DIM_COUNT: usize = size_of::<S::Dims>() / size_of::<usize>();

    #[inline]
    pub(crate) fn new(dims: S::Dims) -> Result<Self> {
        let first = (&raw const dims).cast::<usize>();
        // SAFETY: `Schema` promises that `Dims` is laid out as an array of `usize`.
        Self::from_list((0..Self::DIM_COUNT).map(|index| unsafe { first.add(index).read() }))
    }

    #[inline]
    pub(crate) fn from_list(mut dims: impl Iterator<Item = usize>) -> Result<Self> {
        let mut bound = Self { layout: Layout::unplaced(S::DESCRIPTION), schema: PhantomData };
        bound.layout.place(&mut dims)?;
        Ok(bound)
    }

    /// The dims that it was bound to.
    pub fn dims(&self) -> S::Dims {
        let mut dims = MaybeUninit::<S::Dims>::uninit();
        let mut next = dims.as_mut_ptr().cast::<usize>();
        // SAFETY: `Schema` promises that `Dims` is exactly one `usize` for each length.
        unsafe {
            self.layout.lengths(0, &mut |_, _, value| {
                next.write(value);
                next = next.add(1);
            });
            dims.assume_init()
        }
    }

    /// The size in bytes, rounded up as C would. The default alignment of arrays doesn't count.
    pub fn size(&self) -> usize {
        self.layout.size()
    }

    /// The offset of a field, in bytes.
    pub fn offset<K>(&self, field: Field<S, K>) -> usize {
        self.layout.bytes(field.index).start
    }

    /// Every value and array with its type and offset, in the order of declaration.
    pub fn fields(&self) -> Vec<Leaf> {
        self.layout.leaves()
    }

    /// The same layout, apart from its Rust type.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A new buffer, zeroed, with its lengths filled in.
    ///
    /// # Errors
    /// It is larger than the device takes, memory ran out, or the device lacks one of its types.
    pub fn allocate(&self, accelerator: &dyn Accelerator) -> Result<Buffer<S>> {
        Buffer::new(accelerator, self.clone())
    }
}

impl<S: Schema> Clone for BoundSchema<S> {
    fn clone(&self) -> Self {
        Self { layout: self.layout.clone(), schema: PhantomData }
    }
}

impl<S: Schema> PartialEq for BoundSchema<S> {
    fn eq(&self, other: &Self) -> bool {
        self.dims() == other.dims()
    }
}

impl<S: Schema> fmt::Display for BoundSchema<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layout.fmt(f)
    }
}

impl<S: Schema> fmt::Debug for BoundSchema<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BoundSchema<{}>({:?}, {} bytes)", S::DESCRIPTION, self.dims(), self.size())
    }
}
