//! The place that a view is built from.

use super::layout::Layout;
use super::mode::Mode;
use crate::Element;
use crate::storage::Storage;

/// A schema's place in a buffer.
///
/// Whoever builds a view from a cursor promises that the layout is that of the schema viewed,
/// and that the bytes viewed are borrowed for `'a` as the [`Mode`] needs: shared to read, unique
/// to write. For the modes with references, those bytes are also ready on the host.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(crate) storage: &'a Storage,
    pub(crate) layout: &'a Layout,
    /// Where the schema starts in the buffer. It is 0 unless the schema is nested.
    pub(crate) base: usize,
    /// The start of the buffer on the host. It is null for parts, which don't use it.
    pub(crate) host: *mut u8,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) fn nested(self, index: usize) -> Self {
        let base = self.base + self.layout.bytes(index).start;
        Self { layout: self.layout.nested(index), base, ..self }
    }

    #[inline]
    pub(crate) fn pointer<T>(self, offset: usize) -> *mut T {
        self.host.wrapping_add(self.base + offset).cast()
    }

    /// One column of an array of records.
    ///
    /// # Safety
    /// As for any view, and the column holds `T`.
    pub unsafe fn column<M: Mode, T: Element>(self, field: usize, column: usize) -> M::Many<'a, T> {
        let offset = self.layout.column_offset(field, column);
        // SAFETY: the caller's promise.
        unsafe { M::many(self, offset, self.layout.number(field)) }
    }
}
