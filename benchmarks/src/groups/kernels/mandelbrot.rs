//! The Mandelbrot set: a loop whose length differs from item to item.

#[path = "../../../../examples/mandelbrot/kernel.rs"]
mod kernel;

use super::{Example, Loop, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{Window, mandelbrot};
use rayon::prelude::*;

pub struct Mandelbrot([usize; 2]);

impl Example for Mandelbrot {
    type Output = u32;

    const SIZES: [[usize; 2]; 2] = [[240, 1152], [1080, 4608]];
    const GROUPS: &[[usize; 2]] = &[[64, 1], [16, 8], [8, 8]];

    fn new(_: &dyn Accelerator, size: usize) -> Result<Self> {
        Ok(Self([size * 4 / 3, size]))
    }

    fn title(&self) -> String {
        format!("Mandelbrot, {} × {}", self.0[0], self.0[1])
    }

    fn items(&self) -> [usize; 2] {
        self.0
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        mandelbrot::launch(accelerator, self.0, (Window::whole(self.0), results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("mandelbrot.cl")).declare::<Window>()
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        unsafe { kernel.launch(grid, (Window::whole(self.0), self.0[0] as u32, results)) }
    }

    fn agree(a: &u32, b: &u32) -> bool {
        a == b
    }
}

impl Loop for Mandelbrot {
    fn rayon(&self, results: &mut [u32]) -> Result<()> {
        let Window { top_left, pixel_size, limit } = Window::whole(self.0);
        results.par_chunks_mut(self.0[0]).enumerate().for_each(|(y, row)| {
            for (x, steps) in row.iter_mut().enumerate() {
                let (real, imaginary) =
                    (top_left.x + x as f32 * pixel_size, top_left.y - y as f32 * pixel_size);
                let (mut a, mut b, mut count) = (0.0, 0.0, 0);
                while count < limit && a * a + b * b <= 4.0 {
                    (a, b, count) = (a * a - b * b + real, 2.0 * a * b + imaginary, count + 1);
                }
                *steps = count;
            }
        });
        Ok(())
    }
}
