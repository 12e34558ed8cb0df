//! A product of dense matrices, sampled where a sparse one has entries.

use super::program::{Variants, groups, load_width};
use super::tiles::Tiler;
use super::{Csr, check, portable};
use crate::error::{same_size, within_limit};
use crate::tuned::{self, Kernels};
use crate::{Float, Result};
use bufschema::opencl::OpenCl;
use bufschema::{Array2, Buffer};

/// `c = alpha * a * transpose(b) + beta * c`, at the entries of `c` only. So the entry in row `i`
/// and column `j` takes the dot product of row `i` of `a` and row `j` of `b`. With a `beta` of 0,
/// the values that `c` held are ignored.
///
/// # Errors
/// The shapes do not match, or an offset or a column of `c` is wrong.
pub fn sddmm<T: Float, O: Float>(
    alpha: f32,
    a: &Buffer<Array2<T>>,
    b: &Buffer<Array2<T>>,
    beta: f32,
    c: &mut Buffer<Csr<O>>,
) -> Result<()> {
    let depth = a.dims().width;
    same_size("sddmm", ("the height of `a`", a.dims().height), ("the rows of `c`", c.dims().rows))?;
    same_size("sddmm", ("the height of `b`", b.dims().height), ("the columns of `c`", c.dims().columns))?;
    same_size("sddmm", ("the width of `b`", b.dims().width), ("the width of `a`", depth))?;
    within_limit("sddmm", "the width of `a`", depth)?;
    let longest = check::matrix("sddmm", c)?;
    let Some(tuned) = tuned::find::<Tuned<T, O>>(c.accelerator())? else {
        return portable::sddmm((alpha, beta), (a.part(), b.part(), depth), c);
    };
    let (width, tiles) = (load_width::<T>(depth), tuned.tiler.tiles(c, longest)?);
    // Where there is enough, an item takes two loads or more for each sum over its team.
    let loads = (depth / width).next_power_of_two();
    let kernel = tuned.kernels.get(width, loads.min((loads / 2).clamp(4, 8)))?;
    let parts = c.parts_mut();
    let (row_start, column) = (parts.row_start.as_ref(), parts.column.as_ref());
    let arguments = (row_start, column, &tiles.bounds, alpha, a, b, depth as u32, beta, parts.value);
    // SAFETY: the matrix and the shapes were checked, and each entry is in one tile.
    unsafe { kernel.launch(groups(tiles.count), arguments)? };
    Ok(())
}

struct Tuned<T, O> {
    kernels: Variants<T, O>,
    tiler: Tiler,
}

impl<T: Float, O: Float> Kernels for Tuned<T, O> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let kernels = Variants::new(cl, "sddmm", include_str!("sddmm.cl"));
        Ok(Self { kernels, tiler: Tiler::build::<O>(cl)? })
    }
}
