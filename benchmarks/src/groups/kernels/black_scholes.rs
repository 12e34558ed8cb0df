//! Black-Scholes: records in and out, and transcendental functions.

#[path = "../../../../examples/black-scholes/kernel.rs"]
mod kernel;

use super::{Example, Loop, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{Contract, Prices, black_scholes, book};
use rayon::prelude::*;

const RATE: f32 = 0.04;

pub struct BlackScholes(Buffer<Array<Contract>>);

impl Example for BlackScholes {
    type Output = Prices;

    const SIZES: [[usize; 2]; 2] = [[100_000, 1 << 21], [3_000_000, 1 << 24]];

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        Ok(Self(Buffer::from_slice(accelerator, &book(size))?))
    }

    fn title(&self) -> String {
        format!("Black-Scholes, {} options", self.0.len())
    }

    fn items(&self) -> [usize; 2] {
        [self.0.len(), 1]
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        black_scholes::launch(accelerator, self.0.len(), (RATE, &self.0, results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("black_scholes.cl")).declare::<Contract>().declare::<Prices>()
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        unsafe { kernel.launch(grid, (RATE, &self.0, results)) }
    }

    fn agree(a: &Prices, b: &Prices) -> bool {
        (a.call - b.call).abs() + (a.put - b.put).abs() < 1e-3
    }
}

impl Loop for BlackScholes {
    fn rayon(&self, results: &mut [Prices]) -> Result<()> {
        let pairs = self.0.read()?.array.par_iter().zip(results);
        pairs.for_each(|(contract, prices)| black_scholes(RATE, contract, prices));
        Ok(())
    }
}
