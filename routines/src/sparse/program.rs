//! What the tuned sparse kernels share.

use crate::Float;
use crate::tuned::{self, GROUP};
use bufschema::Grid;
use bufschema::opencl::{Kernel, OpenCl, ProgramBuilder};
use std::marker::PhantomData;
use std::sync::OnceLock;

/// The most entries, and the most rows, that a group holds at once.
pub(super) const TILE: usize = 8 * GROUP;

/// The bytes in the widest load.
pub(super) const WIDEST: usize = 16;

/// Starts a program that has `program.cl`, with inputs of `T` and an output of `O`.
pub(super) fn start<T: Float, O: Float>(cl: &OpenCl, source: &str) -> ProgramBuilder {
    let source = [include_str!("program.cl"), "#line 1\n", source].concat();
    tuned::program::<T>(cl, &source).define("OUT", O::C_NAME).define("TILE", TILE)
}

/// A grid of this many groups.
pub(super) fn groups(count: usize) -> Grid {
    Grid::new(count * GROUP).group(GROUP)
}

/// A grid of whole groups with at least this many items.
pub(super) fn items(count: usize) -> Grid {
    groups(count.div_ceil(GROUP))
}

/// A kernel for each `WIDTH` of its loads, up to 8, and each number of `LANES` in its teams, up to
/// 32. Both are powers of two. Each is built when first needed.
pub(super) struct Variants<T, O> {
    cl: OpenCl,
    name: &'static str,
    source: &'static str,
    kernels: [[OnceLock<Kernel>; 6]; 4],
    types: PhantomData<(T, O)>,
}

impl<T: Float, O: Float> Variants<T, O> {
    pub(super) fn new(cl: &OpenCl, name: &'static str, source: &'static str) -> Self {
        Self { cl: cl.clone(), name, source, kernels: Default::default(), types: PhantomData }
    }

    pub(super) fn get(&self, width: usize, lanes: usize) -> bufschema::Result<&Kernel> {
        let slot = &self.kernels[width.ilog2() as usize][lanes.ilog2() as usize];
        if let Some(kernel) = slot.get() {
            return Ok(kernel);
        }
        let kernel = start::<T, O>(&self.cl, self.source)
            .define("WIDTH", width)
            .define("LANES", lanes)
            .build()?
            .kernel(self.name)?;
        Ok(slot.get_or_init(|| kernel))
    }
}

/// The most elements that one aligned load can take from each dense row of this length.
pub(super) fn load_width<T>(len: usize) -> usize {
    1 << (len | (WIDEST / size_of::<T>())).trailing_zeros()
}
