//! Parallel iterators over shaped fields. Other fields are slices, which have them already.

use crate::Shaped;
use rayon::iter::Either;
use rayon::prelude::*;
use std::ops::{Deref, DerefMut};

impl<'a, T: Sync + 'a, S: Deref<Target = [T]>, const N: usize> IntoParallelIterator for &'a Shaped<S, N> {
    type Item = &'a T;
    type Iter = rayon::slice::Iter<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.as_slice().par_iter()
    }
}

impl<'a, T: Send + 'a, S: DerefMut<Target = [T]>, const N: usize> IntoParallelIterator
    for &'a mut Shaped<S, N>
{
    type Item = &'a mut T;
    type Iter = rayon::slice::IterMut<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.as_mut_slice().par_iter_mut()
    }
}

impl<T, S: Deref<Target = [T]>, const N: usize> Shaped<S, N> {
    /// The rows, in parallel.
    pub fn par_rows<'s>(&'s self) -> impl IndexedParallelIterator<Item = &'s [T]>
    where
        T: Sync + 's,
    {
        let (elements, rows) = (self.as_slice(), self.shape()[0]);
        let len = elements.len() / rows.max(1);
        (0..rows).into_par_iter().map(move |row| &elements[row * len..][..len])
    }

    /// The rows, in parallel.
    pub fn par_rows_mut<'s>(&'s mut self) -> impl IndexedParallelIterator<Item = &'s mut [T]>
    where
        T: Send + 's,
        S: DerefMut,
    {
        let rows = self.shape()[0];
        match self.len() / rows.max(1) {
            0 => Either::Left((0..rows).into_par_iter().map(|_| Default::default())),
            len => Either::Right(self.as_mut_slice().par_chunks_exact_mut(len)),
        }
    }
}
