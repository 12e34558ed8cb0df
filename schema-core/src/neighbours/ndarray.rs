//! `ndarray` views of shaped fields.

use crate::{Accelerator, Array2, Buffer, Element, Result, Shaped, ShapedMut, ShapedRef};
use ndarray::{ArrayView, ArrayView2, ArrayViewMut, Dim, Dimension, IntoDimension};
use std::ops::{Deref, DerefMut};

const FITS: &str = "binding checks that a shape fits its elements and `isize`";

impl<'a, T, const N: usize> From<ShapedRef<'a, T, N>> for ArrayView<'a, T, Dim<[usize; N]>>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    fn from(shaped: ShapedRef<'a, T, N>) -> Self {
        Self::from_shape(shaped.shape(), shaped.into_slice()).expect(FITS)
    }
}

impl<'a, T, const N: usize> From<ShapedMut<'a, T, N>> for ArrayViewMut<'a, T, Dim<[usize; N]>>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    fn from(shaped: ShapedMut<'a, T, N>) -> Self {
        Self::from_shape(shaped.shape(), shaped.into_slice()).expect(FITS)
    }
}

impl<T, S: Deref<Target = [T]>, const N: usize> Shaped<S, N>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    /// The same elements as an `ndarray` view. `into` gives one that outlives this `Shaped`.
    pub fn as_ndarray(&self) -> ArrayView<'_, T, Dim<[usize; N]>> {
        Shaped::new(self.as_slice(), self.shape()).into()
    }

    /// The same elements as a mutable `ndarray` view.
    pub fn as_ndarray_mut(&mut self) -> ArrayViewMut<'_, T, Dim<[usize; N]>>
    where
        S: DerefMut,
    {
        let shape = self.shape();
        Shaped::new(self.as_mut_slice(), shape).into()
    }
}

impl<T: Element> Array2<T> {
    /// A buffer with a copy of a matrix, whatever its strides.
    pub fn from_ndarray<'a>(
        accelerator: &dyn Accelerator,
        matrix: impl Into<ArrayView2<'a, T>>,
    ) -> Result<Buffer<Self>> {
        let matrix = matrix.into();
        let shape = [matrix.nrows(), matrix.ncols()];
        if let Some(elements) = matrix.as_slice() {
            return Self::from_slice(accelerator, shape, elements);
        }
        let mut buffer = Self::create(accelerator, shape)?;
        buffer.overwrite_field(Self::ARRAY)?.as_ndarray_mut().assign(&matrix);
        Ok(buffer)
    }
}
