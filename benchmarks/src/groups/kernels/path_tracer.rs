//! The path tracer: a tree, a stack, enums, and paths that part ways.

#[path = "../../../../examples/path-tracer/kernel.rs"]
mod kernel;
#[path = "../../../../examples/path-tracer/scene.rs"]
mod scene;

use super::{Example, Loop, Results};
use anyhow::Result;
use bufschema::opencl::{Kernel, ProgramBuilder};
use bufschema::prelude::*;
use kernel::{Camera, Scene, path_tracer, shade};
use rayon::prelude::*;

const SAMPLES: u32 = 4;

pub struct PathTracer {
    scene: Buffer<Scene>,
    camera: Camera,
    size: [usize; 2],
}

impl Example for PathTracer {
    type Output = Uchar4;

    const SIZES: [[usize; 2]; 2] = [[72, 216], [360, 1080]];
    const GROUPS: &[[usize; 2]] = &[[64, 1], [16, 8], [8, 8]];

    fn new(accelerator: &dyn Accelerator, size: usize) -> Result<Self> {
        let (scene, size) = (Scene::new(scene::marbles(), 2), [size * 16 / 9, size]);
        Ok(Self { scene: Buffer::from_value(accelerator, &scene)?, camera: Camera::new(size, SAMPLES), size })
    }

    fn title(&self) -> String {
        format!("Path tracer, {} × {}, {SAMPLES} samples", self.size[0], self.size[1])
    }

    fn items(&self) -> [usize; 2] {
        self.size
    }

    fn launch(
        &self,
        accelerator: &dyn Accelerator,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        path_tracer::launch(accelerator, self.size, (&self.scene, self.camera, results))
    }

    fn program(cl: &OpenCl) -> ProgramBuilder {
        cl.program(include_str!("path_tracer.cl")).declare::<Scene>().declare::<Camera>()
    }

    fn launch_c(
        &self,
        kernel: &Kernel,
        grid: Grid,
        results: &mut Results<Self>,
    ) -> bufschema::Result<Completion> {
        let parts = self.scene.parts();
        unsafe {
            kernel.launch(grid, (parts.nodes, parts.spheres, self.camera, self.size[0] as u32, results))
        }
    }

    fn agree(a: &Uchar4, b: &Uchar4) -> bool {
        a == b
    }
}

impl Loop for PathTracer {
    fn rayon(&self, results: &mut [Uchar4]) -> Result<()> {
        let (scene, camera) = (self.scene.read()?, self.camera);
        results.par_chunks_mut(self.size[0]).enumerate().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = shade(scene, camera, x, y));
        });
        Ok(())
    }
}
