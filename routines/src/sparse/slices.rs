//! A matrix repacked in slices of neighbouring rows. `slices.cl` describes the layout.

use super::program::{self, items, sweep};
use super::{Csr, CsrDims};
use crate::tuned::Kernels;
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Accelerator, Array, Buffer, Element, Grid, Part, PartMut, U32Array};
use std::marker::PhantomData;

const SLICE: usize = 32;
fn pack() -> usize {
    sweep::get("PACK", 4)
}

/// What a slice keeps of each entry's column.
pub(super) trait Delta: Send + Sync + 'static {
    const BITS: usize;
    type Stored: Element;
}

/// Nothing: the entries of a step are on one diagonal.
impl Delta for () {
    const BITS: usize = 0;
    type Stored = u16;
}

impl Delta for u16 {
    const BITS: usize = 16;
    type Stored = u16;
}

impl Delta for u32 {
    const BITS: usize = 32;
    type Stored = u32;
}

struct Tuned<T, O, D> {
    pack: Kernel,
    multiply: Kernel,
    types: PhantomData<(T, O, D)>,
}

impl<T: Float, O: Float, D: Delta> Kernels for Tuned<T, O, D> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = program::start::<T, O>(cl, include_str!("slices.cl"));
        let program =
            program.define("SLICE", SLICE).define("PACK", pack()).define("DELTA_BITS", D::BITS).build()?;
        Ok(Self { pack: program.kernel("pack")?, multiply: program.kernel("multiply")?, types: PhantomData })
    }
}

/// The packed matrix.
pub(super) struct Slices<T: Float, D: Delta> {
    /// The first pack of each slice, and the end of the last.
    start: U32Array,
    head: U32Array,
    deltas: Buffer<Array<D::Stored>>,
    values: Buffer<Array<T>>,
}

impl<T: Float, D: Delta> Slices<T, D> {
    const HEAD_WORDS: usize = if D::BITS == 0 { 2 } else { 1 };

    /// Packs a checked matrix, if its accelerator has tuned kernels and a product would then read
    /// fewer bytes than `most`.
    pub(super) fn pack(matrix: &Buffer<Csr<T>>, most: usize) -> Result<Option<Self>> {
        let (accelerator, CsrDims { rows, nnz, .. }) = (matrix.accelerator(), matrix.dims());
        let step_bytes = 4 * Self::HEAD_WORDS + SLICE * (size_of::<T>() + D::BITS / 8);
        let could_fit = nnz / SLICE * step_bytes < most;
        let Some(tuned) = sweep::find::<Tuned<T, f32, D>>(accelerator)?.filter(|_| could_fit) else {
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
        let steps = packs as usize * pack();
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
            deltas: Buffer::<Array<_>>::create(accelerator, if D::BITS == 0 { 0 } else { steps * SLICE })?,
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
        let tuned = sweep::find::<Tuned<T, O, D>>(self.start.accelerator())?;
        let (tuned, rows) = (tuned.expect("the same kernels packed it"), y.len());
        let arguments = (&self.start, &self.head, &self.deltas, &self.values, rows as u32, alpha, x, beta, y);
        // SAFETY: the caller's promise. The columns were checked before they were packed.
        unsafe { tuned.multiply.launch(items(rows), arguments)? };
        Ok(())
    }
}
