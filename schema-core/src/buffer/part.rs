//! Parts: borrowed runs of elements in a buffer, wherever their bytes are.

use crate::accelerator::aligned::vec_for;
use crate::backend::Rows;
use crate::storage::{Intent, Region, Storage};
use crate::types::bytes::export;
use crate::{Accelerator, Completion, Element, Error, Result};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Bound, Range, RangeBounds};

/// Checks that `range` is inside `len` elements.
#[inline]
pub(super) fn sub_range(
    range: impl RangeBounds<usize>,
    len: usize,
    what: impl FnOnce() -> String,
) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        Ok(start..end)
    } else {
        Err(Error::OutOfRange { what: what(), start, end, len })
    }
}

/// Elements of a buffer that a kernel can read, as a `global const T *`.
pub struct Part<'a, T> {
    storage: &'a Storage,
    offset: usize,
    len: usize,
    element: PhantomData<&'a [T]>,
}

/// Elements of a buffer that a kernel can write, as a `global T *`. Only they go stale.
pub struct PartMut<'a, T> {
    part: Part<'a, T>,
    element: PhantomData<&'a mut [T]>,
}

impl<T> Clone for Part<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Part<'_, T> {}

impl<'a, T: Element> Part<'a, T> {
    /// # Safety
    /// The buffer has `len` values of `T` at `offset`, which nothing writes during `'a`.
    pub(crate) unsafe fn new(storage: &'a Storage, offset: usize, len: usize) -> Self {
        Self { storage, offset, len, element: PhantomData }
    }

    fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.len * size_of::<T>()
    }

    pub(crate) fn region(&self) -> Region<'a> {
        Region { storage: self.storage, bytes: self.bytes(), intent: Intent::Read }
    }

    fn name(&self) -> String {
        format!("a part of `{}`", self.storage.owner.label)
    }

    pub(super) fn expect_len(&self, what: &str, found: usize) -> Result<()> {
        if found == self.len {
            return Ok(());
        }
        Err(Error::LengthMismatch { what: format!("{what} for {}", self.name()), expected: self.len, found })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The accelerator that holds it.
    pub fn accelerator(&self) -> &'a dyn Accelerator {
        &*self.storage.owner.accelerator
    }

    /// Some of its elements.
    ///
    /// # Errors
    /// The range is not inside it.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = sub_range(range, self.len, || self.name())?;
        Ok(Self { offset: self.offset + range.start * size_of::<T>(), len: range.len(), ..self })
    }

    /// The first `middle` elements, and the rest.
    ///
    /// # Errors
    /// It has fewer elements.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((self.slice(..middle)?, self.slice(middle..)?))
    }

    /// Starts to upload what is stale on the device, and returns at once.
    pub fn put(&self) -> Result<Completion> {
        self.storage.put(self.bytes())
    }

    /// Starts to download what is stale on the host, and returns at once.
    pub fn get(&self) -> Result<Completion> {
        self.storage.get(self.bytes())
    }

    /// A value that was worked out from these elements, such as the outcome of a check. The buffer
    /// keeps one of each type, and drops it when the host or a kernel may write any of them.
    ///
    /// # Errors
    /// There was none, and `make` failed.
    pub fn memo<M: Send + Sync + 'static, E>(
        &self,
        make: impl FnOnce() -> Result<M, E>,
    ) -> Result<std::sync::Arc<M>, E> {
        self.storage.memos.get_or_make(self.bytes(), make)
    }

    /// # Safety
    /// `to` has room for all the elements.
    unsafe fn load(&self, to: *mut T) -> Result<()> {
        // SAFETY: the caller's promise, and that of `new`.
        unsafe { self.storage.load(self.bytes(), to.cast(), T::TYPE.constrained) }
    }

    /// Copies the elements into a slice of the same length.
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<()> {
        self.expect_len("the slice", slice.len())?;
        // SAFETY: the lengths are equal.
        unsafe { self.load(slice.as_mut_ptr()) }
    }

    /// Copies the elements into a new `Vec`.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut vec = vec_for(self.len)?;
        // SAFETY: it has room, and a load that succeeds writes valid values to all of it.
        unsafe {
            self.load(vec.as_mut_ptr())?;
            vec.set_len(self.len);
        }
        Ok(vec)
    }

    /// Copies out the element of a part that has exactly one.
    pub fn value(&self) -> Result<T> {
        self.expect_len("a single value", 1)?;
        let mut value = MaybeUninit::uninit();
        // SAFETY: it has room for the one element, which a load that succeeds writes.
        unsafe { self.load(value.as_mut_ptr()).map(|()| value.assume_init()) }
    }
}

