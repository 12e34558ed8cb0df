//! Views of arrays with several axes.

use std::ops::{Deref, DerefMut, Index, IndexMut};

/// An array with `N` axes in row-major order, indexed as `pixels[[y, x]]`.
///
/// A row is everything under one index of the first axis.
#[derive(Clone, Copy)]
pub struct Shaped<S, const N: usize> {
    elements: S,
    shape: [usize; N],
}

/// A [`Shaped`] for reading.
pub type ShapedRef<'a, T, const N: usize> = Shaped<&'a [T], N>;

/// A [`Shaped`] for writing.
pub type ShapedMut<'a, T, const N: usize> = Shaped<&'a mut [T], N>;

impl<T, S: Deref<Target = [T]>, const N: usize> Shaped<S, N> {
    /// `S` is a reference to a slice, so its length stays what is checked here.
    pub(crate) fn new(elements: S, shape: [usize; N]) -> Self {
        assert_eq!(shape.into_iter().try_fold(1, usize::checked_mul), Some(elements.len()));
        Self { elements, shape }
    }

    /// The length along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// All the elements.
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// All the elements, for as long as the buffer is borrowed.
    pub fn into_slice(self) -> S {
        self.elements
    }

    /// The element at `index`, if each part of it is in range.
    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        self.position(index).map(|position| &self.as_slice()[position])
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &[T] {
        &self.as_slice()[self.row_range(row)]
    }

    /// The rows, in order.
    pub fn rows<'s>(&'s self) -> impl ExactSizeIterator<Item = &'s [T]>
    where
        T: 's,
    {
        (0..self.shape[0]).map(|row| self.row(row))
    }

    fn row_len(&self) -> usize {
        self.shape[1..].iter().product()
    }

    #[track_caller]
    fn row_range(&self, row: usize) -> std::ops::Range<usize> {
        assert!(row < self.shape[0], "row {row} is outside the shape {:?}", self.shape);
        row * self.row_len()..(row + 1) * self.row_len()
    }

    fn position(&self, index: [usize; N]) -> Option<usize> {
        let mut axes = index.into_iter().zip(self.shape);
        axes.try_fold(0, |position, (index, len)| (index < len).then(|| position * len + index))
    }

    /// It is below the number of elements.
    #[inline]
    #[track_caller]
    fn checked_position(&self, index: [usize; N]) -> usize {
        let mut position = 0;
        for (axis, &len) in self.shape.iter().enumerate() {
            if index[axis] >= len {
                outside(axis, index[axis], len);
            }
            position = position * len + index[axis];
        }
        position
    }
}

/// It takes no arrays: storing them for it would keep the caller's loop from being vectorised.
#[cold]
#[track_caller]
fn outside(axis: usize, index: usize, len: usize) -> ! {
    panic!("the index {index} is outside axis {axis}, whose length is {len}")
}

impl<T, S: DerefMut<Target = [T]>, const N: usize> Shaped<S, N> {
    /// All the elements.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// The element at `index`, if each part of it is in range.
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        self.position(index).map(|position| &mut self.as_mut_slice()[position])
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[track_caller]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let range = self.row_range(row);
        &mut self.as_mut_slice()[range]
    }

    /// The rows, in order.
    pub fn rows_mut<'s>(&'s mut self) -> impl ExactSizeIterator<Item = &'s mut [T]>
    where
        T: 's,
    {
        let (rows, len) = (self.shape[0], self.row_len());
        let mut chunks = self.as_mut_slice().chunks_exact_mut(len.max(1));
        (0..rows).map(move |_| chunks.next().unwrap_or_default())
    }
}

impl<T, S: Deref<Target = [T]>, const N: usize> Index<[usize; N]> for Shaped<S, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; N]) -> &T {
        let position = self.checked_position(index);
        // SAFETY: each index is inside its axis, and `new` checked the product of the axes.
        unsafe { self.elements.get_unchecked(position) }
    }
}

impl<T, S: DerefMut<Target = [T]>, const N: usize> IndexMut<[usize; N]> for Shaped<S, N> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        let position = self.checked_position(index);
        // SAFETY: as in `index`.
        unsafe { self.elements.get_unchecked_mut(position) }
    }
}
