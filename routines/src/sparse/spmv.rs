//! A sparse matrix times a dense vector.

use super::program::{self, Variants, groups, items};
use super::tiles::{ALIGN, LONGEST_WHOLE_ROW, Tiler};
use super::{Csr, CsrDims, check, portable};
use crate::error::same_size;
use crate::tuned::{self, Kernels};
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Buffer, Part, PartMut};

/// `y = alpha * a * x + beta * y`. With a `beta` of 0, what `y` held is ignored.
///
/// For many products with one matrix, see [`PreparedCsr`](super::PreparedCsr).
///
/// # Errors
/// A length does not match the matrix, or one of its offsets or columns is wrong.
pub fn spmv<'a, T: Float, O: Float>(
    alpha: f32,
    a: &Buffer<Csr<T>>,
    x: impl Into<Part<'a, T>>,
    beta: f32,
    y: impl Into<PartMut<'a, O>>,
) -> Result<()> {
    let (x, y) = (x.into(), y.into());
    check_lengths(a.dims(), x.len(), y.len())?;
    let longest = check::matrix("spmv", a)?;
    match tuned::find::<Tuned<T, O>>(a.accelerator())? {
        Some(tuned) => tuned.run((a, longest), (alpha, beta), x, y),
        None => portable::spmm((a, longest), (alpha, beta), (x, 1), y),
    }
}

pub(super) fn check_lengths(dims: CsrDims, x: usize, y: usize) -> Result<()> {
    same_size("spmv", ("the length of `x`", x), ("the columns of the matrix", dims.columns))?;
    same_size("spmv", ("the length of `y`", y), ("the rows of the matrix", dims.rows))
}

struct Tuned<T, O> {
    by_rows: Variants<T, O>,
    by_tiles: Kernel,
    tiler: Tiler,
    /// About as many items as the device runs at once.
    busy_items: usize,
}

impl<T: Float, O: Float> Kernels for Tuned<T, O> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let source = concat!(include_str!("pieces.cl"), include_str!("spmv_tiles.cl"));
        let by_tiles = program::start::<T, O>(cl, source).define("ALIGN", ALIGN);
        Ok(Self {
            by_rows: Variants::new(cl, "spmv_rows", include_str!("spmv_rows.cl")),
            by_tiles: by_tiles.build()?.kernel("spmv_tiles")?,
            tiler: Tiler::build::<O>(cl)?,
            busy_items: 1024 * cl.device().compute_units,
        })
    }
}

impl<T: Float, O: Float> Tuned<T, O> {
    fn run(
        &self,
        (a, longest): (&Buffer<Csr<T>>, usize),
        (alpha, beta): (f32, f32),
        x: Part<'_, T>,
        y: PartMut<'_, O>,
    ) -> Result<()> {
        let (CsrDims { rows, nnz, .. }, parts) = (a.dims(), a.parts());
        let (row_start, column, value) = (parts.row_start, parts.column, parts.value);
        // Neighbouring teams wait for the longest of their rows, so it must be near the mean.
        if longest <= LONGEST_WHOLE_ROW && rows as u64 * longest as u64 * 2 <= nnz as u64 * 3 {
            // An item takes 5 to 10 entries, or fewer if the device would have too little to do.
            let lanes = (longest / 5).max(longest.min(self.busy_items / rows.max(1)));
            let lanes = 1 << lanes.clamp(1, 32).ilog2();
            let arguments = (row_start, column, value, rows as u32, alpha, x, beta, y);
            // SAFETY: the matrix and the lengths were checked, and one item writes each row.
            unsafe { self.by_rows.get(1, lanes)?.launch(items(rows * lanes), arguments)? };
            return Ok(());
        }
        let tiles = self.tiler.tiles(a, longest)?;
        let product = |carry: PartMut<'_, f32>, y: PartMut<'_, O>| {
            let (bounds, cuts_rows) = (&tiles.bounds, u32::from(tiles.cuts_rows));
            let arguments =
                (row_start, column, value, nnz as u32, bounds, cuts_rows, carry, alpha, x, beta, y);
            // SAFETY: the matrix and the lengths were checked, and each row ends in one tile.
            unsafe { self.by_tiles.launch(groups(tiles.count), arguments)? };
            Ok(())
        };
        // SAFETY: they are the matrix's tiles, and `y` has an element for each row.
        unsafe { self.tiler.multiply((row_start, &tiles), (alpha, beta), (y, 1), product) }
    }
}
