//! Life: nine checked reads of bytes, and little else.

#[path = "../../../../examples/life/kernel.rs"]
mod kernel;

use super::{Example, Loop, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{around, life};
use rayon::prelude::*;

pub struct Life {
    board: Buffer<Array2<u8>>,
    side: usize,
}

impl Example for Life {
    type Output = u8;

    const SIZES: [[usize; 2]; 2] = [[1000, 4096], [3000, 8192]];
    const GROUPS: &[[usize; 2]] = &[[256, 1], [32, 8]];

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        let mut board = Array2::create(accelerator, [size, size])?;
        let (mut random, mut cells) = (fastrand::Rng::with_seed(1), vec![0; size * size]);
        random.fill(&mut cells);
        cells.iter_mut().for_each(|cell| *cell &= 1);
        board.copy_from_slice(&cells)?;
        Ok(Self { board, side: size })
    }

    fn title(&self) -> String {
        format!("Life, {0} × {0}", self.side)
    }

    fn items(&self) -> [usize; 2] {
        [self.side; 2]
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        life::launch(accelerator, self.items(), (&self.board, 0, results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("life.cl"))
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        unsafe { kernel.launch(grid, (&self.board, self.side as u32, self.side as u32, results)) }
    }

    fn agree(a: &u8, b: &u8) -> bool {
        a == b
    }
}

impl Loop for Life {
    fn rayon(&self, results: &mut [u8]) -> Result<()> {
        let cells = self.board.read()?.array;
        let [height, width] = cells.shape();
        results.par_chunks_mut(width).enumerate().for_each(|(y, next)| {
            let (up, down) = around(y, height);
            let (above, row, below) = (cells.row(up), cells.row(y), cells.row(down));
            for (x, next) in next.iter_mut().enumerate() {
                let (left, right) = around(x, width);
                let sides = above[left] + above[right] + row[left] + row[right] + below[left] + below[right];
                *next = u8::from((sides + above[x] + below[x]) | row[x] == 3);
            }
        });
        Ok(())
    }
}
