//! A tiled matrix product, with barriers in a loop.

#[path = "../../../../examples/matmul/kernel.rs"]
mod kernel;

use super::{Example, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{TILE, matmul};

pub struct Matmul {
    factors: [Buffer<Array2<f32>>; 2],
    side: usize,
}

impl Example for Matmul {
    type Output = f32;

    const SIZES: [[usize; 2]; 2] = [[200, 512], [1000, 2048]];
    const GROUPS: &[[usize; 2]] = &[];

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut matrix = || {
            Array2::from_slice(
                accelerator,
                [size; 2],
                &Vec::from_iter((0..size * size).map(|_| random.f32())),
            )
        };
        Ok(Self { factors: [matrix()?, matrix()?], side: size })
    }

    fn title(&self) -> String {
        format!("Tiled product, {0} × {0} × {0}", self.side)
    }

    fn items(&self) -> [usize; 2] {
        [self.side.next_multiple_of(TILE); 2]
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        matmul::launch(accelerator, self.items(), (&self.factors[0], &self.factors[1], results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("matmul.cl")).define("TILE", TILE as u32)
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        let ([a, b], side) = (&self.factors, self.side as u32);
        unsafe { kernel.launch(grid, (a, b, side, side, side, results)) }
    }

    fn agree(a: &f32, b: &f32) -> bool {
        a == b
    }
}
