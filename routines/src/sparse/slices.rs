//! A matrix repacked in slices of neighbouring rows. `slices.cl` describes the layout.

use super::program::{self, items};
use super::{Csr, CsrDims};
use crate::tuned::{self, Kernels};
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Accelerator, Array, Buffer, Grid, Part, PartMut, U16Array, U32Array};
use std::marker::PhantomData;

/// The rows in a slice.
const SLICE: usize = 32;

/// The steps that an item loads at once.
const PACK: usize = 4;

struct Tuned<T, O, const HAS_DELTAS: bool> {
    pack: Kernel,
    multiply: Kernel,
    types: PhantomData<(T, O)>,
}

impl<T: Float, O: Float, const HAS_DELTAS: bool> Kernels for Tuned<T, O, HAS_DELTAS> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = program::start::<T, O>(cl, include_str!("slices.cl"));
        let program = program
            .define("SLICE", SLICE)
            .define("PACK", PACK)
            .define("HAS_DELTAS", u8::from(HAS_DELTAS))
            .build()?;
        Ok(Self { pack: program.kernel("pack")?, multiply: program.kernel("multiply")?, types: PhantomData })
    }
}

/// The packed matrix. Without deltas, the entries of a step are on one diagonal.
pub(super) struct Slices<T: Float, const HAS_DELTAS: bool> {
    /// The first pack of each slice, and the end of the last.
    start: U32Array,
    head: U32Array,
    deltas: U16Array,
    values: Buffer<Array<T>>,
}

impl<T: Float, const HAS_DELTAS: bool> Slices<T, HAS_DELTAS> {
    const HEAD_WORDS: usize = if HAS_DELTAS { 1 } else { 2 };
    const DELTAS_IN_STEP: usize = if HAS_DELTAS { SLICE } else { 0 };

    /// Packs a checked matrix, if its accelerator has tuned kernels and a product would then read
    /// fewer bytes than `most`.
    pub(super) fn pack(matrix: &Buffer<Csr<T>>, most: usize) -> Result<Option<Self>> {
        let (accelerator, CsrDims { rows, nnz, .. }) = (matrix.accelerator(), matrix.dims());
        let step_bytes = 4 * Self::HEAD_WORDS + 2 * Self::DELTAS_IN_STEP + SLICE * size_of::<T>();
        let could_fit = nnz / SLICE * step_bytes < most;
        let Some(tuned) = tuned::find::<Tuned<T, f32, HAS_DELTAS>>(accelerator)?.filter(|_| could_fit) else {
            return Ok(None);
        };
        let count = rows.div_ceil(SLICE);
        let launch = |fills: bool, slices: &mut Self| {
            let (parts, Self { start, head, deltas, values }) = (matrix.parts(), slices);
            let (row_start, column, value) = (parts.row_start, parts.column, parts.value);
            let arguments =
                (row_start, column, value, rows as u32, u32::from(fills), start, head, deltas, values);
            // SAFETY: the matrix was checked. The second launch takes the steps that the first counted.
            unsafe { tuned.pack.launch(Grid::new(count * SLICE).group(SLICE), arguments) }
        };
        let mut counted = Self::with_room(accelerator, U32Array::create(accelerator, count + 1)?, 0)?;
        launch(false, &mut counted)?;
        // Each pack holds an entry, so the total fits.
        let mut packs = 0;
        for start in counted.start.write()?.array {
            packs += std::mem::replace(start, packs);
        }
        let steps = packs as usize * PACK;
        if steps.saturating_mul(step_bytes) >= most {
            return Ok(None);
        }
        let mut slices = Self::with_room(accelerator, counted.start, steps)?;
        launch(true, &mut slices)?;
        Ok(Some(slices))
    }

    fn with_room(accelerator: &dyn Accelerator, start: U32Array, steps: usize) -> Result<Self> {
        Ok(Self {
            start,
            head: U32Array::create(accelerator, steps * Self::HEAD_WORDS)?,
            deltas: U16Array::create(accelerator, steps * Self::DELTAS_IN_STEP)?,
            values: Buffer::<Array<_>>::create(accelerator, steps * SLICE)?,
        })
    }

    /// The bytes that a product reads of it.
    pub(super) fn bytes(&self) -> usize {
        self.head.bound().size() + self.deltas.bound().size() + self.values.bound().size()
    }

    /// # Safety
    /// `x` and `y` have the lengths that suit the matrix that was packed.
    pub(super) unsafe fn multiply<O: Float>(
        &self,
        (alpha, beta): (f32, f32),
        x: Part<'_, T>,
        y: PartMut<'_, O>,
    ) -> Result<()> {
        let tuned = tuned::find::<Tuned<T, O, HAS_DELTAS>>(self.start.accelerator())?;
        let (tuned, rows) = (tuned.expect("the same kernels packed it"), y.len());
        let arguments = (&self.start, &self.head, &self.deltas, &self.values, rows as u32, alpha, x, beta, y);
        // SAFETY: the caller's promise. The columns were checked before they were packed.
        unsafe { tuned.multiply.launch(items(rows), arguments)? };
        Ok(())
    }
}
