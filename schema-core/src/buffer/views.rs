//! Views of a buffer: references on the host, and parts for kernels.

use super::Buffer;
use super::part::sub_range;
use crate::parallel;
use crate::schema::cursor::Cursor;
use crate::storage::Intent;
use crate::view::{Contiguous, FieldKind, Read, ReadPart, Writable, Write, WritePart};
use crate::{Field, Result, Schema};
use std::ops::{Range, RangeBounds};
use std::{ptr, slice};

// In each `unsafe` block here, the receiver borrows the whole buffer as the view needs, the
// offsets come from the layout of `S`, and a `Field<S, K>` proves the kind of its field.
impl<S: Schema> Buffer<S> {
    pub(super) fn cursor(&self, host: *mut u8) -> Cursor<'_> {
        Cursor { storage: &self.storage, layout: self.bound.layout(), base: 0, host }
    }

    fn field_bytes<K>(&self, field: Field<S, K>) -> Range<usize> {
        self.bound.layout().bytes(field.index)
    }

    /// The bytes of some elements of an array, and their number.
    #[inline]
    fn range_bytes<K: Contiguous>(
        &self,
        field: Field<S, K>,
        range: impl RangeBounds<usize>,
    ) -> Result<(Range<usize>, usize)> {
        let range = sub_range(range, self.bound.layout().number(field.index), || format!("`{field}`"))?;
        let byte = |index| self.field_bytes(field).start + index * size_of::<K::Element>();
        Ok((byte(range.start)..byte(range.end), range.len()))
    }

    /// A view of every field, for reading.
    pub fn read(&self) -> Result<S::Ref<'_>> {
        // SAFETY: see above.
        unsafe { Ok(S::__view(self.cursor(self.storage.host(0..self.bound.size(), Intent::Read)?))) }
    }

    /// A view of every field, for writing. All of it is uploaded again before a kernel uses it.
    pub fn write(&mut self) -> Result<S::Mut<'_>> {
        // SAFETY: see above.
        unsafe {
            let host = self.storage.host_mut(0..self.bound.size(), Intent::Write)?;
            Ok(S::__view_mut(self.cursor(host)))
        }
    }

    /// A view of one field, for reading. Only that field is downloaded.
    pub fn read_field<K: FieldKind>(&self, field: Field<S, K>) -> Result<K::View<'_, Read>> {
        // SAFETY: see above.
        unsafe {
            let host = if K::IS_STORED {
                self.storage.host(self.field_bytes(field), Intent::Read)?
            } else {
                ptr::null_mut()
            };
            Ok(K::view(self.cursor(host), field.index))
        }
    }

    /// A view of one field, for writing. Only that field moves.
    pub fn write_field<K: Writable>(&mut self, field: Field<S, K>) -> Result<K::View<'_, Write>> {
        // SAFETY: see above.
        unsafe {
            let host = self.storage.host_mut(self.field_bytes(field), Intent::Write)?;
            Ok(K::view(self.cursor(host), field.index))
        }
    }

    /// A view of one field, set to zeros, for writing. Nothing is downloaded, so it also replaces
    /// contents that are lost or invalid.
    pub fn overwrite_field<K: Writable>(&mut self, field: Field<S, K>) -> Result<K::View<'_, Write>> {
        let bytes = self.field_bytes(field);
        // SAFETY: see above. Every byte is written, and zeros are a valid value.
        unsafe {
            let host = self.storage.host_mut(bytes.clone(), Intent::Overwrite)?;
            self.storage.owner.initialize(host, bytes);
            Ok(K::view(self.cursor(host), field.index))
        }
    }

    /// Some elements of an array, for reading. Only they are downloaded.
    pub fn read_range<K: Contiguous>(
        &self,
        field: Field<S, K>,
        range: impl RangeBounds<usize>,
    ) -> Result<&[K::Element]> {
        let (bytes, len) = self.range_bytes(field, range)?;
        // SAFETY: see above.
        unsafe {
            Ok(slice::from_raw_parts(
                self.storage.host(bytes.clone(), Intent::Read)?.add(bytes.start).cast(),
                len,
            ))
        }
    }

    /// Some elements of an array, for writing. Only they move.
    pub fn write_range<K: Contiguous>(
        &mut self,
        field: Field<S, K>,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [K::Element]> {
        let (bytes, len) = self.range_bytes(field, range)?;
        // SAFETY: see above.
        unsafe {
            let host = self.storage.host_mut(bytes.clone(), Intent::Write)?;
            Ok(slice::from_raw_parts_mut(host.add(bytes.start).cast(), len))
        }
    }

    /// Some elements of an array, set to zeros, for writing. Nothing is downloaded.
    pub fn overwrite_range<K: Contiguous>(
        &mut self,
        field: Field<S, K>,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [K::Element]> {
        let (bytes, len) = self.range_bytes(field, range)?;
        // SAFETY: see above. Every byte is written, and zeros are a valid value.
        unsafe {
            let start = self.storage.host_mut(bytes.clone(), Intent::Overwrite)?.add(bytes.start);
            parallel::zero(start, bytes.len());
            Ok(slice::from_raw_parts_mut(start.cast(), len))
        }
    }

    /// Each field as a [`Part`](crate::Part), which a kernel can read. Nothing moves.
    pub fn parts(&self) -> S::Parts<'_, ReadPart> {
        // SAFETY: see above.
        unsafe { S::__parts(self.cursor(ptr::null_mut())) }
    }

    /// Each field as a [`PartMut`](crate::PartMut), which a kernel can write. Nothing moves.
    pub fn parts_mut(&mut self) -> S::Parts<'_, WritePart> {
        // SAFETY: see above.
        unsafe { S::__parts(self.cursor(ptr::null_mut())) }
    }
}
