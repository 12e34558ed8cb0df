//! Shares a matrix out between work-groups in tiles of equal work, whatever the lengths of its rows.
//!
//! A row that is cut between tiles leaves a sum in each. A second kernel joins those in a fixed
//! order, where atomics would give other bits on each run.

use super::program::{self, TILE, items};
use super::{Csr, CsrDims};
use crate::scratch::Scratch;
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Buffer, Part, PartMut, U32Array};
use std::sync::Arc;

/// If no row is longer, none is cut, and a product takes one launch.
pub(super) const LONGEST_WHOLE_ROW: usize = 256;

/// The tiles whose sums are added up in one step, for an enormous row.
const FOLD: usize = 64;

/// A tile's loads start on a multiple of this many entries.
pub(super) const ALIGN: usize = 4;

/// The kernels that make tiles and finish an output of `O`.
pub(super) struct Tiler {
    cut: Kernel,
    fold: Kernel,
    join: Kernel,
    pub(super) compute_units: usize,
}

impl Tiler {
    pub(super) fn build<O: Float>(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = program::start::<O, O>(cl, include_str!("tiles.cl")).define("FOLD", FOLD).build()?;
        let (cut, fold, join) = (program.kernel("cut")?, program.kernel("fold")?, program.kernel("join")?);
        Ok(Self { cut, fold, join, compute_units: cl.device().compute_units })
    }

    /// The tiles of a checked matrix, whose longest row is given.
    pub(super) fn tiles<T: Float>(&self, matrix: &Buffer<Csr<T>>, longest: usize) -> Result<Arc<Tiles>> {
        matrix.parts().row_start.memo(|| self.cut(matrix, longest, TILE))
    }

    /// New tiles, for a kernel that holds `capacity` entries.
    pub(super) fn cut<T: Float>(
        &self,
        matrix: &Buffer<Csr<T>>,
        longest: usize,
        capacity: usize,
    ) -> Result<Tiles> {
        let row_start = matrix.parts().row_start;
        let CsrDims { rows, nnz, .. } = matrix.dims();
        let cuts_rows = longest > LONGEST_WHOLE_ROW;
        let most = capacity - ALIGN - if cuts_rows { 0 } else { longest };
        // A small matrix gets small tiles, so that it still fills the device.
        let step = ((rows + nnz) / (4 * self.compute_units)).clamp(256, most);
        let count = (rows + nnz).div_ceil(step);
        let mut bounds = U32Array::create(matrix.accelerator(), 2 * (count + 1))?;
        let arguments =
            (row_start, rows as u32, step as u32, u32::from(!cuts_rows), count as u32, &mut bounds);
        // SAFETY: it searches the `rows + 1` offsets, and writes `count + 1` pairs.
        unsafe { self.cut.launch(items(count + 1), arguments)? };
        Ok(Tiles { bounds, count, step, cuts_rows, folds: longest > 2 * FOLD * step, carry: Scratch::new() })
    }

    /// Lets `product` work through the tiles, then finishes the rows of `out` that were cut.
    ///
    /// # Safety
    /// `tiles` are those of `row_start`, and `out` has `width` elements for each row.
    pub(super) unsafe fn multiply<O: Float>(
        &self,
        (row_start, tiles): (Part<'_, u32>, &Tiles),
        (alpha, beta): (f32, f32),
        (mut out, width): (PartMut<'_, O>, usize),
        product: impl FnOnce(PartMut<'_, f32>, PartMut<'_, O>) -> Result<()>,
    ) -> Result<()> {
        let Tiles { count, step, cuts_rows, folds, .. } = *tiles;
        let needed = if cuts_rows { (2 * count + count / FOLD).saturating_mul(width) } else { 0 };
        tiles.carry.lend(row_start.accelerator(), needed, |mut carry| {
            product(carry.as_mut(), out.as_mut())?;
            if folds {
                let arguments = (count as u32, width as u32, carry.as_mut());
                // SAFETY: `carry` has room for all three kinds of sum.
                unsafe { self.fold.launch(items(count / FOLD * width), arguments)? };
            }
            if cuts_rows {
                let (bounds, carry) = (&tiles.bounds, carry.as_ref());
                let [tiles, step, folds, columns] = [count, step, folds.into(), width].map(|it| it as u32);
                let arguments = (row_start, bounds, tiles, step, folds, columns, carry, alpha, beta, out);
                // SAFETY: the caller's promise. A row ends in one tile, so one item writes each element.
                unsafe { self.join.launch(items(count * width), arguments)? };
            }
            Ok(())
        })
    }
}

/// The tiles of one matrix.
pub(super) struct Tiles {
    /// The row and the entry at which each tile starts, and at which the last one ends.
    pub(super) bounds: U32Array,
    pub(super) count: usize,
    /// The entries and row ends from one cut to the next.
    step: usize,
    pub(super) cuts_rows: bool,
    folds: bool,
    /// The sums of cut rows.
    carry: Scratch<f32>,
}
