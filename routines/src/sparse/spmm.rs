//! A sparse matrix times a dense one.

use super::program::{Variants, groups, load_width};
use super::tiles::Tiler;
use super::{Csr, check, portable};
use crate::error::{same_size, within_limit};
use crate::tuned::{self, Kernels};
use crate::{Float, Result};
use bufschema::opencl::OpenCl;
use bufschema::{Array2, Buffer, PartMut};

/// `c = alpha * a * b + beta * c`. With a `beta` of 0, what `c` held is ignored.
///
/// # Errors
/// The shapes do not match, or an offset or a column of `a` is wrong.
pub fn spmm<T: Float, O: Float>(
    alpha: f32,
    a: &Buffer<Csr<T>>,
    b: &Buffer<Array2<T>>,
    beta: f32,
    c: &mut Buffer<Array2<O>>,
) -> Result<()> {
    let n = b.dims().width;
    same_size("spmm", ("the height of `b`", b.dims().height), ("the columns of `a`", a.dims().columns))?;
    same_size("spmm", ("the height of `c`", c.dims().height), ("the rows of `a`", a.dims().rows))?;
    same_size("spmm", ("the width of `c`", c.dims().width), ("the width of `b`", n))?;
    within_limit("spmm", "the width of `b`", n)?;
    if n == 1 {
        return super::spmv(alpha, a, b, beta, c);
    }
    let longest = check::matrix("spmm", a)?;
    let Some(tuned) = tuned::find::<Tuned<T, O>>(a.accelerator())? else {
        return portable::spmm((a, longest), (alpha, beta), (b.part(), n), c.part_mut());
    };
    // A narrow output takes narrow loads, since a team of one is slow on a long row.
    let (width, tiles) =
        (load_width::<T>(n).min(1 << (n / 4).max(1).ilog2()), tuned.tiler.tiles(a, longest)?);
    let lanes = (n / width).next_power_of_two().min(32);
    let kernel = tuned.kernels.get(width, lanes)?;
    let stripes = n.div_ceil(width * lanes);
    let product = |carry: PartMut<'_, f32>, c: PartMut<'_, O>| {
        let (parts, grid) = (a.parts(), groups(tiles.count * stripes));
        let [count, cuts_rows, n, stripes] =
            [tiles.count, tiles.cuts_rows.into(), n, stripes].map(|it| it as u32);
        let (row_start, column, value, bounds) = (parts.row_start, parts.column, parts.value, &tiles.bounds);
        let arguments =
            (row_start, column, value, bounds, count, cuts_rows, carry, alpha, b, n, stripes, beta, c);
        // SAFETY: the matrix and the shapes were checked, and each row ends in one tile.
        unsafe { kernel.launch(grid, arguments)? };
        Ok(())
    };
    // SAFETY: they are the matrix's tiles, and `c` has `n` elements for each row.
    unsafe { tuned.tiler.multiply((a.parts().row_start, &tiles), (alpha, beta), (c.part_mut(), n), product) }
}

struct Tuned<T, O> {
    kernels: Variants<T, O>,
    tiler: Tiler,
}

impl<T: Float, O: Float> Kernels for Tuned<T, O> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        Ok(Self {
            kernels: Variants::new(cl, "spmm", include_str!("spmm.cl")),
            tiler: Tiler::build::<O>(cl)?,
        })
    }
}
