//! Dense matrices over the elements of a buffer.

use crate::{Error, Result};
use bufschema::{Array2, Buffer, Element, Part, PartMut};

/// One dense matrix, or a batch of them, over the elements of a buffer. It is row-major; a
/// column-major matrix is the [`transposed`](Self::transposed) of one.
///
/// A buffer of [`Array2`] converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matrix<P> {
    pub(super) elements: P,
    pub(super) layout: Layout,
}

/// A matrix to read.
pub type MatrixRef<'a, T> = Matrix<Part<'a, T>>;

/// A matrix to write.
pub type MatrixMut<'a, T> = Matrix<PartMut<'a, T>>;

impl<'a, T: Element> MatrixRef<'a, T> {
    /// `[rows, columns]` as they are stored, from the first of `elements` on.
    pub fn new(elements: impl Into<Part<'a, T>>, shape: [usize; 2]) -> Self {
        Self { elements: elements.into(), layout: Layout::dense(shape) }
    }
}

impl<'a, T: Element> MatrixMut<'a, T> {
    /// `[rows, columns]` as they are stored, from the first of `elements` on.
    pub fn new(elements: impl Into<PartMut<'a, T>>, shape: [usize; 2]) -> Self {
        Self { elements: elements.into(), layout: Layout::dense(shape) }
    }
}

impl<P> Matrix<P> {
    /// Sets how many elements apart the stored rows start. The default leaves no gap.
    pub fn stride(mut self, elements: usize) -> Self {
        self.layout.stride = elements;
        self
    }

    /// Makes it `count` matrices, which start `stride` elements apart.
    pub fn batches(mut self, count: usize, stride: usize) -> Self {
        (self.layout.batches, self.layout.batch_stride) = (count, stride);
        self
    }

    /// Swaps its rows and columns. No element moves.
    pub fn transposed(mut self) -> Self {
        self.layout.is_transposed ^= true;
        self
    }
}

impl<'a, T: Element> From<&'a Buffer<Array2<T>>> for MatrixRef<'a, T> {
    fn from(buffer: &'a Buffer<Array2<T>>) -> Self {
        Self::new(buffer, [buffer.dims().height, buffer.dims().width])
    }
}

impl<'a, T: Element> From<&'a mut Buffer<Array2<T>>> for MatrixMut<'a, T> {
    fn from(buffer: &'a mut Buffer<Array2<T>>) -> Self {
        let dims = buffer.dims();
        Self::new(buffer, [dims.height, dims.width])
    }
}

/// Where the elements are. The height and the width are those of what is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    height: usize,
    pub(super) width: usize,
    pub(super) stride: usize,
    pub(super) is_transposed: bool,
    pub(super) batches: usize,
    pub(super) batch_stride: usize,
}

impl Layout {
    fn dense([height, width]: [usize; 2]) -> Self {
        Self { height, width, stride: width, is_transposed: false, batches: 1, batch_stride: 0 }
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        if self.is_transposed { [self.width, self.height] } else { [self.height, self.width] }
    }

    /// The elements from the first of `count` runs to the last, which saturates.
    fn span(count: usize, stride: usize, run: usize) -> usize {
        if count == 0 || run == 0 { 0 } else { (count - 1).saturating_mul(stride).saturating_add(run) }
    }

    /// The elements from its first to its last.
    pub(super) fn extent(&self) -> usize {
        Self::span(self.batches, self.batch_stride, Self::span(self.height, self.stride, self.width))
    }

    /// Checks that it is inside `len` elements. A stride that is never stepped over becomes 0.
    pub(super) fn settle(&mut self, matrix: &'static str, len: usize) -> Result<()> {
        let Self { height, width, stride, .. } = *self;
        if stride < width {
            return Err(Error::Stride { matrix, stride, width });
        }
        if self.extent() > len {
            return Err(Error::MatrixTooShort { matrix, needed: self.extent(), len });
        }
        if height <= 1 {
            self.stride = 0;
        }
        if self.batches <= 1 {
            self.batch_stride = 0;
        }
        Ok(())
    }

    /// Checks that the matrices follow one another, or else lie side by side within a stride.
    pub(super) fn check_apart(&self) -> Result<()> {
        let Self { height, width, stride, batches, batch_stride, .. } = *self;
        let one = Self::span(height, stride, width);
        let side_by_side = batch_stride >= width && Self::span(batches, batch_stride, width) <= stride;
        if batches <= 1 || batch_stride >= one || side_by_side {
            return Ok(());
        }
        Err(Error::BatchesOverlap { stride: batch_stride, needed: one })
    }
}
