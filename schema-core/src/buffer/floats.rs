//! Copies between `f32` slices and 16-bit buffers. They convert in transfer memory, so each value
//! is touched once and only half the bytes move.

use crate::accelerator::aligned::vec_for;
use crate::convert::Float16;
use crate::convert::path::Path;
use crate::parallel::Pointer;
use crate::{Accelerator, Array, Buffer, Part, PartMut, Result};
use std::slice;

const SIZE: usize = 2;

impl<T: Float16> PartMut<'_, T> {
    /// Overwrites it with the rounded values of a slice of the same length.
    pub fn copy_from_f32(&mut self, values: &[f32]) -> Result<()> {
        self.as_ref().expect_len("the slice", values.len())?;
        let (region, narrow) = (self.region(), T::loops(Path::best()).narrow);
        // SAFETY: the part is borrowed uniquely, the lengths are equal, and the loop, which this
        // CPU has, fills its piece.
        unsafe {
            region.storage.store_with(region.bytes, SIZE, &|piece, to| {
                let values = &values[piece.start / SIZE..piece.end / SIZE];
                narrow(values, slice::from_raw_parts_mut(to.cast(), values.len()));
                Ok(())
            })
        }
    }
}

impl<T: Float16> Part<'_, T> {
    /// # Safety
    /// `to` has room for all the elements.
    unsafe fn widen_to(&self, to: *mut f32) -> Result<()> {
        let (region, widen, to) = (self.region(), T::loops(Path::best()).widen, Pointer(to.cast()));
        // SAFETY: the caller's promise. The pieces are apart, and this CPU has the loop.
        unsafe {
            region.storage.load_with(region.bytes, SIZE, false, &|piece, from| {
                let (to, len) = (to.at(piece.start / SIZE * size_of::<f32>()), piece.len() / SIZE);
                widen(slice::from_raw_parts(from.cast(), len), slice::from_raw_parts_mut(to.cast(), len));
            })
        }
    }

    /// Widens the elements into a slice of the same length.
    pub fn copy_to_f32(&self, values: &mut [f32]) -> Result<()> {
        self.expect_len("the slice", values.len())?;
        // SAFETY: the lengths are equal.
        unsafe { self.widen_to(values.as_mut_ptr()) }
    }

    /// Widens the elements into a new `Vec`.
    pub fn to_f32(&self) -> Result<Vec<f32>> {
        let mut values = vec_for(self.len())?;
        // SAFETY: it has room, and a load that succeeds writes all of it.
        unsafe {
            self.widen_to(values.as_mut_ptr())?;
            values.set_len(self.len());
        }
        Ok(values)
    }
}

impl<T: Float16> Buffer<Array<T>> {
    /// The rounded values, as [`convert`](crate::convert) gives them.
    pub fn from_f32(accelerator: &dyn Accelerator, values: &[f32]) -> Result<Self> {
        let mut buffer = Self::create(accelerator, values.len())?;
        buffer.part_mut().copy_from_f32(values)?;
        Ok(buffer)
    }

    /// See [`Part::to_f32`].
    pub fn to_f32(&self) -> Result<Vec<f32>> {
        self.part().to_f32()
    }
}
