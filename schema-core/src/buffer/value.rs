//! A buffer to and from its owned form.

use super::Buffer;
use crate::schema::owned;
use crate::view::Writable;
use crate::{Accelerator, BoundSchema, Field, Result, Schema};
use std::ptr::null_mut;

impl<S: Schema> Buffer<S> {
    /// A buffer that holds a copy of `value`, with its dims.
    ///
    /// # Errors
    /// A `Vec` disagrees with its length, or binding or allocating failed.
    pub fn from_value(accelerator: &dyn Accelerator, value: &S) -> Result<Self> {
        let (mut sources, mut dims) = (Vec::new(), Vec::new());
        value.__expose(&mut sources);
        owned::dims(S::DESCRIPTION, &mut sources.iter(), &mut dims)?;
        let bound = BoundSchema::from_list(dims.into_iter())?;
        owned::verify(bound.layout(), None, &mut sources.iter())?;
        let mut buffer = Self::new(accelerator, bound)?;
        buffer.storage.expect_stores()?;
        // SAFETY: the buffer is ours alone, and the sources of an `S` were verified.
        unsafe { owned::store(buffer.cursor(null_mut()), None, &mut sources.iter())? };
        Ok(buffer)
    }

    /// A copy of the contents.
    pub fn to_value(&self) -> Result<S> {
        // SAFETY: the whole buffer is borrowed, and the layout is that of `S`.
        unsafe { S::__load(self.cursor(null_mut())) }
    }

    /// Overwrites it with a value of the same dims. Nothing is downloaded.
    pub fn set_value(&mut self, value: &S) -> Result<()> {
        let mut sources = Vec::new();
        value.__expose(&mut sources);
        // SAFETY: the sources are those of an `S`.
        unsafe { self.store(None, &sources) }
    }

    /// Overwrites one field with its owned form. Nothing is downloaded, and only that field moves.
    pub fn set<K: Writable>(
        &mut self,
        field: Field<S, K>,
        value: impl std::borrow::Borrow<K::Owned>,
    ) -> Result<()> {
        let mut sources = Vec::new();
        K::expose(value.borrow(), &mut sources);
        // SAFETY: `Field<S, K>` proves that the field is of kind `K`.
        unsafe { self.store(Some(field.index), &sources) }
    }

    /// # Safety
    /// `sources` are of the types of the field, or with `None` of the whole schema.
    unsafe fn store(&mut self, field: Option<usize>, sources: &[owned::Source<'_>]) -> Result<()> {
        owned::verify(self.bound.layout(), field, &mut sources.iter())?;
        // SAFETY: the caller's promise, the check above, and the unique borrow.
        unsafe { owned::store(self.cursor(null_mut()), field, &mut sources.iter()) }
    }
}