impl<'a, T: Element> PartMut<'a, T> {
    /// # Safety
    /// The buffer has `len` values of `T` at `offset`, which nothing else uses during `'a`.
    pub(crate) unsafe fn new(storage: &'a Storage, offset: usize, len: usize) -> Self {
        // SAFETY: the caller's promise; the inner part is only lent out while this is borrowed.
        Self::of(unsafe { Part::new(storage, offset, len) })
    }

    fn of(part: Part<'a, T>) -> Self {
        Self { part, element: PhantomData }
    }

    pub(crate) fn region(&mut self) -> Region<'_> {
        Region { intent: Intent::Write, ..self.part.region() }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.part.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.part.is_empty()
    }

    /// The same elements, for reading.
    pub fn as_ref(&self) -> Part<'_, T> {
        self.part
    }

    /// The same elements for a shorter time, so that this part can be used again.
    pub fn as_mut(&mut self) -> PartMut<'_, T> {
        PartMut::of(self.part)
    }

    /// Some of its elements.
    ///
    /// # Errors
    /// The range is not inside it.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.part.slice(range).map(Self::of)
    }

    /// The first `middle` elements, and the rest.
    ///
    /// # Errors
    /// It has fewer elements.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        self.part.split_at(middle).map(|(front, back)| (Self::of(front), Self::of(back)))
    }

    /// Sets every element, on the device. Nothing is downloaded.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let mut element = vec![0; size_of::<T>()];
        // SAFETY: `value` is one valid `T`, and the promise of `new` covers the destination.
        unsafe {
            export(T::TYPE, (&raw const value).cast(), &mut element);
            self.part.storage.fill(self.part.bytes(), &element)
        }
    }

    /// Says that its values no longer matter, as for scratch memory between uses. If a kernel that
    /// had a part in them faults, that then spoils nothing that is written here later. No command
    /// is queued, and bytes that a driver's error lost stay lost.
    pub fn discard(&mut self) {
        self.part.storage.discard(&self.part.bytes());
    }

    /// Overwrites it from a slice of the same length. Nothing is downloaded.
    pub fn copy_from_slice(&mut self, slice: &[T]) -> Result<()> {
        self.part.expect_len("the slice", slice.len())?;
        // SAFETY: the lengths are equal, and the promise of `new` covers the destination.
        unsafe { self.part.storage.store(self.part.bytes(), slice.as_ptr().cast()) }
    }

    /// Overwrites it from a part of the same length, on any accelerator.
    pub fn copy_from<'b>(&mut self, source: impl Into<Part<'b, T>>) -> Result<()> {
        let source = source.into();
        self.part.expect_len("the source", source.len)?;
        let rows = Rows::one(source.offset, self.part.offset, self.part.bytes().len());
        // SAFETY: both are borrowed, so they are apart, and both hold as many `T`.
        unsafe { self.part.storage.copy_from(source.storage, rows) }
    }
}

impl<'a, T> From<PartMut<'a, T>> for Part<'a, T> {
    fn from(part: PartMut<'a, T>) -> Self {
        part.part
    }
}

impl<'a, T: Element> From<&'a PartMut<'_, T>> for Part<'a, T> {
    fn from(part: &'a PartMut<'_, T>) -> Self {
        part.as_ref()
    }
}

impl<'a, T: Element> From<&'a mut PartMut<'_, T>> for PartMut<'a, T> {
    fn from(part: &'a mut PartMut<'_, T>) -> Self {
        part.as_mut()
    }
}

impl<T: Element> fmt::Debug for Part<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] at byte {} of `{}`", T::TYPE, self.len, self.offset, self.storage.owner.label)
    }
}

impl<T: Element> fmt::Debug for PartMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mut {:?}", self.part)
    }
}
