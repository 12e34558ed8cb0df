//! All pairs of bodies, with fast math.

#[path = "../../../../examples/nbody/kernel.rs"]
mod kernel;

use super::{Example, Loop, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{Body, SOFTENING, cloud, nbody};
use rayon::prelude::*;

const TIME: f32 = 0.01;

pub struct NBody(Buffer<Array<Body>>);

impl Example for NBody {
    type Output = Body;

    const SIZES: [[usize; 2]; 2] = [[1000, 4096], [10_000, 65_536]];
    const FAST_MATH: bool = true;

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        Ok(Self(Buffer::from_slice(accelerator, &cloud(size))?))
    }

    fn title(&self) -> String {
        format!("n-body, {} bodies", self.0.len())
    }

    fn items(&self) -> [usize; 2] {
        [self.0.len(), 1]
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        nbody::launch(accelerator, self.0.len(), (TIME, &self.0, results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("nbody.cl")).declare::<Body>().define("SOFTENING", SOFTENING)
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        unsafe { kernel.launch(grid, (TIME, &self.0, self.0.len() as u32, results)) }
    }

    fn agree(a: &Body, b: &Body) -> bool {
        a.velocity.distance(b.velocity) + a.position.distance(b.position) < 1e-5 && a.mass == b.mass
    }
}

impl Loop for NBody {
    fn rayon(&self, results: &mut [Body]) -> Result<()> {
        let bodies = self.0.read()?.array;
        results.par_iter_mut().zip(bodies).for_each(|(next, body)| *next = body.after(TIME, bodies));
        Ok(())
    }
}
