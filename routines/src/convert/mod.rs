//! Conversion on the device.

use crate::error::same_size;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result};
use bufschema::kernel::Number;
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Grid, Part, PartMut, kernel};
use std::marker::PhantomData;

/// Rounds or widens `from` into `to`, with the bits that [`bufschema::convert`] gives on the host.
///
/// # Errors
/// The lengths differ, or the accelerators do.
pub fn convert<'a, 'b, T: Float, U: Float>(
    from: impl Into<Part<'a, T>>,
    to: impl Into<PartMut<'b, U>>,
) -> Result<()> {
    let (from, to) = (from.into(), to.into());
    same_size("convert", ("the length of `to`", to.len()), ("`from`", from.len()))?;
    // Any OpenCL device takes the tuned kernel, since a cast there may give a NaN other bits.
    let Some(cl) = from.accelerator().as_any().downcast_ref::<OpenCl>() else {
        convert_each::launch::<T, U>(from.accelerator(), from.len(), (from, to))?;
        return Ok(());
    };
    let tuned = cl.kept(Tuned::<T, U>::build)?;
    let grid = Grid::new(from.len().div_ceil(4 * RUNS)).group(group(cl)).round_up();
    // SAFETY: each item has elements of its own, below the length that both parts have.
    unsafe { tuned.0.launch(grid, (from, to, from.len() as u64))? };
    Ok(())
}

#[kernel]
fn convert_each<T: Number, U: Number>(#[each] from: T, #[each] to: &mut U) {
    *to = from.cast();
}

/// The runs of four elements that one item converts.
const RUNS: usize = 2;

fn group(cl: &OpenCl) -> usize {
    GROUP.min(cl.device().largest_group)
}

struct Tuned<T, U>(Kernel, PhantomData<(T, U)>);

impl<T: Float, U: Float> Kernels for Tuned<T, U> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = tuned::program::<T>(cl, include_str!("convert.cl")).define("GROUP", group(cl));
        Ok(Self(
            program.define("OUT", U::C_NAME).define("RUNS", RUNS).build()?.kernel("convert")?,
            PhantomData,
        ))
    }
}
