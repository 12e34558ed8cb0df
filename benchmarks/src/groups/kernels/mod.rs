//! Kernels in Rust, with their bounds checks: each example beside the same algorithm in OpenCL C,
//! and on `Host` beside a `rayon` loop.

mod black_scholes;
pub mod device;
mod histogram;
pub mod host;
mod life;
mod mandelbrot;
mod matmul;
mod nbody;
mod path_tracer;
mod saxpy;

use anyhow::{Result, ensure};
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;

type Results<E> = Buffer<Array<<E as Example>::Output>>;

/// An example's kernel with its inputs, and the same in OpenCL C.
trait Example: Sized {
    type Output: Element;

    /// The sizes for a CPU, then those for a GPU.
    const SIZES: [[usize; 2]; 2];
    /// The groups that the C kernel is tried in, besides the driver's choice.
    const GROUPS: &[[usize; 2]] = &[[40, 1], [64, 1], [80, 1], [256, 1]];
    const FAST_MATH: bool = false;

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self>;
    fn title(&self) -> String;
    fn items(&self) -> [usize; 2];
    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion>;
    /// Its kernel is named `peer`.
    fn program(cl: &OpenCl) -> ProgramBuilder;
    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion>;
    fn agree(a: &Self::Output, b: &Self::Output) -> bool;

    fn results(&self, accelerator: &dyn Accelerator) -> Result<Results<Self>> {
        Ok(Buffer::create(accelerator, self.items().iter().product())?)
    }

    fn check(&self, ours: &Results<Self>, theirs: &[Self::Output], who: &str) -> Result<()> {
        let wrong = ours.to_vec()?.iter().zip(theirs).filter(|(a, b)| !Self::agree(a, b)).count();
        ensure!(wrong == 0, "{}: {wrong} results differ from those of {who}", self.title());
        Ok(())
    }
}

/// An example that has no barriers.
trait Loop: Example {
    /// The same algorithm, as one would write it with `rayon`.
    fn rayon(&self, results: &mut [Self::Output]) -> Result<()>;
}
