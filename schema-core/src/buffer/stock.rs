//! Ready-made schemas for plain arrays.

use crate::{Accelerator, Buffer, Element, Part, PartMut, Result, Schema};
use bufschema_derive::Schema;
use half::{bf16, f16};

/// One array. A kernel takes its buffer as a `global T *`.
#[derive(Schema, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Array<T> {
    /// The number of elements.
    pub length: u64,
    /// The elements.
    #[schema(len = length)]
    pub array: Vec<T>,
}

/// One array with two axes, in row-major order. A kernel takes its buffer as a `global T *`.
#[derive(Schema, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Array2<T> {
    /// The number of rows.
    pub height: u64,
    /// The number of columns.
    pub width: u64,
    /// The elements.
    #[schema(shape = [height, width])]
    pub array: Vec<T>,
}

macro_rules! aliases {
    ($($alias:ident $ty:ident,)*) => {$(
        #[doc = concat!("A buffer of `", stringify!($ty), "`.")]
        pub type $alias = Buffer<Array<$ty>>;
    )*};
}

aliases! {
    BoolArray bool,
    S8Array i8,
    U8Array u8,
    S16Array i16,
    U16Array u16,
    S32Array i32,
    U32Array u32,
    S64Array i64,
    U64Array u64,
    F16Array f16,
    BF16Array bf16,
    F32Array f32,
    F64Array f64,
}

impl<T: Element> Buffer<Array<T>> {
    /// `length` zeros.
    pub fn create(accelerator: &dyn Accelerator, length: usize) -> Result<Self> {
        Array::bind(ArrayDims { length })?.allocate(accelerator)
    }

    /// A copy of `values`.
    pub fn from_slice(accelerator: &dyn Accelerator, values: &[T]) -> Result<Self> {
        let mut buffer = Self::create(accelerator, values.len())?;
        buffer.copy_from_slice(values)?;
        Ok(buffer)
    }
}

impl<T: Element> Array2<T> {
    /// A buffer of `height` rows of `width` zeros.
    pub fn create(accelerator: &dyn Accelerator, [height, width]: [usize; 2]) -> Result<Buffer<Self>> {
        Self::bind(Array2Dims { height, width })?.allocate(accelerator)
    }

    /// A buffer with a copy of `values`, which are `height` rows of `width`.
    pub fn from_slice(
        accelerator: &dyn Accelerator,
        shape: [usize; 2],
        values: &[T],
    ) -> Result<Buffer<Self>> {
        let mut buffer = Self::create(accelerator, shape)?;
        buffer.copy_from_slice(values)?;
        Ok(buffer)
    }
}

/// Lets the buffer of a stock schema stand for its array.
macro_rules! as_its_array {
    ($($schema:ident)*) => {$(
        impl<T: Element> Buffer<$schema<T>> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.part().len()
            }

            /// Whether it has no elements.
            pub fn is_empty(&self) -> bool {
                self.part().is_empty()
            }

            /// The elements, for a kernel to read.
            pub fn part(&self) -> Part<'_, T> {
                self.parts().array
            }

            /// The elements, for a kernel to write.
            pub fn part_mut(&mut self) -> PartMut<'_, T> {
                self.parts_mut().array
            }

            /// See [`PartMut::fill`].
            pub fn fill(&mut self, value: T) -> Result<()> {
                self.part_mut().fill(value)
            }

            /// See [`PartMut::copy_from_slice`].
            pub fn copy_from_slice(&mut self, slice: &[T]) -> Result<()> {
                self.part_mut().copy_from_slice(slice)
            }

            /// See [`Part::copy_to_slice`].
            pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<()> {
                self.part().copy_to_slice(slice)
            }

            /// See [`Part::to_vec`].
            pub fn to_vec(&self) -> Result<Vec<T>> {
                self.part().to_vec()
            }
        }

        impl<'a, T: Element> From<&'a Buffer<$schema<T>>> for Part<'a, T> {
            fn from(buffer: &'a Buffer<$schema<T>>) -> Self {
                buffer.part()
            }
        }

        impl<'a, T: Element> From<&'a mut Buffer<$schema<T>>> for PartMut<'a, T> {
            fn from(buffer: &'a mut Buffer<$schema<T>>) -> Self {
                buffer.part_mut()
            }
        }
    )*};
}

as_its_array!(Array Array2);
