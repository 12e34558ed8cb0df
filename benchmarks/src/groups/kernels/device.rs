//! Each example on the OpenCL device, beside OpenCL C in the best of a few group sizes.

use super::{Example, black_scholes, histogram, life, mandelbrot, matmul, nbody, path_tracer, saxpy};
use crate::harness::{Row, Table, race};
use anyhow::Result;
use bufschema::opencl::{DeviceKind, Kernel};
use bufschema::prelude::*;
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device};
use std::time::{Duration, Instant};

/// Builds the C kernel with the floating-point settings that a Rust kernel gets.
fn build<E: Example>(cl: &OpenCl) -> Result<Kernel> {
    let can_round =
        Device::new(cl.device().raw()).single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    let program = match (E::program(cl), E::FAST_MATH, can_round) {
        (it, true, _) => it.option("-cl-unsafe-math-optimizations").option("-cl-denorms-are-zero"),
        (it, false, true) => it.option("-cl-fp32-correctly-rounded-divide-sqrt"),
        (it, false, false) => it,
    };
    Ok(program.build()?.kernel("peer")?)
}

fn rows<E: Example>(table: &mut Table, cl: &OpenCl) -> Result<()> {
    let (kernel, is_gpu) = (build::<E>(cl)?, cl.device().kind != DeviceKind::Cpu);
    // On a GPU several launches are queued, so that one wait is not much of a short one's time.
    let queued = if is_gpu { 4 } else { 1 };
    for size in E::SIZES[usize::from(is_gpu)] {
        let example = E::new(cl, size)?;
        let (mut ours, mut theirs, items) = (example.results(cl)?, example.results(cl)?, example.items());
        let mut run_c = |grid: Grid| {
            (0..queued).try_for_each(|_| example.launch_c(&kernel, grid, &mut theirs).map(drop))?;
            anyhow::Ok(cl.finish()?)
        };
        let divides = |group: &&[usize; 2]| items[0] % group[0] == 0 && items[1] % group[1] == 0;
        let mut best = (Duration::MAX, Grid::new(items));
        for grid in E::GROUPS.iter().filter(divides).map(|it| Grid::new(items).group(*it)).chain([best.1]) {
            for _ in 0..4 {
                let start = Instant::now();
                run_c(grid)?;
                best = std::cmp::min_by_key(best, (start.elapsed(), grid), |it| it.0);
            }
        }
        let mut run = || {
            (0..queued).try_for_each(|_| example.launch(cl, &mut ours).map(drop))?;
            Ok(cl.finish()?)
        };
        let [rust, c] = race([&mut run, &mut || run_c(best.1)])?;
        example.check(&ours, &theirs.to_vec()?, "OpenCL C")?;
        table.add(cl.name(), Row::new(example.title(), rust / queued).peer("OpenCL C", c / queued, 0.95));
    }
    Ok(())
}

/// The kernels whose items are short.
pub fn run_light(table: &mut Table) -> Result<()> {
    let cl = &OpenCl::new()?;
    saxpy::beside_a_copy(table, cl)?;
    rows::<life::Life>(table, cl)?;
    rows::<black_scholes::BlackScholes>(table, cl)?;
    rows::<histogram::Histogram>(table, cl)
}

/// The kernels whose items loop for long.
pub fn run_heavy(table: &mut Table) -> Result<()> {
    let cl = &OpenCl::new()?;
    rows::<mandelbrot::Mandelbrot>(table, cl)?;
    rows::<nbody::NBody>(table, cl)?;
    rows::<matmul::Matmul>(table, cl)?;
    rows::<path_tracer::PathTracer>(table, cl)
}
