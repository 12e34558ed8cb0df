//! A histogram, with atomics in work-group memory.

#[path = "../../../../examples/histogram/kernel.rs"]
mod kernel;

use super::{Example, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{BATCH, LEVELS, histogram};

pub struct Histogram(Buffer<Array<Uchar4>>);

impl Example for Histogram {
    type Output = u32;

    const SIZES: [[usize; 2]; 2] = [[640 * 480, 1920 * 1080], [3840 * 2160, 8192 * 6144]];
    const GROUPS: &[[usize; 2]] = &[];

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        let (mut pixels, mut random) =
            (Buffer::<Array<Uchar4>>::create(accelerator, size)?, fastrand::Rng::with_seed(1));
        pixels.write()?.array.fill_with(|| random.u32(..).to_le_bytes().into());
        Ok(Self(pixels))
    }

    fn title(&self) -> String {
        format!("Histogram, {} pixels", self.0.len())
    }

    fn items(&self) -> [usize; 2] {
        [kernel::items(self.0.len()), 1]
    }

    fn results(&self, accelerator: &dyn Accelerator) -> Result<Results<Self>> {
        Ok(Buffer::create(accelerator, 3 * LEVELS)?)
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        results.fill(0)?;
        histogram::launch(accelerator, self.items()[0], (&self.0, results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("histogram.cl")).define("LEVELS", LEVELS as u32).define("BATCH", BATCH as u32)
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        results.fill(0)?;
        unsafe { kernel.launch(grid, (&self.0, self.0.len() as u32, results)) }
    }

    fn agree(a: &u32, b: &u32) -> bool {
        a == b
    }
}
